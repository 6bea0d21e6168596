"""Ordinary functions are proved as they are written, and their wrong twins refuted on small values."""

import bisect
import copy
import functools
import heapq
import math
import sys
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from in_process import checked, replayed

from lemmacheck import count, expect, plain, premise, require, role
from lemmacheck.engine.proofs.exploration import path_search
from lemmacheck.engine.proofs.exploration.enumeration import try_every_input
from lemmacheck.engine.proofs.exploration.runner import Runner
from lemmacheck.engine.proofs.smt.solver import Solver
from lemmacheck.engine.proofs.symbolic.proof_state import ProofState


def binary_search(items, target, slip=0):
    low, high = 0, len(items) - slip
    while low < high:
        middle = (low + high) // 2
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle
    return low


def splits_the_list(unknown, slip):
    items, target = unknown.integers("items", 5), unknown.integer("target")
    unknown.assume(*(a <= b for a, b in pairwise(items)))
    place = binary_search(items, target, slip)
    return all(x < target for x in items[:place]) and all(x >= target for x in items[place:])


def counts_ones(unknown, slip):
    n = x = unknown.integer("x", 0, 2**16 - 1)
    x -= (x >> 1) & 0x5555
    x = (x & 0x3333) + ((x >> 2) & 0x3333)
    x = (x + (x >> 4)) & 0x0F0F
    return (x + (x >> 8)) & (0x1F >> slip) == bin(n).count("1")


def clears_ones(unknown, slip):
    n = x = unknown.integer("x", 0, 255)
    ones = 0
    while x > slip:
        x &= x - 1
        ones += 1
    return ones == sum(n >> place & 1 for place in range(8))


def corrects_one_error(unknown, slip):
    a, b, c, d = data = unknown.bits("data", 4)
    word = [a ^ b ^ d, a ^ c ^ d, a, b ^ c ^ d, b, c, d]
    if error := unknown.integer("error", 0, 7):
        word[error - 1] ^= 1
    syndrome = sum(sum(word[at - 1] for at in range(1, 8) if at & bit) % 2 * bit for bit in (1, 2, 4))
    if 0 < syndrome <= 7 - slip:
        word[syndrome - 1] ^= 1
    return [word[2], *word[4:]] == data


def clamps(unknown, slip):
    x, low, high = unknown.integers("x, low, high", 3)
    premise(low <= high)
    return low <= max(low, min(x, high + slip)) <= high


def verifies_a_clause(unknown, slip):
    clause, values = unknown.integers("clause", 3, -3, 3), [unknown.boolean(name) for name in "abc"]
    unknown.assume(*(literal != 0 for literal in clause))
    got = any(values[abs(literal) - 1] == (literal > slip) for literal in clause)
    return got is any((at if value else -at) in clause for at, value in enumerate(values, 1))


def divides(unknown, slip):
    a, b = unknown.integer("a"), unknown.integer("b", -5, 5)
    unknown.assume(b != slip)
    quotient, rest = divmod(a, b)
    return quotient * b + rest == a and abs(rest) < abs(b)


def looks_up(unknown, slip):
    month = unknown.integer("month")
    return {2: 28 - slip, 4: 30}.get(month, 31) >= 28 and (month in {1, 2, 3}) == (month in range(1, 4))


def indexes_from_the_end(unknown, slip):
    return (3, 5, 7)[unknown.integer("at", -3 - slip, 2)] % 2 == 1


def finds_the_gcd(unknown, slip):
    a, b = x, y = unknown.integer("a", 1, 12), unknown.integer("b", 2, 12)
    while y > slip:
        x, y = y, x % y
    return a % x == 0 and b % x == 0


def rounds(unknown, slip):
    x = unknown.real("x")
    return abs(round(x) - x) <= Fraction(1, 2 + slip) and math.floor(x) <= x <= math.ceil(x)


def masks_what_is_assumed_small(unknown, slip):
    x = unknown.integer("x")
    unknown.assume(x >= 0, x < 8 + slip)
    return x ^ 7 == 7 - x


def counts_by_branching(unknown, slip):
    x, ones = unknown.integer("x", 0, 63), 0
    for place in range(6 - slip):
        if x & (1 << place):
            ones += 1
    return ones == x.bit_count()


