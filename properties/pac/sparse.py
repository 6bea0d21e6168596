"""The role `sparse_learner`, and Claim 6.7: sparse functions are easy to learn."""

from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Implementation, Trials, by_profile, expect, observe, plain, role
from lemmacheck.impl import pac as impl
from lemmacheck.impl.bits import Bits, Function, Points, from_text, to_rows
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.common_checks import ALIASING_SCOPE, require_no_aliasing_in_learner
from lemmacheck.properties.generators.lookalikes import LOOKALIKE_SCOPE, lookalike_cases, lookalike_pair
from lemmacheck.properties.generators.pac_trials import (
    DELTAS,
    EPSILONS,
    distribution_with_mass,
    expect_sample_size,
    just_above,
    learning_trials,
    sample_size,
)
from lemmacheck.properties.pac.tables import require_consistent
from lemmacheck.spec import pac as spec


@role(builtin=impl.sparse_learner)
def sparse_learner(learn: Implementation, points: Points, labels: Bits) -> Function:
    """`(points, labels) -> Function`: any hypothesis that agrees with the sample and meets the bound."""
    return plain.function(learn(points, labels))


claim = Claim(
    "pac.sparse",
    "For s-sparse targets ⌈(s ln 2 + ln 1/δ)/ε⌉ examples suffice, and the hypothesis agrees with the sample",
    source="Claim 6.7",
    lemmas=[spec.is_consistent, spec.sparse_sample_size],
    roles=[sparse_learner],
)

_WORD_EDGES = [7, 8, 9, 16, 17, 25, 32, 33, 54, 63, 64, 65, 129, 257]


_INPUTS = st.integers(1, 6) | st.sampled_from(_WORD_EDGES)


@cache
def _flips_and_labels(inputs: int) -> st.SearchStrategy[list[tuple[int, int, int]]]:
    """For each example, two columns to flip and a label. The column `inputs` stands for none."""
    columns = st.sampled_from([0, inputs - 1, inputs]) | st.integers(0, inputs)
    return st.lists(st.tuples(columns, columns, st.integers(0, 1)), min_size=1, max_size=12)


