"""Claims about errors, empirical risk minimisation and the learner with few examples."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Trials, by_profile, count, expect, part, premise, require
from lemmacheck.impl import pac as impl
from lemmacheck.impl.bits import Bits, Function, Points, to_numbers, to_rows
from lemmacheck.impl.lex import LexOracle, Oracle
from lemmacheck.impl.metered import Metered
from lemmacheck.properties.language import Data, as_bits, as_string, instances
from lemmacheck.properties.pac_cases import (
    DELTAS,
    EPSILONS,
    FILE,
    FILE_SCOPE,
    MEMBERS,
    Setting,
    file_cases,
    just_above,
    learning_trials,
    members,
    sample_size,
    setting_of,
    spread,
    table,
)
from lemmacheck.spec import pac as spec
from lemmacheck.spec.language import rank

error = part(impl.error)
erm = part(impl.erm)
oracle_learner = part(impl.oracle_learner)
few_sample_learner = part(impl.few_sample_learner)

_WIDTH = 5
_DOMAIN_BITS = st.integers(0, 1)
_PLACES = st.lists(st.integers(0, 127), max_size=6)


def _tabulated(values: list[int]) -> Function:
    labels = as_bits(values)
    return lambda points: labels[to_numbers(points)]


exact_error = Claim(
    "pac.error",
    "The computed error is the exact mass on which hypothesis and target differ",
    source="Def 5.1",
    lemmas=[spec.error],
    roles=[error],
)


def _all_weighted_pairs() -> Iterator[dict[str, Any]]:
    rows = product(range(3), range(2), range(2))
    return ({"rows": it} for it in product(rows, repeat=by_profile(2, 2, 3)) if any(row[0] for row in it))


@exact_error.exhaustive(_all_weighted_pairs, scope=lambda: f"{by_profile(2, 2, 3)} points, weights ≤ 2")
@exact_error.search(
    {"rows": st.lists(st.tuples(st.integers(1, 2**57), _DOMAIN_BITS, _DOMAIN_BITS), min_size=1, max_size=32)},
    scope="≤ 32 points, weights ≤ 2^57",
    draws=(8, 80, 800),
    examples=[{"rows": [[2**57, 0, 0], [1, 1, 0]]}],
)
def is_the_mass_of_the_difference(rows: list[list[int]]) -> None:
    """A row holds a point's weight, and its labels under the hypothesis and the target."""
    weights, h, f = map(list, zip(*rows, strict=True))
    points = to_rows(np.arange(len(rows)), _WIDTH)
    masses = {as_string(x): Fraction(weight, sum(weights)) for x, weight in zip(points, weights, strict=True)}
    got = error(_tabulated(h), _tabulated(f), impl.Distribution(points, np.array(weights)))
    expect("error", got=got, expected=spec.error(lambda x: h[rank(x)], lambda x: f[rank(x)], masses))


@exact_error.statistical(
    [{"weights": [1, 1]}, {"weights": [0, 3, 0, 1, 2, 0]}], scope="2 distributions", roles=[]
)
def examples_follow_the_distribution(weights: list[int]) -> Trials:
    distribution = impl.Distribution(to_rows(np.arange(len(weights)), _WIDTH), np.array(weights))
    draws, gap = 4000, 0.05

    def strays(rng: np.random.Generator) -> bool:
        shares = np.bincount(to_numbers(distribution.draw(draws, rng)), minlength=len(weights)) / draws
        return bool(abs(shares - distribution.weights / sum(weights)).max() > gap)

    hoeffding = 2 * len(weights) * np.exp(-2 * draws * gap**2)
    return Trials(strays, at_most=hoeffding, runs=by_profile(3, 20, 200))


occam = Claim(
    "pac.erm",
    "A consistent hypothesis from a class of K concepts has error ≤ ε with probability ≥ 1 − δ, from "
    "⌈(ln K + ln 1/δ)/ε⌉ examples",
    source="Fact 5.4",
    lemmas=[spec.is_consistent, spec.erm_sample_size],
    roles=[erm, sample_size],
)


@occam.search(
    {
        "concepts": st.lists(st.integers(0, 255), min_size=1, max_size=8),
        "places": st.lists(st.integers(0, 7), max_size=8),
    },
    scope="≤ 8 concepts on 8 points",
    draws=(8, 80, 800),
    examples=[{"concepts": [255, 0, 170, 128], "places": [2, 0, 0]}],
)
def picks_a_consistent_concept(concepts: list[int], places: list[int]) -> None:
    """A concept is its truth table, as a number. The last one is the target."""
    functions = [_tabulated(values) for values in to_rows(concepts, 8).tolist()]
    points = to_rows(places, _WIDTH)
    labels = functions[-1](points)
    chosen = erm(functions, points, labels)
    require(chosen in functions, "the hypothesis is not in the class")
    sample = zip(map(as_string, points), labels.tolist(), strict=True)
    require(spec.is_consistent(lambda x: chosen(as_bits(x)[None])[0], sample), "it contradicts an example")


