"""The adaptive method keeps its (ε, δ) promise on each of its paths, and follows the argument for it."""

import math
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Trials, by_profile, count, expect, part, require
from lemmacheck.impl import adaptive
from lemmacheck.impl.adaptive.bins import distinct
from lemmacheck.impl.adaptive.queries import Junta, Oracle, OverBudget
from lemmacheck.impl.bits import Bits, Points
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.common_checks import (
    OVERFLOW_SCOPE,
    OVERFLOW_WIDTHS,
    SEED_SCOPE,
    require_every_bit_varies,
)
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.targets import Target, table_target
from lemmacheck.properties.km import adaptive_argument, adaptive_cases
from lemmacheck.properties.km.adaptive_cases import family, function_of
from lemmacheck.properties.km.cases import JUST_OVER_ONE, MAJORITY, unless_quick
from lemmacheck.properties.km.entry_points import public_learn, public_search, require_queries_follow_the_seed
from lemmacheck.properties.km.heavy_coefficients import require_heavy
from lemmacheck.properties.km.query_learners import SAMPLING_DELTA, TINY_DELTA, CountingOracle, error_exceeds
from lemmacheck.properties.limits.refusals import expect_refusal
from lemmacheck.spec.km import adaptive as spec
from lemmacheck.spec.km.learning import finds_heavy, learnt

adaptive_learn, adaptive_search = part(adaptive.learn), part(adaptive.heavy_coefficients)
fresh_points, passes = part(adaptive.fresh_points), part(adaptive.passes)

claim = Claim(
    "km.adaptive",
    "The adaptive method has error ≤ ε with probability ≥ 1 − δ, and reports its queries truly",
    lemmas=[
        learnt,
        finds_heavy,
        spec.chance_of_passing,
        spec.share_of_attempt,
        spec.drops_little,
        spec.hashes_find_all,
        spec.medians_are_close,
        spec.is_kept,
    ],
    roles=[adaptive_learn],
)


@claim.search(
    {
        "sixty_fourths": st.integers(3, 63),
        "delta": st.sampled_from([0.5, 0.01, 1e-6]),
        "attempt": st.integers(1, 20),
        "tolerant": st.booleans(),
    },
    draws=(15, 100, 1000),
    examples=[{"sixty_fourths": 3, "delta": 0.01, "attempt": 20, "tolerant": False}],
    roles=[fresh_points],
    scope="ε ≥ 3/64, attempts up to the 20th, by the exact binomial tail",
)
def a_bad_hypothesis_rarely_passes(sixty_fourths: int, delta: float, attempt: int, tolerant: bool) -> None:
    epsilon = sixty_fourths / 64
    rate, cost = (epsilon / 2, 7) if tolerant else (0, 1)
    samples = fresh_points(epsilon, delta, attempt, rate)
    share = spec.share_of_attempt(Fraction(delta), attempt)
    adaptive_argument.require_rarely_passed(Fraction(epsilon), samples, rate, share)
    count("fresh points", samples, at_most=math.ceil(cost * math.log(1 / share) / epsilon))


@claim.exhaustive(
    [
        {"samples": samples, "rate": rate, "mistakes": math.floor(rate * samples) + more}
        for samples in (1, 256, 257, 9000)
        for rate in (0, 0.125)
        for more in (0, 1)
    ],
    roles=[passes],
    scope="the last mistake allowed and the first too many, at the ends of batches",
)
def the_test_counts_every_mistake(samples: int, rate: float, mistakes: int) -> None:
    junta, shown = Junta(Oracle(lambda x: x[:, 0], 64, np.random.default_rng(0), 10**6)), list[bytes]()

    def wrong_at_the_end(points: Points) -> Bits:
        shown.extend(map(bytes, points))
        late = np.arange(len(shown) - len(points), len(shown)) >= samples - mistakes
        return np.asarray(points[:, 0] ^ late, np.uint8)

    expect("verdict", got=passes(junta, wrong_at_the_end, samples, rate), expected=mistakes <= rate * samples)
    count("distinct points", len(set(shown)), exactly=samples)


