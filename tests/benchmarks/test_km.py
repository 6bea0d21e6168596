"""Kushilevitz–Mansour as formalised, beside the same algorithm in numpy and the machine's own limit."""

import json
import time
from fractions import Fraction
from functools import partial

import numba
import numpy as np
import pytest

from lemmacheck.impl import km
from lemmacheck.impl.kernels.km_lanes import LANES, lane_numbers, load, rotate_left, spread, store
from lemmacheck.impl.km import estimates as km_estimates
from lemmacheck.impl.km import plans
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.impl.targets import Tree
from lemmacheck.properties.generators.targets import coefficients, random_tree

NUMPY_BLOCK = 1 << 16  # the quickest power of two
RUNS = 5


def branchless(node, points):
    if isinstance(node, int):
        return node
    column, if_zero, if_one = node[0], branchless(node[1], points), branchless(node[2], points)
    return (points >> column) & (if_zero ^ if_one) ^ if_zero


def numpy_km(node, inputs, theta, samples):
    """The same search and queries. A point is one integer of the narrowest type; blocks fit the cache."""
    kind = np.min_scalar_type(2**inputs - 1)

    def means(sets, points_and_answers):
        generator, odd = np.random.SFC64(0), np.zeros(len(sets))
        masks = [sum(1 << column for column in columns) for columns in sets]
        for start in range(0, samples, NUMPY_BLOCK):
            block = generator.random_raw(3 * NUMPY_BLOCK * kind.itemsize // 8).view(kind).reshape(3, -1)
            points, answers = points_and_answers(*block[:, : samples - start])
            answers = np.asarray(answers, np.uint8)
            odd += [np.count_nonzero((np.bitwise_count(points & mask) ^ answers) & 1) for mask in masks]
        return 1 - 2 * odd / samples

    def weigh(level, buckets):
        inside = kind.type(sum(1 << column for column in level))

        def both(x, y, z):
            rest = z & ~inside
            return x ^ y, branchless(node, x & inside | rest) ^ branchless(node, y & inside | rest)

        return means(buckets, both)

    sets = km.search(range(inputs), weigh, theta**2 / 2)
    return dict(zip(sets, means(sets, lambda x, y, z: (x, branchless(node, x))), strict=True))


def drawn_tree(inputs, leaves, seed, balanced=False):
    node = random_tree(np.random.default_rng(seed), list(range(inputs)), leaves, balanced)
    return node, Tree.from_nested(inputs, node)


def at_full_size(tree, jobs=1):
    return km.learn(tree, tree.inputs, tree.leaves, 0.25, 0.01, np.random.default_rng(0), jobs=jobs)


def sizes(learned):
    return f"m = {learned.samples:.3g}, {learned.queries:.3g} queries"


def cpu_seconds(function):
    started = time.process_time()
    function()
    return time.process_time() - started


@pytest.mark.parametrize("by", ["lemmacheck", "numpy"])
@pytest.mark.parametrize(
    ("inputs", "leaves", "seed"), [(16, 4, 201), (16, 4, 202), (16, 4, 203), (16, 4, 204), (32, 16, 205)]
)
def test_one_core(timed, inputs, leaves, seed, by):
    node, tree = drawn_tree(inputs, leaves, seed, balanced=leaves > 4)
    work = f"KM, {leaves} leaves, n = {inputs}, one core, tree {seed}"
    # On a share of the theorem's m, this θ finds the same sets as the theorem's does on all of it.
    theta, m = Fraction(1, 12), km.sample_size(16, 4, 0.25, 0.01) if leaves == 4 else 50_000_000
    samples, share = Samples.drawn(inputs, m, np.random.default_rng(0)), 32_000_000 // inputs
    ours = partial(at_full_size, tree) if leaves == 4 else partial(km.run, tree, samples, theta)
    baseline = partial(numpy_km, node, inputs, theta, share)

    def ratios(_):
        ours()
        runs = [(cpu_seconds(baseline), cpu_seconds(ours)) for _ in range(RUNS)]
        each = [theirs * m / share / seconds for theirs, seconds in runs]
        return (
            f"{min(each):,.0f}× to {max(each):,.0f}× in CPU time over {RUNS} runs side by side; "
            f"numpy does up to {share / min(runs)[0]:.2g} samples/s, scaled from m = {share:.3g}"
        )

    if by == "numpy":
        target = 250 if leaves == 4 else None
        found = timed(
            work, baseline, by=by, rounds=3, warm_up=False, target=target, scale=m / share, remark=ratios
        )
    else:
        found = timed(work, ours, remark=sizes).hypothesis.coefficients
    assert found == pytest.approx(coefficients({"inputs": inputs, "tree": node}), abs=0.01)


@pytest.mark.parametrize(("by", "jobs"), [("lemmacheck", 2), ("one core", 1)])
def test_two_cores(timed, by, jobs):
    _, tree = drawn_tree(16, 4, 201)
    timed(
        "KM, 4 leaves, n = 16, two cores", lambda: at_full_size(tree, jobs), by=by, target=1.8, remark=sizes
    )


@numba.njit
def arithmetic_alone(rounds, words):
    """Six operations on lanes a round, in two independent chains that never leave the registers."""
    a, b, c, d = load(words, 0), lane_numbers(), spread(3), load(words, LANES)
    for _ in range(rounds):
        a, c = a + b, c + d
        b, d = rotate_left(b, spread(7)) ^ a, rotate_left(d, spread(7)) ^ c
    store(words, 0, b ^ d)


@pytest.mark.parametrize("by", ["lemmacheck", "arithmetic alone"])
def test_distance_from_the_machines_limit(timed, monkeypatch, by):
    """The limit is the time of the run's vector arithmetic, with no load, store, branch or Python."""
    _, tree = drawn_tree(16, 4, 201)
    work, made = "KM, 4 leaves, n = 16, against the machine's limit", []
    if by == "lemmacheck":
        timed(work, lambda: at_full_size(tree), rounds=3)
        return
    compile_plan = km_estimates.compile_plan
    monkeypatch.setattr(
        km_estimates, "compile_plan", lambda *what: made.append(compile_plan(*what)) or made[-1]
    )
    blocks = at_full_size(tree).samples / (64 * 2 * LANES)
    # The last pass is over all the samples. A row is two values, which Threefry makes in 44 operations.
    cost = {plans.DRAW: 44, plans.XOR_DRAWS: 90, plans.SELECT: 2, plans.XOR: 2, plans.COUNT: 6}
    operations = blocks * sum(cost[kind] for kind in made[-1].steps[:, 0].tolist())
    rounds, words = 20_000_000, np.arange(2 * LANES, dtype=np.uint64)
    timed(
        work,
        lambda: arithmetic_alone(rounds, words),
        by=by,
        scale=operations / (6 * rounds),
        remark=lambda _: (
            f"{operations:.3g} operations on {LANES} words; the ratio is the share of the limit reached"
        ),
    )


@pytest.mark.parametrize(("inputs", "samples"), [(12, 4_000_000), (256, 40_000)])
def test_a_python_function(timed, inputs, samples):
    def f(points):
        return points[:, 0] & points[:, 5] ^ points[:, -1]

    drawn = Samples.drawn(inputs, samples, np.random.default_rng(0))
    work = f"KM, a Python function, n = {inputs}"
    learned = timed(work, lambda: km.run(f, drawn, Fraction(1, 2)), rounds=3, remark=sizes)
    assert len(learned.hypothesis.coefficients) == 4


@pytest.mark.parametrize(("inputs", "leaves", "epsilon"), [(6, 3, 0.5), (24, 5, 0.5)])
def test_the_slack_command(timed, lemmacheck, tmp_path, inputs, leaves, epsilon):
    (tmp_path / "tree.json").write_text(
        json.dumps({"inputs": inputs, "tree": drawn_tree(inputs, leaves, 105)[0]})
    )
    answer = timed(
        f"`slack`, {leaves} leaves, n = {inputs}",
        lambda: lemmacheck("slack", "tree.json", "--epsilon", epsilon, "--plot", "slack.png", "--json"),
        rounds=1,
        warm_up=False,
    )
    assert answer["points"][-1]["worst_error"] <= epsilon
