"""Each model for sequences of any length beside Python, on unknowns that a premise holds to given values."""

import bisect
import itertools
import os
import random

import pytest

from lemmacheck.engine.proofs.exploration import explorer

ROUNDS = int(os.environ.get("LEMMACHECK_TEST_ROUNDS", "3"))


def changed(xs, ys, i, j):
    xs = xs[:]
    xs[i:j] = ys
    xs.insert(j, 7)
    xs.reverse()
    del xs[i:]
    xs *= 2
    return xs.pop(), xs


def widened(xs, ys, i, j):
    rows = [(x, None) if x > 0 else () for x in xs]
    rows.append(tuple(ys))
    rows[0] = None if i > j else [(i, "ab")]
    return rows


def carried(xs, ys, i, j):
    last = None
    for x in xs[:1]:
        last = (x, [x]) if x > i else (None, [])
    return last


FUNCTIONS = [
    lambda xs, ys, i, j: xs[i],
    lambda xs, ys, i, j: (xs[i:j], xs[i::2], xs[::-1], [1, 2, 3][i:j], "abc"[i:]),
    lambda xs, ys, i, j: (xs + ys, [None] + xs, [*xs, True, *ys], [j] * i),  # noqa: RUF005
    lambda xs, ys, i, j: (xs == ys, xs != ys, xs < ys, xs >= ys, i in xs, xs.count(j)),
    lambda xs, ys, i, j: xs.index(i),
    lambda xs, ys, i, j: (list(zip(xs, ys, strict=False)), list(enumerate(reversed(xs), start=i))),
    lambda xs, ys, i, j: (list(range(i, j, 2)), list(range(j, i, -2)), 1 in range(i, j, 2)),
    lambda xs, ys, i, j: (list(itertools.pairwise(xs)), list(map(abs, xs)), sum(xs)),
    lambda xs, ys, i, j: (min(xs), max(ys, default=None)),
    lambda xs, ys, i, j: bisect.bisect_left([x - x + k for k, x in enumerate(xs)], i),
    lambda xs, ys, i, j: (bytes(xs).startswith(bytes(ys[:1])), bytes(xs).endswith(b"\1")),
    lambda xs, ys, i, j: ["+" if x > i else "--" if x < j else None for x in xs],
    changed,
    widened,
    carried,
]


def ending(function, arguments):
    try:
        return function(*arguments)
    except (IndexError, ValueError) as error:
        return type(error).__name__


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda it: f"line{it.__code__.co_firstlineno}")
def test_the_model_is_proved_to_agree_with_python(function, monkeypatch):
    monkeypatch.setattr(explorer, "_with_small_sizes", lambda runner, found, *_: found)
    rng = random.Random(FUNCTIONS.index(function))
    for _ in range(ROUNDS):
        lists = [rng.choices([-1, 0, 1, 1, 2], k=rng.randrange(4)) for _ in range(2)]
        values = [*lists, rng.randint(-3, 3), rng.randint(-3, 3)]
        expected = ending(function, values)

        def agrees(unknown, values=values, expected=expected):
            given = [*map(unknown.integers, "xy"), *map(unknown.integer, "ij")]
            unknown.assume(given == values)
            return ending(function, given) == expected

        found = explorer.explore(agrees)
        assert (found.refusal, "concluded" in found.endings) == (None, True), values
