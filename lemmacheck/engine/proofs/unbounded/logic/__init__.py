"""Formulas with quantifiers, sums and arrays, and a bounded search that decides many of them.

Nothing here knows of Python's values or of paths. In the order in which to read it:

    algebra         taking z3's terms apart, substitution, and linear forms
    symbols         function symbols that stand for a term with a bound variable; arrays
    products        products and remainders of unknowns, which z3 is spared at first
    instantiation   the search for lemmas, and how to add a symbol with lemmas of its own
    quantifiers     the lemmas for "for all"
    sums            ... for sums
    selections      ... for the place of a maximum, and of an item that a filter keeps
    number_theory   ... for powers and the greatest common divisor
"""
