"""The claim that each example halves the search, and that `tradeoff` measures this truly."""

import time
from bisect import bisect_left
from fractions import Fraction
from functools import partial
from statistics import fmean

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, count, expect, observe, part, require
from lemmacheck.impl.bits import to_rows
from lemmacheck.impl.metered import CountingLanguage
from lemmacheck.impl.pac import equations
from lemmacheck.impl.pac.tradeoff import Experiment
from lemmacheck.properties.generators.bitstrings import as_string, random_bits
from lemmacheck.properties.generators.common_checks import (
    ALIASING_SCOPE,
    OVERFLOW_SCOPE,
    OVERFLOW_WIDTHS,
    require_no_aliasing,
)
from lemmacheck.properties.generators.instance_files import FILE_SCOPE, InstanceFile, file_cases, solve_case
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.solved_instances import (
    SEEDS,
    SolvedInstance,
    members,
    table_instance,
    wide_member,
)
from lemmacheck.spec import pac as spec
from lemmacheck.spec.language import String

solve = part(equations.solve, name="pac_equations.solve")
equation_learner = part(equations.equation_learner, name="pac_equations.equation_learner")

claim = Claim(
    "pac.tradeoff",
    "Under a linear code each example with prefix z is a linear equation in w*. Given a 1-example and rank "
    "r, trying the solutions in lexicographic order gives Cert_z in at most 2^(p−r) verifier calls",
    source="ours, after §3.1",
    lemmas=[spec.certificates_left, spec.solutions],
    roles=[equation_learner],
)


def _list_solutions(found: equations.Solutions) -> list[String]:
    choices = to_rows(np.arange(1 << len(found.basis)), len(found.basis))
    return list(map(as_string, (found.origin ^ choices @ found.basis & 1).astype(np.uint8)))


@claim.search(
    {"p": st.integers(1, 6), "equations": st.lists(st.integers(0, 127), max_size=7)},
    scope="drawn systems of equations",
    draws=(8, 100, 1000),
    examples=[{"p": 3, "equations": it} for it in ([13], [13, 6], [6, 11, 13], [6, 7], [15, 6, 3])],
    roles=[solve],
)
def lists_the_solutions_in_order(p: int, equations: list[int]) -> None:
    """An equation is its p coefficients and then its right-hand side, as the low bits of a number."""
    rows = to_rows(equations, p + 1)
    found = solve(rows[:, :p], rows[:, p])
    listed = [] if found is None else _list_solutions(found)
    expected = spec.solutions(p, [(as_string(row[:p]), int(row[p])) for row in rows])
    expect("solutions", got=listed, expected=expected)
    observe(most_equations=len(equations), most_unknowns=p)


def _certificates_left(solved: SolvedInstance, indices: list[int]) -> int:
    return spec.certificates_left(solved.p, map(as_string, solved.code.generator.T[indices]))


@claim.search(
    {"instance": members(max_p=6, least_certificate=1), "places": st.lists(st.integers(0, 127), max_size=16)},
    scope="drawn members",
    draws=(8, 120, 1200),
    examples=[
        {"instance": table_instance(4, 15), "places": [*range(32, 64), 1, 1]},
        {"instance": table_instance(20, 2**20 - 2, 2**20 - 1), "places": [*range(0, 512, 61)]},
        {"instance": table_instance(70, 2**52 + 1), "places": [*range(0, 1024, 7)]},
    ],
)
def each_example_halves_the_search(instance: Data, places: list[int], subject: str = "") -> None:
    solved = solve_case(instance, subject)
    counting, length = CountingLanguage(solved.language), solved.code.length
    solved.expect_target(equation_learner(counting, solved.code, *solved.sample_with_a_one(places)))
    useful = [place % length for place in places if place % (2 * length) < length]
    left = _certificates_left(solved, [int(solved.codeword.argmax()), *useful])
    count("verifier calls", counting.calls, at_most=left if left > 1 else 0)
    observe_instance(instance)


