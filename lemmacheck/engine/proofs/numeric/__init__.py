"""Symbolic numbers.

integers          ints as z3's integers or bit vectors, with their bounds
arithmetic        `Number`: a symbolic int, bool or Fraction, of Python's or numpy's
exact_operators   what the operators give on it
floats            `SymbolicFloat`: an IEEE 754 double
float_operators   what the operators give on it
lookups           a symbolic index into a table
arrays            numpy arrays of ints
"""

from lemmacheck.engine.proofs.numeric import exact_operators, float_operators  # noqa: F401 (they add methods)
