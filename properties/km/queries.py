"""`kmLearner_queriesAtMost`: the learner makes m(2n + 3) queries, which do not depend on the target."""

from collections import Counter
from fractions import Fraction
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, count, expect, observe
from lemmacheck.impl import km
from lemmacheck.impl.bits import Bits, Points
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.targets import Target, table_target
from lemmacheck.properties.km.cases import samples_for_spec, seeded_samples, unless_quick
from lemmacheck.properties.km.learner import SMALL_RUNS, learn, run
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import Point

claim = Claim(
    "km.queries",
    "m(2n + 3) queries, repeats counted, the same for every target; the hypothesis depends on their answers "
    "alone",
    source="kmLearner_queriesAtMost",
    lemmas=[spec.queries, spec.query_count],
)


@claim.search(
    SMALL_RUNS
    | {"target": targets.tables(3) | targets.juntas_xor_parities(9), "theta": st.sampled_from(["1", "3/2"])},
    draws=(6, 70, 1500),
    examples=[
        {"target": table_target(n, "0110"), "theta": theta, "m": m, "seed": 0}
        for n, theta, m in [(6, "1", 5), (6, "3/2", 5), (9, "1", 18)]
    ],
    roles=[run],
    scope="n ≤ 9, m ≤ 18, also when no bucket survives",
)
def asks_the_defined_points(target: Target, theta: str, m: int, seed: int) -> None:
    n, f = target["inputs"], targets.definition(target)
    samples, asked = seeded_samples(n, m, seed), Counter[Point]()

    def recorded(points: Points) -> Bits:
        rows = list(map(tuple, points.tolist()))
        asked.update(rows)
        return np.array(list(map(f, rows)), np.uint8)

    def opposite_elsewhere(points: Points) -> Bits:
        return np.array([f(x) ^ (x not in asked) for x in map(tuple, points.tolist())], np.uint8)

    learned = run(recorded, samples, Fraction(theta))
    count("queries", asked.total(), exactly=spec.query_count(n, m))
    expect("points asked", got=asked, expected=Counter(spec.queries(n, samples_for_spec(samples.to_array()))))
    for same_answers in targets.build(target), opposite_elsewhere:
        again = run(same_answers, samples, Fraction(theta))
        expect("report of the queries", got=again.queries, expected=asked.total())
        expect("hypothesis", got=again.hypothesis.coefficients, expected=learned.hypothesis.coefficients)


@claim.search(
    lambda: [
        {"target": table_target(n, "01", [n - 1], [0]), "norm": norm, "epsilon": epsilon, "delta": 0.25}
        for n, norm, epsilon in [
            (2, 1, 0.9),
            (3, 1.5, 0.75),
            *unless_quick((5, 2, 0.5), (70, 1, 0.9)),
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
