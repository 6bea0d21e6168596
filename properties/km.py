"""The Kushilevitz–Mansour learner as a whole: what it asks, and what it returns."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, by_profile, count, expect, observe, part
from lemmacheck.impl import km
from lemmacheck.impl.bits import Bits, Points
from lemmacheck.impl.targets import Expansion
from lemmacheck.properties import targets
from lemmacheck.properties.km_samples import Case, drawn_samples, for_spec, hidden, past_quick, seeds
from lemmacheck.properties.targets import Target, table_target
from lemmacheck.spec import fourier
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import Coefficients, Point

run, learn, expansion = part(km.run), part(km.learn), part(Expansion)

# Each θ has an m for which an estimate can equal θ²/2 exactly.
TIES = [("1", 4), ("1", 8), ("1/2", 16), ("2/3", 18)]
runs = {
    "target": targets.tables(3) | targets.trees(4, 5),
    "theta": st.sampled_from(["1", "1/2", "2/3", "1/4", "3/2"]),
    "m": st.integers(1, 18),
    "seed": seeds,
}

queries = Claim(
    "km.queries",
    "m(2n + 3) queries, repeats counted, the same for every target; the hypothesis depends on their answers "
    "alone",
    source="kmLearner_queriesAtMost",
    lemmas=[spec.queries, spec.query_count],
)


@queries.search(
    runs | {"target": targets.tables(3) | targets.twisted_juntas(9), "theta": st.sampled_from(["1", "3/2"])},
    draws=(6, 70, 1500),
    examples=[
        {"target": table_target(6, "0110"), "theta": theta, "m": 5, "seed": 0} for theta in ("1", "3/2")
    ],
    roles=[run],
    scope="n ≤ 9, m ≤ 18, also when no bucket survives",
)
def asks_the_defined_points(target: Target, theta: str, m: int, seed: int) -> None:
    n, f = target["inputs"], targets.definition(target)
    samples, asked = drawn_samples(n, m, seed), Counter[Point]()

    def recorded(points: Points) -> Bits:
        rows = list(map(tuple, points.tolist()))
        asked.update(rows)
        return np.array(list(map(f, rows)), np.uint8)

    def opposite_elsewhere(points: Points) -> Bits:
        return np.array([f(x) ^ (x not in asked) for x in map(tuple, points.tolist())], np.uint8)

    learned = run(recorded, samples, Fraction(theta))
    count("queries", asked.total(), exactly=spec.query_count(n, m))
    expect("points asked", got=asked, expected=Counter(spec.queries(n, for_spec(samples.listed()))))
    for same_answers in targets.build(target), opposite_elsewhere:
        again = run(same_answers, samples, Fraction(theta))
        expect("report of the queries", got=again.queries, expected=asked.total())
        expect("hypothesis", got=again.hypothesis.coefficients, expected=learned.hypothesis.coefficients)


@queries.search(
    lambda: [
        {"target": table_target(n, "01", [n - 1], [0]), "norm": norm, "epsilon": epsilon, "delta": 0.25}
        for n, norm, epsilon in [
            (2, 1, 0.9),
            (3, 1.5, 0.75),
            *past_quick((5, 2, 0.5), (70, 1, 0.9)),
        ]
    ],
    roles=[learn],
    scope="whole runs at the theorem's m",
)
def asks_as_many_at_the_full_size(target: Target, norm: float, epsilon: float, delta: float) -> None:
    n, f, asked, shares = target["inputs"], targets.build(target), list[int](), list[Any]()

    def counted(points: Points) -> Bits:
        asked.append(len(points))
        return f(points)

    rng, m = np.random.default_rng(0), km.sample_size(n, norm, epsilon, delta)
    learned = learn(counted, n, norm, epsilon, delta, rng, progress=lambda share, _: shares.append(share))
    observe(m=m)
    count("queries", sum(asked), exactly=spec.query_count(n, m))
    expect("report", got=(learned.samples, learned.queries, shares[-1]), expected=(m, sum(asked), 1))
    on_threads = learn(f, n, norm, epsilon, delta, np.random.default_rng(0), jobs=2)
    expect("hypothesis", got=on_threads.hypothesis.coefficients, expected=learned.hypothesis.coefficients)


hypothesis = Claim(
    "km.hypothesis",
    "On the same samples the learner returns the sign of the expansion on the sets found, ties included",
    source="kmHypothesis, eval_kmLearner",
    lemmas=[spec.hypothesis, spec.candidates, fourier.expansion, fourier.sign_bit],
)


def _compare_signs(h: Expansion, coefficients: Coefficients, n: int) -> None:
    cube = fourier.cube(n)
    signs = [fourier.sign_bit(fourier.expansion(coefficients, x)) for x in cube]
    expect("values on the cube", got=h(np.array(cube, np.uint8)), expected=signs)


@hypothesis.search(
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


@hypothesis.search(
    runs,
    draws=(6, 80, 2000),
    examples=_runs_with_ties,
    roles=[run],
    scope="n ≤ 4, m ≤ 18, so that ties abound",
)
def is_the_defined_hypothesis(target: Target, theta: str, m: int, seed: int) -> None:
    n, f = target["inputs"], targets.build(target)
    samples = drawn_samples(n, m, seed)
    defined = spec.hypothesis(targets.definition(target), n, Fraction(theta), for_spec(samples.listed()))
    h = run(hidden(f) if seed % 2 else f, samples, Fraction(theta)).hypothesis
    expect("coefficients", got=h.coefficients, expected={s: float(c) for s, c in defined.items()})
    _compare_signs(h, defined, n)