@occam.statistical(
    {"concepts": st.integers(2, 12), "delta": DELTAS},
    scope="K ≤ 12, each rival wrong on a point of its own, of mass just above ε",
    draws=(1, 8, 40),
    examples=[{"concepts": 5, "delta": "1/1000"}],
)
def learns_a_finite_class(concepts: int, delta: str) -> Trials:
    epsilon = Fraction(1, concepts)
    expected = spec.erm_sample_size(concepts, epsilon, Fraction(delta))
    expect("sample size", got=sample_size(concepts, epsilon, Fraction(delta)), expected=expected)
    rivals = [_tabulated(row) for row in np.eye(concepts - 1, dtype=np.uint8).tolist()]
    distribution = impl.uniform_on(to_rows(np.arange(concepts - 1), _WIDTH))
    learner = partial(erm, [*rivals, impl.zero])
    return learning_trials(learner, impl.zero, distribution, concepts, epsilon, Fraction(delta))


by_oracle = Claim(
    "pac.erm-by-oracle",
    "Given a 1-example, at most p + 1 calls to Lex(V) find the consistent Cert_z, without listing the class",
    source="Fact 2.1",
    lemmas=[spec.is_consistent],
    roles=[oracle_learner],
)


@by_oracle.search(
    {"instance": members(max_p=6, least_certificate=1), "places": _PLACES},
    scope="all four languages, p ≤ 6; a table with p = 70",
    draws=(6, 80, 800),
    examples=[{"instance": it, "places": [40, 3]} for it in (table(4, 15), table(70, 2**52 + 1))],
)
@by_oracle.search(partial(file_cases, member=True, places=[1, 2]), instance=FILE, scope=FILE_SCOPE)
def asks_the_oracle_little(instance: Data, places: list[int], subject: str = "") -> None:
    setting, asked = setting_of(instance, subject), []

    def counted_oracle(z: Bits) -> Oracle:
        oracle = LexOracle(setting.language, z)

        def answer(k: int) -> bool:
            asked.append(k)
            return oracle(k)

        return answer

    hypothesis = oracle_learner(counted_oracle, setting.p, setting.code, *setting.revealing_sample(places))
    setting.expect_target(hypothesis)
    count("oracle calls", len(asked), at_most=setting.p + 1)


few_samples = Claim(
    "pac.few-samples",
    "⌈ln(1/δ)/ε⌉ examples learn Cert_z under any distribution, with at most 2^p verifier calls",
    source="Claim 6.2",
    lemmas=[spec.few_sample_size, spec.few_sample_failure],
    roles=[few_sample_learner, sample_size],
)


def _counted_learner(setting: Setting, points: Points, labels: Bits) -> Function:
    metered = Metered(setting.language)
    hypothesis = few_sample_learner(metered, setting.code, points, labels)
    count("verifier calls", metered.calls, at_most=1 << setting.p)
    return hypothesis


def _exact_cases() -> Iterator[dict[str, Any]]:
    for instance, epsilon in product([table(2, 3), *MEMBERS][: by_profile(1, 3, 5)], ["1/2", "1/3"]):
        for mass in just_above(Fraction(epsilon)), Fraction(epsilon):
            yield {"instance": instance, "epsilon": epsilon, "mass": str(mass)}


@few_samples.exhaustive(_exact_cases, scope="every sample of a distribution on 3 points, δ = 1/3")
def fails_only_without_a_one(instance: Data, epsilon: str, mass: str) -> None:
    setting, bound, delta = Setting(instance), Fraction(epsilon), Fraction(1, 3)
    m = sample_size(1, bound, delta)
    expect("sample size", got=m, expected=spec.few_sample_size(bound, delta))
    one, nought = int(setting.codeword.argmax()), int(setting.codeword.argmin())
    points = setting.points([one, nought, setting.code.length + one])
    labels = setting.target(points)
    distribution = spread(points, labels, Fraction(mass))
    weights, failing = distribution.weights.tolist(), 0
    for sample in map(list, product(range(3), repeat=m)):
        hypothesis = _counted_learner(setting, points[sample], labels[sample])
        if impl.error(hypothesis, setting.target, distribution) > bound:
            failing += prod(weights[place] for place in sample)
    failure = Fraction(failing, sum(weights) ** m)
    expect("probability of failure", got=failure, expected=spec.few_sample_failure(Fraction(mass), bound, m))
    require(failure <= delta, "it fails too often", expected=delta, got=failure)


@few_samples.search(
    {"instance": instances(), "places": _PLACES},
    scope="all four languages, p ≤ 4; a table with p = 17",
    draws=(4, 60, 600),
    examples=[{"instance": it, "places": [33, 0]} for it in (*MEMBERS, table(17, 2**16 + 5, 2**17 - 1))],
)
def one_example_gives_the_concept(instance: Data, places: list[int]) -> None:
    setting = Setting(instance)
    setting.expect_target(_counted_learner(setting, *setting.revealing_sample(places)))


@few_samples.statistical(
    {"instance": members(least_certificate=1), "epsilon": EPSILONS, "delta": DELTAS},
    scope="p ≤ 6, mass just above ε spread over the ones",
    draws=(2, 12, 60),
)
def learns_from_few(instance: Data, epsilon: str, delta: str) -> Trials:
    setting = Setting(instance)
    premise(setting.codeword.any())
    distribution = spread(setting.probes, setting.target(setting.probes), just_above(Fraction(epsilon)))
    learner = partial(_counted_learner, setting)
    return learning_trials(learner, setting.target, distribution, 1, Fraction(epsilon), Fraction(delta))
