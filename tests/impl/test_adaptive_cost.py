"""The adaptive method spends little on targets that are very deep, or hopeless."""

import numpy as np
import pytest

from lemmacheck.errors import InputError
from lemmacheck.properties.km.query_learners import CountingOracle
from lemmacheck.theory.learning import learn
from lemmacheck.theory.measurement import measured_error


def decision_list(points):
    return points.argmax(axis=1) % 2


def test_a_long_decision_list_is_learnt_from_its_top():
    learned = learn(decision_list, 2000, budget=200_000)
    error = measured_error(learned.hypothesis, decision_list, 2000, np.random.default_rng(0), 2000).error
    assert error <= 0.01


def test_a_sparse_function_of_many_columns_still_comes_out_exact():
    def f(points):
        return (points[:, 2:].sum(axis=1) % 2) ^ (points[:, 0] & points[:, 1])

    coefficients = learn(f, 150).hypothesis.coefficients
    assert sorted(coefficients.values()) == [-0.5, 0.5, 0.5, 0.5]


def test_a_flat_spectrum_is_refused_early():
    def bent(points):
        left, right = np.packbits(points, axis=1).view(np.uint32).T
        return np.bitwise_count(left & right) % 2

    counted = CountingOracle(lambda points: bent(np.ascontiguousarray(points)))
    with pytest.raises(InputError, match="the spectrum is flat"):
        learn(counted, 64)
    assert counted.queries < 10_000_000
