"""`kmHypothesis`, `eval_kmLearner`: the learner returns the sign of the expansion on the sets found."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, by_profile, expect
from lemmacheck.impl import km
from lemmacheck.impl.km.estimates import Estimator
from lemmacheck.impl.targets import Expansion
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.common_checks import (
    ALIASING_SCOPE,
    OVERFLOW_SCOPE,
    OVERFLOW_WIDTHS,
    require_no_aliasing,
)
from lemmacheck.properties.generators.targets import Case, Target, set_of, table_target
from lemmacheck.properties.km.cases import as_black_box, samples_for_spec, seeded_samples
from lemmacheck.properties.km.learner import SMALL_RUNS, expansion, run
from lemmacheck.spec import fourier
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import Coefficients
from lemmacheck.spec.fourier_numbered import sign_of
from lemmacheck.spec.km import numbered

# Each θ has an m for which an estimate can equal θ²/2 exactly.
TIES = [("1", 4), ("1", 8), ("1/2", 16), ("2/3", 18)]

claim = Claim(
    "km.hypothesis",
    "On the same samples the learner returns the sign of the expansion on the sets found, ties included",
    source="kmHypothesis, eval_kmLearner",
    lemmas=[spec.hypothesis, spec.candidates, fourier.expansion, fourier.sign_bit],
)


def _compare_signs(h: Expansion, coefficients: Coefficients, n: int) -> None:
    cube = fourier.cube(n)
    signs = [fourier.sign_bit(fourier.expansion(coefficients, x)) for x in cube]
    expect("values on the cube", got=h(np.array(cube, np.uint8)), expected=signs)


@claim.search(
    {"numerators": st.lists(st.integers(-4, 4), max_size=8), "denominator": st.sampled_from([10, 3, 7, 49])},
    draws=(8, 80, 1500),
    examples=[
        {"numerators": [3, 1, 2, 0], "denominator": 10},
        {"numerators": [2**45, 1, 2**45], "denominator": 3},
        *({"numerators": [2**60, tiny, 2**60, 2**60, -(2**60)], "denominator": 1} for tiny in (0, 1)),
        {"numerators": [2**60, 2**59, 1, 2**59], "denominator": 1},
    ],
    roles=[expansion],
    scope="n = 3, coefficients that cancel exactly but not in floating point",
)
def takes_the_exact_sign(numerators: list[int], denominator: int) -> None:
    exact = {s: Fraction(k, denominator) for s, k in zip(fourier.subsets(range(3)), numerators, strict=False)}
    rounded = {s: float(c) for s, c in exact.items()}
    _compare_signs(expansion(rounded, denominator), exact, 3)
    _compare_signs(expansion(rounded), {s: Fraction(c) for s, c in rounded.items()}, 3)


def _runs_with_ties() -> Iterator[Case]:
    for seed in range(by_profile(4, 12, 100)):
        for theta, m in TIES:
            yield {"target": table_target(2, "0111"), "theta": theta, "m": m, "seed": seed}
    yield {"target": targets.seeded_table(4), "theta": "1/2", "m": 16, "seed": 0}


@claim.search(
    SMALL_RUNS,
    draws=(6, 80, 2000),
    examples=_runs_with_ties,
    roles=[run],
    scope="n ≤ 4, m ≤ 18, so that ties abound",
)
def is_the_defined_hypothesis(target: Target, theta: str, m: int, seed: int) -> None:
    n, f = target["inputs"], targets.build(target)
    samples = seeded_samples(n, m, seed)
    for_spec = targets.definition(target), n, Fraction(theta), samples_for_spec(samples.to_array())
    defined = spec.hypothesis(*for_spec)
    h = run(as_black_box(f) if seed % 2 else f, samples, Fraction(theta)).hypothesis
    expect("coefficients", got=h.coefficients, expected={s: float(c) for s, c in defined.items()})
    _compare_signs(h, defined, n)
    signs = _numbered_signs(*for_spec)
    expect("values of the numbered hypothesis", got=h(np.array(fourier.cube(n), np.uint8)), expected=signs)


def _numbered_signs(
    f: fourier.BooleanFunction, n: int, theta: Fraction, samples: list[spec.Sample]
) -> list[int]:
    """The hypothesis that is proved for all sizes, at each point."""

    def estimate(level: int, bucket: int) -> Fraction:
        columns = frozenset(range(n - level, n))
        return spec.bucket_estimate(f, samples, columns, set_of(bucket << n - level, n))

    found = numbered.bucket_search(estimate, spec.threshold(theta), n)
    g = cache(numbered.hypothesis(found, lambda s: spec.sample_coefficient(f, samples, set_of(s, n))))
    return list(map(sign_of(g, n), range(1 << n)))


@claim.search(
    lambda: [
        {"target": target, "theta": theta, "seed": seed}
        for target, theta in [
            (table_target(4, "0" * 15 + "1"), "0.17678"),
            (table_target(9, "0" * 15 + "1", [8, 0, 5, 3], [1, 6]), "0.17678"),
            (targets.seeded_tree(8, 6, 0), "1/4"),
        ]
        for seed in range(by_profile(1, 6, 50))
    ],
    roles=[run],
    scope="2²¹ samples, also where many buckets weigh about θ²/2",
)
def is_the_same_with_all_levels_counted_at_once(target: Target, theta: str, seed: int) -> None:
    """On so many samples the learner guesses the survivors from the first few, and may have to go back."""
    f, samples = targets.build(target), seeded_samples(target["inputs"], 2**21 + 5, seed)
    level_by_level = km.hypothesis(Estimator(f, samples), Fraction(theta))
    expect("hypothesis", got=vars(run(f, samples, Fraction(theta)).hypothesis), expected=vars(level_by_level))


@claim.search(
    [{"inputs": n} for n in OVERFLOW_WIDTHS],
    roles=[expansion],
    scope=f"as many sets as columns, n = {OVERFLOW_SCOPE}; {ALIASING_SCOPE}",
)
def takes_the_sign_on_wide_points(inputs: int) -> None:
    rng = np.random.default_rng(inputs)
    sets = [frozenset(np.flatnonzero(row).tolist()) for row in random_bits(rng, inputs, inputs)]
    coefficients = {s: int(rng.integers(-99, 100)) for s in sets}
    h, points = expansion({s: c / 7 for s, c in coefficients.items()}, 7), random_bits(rng, 65, inputs)
    sums = [sum(c * fourier.character(s, x) for s, c in coefficients.items()) for x in points.tolist()]
    expect("values", got=h(points), expected=[fourier.sign_bit(Fraction(total)) for total in sums])
    require_no_aliasing(h, [points])