@claim.search(partial(file_cases, member=True), instance=InstanceFile, scope=FILE_SCOPE)
def halves_the_search_on_the_file(instance: Data, subject: str) -> None:
    """With the fewest examples of a fixed shuffle that leave 2^16 certificates, then 2^8, then one."""
    solved = SolvedInstance(instance)
    shuffled = np.random.default_rng(0).permutation(solved.code.length).tolist()
    sizes = range(min(len(shuffled), 4 * solved.p + 64))
    for left in 1 << 16, 1 << 8, 1:
        enough = bisect_left(sizes, -left, key=lambda m: -_certificates_left(solved, shuffled[:m]))
        each_example_halves_the_search(instance, shuffled[:enough], subject)


@claim.search(
    {"instance": members(max_p=3, least_certificate=1), "seed": SEEDS},
    scope="the curve of `tradeoff`",
    draws=(1, 6, 60),
    examples=[{"instance": table_instance(12, 3000), "seed": 0}],
    roles=[],
)
def the_measured_curve_keeps_the_bound(instance: Data, seed: int) -> None:
    solved, trials = SolvedInstance(instance), 3
    experiment = Experiment(solved.instance, trials)
    experiment.require_within(1)
    started = time.process_time()
    curve = experiment.measure(solved.certificate, np.random.default_rng(seed), 1, lambda *_: None)
    spent = time.process_time() - started
    epsilon = Fraction(solved.code.radius, solved.code.length)
    many = spec.sparse_sample_size(solved.code.length, epsilon, spec.DELTA)
    sizes = [point.samples for point in curve.points]
    every = sorted({*range(1, solved.p + 1), *sizes, many})
    expect("sizes, which rise from each of 1 to p to that of Cor 6.8", got=sizes, expected=every)
    expect("sizes left out", got=curve.left_out, expected=[])
    got = {name: (point.samples, point.bound) for name, point in curve.paper.items()}
    few = spec.few_sample_size(epsilon, spec.DELTA)
    ends = {"few_samples": (few, spec.verifier_calls_allowed(solved.p)), "many_samples": (many, 0)}
    expect("sizes and bounds of the paper's learners", got=got, expected=ends)
    # The same seed gives the same examples again, for the largest size first.
    rng = np.random.default_rng(seed)
    for point in reversed(curve.points):
        draws = rng.integers(solved.code.length, size=(trials, point.samples))
        expect(
            "bound", got=point.bound, expected=fmean(_certificates_left(solved, it.tolist()) for it in draws)
        )
        expect("success rate", got=point.success_rate, expected=solved.codeword[draws].any(axis=1).mean())
    for point in *curve.points, *curve.paper.values():
        mean, most = point.verifier_calls, point.most_verifier_calls
        require(mean <= point.bound, "too many verifier calls", expected=point.bound, got=mean)
        require(mean <= most <= round(mean * trials), "the mean and the most calls disagree", got=point)
        require(0 <= point.seconds * trials <= spent, "the trials took longer than the whole", got=point)
    observe_instance(instance)


@claim.search(
    [{"p": p} for p in OVERFLOW_WIDTHS], scope=f"p − 3 random equations, p = {OVERFLOW_SCOPE}", roles=[solve]
)
def solves_wide_systems(p: int) -> None:
    rng = np.random.default_rng(p)
    rows, planted = random_bits(rng, p - 3, p), random_bits(rng, p)
    sides = (rows @ planted & 1).astype(np.uint8)
    found = solve(rows, sides)
    listed = [] if found is None else _list_solutions(found)
    expect(
        "number of solutions", got=len(set(listed)), expected=spec.certificates_left(p, map(as_string, rows))
    )
    require(listed == sorted(listed), "the solutions are out of order", got=listed)
    expect("right-hand sides", got=[rows @ np.array(w) & 1 for w in listed], expected=[sides] * len(listed))
    require_no_aliasing(solve, [rows, sides], lambda it: it and _list_solutions(it))


@claim.search([{"n": 65}], scope=ALIASING_SCOPE)
def shares_no_array(n: int) -> None:
    solved = SolvedInstance(wide_member(n))
    solved.require_no_aliasing_in(partial(equation_learner, solved.language, solved.code))
