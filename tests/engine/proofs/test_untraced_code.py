"""Proofs that meet code which the interpreter does not enter, numpy's settings, and unclear conditions."""

import logging
import warnings

import numpy as np
import pytest
from in_process import checked

RARE = [1, 0, 1, 1, 0, 0, 1, 0, 1, 1, 1, 0, 0, 1, 0, 1, 0, 0, 1, 1]
TEXT = "".join(map(str, RARE))


def result_of(claim, proof):
    claim.proof()(proof)
    return checked(claim)


def test_an_os_error_picks_its_class_by_its_number(claim):
    def is_generic(unknown):
        return type(OSError(unknown.integer("code", 0, 2), "")) is OSError

    assert result_of(claim, is_generic)["counterexample"]["model"] == {"code": 1}


@pytest.mark.parametrize(
    "strictly", [lambda: np.errstate(over="raise"), lambda: warnings.catch_warnings(action="error")]
)
def test_an_overflow_raises_where_numpy_is_told_to(claim, strictly):
    def subtracts(unknown):
        with strictly():
            bits = unknown.bit_array("bits", 2)
            return bits[0] - bits[1] >= 0

    assert result_of(claim, subtracts)["counterexample"]["model"] == {"bits": "01"}


def test_a_log_handler_cannot_look_at_an_unknown_unseen(claim):
    class Spy(logging.Handler):
        def emit(self, record):
            self.saw_five = type(record.args[0]) is int and record.args[0] == 5

    def logs(unknown):
        logger = logging.Logger("own")
        logger.addHandler(spy := Spy())
        logger.error("%d", unknown.integer("n"))
        return not spy.saw_five

    assert "handles a log record" in result_of(claim, logs)["reason"]


def test_a_premise_that_python_calls_true_excludes_nothing(claim):
    def is_one(unknown):
        unknown.assume(unknown.bit("a") | 2)
        return unknown.bit("a") == 1

    assert "other than 0 or 1" in result_of(claim, is_one)["reason"]


@pytest.mark.parametrize(
    "proof",
    [lambda unknown: unknown.bit("a") | 2, lambda unknown: len(str(unknown.integer("n")) * 2)],
)
def test_an_even_conclusion_refutes_nothing_and_its_line_is_named(claim, proof):
    result = result_of(claim, proof)
    assert result["verdict"] == "inconclusive"
    assert f"test_untraced_code.py, line {proof.__code__.co_firstlineno}" in result["reason"]


def test_a_negated_bit_is_not_read_both_as_python_and_as_a_circuit_would(claim):
    def follows(unknown):
        a, b = unknown.bits("x", 2)
        unknown.assume(~a or b)
        return a == 0

    assert "(~a | b) & 1" in result_of(claim, follows)["reason"]


def test_a_float_can_be_negated(claim):
    def reverses_the_order(unknown):
        x, y = unknown.value("x", float), unknown.value("y", float)
        return (x < y) == (-y < -x) and abs(x) >= -x and type(-x) is float

    assert result_of(claim, reverses_the_order)["verdict"] == "holds"


SPOTTERS = {
    "text": lambda bits: "".join(map(str, bits.tolist())) == TEXT,
    "bytes": lambda bits: bits.tobytes() == bytes(RARE),
    "set": lambda bits: tuple(bits) in {tuple(RARE)},
    "dict": lambda bits: {tuple(RARE): True}.get(tuple(bits.tolist())),
    "number": lambda bits: bits @ (1 << np.arange(20)) == int(TEXT[::-1], 2),
    "packed": lambda bits: np.packbits(bits).tolist() == [178, 229, 48],
    "places": lambda bits: np.flatnonzero(bits).tolist() == [0, 2, 3, 6, 8, 9, 10, 13, 15, 18, 19],
}


@pytest.mark.parametrize("spots", SPOTTERS.values(), ids=SPOTTERS)
def test_the_one_input_that_the_code_names_is_found(claim, spots):
    result = result_of(claim, lambda unknown: not spots(unknown.bit_array("bits", 20)))
    assert result["counterexample"]["model"] == {"bits": TEXT}