@claim.statistical(
    {
        "target": targets.juntas_xor_parities(24, 5) | targets.trees(24, 10),
        "epsilon": st.sampled_from([0.1, 0.01]),
    },
    draws=(5, 60, 1000),
    examples=adaptive_cases.route_cases,
    scope=lambda: (
        f"n ≤ {max(case['target']['inputs'] for case in adaptive_cases.route_cases())}: "
        "small tables, sparse spectra, rare ones and dense spectra"
    ),
)
@claim.statistical(
    adaptive_cases.file_cases,
    instance=FunctionFile,
    scope="the function, at an ε ≤ 0.05 that no constant meets",
)
def learns_and_counts_truly(target: Target, epsilon: float, runs: int | None = None) -> Trials:
    f, n = function_of(target), target["inputs"]

    def fails(rng: np.random.Generator) -> bool:
        counted = CountingOracle(f)
        try:
            learned = adaptive_learn(counted, n, epsilon, TINY_DELTA, rng, by_profile(1, 2, 10) * 10**7)
        except OverBudget:
            raise NotImplementedError from None  # a refusal keeps the promise; the next check bounds them
        count("queries", counted.queries, exactly=learned.queries)
        if counted.queries < 1 << n:
            count("points of the last test", learned.samples, at_most=learned.queries)
            adaptive_argument.require_rarely_passed(
                Fraction(epsilon), learned.samples, 0, Fraction(TINY_DELTA)
            )
        return error_exceeds(learned.hypothesis, f, n, epsilon, rng)

    return Trials(fails, at_most=TINY_DELTA + SAMPLING_DELTA, runs=runs or by_profile(3, 4, 4))


@claim.statistical(
    adaptive_cases.budget_cases,
    scope="within a set budget 9 times in 10, and exactly if the spectrum is sparse",
)
def needs_few_queries(target: Target, epsilon: float, budget: int) -> Trials:
    f = function_of(target)

    def fails(rng: np.random.Generator) -> bool:
        try:
            hypothesis = adaptive_learn(f, target["inputs"], epsilon, 0.01, rng, budget).hypothesis
        except OverBudget:
            return True
        return "family" not in target and hypothesis.coefficients != targets.coefficients(target)

    return Trials(fails, at_most=0.1, runs=by_profile(24, 30, 100))