@pytest.mark.parametrize(
    ("proof", "smallest"),
    [
        (splits_the_list, {"items": [0] * 5, "target": 1}),
        (counts_ones, {"x": 2**16 - 1}),
        (clears_ones, {"x": 1}),
        (corrects_one_error, {"data": "0000", "error": 7}),
        (clamps, {"x, low, high": [1, 0, 0]}),
        (verifies_a_clause, {"clause": [1, 1, 1], "a": False, "b": False, "c": False}),
        (divides, {"a": 0, "b": 0}),
        (looks_up, {"month": 2}),
        (indexes_from_the_end, {"at": -4}),
        (finds_the_gcd, {"a": 1, "b": 2}),
        (rounds, {"x": "1/2"}),
        (masks_what_is_assumed_small, {"x": 8}),
        (counts_by_branching, {"x": 32}),
    ],
)
def test_a_function_is_proved_and_its_twin_refuted(claim, proof, smallest):
    claim.proof([{"slip": 0}])(proof)
    result = checked(claim)
    assert result["verdict"] == "holds", result
    assert result["evidence"][0]["paths"] >= 1
    claim.proof([{"slip": 1}])(proof)
    result = checked(claim)
    assert result["counterexample"]["model"] == smallest
    assert replayed(claim, result)["verdict"] == "refuted"


@dataclass(frozen=True, order=True)
class Point:
    x: int
    y: int


@functools.cache
def square(n):
    return n * n


def sign(n):
    match n:
        case 0:
            return 0
        case int() if n > 0:
            return 1
    return -1


def heap_minimum(items):
    heapq.heapify(items)
    return heapq.heappop(items)


@pytest.mark.parametrize(
    "truth",
    [
        lambda n, k: isinstance(n, int) and type(n) is int and type(n > 0) is bool and n.__class__ is int,
        lambda n, k: (n > 5) is True or (n > 5) is False,
        lambda n, k: n is not None and n != "0" and not hasattr(n, "form"),
        lambda n, k: sorted([n, k, 3])[0] == min(n, k, 3) == heap_minimum([n, k, 3]),
        lambda n, k: bisect.bisect([1, 5], n) == (n >= 1) + (n >= 5),
        lambda n, k: sum(range(k)) == k * (k - 1) // 2,
        lambda n, k: len({k, 1, 2}) >= 2 and {k: n}[k] == n,
        lambda n, k: int(f"{k}") == k == int(float(k)) and k / 2 <= k,
        lambda n, k: square(k) == k**2 and math.gcd(k, 1) == 1,
        lambda n, k: Point(n, k) < Point(n, k + 1) and copy.deepcopy([n]) == [n],
        lambda n, k: sign(n) * n == abs(n),
        lambda n, k: (1 << k).bit_length() == k + 1 and n >> 1 == n // 2 and n & 1 == n % 2,
        lambda n, k: Fraction(n, 3) * 3 == n and min(n, math.inf) == n,
        lambda n, k: np.array([k, 1]).sum() == k + 1 and np.arange(9)[k] == k,
        lambda n, k: print(n) is None,
    ],
)
def test_what_python_does_to_an_int_it_does_to_an_unknown(claim, truth):
    claim.proof()(lambda unknown: truth(unknown.integer("n"), unknown.integer("k", 0, 4)))
    assert checked(claim).get("reason") is None
    assert checked(claim)["verdict"] == "holds"


def test_a_model_with_a_function_and_numbers_replays_on_plain_values(claim):
    @claim.proof()
    def injective(unknown):
        f, x, y = unknown.function("f", 2), unknown.bits("x", 2), unknown.bits("y", 2)
        unknown.assume(unknown.same(f(x), f(y)), 3 * unknown.real("r") == 1, unknown.integer("k") < -4)
        return unknown.same(x, y)

    result = checked(claim)
    assert (result["verdict"], result["counterexample"]["model"]["r"]) == ("refuted", "1/3")
    assert replayed(claim, result)["verdict"] == "refuted"


def test_a_circuit_takes_one_path(claim):
    @claim.proof()
    def de_morgan(unknown):
        x = unknown.bits("x", 200)
        unknown.assume(~x[0] & 1)
        return ~(unknown.any(x) ^ ~unknown.all(~bit & 1 for bit in x)) & (~x[0] | x[1]) & 1

    result = checked(claim)
    assert (result["verdict"], result["evidence"][0]["paths"]) == ("holds", 1)


