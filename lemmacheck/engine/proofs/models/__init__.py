"""Models of the built-in functions and methods, which the interpreter cannot enter.

Without a model, a compiled function gets plain values, on a path for each. A model computes the result from
symbolic values instead. It is plain Python, since symbolic values have Python's operators:

    @models(math.comb, arguments=2)
    def _pairs(n, k):
        if kind_of(n) is not int or type(k) is not int or k != 2:
            return NO_MODEL                  # the next model is tried, and at last the function itself
        if n < 0:                            # an `if` on a symbolic value forks the path
            raise ValueError("n must be a non-negative integer")
        return n * (n - 1) // 2

The rules:

1. A model must give what the function gives, or raise the same type of error, for all values of its
   arguments. `kind_of` is the type that a value stands for. Return `NO_MODEL` for all that you do not cover.
2. If an argument may be an object of the user's, use `interpreter.operations` on it, and not Python's own
   operators, so that its methods run in the interpreter.
3. Call `heap.before_write` before you change an argument, and `heap.note_new` on a list that you make.
4. To keep to one path, combine conditions with `&` and `|`, and choose between values with `merge_values`.
5. Add a call to `tests/engine/proofs/models/test_models.py`, which compares the model with Python.

`symbolic/registry.py` says how to name a method, and in which order several models are tried. The models of
`str` and `bytes` are in `text/`, and those for sequences of any length in `unbounded/`.

    sequences, mappings, sets, ndarrays   the containers
    iteration, aggregates                 `iter`, `map` and `itertools`; `all`, `sum`, `max` and `sorted`
    numeric, float_math                   functions of numbers
    objects, functional, caches           `type`, `getattr` and `len`; `operator` and `functools`
    chance, output, process               seeded generators; `print` and `logging`; `sys` and locks
    testing                               what a Hypothesis test calls; it is imported only with Hypothesis
"""

from lemmacheck.engine.proofs.models import (  # noqa: F401
    aggregates,
    caches,
    chance,
    float_math,
    functional,
    iteration,
    mappings,
    ndarrays,
    numeric,
    objects,
    output,
    process,
    sequences,
    sets,
)
from lemmacheck.engine.proofs.text import models as of_strings  # noqa: F401
from lemmacheck.engine.proofs.unbounded import models as of_any_size  # noqa: F401
