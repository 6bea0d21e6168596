"""Proves that a function of two small ints gives in the prover, on unknowns, what it gives in Python."""

import itertools

from lemmacheck.engine.proofs.exploration.explorer import explore

INPUTS = list(itertools.product(range(-1, 3), repeat=2))


def outcome(function, a, b):
    try:
        return function(a, b)
    except Exception as error:
        return type(error)


def assert_proved(check):
    found = explore(check)
    assert (found.first_refusal, found.counterexample, found.endings) == (None, None, {"concluded"}), found


def assert_same_as_python(function):
    expected = [outcome(function, *inputs) for inputs in INPUTS]
    assert not all(isinstance(it, type) for it in expected)

    def agrees(unknown):
        unknown.limit(paths=100)  # so each input is not tried in turn
        a, b = unknown.integers("inputs", 2, -1, 2)
        return outcome(function, a, b) == expected[4 * (a + 1) + b + 1]

    assert_proved(agrees)
