"""Tries to prove the 16 right functions of CrossHair's examples `arith`, `nesting_inference` and `showcase`.

./run python tools/crosshair_examples.py [NAME ...]

It uses the profile `quick`, and needs the dependency group `bench`. Each contract is stated
again as a check with strategies.
"""

import math
import sys
from contextlib import suppress

from crosshair.examples.PEP316.correct_code import arith, nesting_inference, showcase
from hypothesis import strategies as st
from library_proofs import prove_all

INTS, POSITIVE = st.integers(), st.integers(min_value=1)
FINITE, SCORES = st.floats(allow_nan=False, allow_infinity=False), st.lists(st.floats(0, 1))
STATEMENTS = {}


def about(**strategies):
    def keep(check):
        STATEMENTS[check.__name__] = check, strategies

    return keep


@about(length=POSITIVE, width=POSITIVE)
def perimiter_length(length, width):
    assert arith.perimiter_length(length, width) > max(length, width)


@about(a=INTS, b=INTS)
def swap(a, b):
    assert arith.swap((a, b)) == (b, a)


@about(pair=st.tuples(INTS, INTS))
def double_swap(pair):
    assert arith._assert_double_swap_does_nothing(pair) == pair


@about(items=st.lists(st.text()))
def double(items):
    assert len(arith.double(items)) == 2 * len(items)


@about(numbers=st.lists(INTS, min_size=1).map(tuple))
def smallest_two(numbers):
    assert arith.smallest_two(numbers)[0] == min(numbers)


@about(x=INTS, y=INTS.filter(bool))
def mydiv(x, y):
    with suppress(OverflowError):
        assert type(nesting_inference.mydiv(x, y)) is float


@about(numbers=st.lists(INTS, min_size=1).map(tuple))
def myavg(numbers):
    with suppress(OverflowError):
        assert type(nesting_inference.myavg(numbers)) is float


@about(numbers=st.lists(FINITE, min_size=1))
def average(numbers):
    """It is false in floats: the sum can overflow, or round past the largest."""
    assert min(numbers) <= showcase.average(numbers) <= max(numbers)


@about(items=st.lists(INTS))
def duplicate_list(items):
    twice = showcase.duplicate_list(items)
    assert len(twice) == 2 * len(items) and twice[: len(items)] == items == twice[-len(items) :]


@about(scores=st.tuples(SCORES, SCORES).filter(any))
def compute_grade(scores):
    assert 0 <= showcase.compute_grade(*scores) <= 1


@about(cells=st.lists(st.text().filter(lambda cell: "," not in cell), min_size=1))
def make_csv_line(cells):
    assert showcase.make_csv_line(cells).split(",") == cells


@about(lines=st.lists(st.text().filter(lambda line: "," in line)))
def csv_first_column(lines):
    assert showcase.csv_first_column(lines) == [line.split(",")[0] for line in lines]


@about(lists=st.tuples(st.lists(INTS), st.lists(INTS)).filter(lambda it: len(it[0]) == len(it[1])))
def zip_exact(lists):
    assert len(showcase.zip_exact(*lists)) == len(lists[0])


@about(items=st.lists(INTS))
def zipped_pairs(items):
    assert len(showcase.zipped_pairs(items)) == max(len(items) - 1, 0)


@about(n=st.integers(0, 30))
def even_fibb(n):
    """Its loop needs a bound on `n`, or an invariant."""
    assert len(showcase.even_fibb(n)) == n


@about(numbers=st.lists(FINITE), deviations=st.floats().filter(math.isfinite))
def remove_outliers(numbers, deviations):
    kept = showcase.remove_outliers(numbers, deviations)
    assert len(kept) <= len(numbers) and all(it in numbers for it in kept)
    assert not numbers or min(numbers) <= min(kept) <= max(kept) <= max(numbers)


if __name__ == "__main__":
    prove_all(STATEMENTS, sys.argv[1:], "quick")
