"""Each model of floats beside Python's own arithmetic, and proofs that need them."""

import math
import os
import random
import sys
from fractions import Fraction

import pytest
from differential import Plain, in_python, prover
from in_process import checked

from lemmacheck import Claim

ROUNDS = int(os.environ.get("LEMMACHECK_TEST_ROUNDS", "3"))
FLOATS = [0.0, 5e-324, 2.2e-308, 0.1, 0.5, 1.0, 1.5, 2.5, 3.0, 2.0**53, 2.0**53 + 2, 1e16, 2.0**63, 1e200]
FLOATS += [sys.float_info.max, math.inf, math.nan]
INTS = [0, 1, 3, 2**53 - 1, 2**53, 2**53 + 1, 2**53 + 3, 2**63 + 1025, 10**30]

EXPRESSIONS = [
    lambda x, y: (x + y, x - y, x * y, -x, abs(x), +x),
    lambda x, y: x / y,
    lambda x, y: (x < y, x <= y, x == y, x != y, x > y, x >= y, bool(x), max(x, y), min(x, y)),
    lambda x, n: (x < n, x <= n, x == n, x != n, n < x, n <= x),
    lambda x: (
        x < 10**400,
        x > -(10**400),
        x >= 2**53 + 1,
        x <= 2**53 + 1,
        x == 2**53 + 1,
        x < Fraction(1, 10),
    ),
    lambda n: (n < math.inf, n > -math.inf, n == math.nan, n <= 2.0**53, n != 0.5),
    lambda x, n: (x + n, n * x, float(n)),
    lambda n, m: n / m,
    lambda x: (x // 1, x % 1.0, x // 4, divmod(x, 2.0)),
    lambda x: x % 0,
    lambda x: (int(x), math.floor(x), math.ceil(x), round(x), math.trunc(x) <= x, float(math.ceil(x))),
    lambda x: (math.isnan(x), math.isinf(x), math.isfinite(x), x.is_integer(), math.fabs(x)),
    lambda x: math.sqrt(x),
    lambda x, y: (
        math.copysign(x, 0.0 if y != y else y),
        math.isclose(x, y),
        math.isclose(x, y, abs_tol=0.5),
    ),
    lambda x, y, z: (sum([x, y, z]), sum([y, 1.0, z], x)),
    lambda x: x + "a",
]


def drawn(name, rng):
    return rng.choice([-1, 1]) * rng.choice(INTS if name in "nm" else FLOATS)


@pytest.mark.parametrize("function", EXPRESSIONS, ids=lambda it: f"line{it.__code__.co_firstlineno}")
def test_the_model_agrees_with_python(function):
    code, rng = function.__code__, random.Random(EXPRESSIONS.index(function))
    with prover() as in_the_prover:
        for _ in range(ROUNDS):
            arguments = [drawn(name, rng) for name in code.co_varnames[: code.co_argcount]]
            if len(arguments) > 1 and rng.random() < 0.3:
                arguments[1] = Plain(arguments[1])
            assert in_the_prover(function, arguments) == in_python(function, arguments), arguments


def result_of(check):
    claim = Claim("floats", "")
    claim.proof()(check)
    return checked(claim)


def test_a_finite_float_is_below_an_int_that_no_float_holds():
    assert result_of(lambda unknown: unknown.value("x", float) < 10**400)["verdict"] == "holds"


def test_a_sum_that_overflows_is_found():
    def mean_is_between(unknown):
        a, b = unknown.value("a", float), unknown.value("b", float)
        return a > b or a <= (a + b) / 2 <= b

    model = result_of(mean_is_between)["counterexample"]["model"]
    assert math.isinf(model["a"] + model["b"])


def test_a_quotient_of_large_ints_is_rounded():
    def divides_exactly(unknown):
        n = unknown.integer("n", 0, 2**62)
        return math.floor(n / 7) == n // 7

    assert result_of(divides_exactly)["counterexample"]["model"]["n"] > 2**53


def test_there_is_no_float_between_neighbours():
    assert result_of(lambda unknown: not 1 < unknown.value("x", float) < 1 + 2**-52)["verdict"] == "holds"


def test_floats_are_ordered_with_ints_of_any_size():
    def is_transitive(unknown):
        n, x, y = unknown.integer("n"), unknown.value("x", float), unknown.value("y", float)
        return not n < x <= y or n < y

    assert result_of(is_transitive)["verdict"] == "holds"


def test_what_the_c_library_rounds_is_refused():
    result = result_of(lambda unknown: math.sin(unknown.value("x", float)) <= 1)
    assert result["verdict"] == "inconclusive" and "sin()" in result["reason"]
