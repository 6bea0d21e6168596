"""Reading results of any type that has the right values."""

from decimal import Decimal
from fractions import Fraction
from itertools import count as endless

import numpy as np
import pytest

from lemmacheck import plain
from lemmacheck.engine.exceptions import Refutation


@pytest.mark.parametrize(
    "bits",
    [[1, 0], (True, False), iter([1.0, 0]), np.array([1, 0], object), b"\1\0", [Fraction(1), Decimal(0)]],
)
def test_bits_may_come_in_any_type(bits):
    assert plain.bits(bits, 2).tolist() == [1, 0]


@pytest.mark.parametrize(
    "bits", [[1], [1, 0, 0], [1, 2], [1, -1], [1, 0.5], [1, None], "10", None, [[1], [0]], endless(), {0, 1}]
)
def test_other_values_are_not_bits(bits):
    with pytest.raises(Refutation):
        plain.bits(bits, 2)


def test_numbers_and_sets_may_come_in_any_type():
    assert [plain.integer(value) for value in (2.0, np.int8(2), np.array(2), Fraction(2))] == [2] * 4
    assert plain.boolean(np.True_) is plain.boolean(1.0) is True
    assert plain.sets(iter([(), [1.0, np.int64(2)]])) == {frozenset(), frozenset({1, 2})}
    for wrong in (2.5, float("nan"), float("inf"), "2", None, [2], np.array([2])):
        with pytest.raises(Refutation):
            plain.integer(wrong)
