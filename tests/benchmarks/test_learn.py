"""The adaptive method beside sparse-transform and boofun, and the `learn` command."""

import json
from fractions import Fraction
from itertools import count

import numpy as np
import pytest

from lemmacheck.properties.generators import targets
from lemmacheck.properties.km.query_learners import CountingOracle
from lemmacheck.spec.km.learning import finds_heavy
from lemmacheck.theory.learning import heavy_coefficients, learn

SEEDS = range(2027, 2030)
PATIENCE = 1_000_000


class CutShort(BaseException):
    """Not an Exception, which the peer might catch."""


def by_sparse_transform(f, inputs, sparsity):
    """The peer is told the true sparsity, and takes the next power of two as its number of bins."""
    from sparse_transform.qsft.qsft import transform
    from sparse_transform.qsft.signals.input_signal_subsampled import SubsampledSignal

    np.random.seed(0)
    sizes = {"b": (sparsity - 1).bit_length(), "num_subsample": 3, "num_repeat": 1}
    methods = {"query_method": "complex", "subsampling_method": "qsft"}
    delays = {"delays_method_source": "identity", "delays_method_channel": "identity"}
    signal = SubsampledSignal(
        func=lambda points: 1.0 - 2 * f(points.astype(np.uint8)),
        n=inputs,
        q=2,
        query_args=sizes | methods | delays,
    )
    terms = transform(signal, "identity", "identity", **sizes).items()
    rounded = {frozenset(np.flatnonzero(s).tolist()): round(c.real * 2**24) / 2**24 for s, c in terms}
    return {s: c for s, c in rounded.items() if c}


@pytest.mark.parametrize("shape", ["balanced", "random"])
@pytest.mark.parametrize("inputs", [32, 64])
@pytest.mark.parametrize("leaves", [16, 32])
@pytest.mark.parametrize("by", ["lemmacheck", "sparse-transform"])
def test_learning_trees_exactly(timed, leaves, inputs, shape, by):
    trees = [targets.seeded_tree(inputs, leaves, seed, shape == "balanced") for seed in SEEDS]
    spectra = list(map(targets.coefficients, trees))
    # Random trees are deep, and exactness needs an ε below the mass of their lightest leaf.
    epsilon = 0.01 if shape == "balanced" else 0.001 if leaves == 16 else 0.0001
    is_peer = by != "lemmacheck" and pytest.importorskip("sparse_transform")

    def run():
        exact = queries = 0
        for tree, spectrum in zip(trees, spectra, strict=True):
            f = CountingOracle(targets.build(tree))
            if is_peer:
                exact += spectrum == by_sparse_transform(f, inputs, len(spectrum))
            else:
                exact += spectrum == learn(f, inputs, epsilon=epsilon).hypothesis.coefficients
            queries += f.queries
        return f"{queries // len(trees):,} queries a tree, {exact} of {len(trees)} exact"

    work = f"learning a {shape} tree, {leaves} leaves, n = {inputs}, ε = {epsilon}"
    timed(work, run, by=by, rounds=1, warm_up=not is_peer, target=2, scale=1 / len(trees), remark=str)


@pytest.mark.parametrize("by", ["lemmacheck", "boofun"])
def test_heavy_coefficients(timed, by):
    target, work = targets.seeded_tree(12, 8, 2027, True), "heavy coefficients, 8 leaves, n = 12, θ = 0.25"
    f = targets.build(target)
    if by == "lemmacheck":
        found = timed(work, lambda: heavy_coefficients(lambda points: f(points), 12, 0.25, delta=0.05))
        assert finds_heavy(found, targets.coefficients(target), Fraction(1, 4))
        return
    import boofun
    from boofun.analysis.learning import goldreich_levin

    value, queries = targets.definition(target), count()

    def oracle(x):
        if next(queries) == PATIENCE:
            raise CutShort
        return value(x)

    def run():
        try:
            goldreich_levin(boofun.create(oracle, n=12), 0.25, 0.95, np.random.default_rng(0))
        except CutShort:
            return f"cut short at {PATIENCE:,} queries, so the ratio is a lower bound"
        return f"{next(queries):,} queries"

    timed(work, run, by=by, rounds=1, warm_up=False, target=100, remark=str)


@pytest.mark.parametrize(
    ("method", "leaves", "inputs", "epsilon"),
    [("adaptive", 4, 16, 0.01), ("adaptive", 64, 256, 0.01), ("km", 2, 8, 0.25), ("km", 4, 16, 0.25)],
)
def test_command(timed, lemmacheck, tmp_path, method, leaves, inputs, epsilon):
    (tmp_path / "tree.json").write_text(json.dumps(targets.seeded_tree(inputs, leaves, 2027)))
    answer = timed(
        f"`learn --method {method}`, {leaves} leaves, n = {inputs}, ε = {epsilon}",
        lambda: lemmacheck("learn", "tree.json", "--method", method, "--epsilon", epsilon, "--json"),
        rounds=1,
        remark=lambda answer: f"{answer['queries']:,} queries in {answer['seconds']:.2g} s",
    )
    assert answer["error"] <= epsilon


def test_refusing_a_flat_spectrum(timed, lemmacheck, tmp_path):
    (tmp_path / "bent.py").write_text("def f(x):\n    return (x[:, ::2] & x[:, 1::2]).sum(axis=1) % 2\n")
    done = timed(
        "`learn`, refusing a bent function, n = 40",
        lambda: lemmacheck("learn", "bent.py:f", "--inputs", 40, status=2),
        rounds=2,
    )
    assert "flat" in done.stderr
