"""Proofs for all sizes: sequences of any length, quantifiers, loop invariants and contracts.

Method. This is a deductive verifier on top of the symbolic interpreter. Whatever could run any number of
times is run just once, on symbolic values that stand for every time.

    total = 0                   the invariant `total == sum(items[:rounds])` is proved here,
    for item in items:          assumed of a fresh `total` and a fresh `rounds`,
        total += item           and proved again here

1. A sequence of any length is a symbolic length and uninterpreted arrays. `all`, `any`, `sum` and
   comprehensions run their body at one symbolic index, and become quantifiers and sums.
2. A loop is cut at its invariant, and a call is replaced by its contract.
3. To z3, quantifiers, sums and calls are uninterpreted functions. So such a path is *abstract*: its path
   condition allows more than the code can do. Where something must be proved, true lemmas about those
   functions are added until z3 finds no model.
4. A model of an abstract path therefore refutes nothing. A counterexample comes only from running the check
   again at small sizes, without its invariants and contracts (`exploration/all_sizes.py`).

Where to read, from the bottom up.

    logic/          formulas with quantifiers and sums, and the search for lemmas that decides them
    context         the state of such a proof
    ints, layouts   Python's values as z3's terms
    summaries       all the paths through a piece of code, as one term
    sequences/      lists, tuples, text, ranges and iterators of any length
    models/         the built-in functions and methods on those
    obligations     what must be proved on the way, and the message if it is not
    induction/      loop invariants and contracts
    declarations    what the methods of `unknown` call

Limits. A dict or a set cannot grow in a loop that is cut. A list cannot change once it is an item of a list
of any length. The search for lemmas is bounded, so a true statement may stay unproved.

References. Hoare, "An Axiomatic Basis for Computer Programming", CACM 1969. Leino, "Dafny: An Automatic
Program Verifier for Functional Correctness", LPAR 2010.
"""
