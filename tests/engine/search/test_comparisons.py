"""A probe gives its operand back and raises nothing, or the code would take another path than its own."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from itertools import product
from math import inf, nan
from typing import get_args

import numpy as np
import pytest
from hypothesis import strategies as st
from in_process import checked

from lemmacheck.engine.search.feedback.comparisons import ComparisonProbe, ConstantProbe, Relation

NUMBERS = [0, True, 10**5000, -inf, nan, 1j, Fraction(10**5000, 3), np.uint64(7), np.longdouble(1)]
DECIMALS = [Decimal(it) for it in ("sNaN", "NaN", "-Inf", "1e999999")]
TIMES = [date.max, datetime.min, datetime.max.replace(tzinfo=UTC), timedelta.min]
SCALARS = [None, "", "\ud800", b"a", *NUMBERS, *DECIMALS, *TIMES]
CONTAINERS = [range(10**30), bytearray(b"a"), np.ones(2), {1: 2}, {*NUMBERS, *TIMES}, SCALARS]
VALUES = [*SCALARS, *CONTAINERS, *((it,) for it in SCALARS)]


@pytest.mark.parametrize("relation", get_args(Relation))
def test_any_two_values_can_be_compared_and_logged(relation):
    for left, right in product(VALUES, repeat=2):
        probe = ComparisonProbe(relation)
        probe.start_log()
        assert probe.left(left, right) is probe.keep(left) is left and probe.against(right) is right
        assert probe.container(right) is right and probe.sought(left) is left
        assert all((this != that) in (True, False) for this, that in set(probe.end_log()))


def test_any_value_can_be_a_constant():
    probe = ConstantProbe()
    probe.start_log()
    assert all(probe.pattern(value) is value for value in VALUES) and set(probe.end_log())


def test_right_code_that_meets_a_signalling_nan_holds(claim):
    def is_negative(amount):
        try:
            return amount < 0
        except InvalidOperation:
            return False

    claim.search({"x": st.sampled_from(DECIMALS)})(lambda x: is_negative(x) == (x.is_infinite()))
    assert checked(claim)["verdict"] == "holds"