@st.composite
def _close_samples(draw: st.DrawFn) -> dict[str, Any]:
    """Points that differ in a bit or two, which a weak key confuses. A repeat keeps its label."""
    inputs = draw(_INPUTS)
    centre = draw(st.sampled_from((0, (1 << inputs) - 1, (1 << inputs) // 3)))
    labels: dict[str, int] = {}
    sample = []
    for a, b, label in draw(_flips_and_labels(inputs)):
        point = f"{(centre ^ 1 << a ^ 1 << b) % (1 << inputs):0{inputs}b}"
        sample.append([point, labels.setdefault(point, label)])
    return {"sample": sample}


def _expect_labels(hypothesis: Function, points: Points, labels: Bits) -> None:
    expect("labels on the examples", got=hypothesis(points), expected=labels)


@claim.search(
    _close_samples(),
    scope="examples that differ in a bit or two",
    draws=(30, 400, 4000),
    examples=[{"sample": [[point, label]]} for point in ("0", "1") for label in (0, 1)],
)
def agrees_with_the_sample(sample: list[tuple[str, int]]) -> None:
    points = np.array([from_text(point) for point, _ in sample])
    labels = np.array([label for _, label in sample], np.uint8)
    # A second target on the same points shows what one run leaves behind for the next.
    hypothesis, opposite = sparse_learner(points, labels), sparse_learner(points, 1 - labels)
    _expect_labels(hypothesis, points, labels)
    _expect_labels(hypothesis, points[::-1], labels[::-1])
    require_consistent(hypothesis, points[-2:], labels[-2:])
    _expect_labels(opposite, points, 1 - labels)
    observe(most_examples=len(points), largest_n=points.shape[1])


@claim.search(lookalike_cases, scope=LOOKALIKE_SCOPE)
def tells_lookalikes_apart(pair: str) -> None:
    points = lookalike_pair(pair)
    for labels in map(from_text, ("10", "01", "11")):
        _expect_labels(sparse_learner(points, labels), points, labels)


def _star(inputs: int, centre: Bits, columns: Any) -> Points:
    """The centre, then its neighbour across each of the columns."""
    points = np.tile(centre, (1 + len(columns), 1))
    points[np.arange(1, len(points)), np.array(columns) % inputs] ^= 1
    return points


@claim.statistical(
    {
        "inputs": st.sampled_from([3, 12, 70, 200]),
        "sparsity": st.integers(0, 6),
        "heavy": st.booleans(),
        "epsilon": EPSILONS,
        "delta": DELTAS,
    },
    scope="mass just above ε on the ones, or on their neighbours",
    draws=(2, 8, 60),
    examples=[
        {"inputs": inputs, "sparsity": sparsity, "heavy": heavy, "epsilon": "1/4", "delta": delta}
        for inputs, sparsity, heavy, delta in [
            (400, 0, False, "1/1000"),
            (400, 1, True, "1/1000"),
            (400, 2, False, "1/1000"),
            (12, 1, False, "1/3"),
        ]
    ],
    roles=[sparse_learner, sample_size],
)
def learns_a_sparse_function(inputs: int, sparsity: int, heavy: bool, epsilon: str, delta: str) -> Trials:
    """The zeros lie next to the ones and are too many to see, so whatever generalises is wrong on them."""
    bound, risk = Fraction(epsilon), Fraction(delta)
    centres = np.random.default_rng(inputs).integers(2, size=(max(sparsity, 1), inputs), dtype=np.uint8)
    points = np.vstack([_star(inputs, centre, range(inputs)) for centre in centres])
    ones = {centre.tobytes() for centre in centres[:sparsity]}

    def target(points: Points) -> Bits:
        return np.array([point.tobytes() in ones for point in points], np.uint8)

    distribution = distribution_with_mass(
        points, target(points), 1 - Fraction(7, 4) * bound if heavy else just_above(bound)
    )
    samples = spec.sparse_sample_size(sparsity, bound, risk)
    expect_sample_size(samples, 1 << sparsity, bound, risk)
    observe(most_ones=sparsity, largest_n=inputs)
    return learning_trials(sparse_learner, target, distribution, samples, bound, risk)


@claim.search(
    [{"inputs": inputs, "centre": centre} for inputs in (*_WORD_EDGES, 1025, 65_537) for centre in (0, 1)],
    scope="a point beside its neighbours, n ≤ 65,537",
)
def tells_neighbours_apart(inputs: int, centre: int) -> None:
    columns = range(inputs) if inputs < 300 else [0, 1, 255, 256, inputs // 2, -2, -1]
    points = _star(inputs, np.full(inputs, centre, np.uint8), columns)
    for labels in np.arange(len(points)) == 0, np.arange(len(points)) % 2 == 1:
        _expect_labels(sparse_learner(points, labels.astype(np.uint8)), points, labels.astype(np.uint8))


@claim.search(
    [{"size": size} for size in (256, 1024, 4096, 65_536)], scope="≤ 65,537 examples, ones or queries"
)
def copes_with_many(size: int) -> None:
    """Either the sample is large or the batch of queries, so that comparing all with all stays feasible."""
    points = to_rows(np.arange(size + 1) * 40_503 % (1 << 24), 24)
    few = np.r_[0:8, 254:257, size // 2, size - 7 : size + 1]
    last_only = (np.arange(size + 1) == size).astype(np.uint8)
    for labels in last_only, 1 - last_only, np.ones_like(last_only):
        _expect_labels(sparse_learner(points, labels), points[few], labels[few])
    pair, labels = points[:2], np.array([1, 0], np.uint8)
    _expect_labels(sparse_learner(pair[last_only], labels[last_only]), pair, labels)
    _expect_labels(sparse_learner(pair, labels), pair[1 - last_only], last_only)


@claim.search([{"ones": 300}, {"ones": 3000}], scope="many ones among as many zeros")
def keeps_many_ones_apart(ones: int) -> None:
    points = random_bits(np.random.default_rng(ones), 2 * ones, 48)
    labels = points[:, 7] ^ points[:, 40]
    hypothesis = sparse_learner(points, labels)
    asked = min(len(points), by_profile(600, 1500, 6000))
    for start in range(0, asked, 100):
        _expect_labels(hypothesis, points[start : start + 100], labels[start : start + 100])
    observe(most_ones=int(labels.sum()), most_examples_asked_again=asked)


@claim.search([{"inputs": 9}, {"inputs": 65}], scope=ALIASING_SCOPE, roles=[])
def shares_no_array(inputs: int) -> None:
    """The role hands out copies, so this calls the built-in code itself."""
    points = random_bits(np.random.default_rng(inputs), 4, inputs)
    require_no_aliasing_in_learner(impl.sparse_learner, [points, from_text("1010")], points)