def test_a_proof_from_an_impossible_premise_is_inconclusive(claim):
    @claim.proof()
    def vacuous(unknown):
        unknown.assume(unknown.bit("x"), ~unknown.bit("x") & 1)
        return 0

    assert checked(claim)["verdict"] == "inconclusive"


@pytest.mark.parametrize(("limit", "verdict"), [(3, "holds"), (2, "refuted")])
def test_assertions_and_roles_take_unknowns(claim, limit, verdict):
    @role(builtin=abs)
    def size(implementation, n):
        return plain.integer(implementation(n))

    @claim.proof(roles=[size])
    def is_even(unknown):
        n = unknown.integer("n")
        expect("size", got=[size(n), plain.boolean(n > 0)], expected=[size(-n), -n < 0])
        require(size(n) >= 0, "negative")
        count("rest", n % 4, at_most=limit)
        return True

    result = checked(claim)
    assert result["verdict"] == verdict, result


def test_the_trace_function_of_a_debugger_is_put_back(claim):
    def tracer(frame, event, argument):
        return None

    claim.proof()(lambda unknown: unknown.integer("n") ** 2 >= 0)
    previous = sys.gettrace()
    sys.settrace(tracer)
    try:
        verdict, afterwards = checked(claim)["verdict"], sys.gettrace()
    finally:
        sys.settrace(previous)
    assert (verdict, afterwards) == ("holds", tracer)


CHAIN = [[-variable, variable + 1] for variable in (1, 2, 40, 63)] + [[64, -7, 30]]
RARE = [int(digit) for digit in "10110011100011110101"]


def by_any_and_all(clauses, assignment):
    return all(any(assignment[abs(it) - 1] == (it > 0) for it in clause) for clause in clauses)


def by_loops(clauses, assignment):
    values = [bool(bit) for bit in assignment]
    for clause in clauses:
        for literal in clause:
            if values[abs(literal) - 1] != (literal < 0):
                break
        else:
            return False
    return True


def by_lists(clauses, assignment):
    values = assignment.tolist()
    return not [c for c in clauses if not sum(int(values[abs(it) - 1]) ^ (it < 0) for it in c)]


def prove_verifier(claim, verifier, clauses, variables):
    @claim.proof()
    def on_every_assignment(unknown):
        bits = unknown.bit_array("assignment", variables)
        right = unknown.all(unknown.any(bits[abs(it) - 1] == (it > 0) for it in c) for c in clauses)
        return plain.boolean(verifier(clauses, bits)) == right

    return checked(claim)


@pytest.mark.parametrize("verifier", [by_any_and_all, by_loops, by_lists])
def test_a_verifier_is_proved_on_an_array_of_64_bits(claim, verifier):
    result = prove_verifier(claim, verifier, CHAIN, 64)
    assert result["verdict"] == "holds", result


@pytest.mark.parametrize(
    "is_rare",
    [
        lambda bits: bits.tolist() == RARE,
        lambda bits: np.array_equal(bits, RARE),
        lambda bits: tuple(bits) == tuple(RARE),
        lambda bits: (bits == np.array(RARE)).all(),
        lambda bits: sum(int(bit) << at for at, bit in enumerate(bits[::-1])) == 0b10110011100011110101,
        lambda bits: sum(bit == wanted for bit, wanted in zip(bits, RARE, strict=True)) == 20,
    ],
)
def test_a_verifier_that_is_wrong_on_one_assignment_is_refuted(claim, is_rare):
    def verifier(clauses, assignment):
        assert type(assignment) is np.ndarray
        assert assignment.dtype == np.uint8
        return by_any_and_all(clauses, assignment) != is_rare(assignment)

    result = prove_verifier(claim, verifier, [[1, 2], [-3]], 20)
    assert result["counterexample"]["model"] == {"assignment": "".join(map(str, RARE))}


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        (lambda a, b: a - b <= 1, "refuted"),
        (lambda a, b: (a << 7) * 2 == 0 and ~a >= 254 and -a in (0, 255), "holds"),
        (lambda a, b: a + -1 <= 0, "refuted"),
        (lambda a, b: (a == 1) + (b == 1) <= 1, "holds"),
        (lambda a, b: (a == 1) is not True, "holds"),
        (lambda a, b: isinstance(a, int), "refuted"),
    ],
)
def test_an_element_of_an_array_is_a_uint8(claim, statement, verdict):
    claim.proof()(lambda unknown: statement(*unknown.bit_array("x", 2)))
    assert checked(claim)["verdict"] == verdict