@claim.search(
    lambda: [{"inputs": 15, "epsilon": 1e-5}, *unless_quick({"inputs": 16, "epsilon": 0.4})],
    scope=lambda: f"flat spectra of up to {by_profile(2**14, 2**16, 2**16):,} terms",
)
def drops_only_light_terms(inputs: int, epsilon: float) -> None:
    learned = adaptive_learn(
        function_of(family("bent", inputs)), inputs, epsilon, TINY_DELTA, np.random.default_rng(0)
    )
    values = np.array(list(learned.hypothesis.coefficients.values()))
    expect("sizes", got=set(abs(values).tolist()), expected={0.5 ** (inputs // 2)})
    dropped = 1 - Fraction(values @ values)
    require(dropped >= 0 and spec.drops_little(dropped, Fraction(epsilon)), "it drops too much", got=dropped)


@claim.search(lambda: [{"inputs": 24, "epsilon": 0.05}], scope="a flat spectrum on 16 of 24 inputs")
def tests_a_pruned_table_at_what_is_left_of_epsilon(inputs: int, epsilon: float) -> None:
    junta = Junta(Oracle(function_of(family("bent on 16", inputs)), inputs, np.random.default_rng(0), 10**6))
    junta.explore(64)
    candidate = adaptive.from_table(junta, epsilon)
    dropped = 1 - np.square(candidate.terms.values, dtype=np.float64).sum()
    expect("weight dropped", got=candidate.lost, expected=dropped)
    require(dropped > 0, "it drops no weight")
    require(spec.drops_little(Fraction(dropped), Fraction(epsilon)), "it drops too much", got=dropped)


@claim.search(
    [{"budget": budget} for budget in (1, 60, 5000, 60_000)], scope="a spectrum that is flat on 2⁴⁰ sets"
)
def refuses_within_its_budget(budget: int) -> None:
    counted = CountingOracle(function_of(family("bent", 40)))
    try:
        adaptive_learn(counted, 40, 0.4, TINY_DELTA, np.random.default_rng(budget), budget)
    except OverBudget:
        count("queries", counted.queries, at_most=budget)
    else:
        require(False, "it gives a hypothesis for a target that it cannot have learnt")


@claim.statistical(
    adaptive_cases.search_cases,
    roles=[adaptive_search],
    scope="heavy sets from a table and from hashes, at θ and θ/2",
)
def finds_just_the_heavy_sets(target: Target, theta: float, runs: int | None = None) -> Trials:
    def fails(rng: np.random.Generator) -> bool:
        found = adaptive_search(targets.build(target), target["inputs"], theta, TINY_DELTA, rng)
        require_heavy(set(found), targets.coefficients(target), theta)
        return False

    return Trials(fails, at_most=TINY_DELTA, runs=runs or by_profile(3, 4, 4))


@claim.search(
    [{"theta": 1, "delta": 0.3}, {"theta": 0.25, "delta": 1e-6}],
    roles=[public_search],
    scope="`lemmacheck.heavy_coefficients` on a constant, over four attempts",
)
def looks_for_columns_as_long_as_the_argument_needs(theta: float, delta: float) -> None:
    adaptive_argument.require_step_1(theta, delta)


# Counts of hashes are rounded up, which hides a lost factor at some δ. These δ leave it nowhere to hide.
@claim.search(
    [{"theta": 0.5, "delta": 0.3 / 2**k} for k in (0, 0.5, 1, 1.5)] + [{"theta": 0.3, "delta": 1e-4}],
    roles=[public_search],
    scope="`lemmacheck.heavy_coefficients` on four heavy sets of about 40 columns",
)
def hashes_as_much_as_the_argument_needs(theta: float, delta: float) -> None:
    adaptive_argument.require_steps_2_and_3(theta, delta)


@claim.search(
    [
        {"target": table_target(n, MAJORITY, parity=[*range(3, n)]), "theta": 2 / 3 * factor}
        for n in (4, 40)
        for factor in (JUST_OVER_ONE, 1 / JUST_OVER_ONE)
    ],
    roles=[public_search],
    scope="`lemmacheck.heavy_coefficients` by a table and by hashes, on each side of 3θ/4",
)
def cuts_where_the_argument_does(target: Target, theta: float) -> None:
    """On so sparse a spectrum the estimates are exact."""
    kept = {s for s, c in targets.coefficients(target).items() if spec.is_kept(c, Fraction(theta))}
    expect("sets", got=set(public_search(targets.build(target), target["inputs"], theta)), expected=kept)


@claim.search(
    adaptive_cases.retry_cases,
    roles=[public_learn],
    scope="`lemmacheck.learn` on every route, up to 12 attempts",
)
def gives_each_attempt_its_share_of_delta(target: Target, epsilon: float, delta: float, vetoed: int) -> None:
    adaptive_argument.require_union_bound(function_of(target), target["inputs"], epsilon, delta, vetoed)


@claim.search([{"inputs": 20}], scope="a flat spectrum of 2²⁰ terms")
def refuses_too_long_a_hypothesis(inputs: int) -> None:
    f, rng = function_of(family("bent", inputs)), np.random.default_rng(0)
    expect_refusal("over the limit of 262,144", lambda: adaptive_learn(f, inputs, 1e-5, TINY_DELTA, rng))


@claim.search([{"inputs": 30}], roles=[public_learn, public_search], scope=SEED_SCOPE)
def follows_its_seed(inputs: int) -> None:
    require_queries_follow_the_seed(
        lambda f, rng: adaptive.fourier_learner(f, inputs, 1, 0.1, 0.1, rng),
        lambda f, rng: public_learn(f, inputs, seed=rng),
        lambda f, rng: public_search(f, inputs, 0.5, seed=rng),
    )


@claim.search(
    [{"inputs": n} for n in OVERFLOW_WIDTHS], roles=[], scope=f"random points, n = {OVERFLOW_SCOPE}"
)
def tests_on_points_of_full_width(inputs: int) -> None:
    oracle = Oracle(lambda x: x[:, 0], inputs, np.random.default_rng(inputs), 10**6)
    require_every_bit_varies(np.vstack(list(oracle.uniform_batches(128))))


@claim.search([{"inputs": 20}], roles=[public_learn], scope="a function that keeps one array for its answers")
def lets_the_function_reuse_its_arrays(inputs: int) -> None:
    target = table_target(inputs, MAJORITY, parity=[*range(3, inputs)])
    f, answers = targets.build(target), np.zeros(1 << 20, np.uint8)

    def reusing_arrays(points: Points) -> Bits:
        answers[: len(points)] = f(points)
        points ^= 1
        return answers[: len(points)]

    learned = public_learn(reusing_arrays, inputs)
    expect("hypothesis", got=learned.hypothesis.coefficients, expected=targets.coefficients(target))
    expect("number of queries", got=learned.queries, expected=public_learn(f, inputs).queries)


@claim.search(
    [{"inputs": n} for n in (*OVERFLOW_WIDTHS, 257)],
    roles=[],
    scope="sets that differ in one of up to 257 columns",
)
def tells_wide_sets_apart(inputs: int) -> None:
    sets = np.tile(1 - np.eye(inputs, dtype=np.uint8), (2, 1))
    found, places = distinct(sets)
    expect("number of distinct sets", got=len(found), expected=inputs)
    expect("sets", got=found[places], expected=sets)
