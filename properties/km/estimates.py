"""The estimates of Kushilevitz–Mansour: the role `bucket_estimate`, and the fast path."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from fractions import Fraction
from functools import cache, partial
from itertools import cycle, product
from types import MethodType
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike, NDArray

from lemmacheck import Claim, Implementation, by_profile, expect, part, plain, require, role
from lemmacheck.impl import km
from lemmacheck.impl.bits import Bits, Function, Points, from_text, to_numbers, to_rows
from lemmacheck.impl.km.diagrams import MAX_GATES, diagram_of
from lemmacheck.impl.km.estimates import Estimator, Samples
from lemmacheck.impl.km.lookahead import Lookahead
from lemmacheck.impl.targets import Cover, Table
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.common_checks import OVERFLOW_SCOPE, OVERFLOW_WIDTHS
from lemmacheck.properties.generators.lookalikes import LOOKALIKE_SCOPE, lookalike_cases, lookalike_pair
from lemmacheck.properties.generators.targets import TOLERANCE, Case, Target, table_target
from lemmacheck.properties.km.cases import (
    as_black_box,
    only_in_deep,
    samples_for_spec,
    seeded_samples,
    seeds,
    unless_quick,
)
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import BooleanFunction, Columns, Point, subsets

estimator = part(Estimator, name="km_estimates.Estimator")


@role(builtin=km.bucket_estimate)
def bucket_estimate(
    estimate: Implementation, f: Function, samples: NDArray[np.uint8], level: Columns, bucket: Columns
) -> float:
    """`(f, samples, level, bucket) -> float`: the mean of f(x, z) χ(x) f(y, z) χ(y), within 1e-9.

    χ is the bucket's character. `samples` has shape (m, 3, n), for x, y and z, with m ≥ 1. The point (x, z)
    takes the columns in `level` from x, and bucket ⊆ level.
    """
    # Unlike two lambdas, two methods bound to one f are equal, so a cache that is keyed by f shows its flaws.
    return plain.number(estimate(MethodType(_on_any_rows, f), samples, level, bucket))


def _on_any_rows(f: Function, points: ArrayLike) -> Bits:
    return f(np.asarray(points, np.uint8))


claim = Claim(
    "km.estimates",
    "On the same samples the estimates equal the definition's, on the fast path too",
    source="bucketEstimate, sampleCoeff",
    lemmas=[spec.bucket_estimate, spec.sample_coefficient, spec.piecewise],
    roles=[bucket_estimate],
)


def _require_close(got: float, exact: Fraction) -> None:
    require(abs(got - exact) <= TOLERANCE, "wrong estimate", expected=float(exact), got=got)


@st.composite
def _given_samples(draw: st.DrawFn) -> Case:
    target = draw(targets.tables(4))
    n = target["inputs"]
    numbers = draw(st.lists(st.integers(0, 8**n - 1), min_size=1, max_size=7))
    depths = draw(st.lists(st.integers(0, 2), min_size=n, max_size=n))
    level, bucket = ([i for i in range(n) if depths[i] >= depth] for depth in (1, 2))
    samples = to_rows(numbers, 3 * n).reshape(-1, 3, n)
    return {"target": target, "samples": samples, "level": level, "bucket": bucket}


def _largest_given() -> list[Case]:
    samples = random_bits(np.random.default_rng(0), 7, 3, 4)
    return [{"target": targets.seeded_table(4), "samples": samples, "level": [0, 1, 3], "bucket": [0, 3]}]


@claim.search(
    _given_samples(),
    draws=(25, 300, 4000),
    examples=_largest_given,
    scope="functions of n ≤ 4, on m ≤ 7 samples",
)
def equals_the_definition(target: Target, samples: list[Any], level: list[int], bucket: list[int]) -> None:
    given, where = np.array(samples, np.uint8), (frozenset(level), frozenset(bucket))
    exact = spec.bucket_estimate(targets.definition(target), samples_for_spec(given), *where)
    _require_close(bucket_estimate(targets.build(target), given, *where), exact)


@claim.search(lookalike_cases, scope=LOOKALIKE_SCOPE)
def tells_lookalikes_apart(pair: str) -> None:
    """f is 1 on the first of the two alone. They serve as x and y, and as the x of two samples."""
    these, those = lookalike_pair(pair)

    def f(points: Points) -> Bits:
        return np.asarray((points == these).all(axis=1), np.uint8)

    level, unlike, like = frozenset(range(len(these))), [these, those, those], [those] * 3
    for samples, mean in ([unlike], -1), ([like], 1), ([unlike, like], 0):
        _require_close(bucket_estimate(f, np.array(samples), level, frozenset()), Fraction(mean))


def _some_of(columns: Iterable[int], share: float, rng: np.random.Generator) -> Columns:
    return frozenset(column for column in columns if rng.random() < share)


def _larger_cases() -> Iterator[Case]:
    widths = [1, 3, 5, 9, 16, 17, 32, 33, 54, 64, 65, 70, *unless_quick(130, 260), *only_in_deep(1030)]
    shares = [(0.5, 0.5), (0.8, 1), (1, 0.5), *unless_quick((1, 1), (0, 0), (0.1, 1), (0.9, 0.1))]
    rounds = zip(cycle([11, 21, 13, 3, 1, 40]), shares * by_profile(1, 2, 9))
    for n, (m, (level, bucket)) in product(widths, rounds):
        yield {"n": n, "m": m, "in_level": level, "in_bucket": bucket}
    yield from ({"n": 6, "m": m} for m in (64, 129, 256, 1000, 1025, 4096, 5003))
    yield from unless_quick({"n": 70, "m": 20_011}, {"n": 5, "m": 65_536})
    # Terms that lean one way take a sum, and a count of either sign, as far as they can go.
    for m, lean in (300, 1), (300, -1), (70_001, -1), *unless_quick((140_001, 1)):
        yield {"n": 5, "m": m, "lean": lean}
    yield from only_in_deep({"n": 5, "m": 1_100_003})


@claim.search(
    lambda: [case | {"seed": seed} for seed, case in enumerate(_larger_cases())],
    scope=lambda: ", ".join(f"{size} ≤ {max(case[size] for case in _larger_cases()):,}" for size in "nm"),
)
def equals_it_at_larger_sizes(
    n: int, m: int, seed: int, in_level: float = 0.7, in_bucket: float = 0.7, lean: int = 0
) -> None:
    """The samples repeat at most 40 distinct ones, so that the definition stays cheap at any m."""
    rng = np.random.default_rng(seed)
    # A product of two parities, which between them read every column of x, y and z.
    parities = np.eye(2, dtype=np.uint8)[rng.permutation(n) % 2]

    def f(points: Points) -> Bits:
        return np.asarray((points @ parities & 1).min(axis=1))

    def defined(point: Point) -> int:
        return int(f(np.array([point], np.uint8))[0])

    level = _some_of(range(n), in_level, rng)
    bucket = _some_of(level, in_bucket, rng)
    distinct = rng.integers(2, size=(min(m, 40), 3, n), dtype=np.uint8)
    triples = samples_for_spec(distinct)
    terms = np.array([int(spec.bucket_estimate(defined, [triple], level, bucket)) for triple in triples])
    odds = np.where(terms == lean, 200, 1)
    picks = rng.choice(len(distinct), m, p=odds / odds.sum()) if m > len(distinct) else np.arange(m)
    _require_close(bucket_estimate(f, distinct[picks], level, bucket), Fraction(int(terms[picks].sum()), m))


def _make_averager(
    samples: NDArray[np.uint8],
) -> Callable[[Callable[[Sequence[spec.Sample]], Fraction]], Fraction]:
    """A function that applies a mean of `spec` to the samples. Repeated samples are evaluated once."""
    m, _, n = samples.shape
    if m <= 8**n:
        listed = samples_for_spec(samples)
        return lambda mean: mean(listed)
    repeats = np.bincount(to_numbers(samples.reshape(m, 3 * n)), minlength=8**n).tolist()
    every_triple = samples_for_spec(to_rows(range(8**n), 3 * n).reshape(8**n, 3, n))
    distinct = list(zip(every_triple, repeats, strict=True))
    return lambda mean: sum((times * mean([sample]) for sample, times in distinct), Fraction(0)) / m


def _function_of(target: Target) -> tuple[Function, BooleanFunction]:
    """A target, or {"inputs": n, "cubes": ["012...", ...]} with 2 for a free column, in its own form."""
    n = target["inputs"]
    if "cubes" in target:
        cubes = [list(map(int, cube)) for cube in target["cubes"]]
        return Cover(n, np.array(cubes, np.uint8).reshape(-1, n)), lambda x: int(
            any(all(wanted in (bit, 2) for wanted, bit in zip(cube, x, strict=True)) for cube in cubes)
        )
    is_table = target.get("columns") == list(range(n)) and not target["parity"]
    f = Table(n, from_text(target["table"])) if is_table else targets.build(target)
    return f, targets.definition(target)


def _covers(n: int) -> st.SearchStrategy[Target]:
    cubes = st.lists(st.text("201", min_size=n, max_size=n), max_size=4)
    return cubes.map(lambda drawn: {"inputs": n, "cubes": drawn})


def _block_edges() -> Iterator[Case]:
    for m in 63, 64, 4095, 4096, 4097, 8257, *unless_quick(600_001):
        yield {"target": table_target(2, "1000"), "m": m, "seed": m, "jobs": 2}
    yield {"target": table_target(1, "11"), "m": 800_001, "seed": 0, "jobs": 3}
    for n in OVERFLOW_WIDTHS:
        yield {
            "target": {"inputs": n, "cubes": ["2" * (n - 1) + "1", "0" + "2" * (n - 1)]},
            "m": 20,
            "seed": 0,
        }
    yield {"target": {"inputs": 2, "cubes": ["00"] * 256 + ["21"]}, "m": 20, "seed": 0}
    yield {"target": table_target(0, "1"), "m": 2, "seed": 0}
    yield {"target": {"inputs": 3, "cubes": ["120", "212", "001"]}, "m": 40, "seed": 0}
    yield {"target": table_target(300, "0001", [299, 64], [0, 65, 256]), "m": 9, "seed": 0}


@claim.search(
    lambda: {
        "target": st.one_of(
            targets.trees(6, 8), targets.tables(5), targets.juntas_xor_parities(70), *map(_covers, (2, 4))
        ),
        "m": st.integers(1, 12),
        "seed": seeds,
    },
    draws=(10, 200, 2000),
    examples=_block_edges,
    roles=[estimator],
    scope="trees, tables, covers and Python functions; n ≤ 300; m across words, blocks, batches and threads",
)
def the_fast_path_equals_it(target: Target, m: int, seed: int, jobs: int = 1) -> None:
    _compare_fast_path(*_function_of(target), seeded_samples(target["inputs"], m, seed), jobs)


def _compare_fast_path(
    f: Function, defined: BooleanFunction, samples: Samples, jobs: int = 1, compiles: bool = True
) -> None:
    expect("use of the compiled path", got=diagram_of(f) is not None, expected=compiles)
    rng, n = np.random.default_rng(samples.key), samples.inputs
    level, average = _some_of(range(n), 0.7, rng), _make_averager(samples.to_array())
    sets = subsets(level) if len(level) < 3 else list({_some_of(level, k / 5, rng) for k in range(1, 6)})
    weights = [average(partial(spec.bucket_estimate, defined, level=level, s=s)) for s in sets]
    coefficients = [average(partial(spec.sample_coefficient, defined, s=s)) for s in sets]
    with ThreadPoolExecutor(jobs) as pool:
        for path, function in ("compiled", f), ("batched", as_black_box(f)):
            fast = estimator(function, samples, pool, jobs)
            expect(f"{path} bucket estimates", got=fast.bucket_weights(level, sets), expected=weights)
            expect(f"{path} sample coefficients", got=fast.coefficients(sets), expected=coefficients)


LARGE = {"table": "a table of n = {}", "tree": "a tree of {:,} leaves"}


def _large_targets() -> list[Case]:
    too_large = unless_quick(("table", 17, False), ("tree", MAX_GATES + 2, False))
    sizes = ("table", 9, True), ("table", 15, True), ("tree", 300, True), *too_large
    return [{"kind": kind, "size": size, "compiles": compiles} for kind, size, compiles in sizes]


@claim.search(
    _large_targets,
    roles=[estimator],
    scope=lambda: ", ".join(LARGE[case["kind"]].format(case["size"]) for case in _large_targets()),
)
def it_equals_it_on_large_targets(kind: str, size: int, compiles: bool) -> None:
    rng = np.random.default_rng(size)
    if kind == "table":
        target = targets.seeded_table(size, size)
    else:
        target = {"inputs": 20, "tree": targets.random_tree(rng, list(range(20)), size, balanced=True)}
    _compare_fast_path(*_function_of(target), seeded_samples(target["inputs"], 15, size), compiles=compiles)


class _CheckedEstimates:
    """Passes on the estimates of a fast path, after comparing each with the definition."""

    def __init__(self, fast: km.Estimates, defined: BooleanFunction, samples: Samples) -> None:
        self.inputs, self._fast = fast.inputs, fast
        self._defined, self._samples = cache(defined), samples_for_spec(samples.to_array())

    def bucket_weights(self, level: Columns, buckets: Sequence[Columns]) -> list[Fraction]:
        weights = [spec.bucket_estimate(self._defined, self._samples, level, s) for s in buckets]
        what = f"bucket estimates at the level of {len(level)} columns"
        expect(what, got=self._fast.bucket_weights(level, buckets), expected=weights)
        return weights

    def coefficients(self, sets: Sequence[Columns]) -> list[Fraction]:
        coefficients = [spec.sample_coefficient(self._defined, self._samples, s) for s in sets]
        expect("sample coefficients", got=self._fast.coefficients(sets), expected=coefficients)
        return coefficients


def _wide_searches() -> Iterator[Case]:
    """Parities, whose bucket always weighs 1. A column that the target never reads has a step of its own."""
    for n in *OVERFLOW_WIDTHS, *unless_quick(257):
        for path in "compiled", "many levels at once", "batched":
            yield {"inputs": n, "parity": [0, n // 2, n - 2], "path": path}
            if n <= by_profile(33, 129, 257):
                yield {"inputs": n, "parity": [*range(1, n)], "path": path}


@claim.search(
    _wide_searches, roles=[estimator], scope=f"every estimate that the search asks for, n = {OVERFLOW_SCOPE}"
)
def equals_it_at_the_levels_of_the_search(inputs: int, parity: list[int], path: str) -> None:
    target, theta = table_target(inputs, "0", [], parity), Fraction(7, 5)
    f, samples = targets.build(target), seeded_samples(inputs, 11, inputs)
    fast: Any = estimator(as_black_box(f) if path == "batched" else f, samples)
    if path == "many levels at once":
        fast = Lookahead(fast, fast.diagram, spec.threshold(theta), first=4)
    found = km.hypothesis(_CheckedEstimates(fast, targets.definition(target), samples), theta).coefficients
    require(frozenset(parity) in found, "the search ends before its last level", got=found)


@claim.search([{"jobs": 9}], roles=[estimator], scope="9 threads, each of which counts its share")
def adds_up_every_thread(jobs: int) -> None:
    """Threads race for their shares, so here the last to be handed its work does all of it, at once."""

    class LastTakesAll(Executor):
        submitted = 0

        def submit(self, work: Callable[..., Any], /, *arguments: Any, **named: Any) -> "Future[Any]":
            self.submitted += 1
            future: Future[Any] = Future()
            future.set_result(work() if self.submitted % (jobs - 1) == 0 else 0)
            return future

    f, samples = targets.build(table_target(1, "01")), seeded_samples(1, jobs << 20, 0)
    sets = [frozenset[int](), frozenset({0})]
    shared = estimator(f, samples, LastTakesAll(), jobs).coefficients(sets)
    expect("sample coefficients", got=shared, expected=estimator(f, samples).coefficients(sets))
