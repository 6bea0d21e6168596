"""Counting many levels in one pass changes the time of Kushilevitz–Mansour, and nothing else."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from lemmacheck.impl import km
from lemmacheck.impl.km import estimates, lookahead, plans
from lemmacheck.impl.km.estimates import Estimator, Samples
from lemmacheck.impl.km.lookahead import Lookahead, with_lookahead
from lemmacheck.impl.targets import Cover, Table, Tree
from lemmacheck.properties.generators import targets
from lemmacheck.spec import km as spec

CHOICE = Tree.from_nested(16, [3, [0, 0, 1], [5, 1, 0]])


def drawn_target(rng):
    inputs = int(rng.integers(4, 12))
    return [
        targets.build(targets.seeded_tree(inputs, int(rng.integers(1, 14)), int(rng.integers(9999)))),
        Table(5, rng.integers(2, size=32, dtype=np.uint8)),
        Cover(inputs, rng.choice(np.array([0, 1, 2, 2], np.uint8), (3, inputs))),
    ][rng.integers(3)]


def ahead(f, samples, theta, report=lambda queries: None):
    estimator = Estimator(f, samples, report=report)
    return estimator, Lookahead(estimator, estimator.diagram, km.threshold_for(theta), samples.count // 32)


def terms(hypothesis):
    return list(hypothesis.coefficients.items()), hypothesis.denominator


@pytest.fixture
def passes(monkeypatch):
    """The plan of each pass, over the first samples or over all."""
    made = []
    monkeypatch.setattr(
        estimates, "compile_plan", lambda *what: made.append(plans.compile_plan(*what)) or made[-1]
    )
    return made


@pytest.mark.parametrize("limits", [{}, {"MAX_BUCKETS_AHEAD": 4}, {"MAX_STEPS": 30}, {"MAX_MISSES": 99}])
def test_the_result_is_that_of_going_level_by_level(monkeypatch, limits):
    for name, value in limits.items():
        monkeypatch.setattr(lookahead, name, value)
    rng, misses = np.random.default_rng(0), set()
    for _ in range(60):
        f, theta = drawn_target(rng), Fraction(1, int(rng.integers(2, 7)))
        samples, reports = Samples.drawn(f.inputs, int(rng.choice([300, 5000, 70_001])), rng), []
        estimator, guessing = ahead(f, samples, theta, reports.append)
        assert terms(km.hypothesis(guessing, theta)) == terms(km.hypothesis(Estimator(f, samples), theta))
        assert reports == sorted(reports)
        assert reports[-1] == estimator.queries == spec.query_count(f.inputs, samples.count)
        misses.add(guessing.misses)
    assert misses >= {0, 1, 2}


def test_the_result_is_the_definitions_also_after_a_miss():
    misses = 0
    for seed in range(12):
        target, theta = targets.seeded_tree(4, 5, seed), Fraction(1, 2)
        samples = Samples.drawn(4, 70, np.random.default_rng(seed))
        listed = [tuple(map(tuple, sample)) for sample in samples.to_array().tolist()]
        defined = spec.hypothesis(targets.definition(target), 4, theta, listed)
        _, guessing = ahead(targets.build(target), samples, theta)
        assert km.hypothesis(guessing, theta).coefficients == {s: float(c) for s, c in defined.items()}
        misses += guessing.misses
    assert misses >= 12


def test_a_search_in_another_order_gets_the_same_estimates():
    samples, theta = Samples.drawn(16, 5000, np.random.default_rng(0)), Fraction(1, 3)
    found = [
        km.search(range(15, -1, -1), it.bucket_weights, km.threshold_for(theta))
        for it in (ahead(CHOICE, samples, theta)[1], Estimator(CHOICE, samples))
    ]
    assert found[0] == found[1] != []


@pytest.mark.parametrize("jobs", [1, 3])
def test_learn_draws_each_stream_once_for_all_the_levels(passes, jobs):
    learned = km.learn(CHOICE, 16, 2, 0.5, 0.01, np.random.default_rng(0), jobs=jobs)
    *guesses, whole = passes
    assert len(guesses) == 3
    kinds = whole.steps[:, 0].tolist()
    assert kinds.count(plans.DRAW) + 2 * kinds.count(plans.XOR_DRAWS) == 2 * 16 + 3
    assert whole.rows <= 24
    samples = Samples.drawn(16, learned.samples, np.random.default_rng(0))
    assert terms(learned.hypothesis) == terms(km.hypothesis(Estimator(CHOICE, samples), Fraction(1, 8)))


def test_a_miss_counts_only_what_is_missing(passes, monkeypatch):
    samples, theta = Samples.drawn(16, 100_000, np.random.default_rng(0)), Fraction(1, 2)
    estimator, guessing = ahead(CHOICE, samples, theta)
    means = estimator.means

    def overlooking_column_3(wanted, count, queries):
        found = means(wanted, count, queries)
        if count == samples.count or guessing.misses:
            return found
        return [[0 if 3 in bucket else weight for bucket, weight in zip(wanted[0].sets, *found, strict=True)]]

    monkeypatch.setattr(estimator, "means", overlooking_column_3)
    assert sorted(map(sorted, km.found_sets(guessing, theta))) == [[0], [0, 3], [3, 5], [5]]
    assert guessing.misses == 1
    # Of the levels after column 3, and of the coefficients: those of the two buckets that hold it.
    assert list(map(len, passes[-1].tallies_of)) == [4, 4, 4, 2]


def test_a_wide_target_is_counted_ahead_in_several_passes(passes, monkeypatch):
    monkeypatch.setattr(lookahead, "MAX_STEPS", 4000)
    parity = targets.build(targets.table_target(100, "0", [], list(range(0, 100, 2))))
    _, guessing = ahead(parity, Samples.drawn(100, 4096, np.random.default_rng(0)), Fraction(1))
    assert km.found_sets(guessing, Fraction(1)) == [frozenset(range(0, 100, 2))]
    assert 1 < sum(len(plan.tallies_of) > 1 for plan in passes) < 10


@pytest.mark.parametrize(
    ("f", "m", "threshold", "guesses"),
    [
        (CHOICE, 2**21, Fraction(1, 181), True),
        (CHOICE, 2**21 - 1, Fraction(1, 181), False),
        (CHOICE, 2**21, Fraction(1, 182), False),
        (CHOICE.__call__, 2**21, Fraction(1, 181), False),
    ],
)
def test_it_guesses_only_where_that_pays(f, m, threshold, guesses):
    estimator = Estimator(f, Samples.drawn(16, m, np.random.default_rng(0)))
    assert isinstance(with_lookahead(estimator, threshold), Lookahead) == guesses


def test_progress_rises_to_one_through_the_guesses():
    shares = []
    km.learn(CHOICE, 16, 2, 0.5, 0.01, np.random.default_rng(0), progress=lambda it, _: shares.append(it))
    assert all(a < b for a, b in itertools.pairwise(shares))
    assert shares[-1] == 1
