"""Models of the built-in functions and methods, for arguments of any size. To import this registers them.

    reductions        `all`, `any`, `sum`, `list` and `tuple`, also of a comprehension
    sequence_methods  the methods of lists, tuples, text and bytes, and how to add one
    iterators         `range`, `enumerate`, `zip` and their like
    ordering          `min`, `max`, `sorted` and `bisect`
    large_ints        powers, shifts, bitwise operators and `gcd`

Each is tried before the model for fixed sizes, and returns `NO_MODEL` if no argument is of any size.
"""

from lemmacheck.engine.proofs.unbounded.models import (  # noqa: F401
    iterators,
    large_ints,
    ordering,
    reductions,
    sequence_methods,
)