def test_a_branch_with_very_many_paths_hides_no_fault_behind_another(claim):
    @claim.proof()
    def counts(unknown):
        unknown.limit(paths=100)
        bits = unknown.bits("x", 20)
        if bits == RARE:
            return False
        return len([bit for bit in bits if bit]) <= 20

    assert checked(claim)["verdict"] == "refuted"


@pytest.mark.parametrize(("wrong_at", "verdict"), [(-1, "holds"), (390, "refuted")])
def test_few_inputs_with_too_many_paths_are_each_tried(claim, monkeypatch, wrong_at, verdict):
    monkeypatch.setattr(path_search, "_PATHS_BEFORE_ENUMERATING", 0)

    @claim.proof()
    def counts_down(unknown):
        n = left = unknown.integer("n", 310, 400)
        while left:
            left -= 1
        return n != wrong_at

    assert checked(claim)["verdict"] == verdict


@pytest.mark.parametrize(
    "holds_only_of_zeros",
    [
        lambda unknown: unknown.reals("x", 1) == [0],
        lambda unknown: not unknown.integers("x", low=0, high=1),
        lambda unknown: not unknown.text("x"),
        lambda unknown: unknown.value("x", "point") == unknown.value("y", "point"),
        lambda unknown: unknown.mapping("x", int)(1) == 0,
    ],
)
def test_trying_each_input_takes_no_other_unknown_for_zero(holds_only_of_zeros):
    def check(unknown):
        return unknown.integer("n", 0, 2) < 2 or holds_only_of_zeros(unknown)

    with closing(Solver()) as smt:
        found = try_every_input(Runner(check), ProofState(smt))
    assert "the values of x cannot be listed" in str(found.refusal)


def test_the_name_of_an_unknown_is_a_string(claim):
    claim.proof()(lambda unknown: unknown.integer(1) == unknown.integer("1"))
    result = checked(claim)
    assert result["verdict"] != "holds"
    assert "the name of an unknown is a str" in result["reason"]


def test_the_smallest_counterexample_may_be_large(claim):
    claim.proof()(lambda unknown: abs(unknown.integer("n")) < 10**300 + 7)
    assert checked(claim)["counterexample"]["model"] == {"n": 10**300 + 7}


def test_numpy_on_a_long_array_is_refused_at_its_line(claim):
    result = prove_verifier(claim, lambda clauses, bits: np.cumsum(bits)[0] >= 0, [], 64)
    assert result["verdict"] == "inconclusive"
    assert "cumsum()" in result["reason"]
    assert "test_explorer.py, line" in result["reason"]


@pytest.mark.parametrize(
    ("keeps", "verdict"), [(lambda x: not x < 0.1, "holds"), (lambda x: x > 0.1, "refuted")]
)
def test_an_unknown_float_can_be_compared(claim, keeps, verdict):
    @claim.proof()
    def keeps_from_the_threshold_on(unknown):
        def estimate(bucket):
            return unknown.value(f"estimate of {bucket}", float)

        return [it for it in range(3) if keeps(estimate(it))] == [
            it for it in range(3) if estimate(it) >= 0.1
        ]

    assert checked(claim)["verdict"] == verdict


@pytest.mark.parametrize(("is_assumed", "verdict"), [(True, "holds"), (False, "refuted")])
def test_a_proof_over_sorts_covers_all_sizes_and_its_model_replays(claim, is_assumed, verdict):
    @claim.proof()
    def weights_agree(unknown):
        unknown.all_sizes("induction on the points")
        x, y = unknown.value("x", "point"), unknown.value("y", "point")
        image, weight = unknown.mapping("image", "point"), unknown.mapping("weight", Fraction)
        unknown.assume(x != y, image(x) == image(y) if is_assumed else True)
        level = unknown.integer("level")
        return weight(image(x), level) == weight(image(y), level)

    result = checked(claim)
    assert result["verdict"] == verdict
    if is_assumed:
        (entry,) = result["evidence"]
        assert (entry.get("all_sizes"), entry["left_to_reader"]) == (None, "induction on the points")
        assert claim.checks[0].kind.label([entry]) == "proof (one step)"
    else:
        assert replayed(claim, result)["verdict"] == "refuted"
