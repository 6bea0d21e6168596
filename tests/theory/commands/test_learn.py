"""`lemmacheck.learning`, and the `learn` command."""

import math

import numpy as np
import pytest
from scipy.stats import binom

from lemmacheck.errors import InputError
from lemmacheck.impl.targets import Expansion
from lemmacheck.properties.generators import targets
from lemmacheck.theory.learning import heavy_coefficients, learn
from lemmacheck.theory.measurement import ErrorEstimate, measured_error
from lemmacheck.theory.readers.functions import open_function, read_function


def dictator(points):
    return points[:, 0]


@pytest.mark.parametrize("method", ["adaptive", "km"])
def test_a_function_may_be_careless_and_its_queries_are_counted(method):
    asked = []

    def careless(points):
        asked.append(len(points))
        answers = points[:, 1] != points[:, 9]
        points[:] = 0
        return answers

    learned = learn(careless, 10, epsilon=0.45, method=method, norm=1)
    assert learned.hypothesis.coefficients == {frozenset({1, 9}): 1}
    assert learned.queries == sum(asked)
    assert heavy_coefficients(careless, 10, 0.9, method=method) == [{1, 9}]


def test_the_seed_decides_the_run():
    f = targets.build(targets.seeded_tree(40, 16, 0))
    first, again, other = (learn(f, 40, seed=seed).queries for seed in (1, 1, 2))
    assert first == again != other


def test_public_functions_are_learnt(data):
    for row in data.answers("functions"):
        if row["file"] != "ex47.truth":  # t481.pla is the same function
            f = read_function(row["path"], int(row["output"]))
            hypothesis = learn(f, f.inputs, epsilon=0.01).hypothesis
            assert measured_error(hypothesis, f, f.inputs, np.random.default_rng(0)).error <= 0.01, row


def test_a_wide_formula_with_a_dense_spectrum_is_approximated():
    def tribes(points):
        return points.reshape(-1, 10, 4).all(axis=2).any(axis=1)

    hypothesis = learn(tribes, 40, epsilon=0.05).hypothesis
    assert measured_error(hypothesis, tribes, 40, np.random.default_rng(0)).error <= 0.05


@pytest.mark.parametrize(("inputs", "exact"), [(10, True), (50, False)])
def test_the_error_is_measured(inputs, exact):
    measured = measured_error(Expansion({}), lambda x: x[:, 0] & x[:, 1], inputs, np.random.default_rng(0))
    assert measured.exact == exact
    assert measured.error == pytest.approx(0.25, abs=0 if exact else 0.01)


def test_the_bound_on_the_error_is_that_of_the_binomial_tail():
    assert ErrorEstimate(0, 500, False).upper_bound(0.01) == pytest.approx(1 - 0.01 ** (1 / 500))
    bound = ErrorEstimate(0.1, 500, False).upper_bound(0.01)
    assert 0.001 < binom.cdf(50, 500, bound) <= 0.01
    assert ErrorEstimate(1, 500, False).upper_bound(0.01) == 1
    assert ErrorEstimate(0.25, 4, True).upper_bound(0.01) == 0.25


@pytest.mark.parametrize("options", ["--inputs 24", "--inputs 3 --method km --norm 2 --epsilon 0.9"])
def test_the_command_counts_every_point_that_it_asks(lemmacheck, tmp_path, options):
    (tmp_path / "f.py").write_text(
        "def f(x):\n    with open('asked', 'a') as log:\n        print(len(x), file=log)\n"
        "    return x[:, 0] & x[:, 2]\n"
    )
    answer = lemmacheck("learn", "f.py:f", *options.split(), "--json")
    assert answer["queries"] == sum(map(int, (tmp_path / "asked").read_text().split()))
    assert answer["queries"] == answer["learning_queries"] + answer["error_points"]
    assert answer["error_points"] <= answer["learning_queries"]
    assert (answer["error_at_most"] == answer["error"]) == answer["error_exact"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"f": "f"}, "f must be a function"),
        ({"inputs": 0}, "inputs must be a whole number"),
        ({"inputs": 2.5}, "inputs must be a whole number"),
        ({"inputs": 10**12}, "at most 65,536"),
        ({"epsilon": 0}, "epsilon must be between 0 and 1"),
        ({"epsilon": math.nan}, "epsilon must be between 0 and 1"),
        ({"epsilon": "0.1"}, "epsilon must be a number"),
        ({"delta": 1}, "delta must be between 0 and 1"),
        ({"norm": 0.5}, "at least 1"),
        ({"method": "best"}, "method must be"),
        ({"method": "km"}, "needs norm"),
        ({"method": "km", "norm": 100}, "an estimated"),
        ({"seed": -1}, "seed must be"),
        ({"jobs": 0}, "jobs must be"),
        ({"budget": 100}, "budget of 100 queries"),
        ({"epsilon": 5e-324}, "budget of 100,000,000 queries: 0 are spent"),
        ({"f": lambda points: points}, "shape"),
        ({"f": lambda points: 2 * points[:, 0]}, "the value 2"),
        ({"f": lambda points: np.full(len(points), math.nan)}, "the value nan"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        learn(**{"f": dictator, "inputs": 40} | arguments)


@pytest.mark.parametrize("theta", [0, 1.5, math.nan, None])
def test_a_bad_theta_is_named(theta):
    with pytest.raises(InputError, match="theta must be"):
        heavy_coefficients(dictator, 40, theta)


def test_a_function_that_changes_its_mind_is_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(InputError, match="two different answers"):
        learn(lambda points: rng.integers(2, size=len(points)), 40)


def test_a_hypothesis_of_too_many_terms_is_refused():
    with pytest.raises(InputError, match="over the limit of 262,144"):
        learn(lambda x: (x[:, ::2] & x[:, 1::2]).sum(axis=1) % 2, 20, epsilon=1e-6)


@pytest.mark.parametrize(
    ("source", "inputs", "message"),
    [
        ("multiplexer.py:select", None, "needs --inputs"),
        ("multiplexer.py", 11, "name the function"),
        ("majority.truth", 3, "has 5 inputs"),
    ],
)
def test_a_source_must_agree_with_its_inputs(root, source, inputs, message):
    with pytest.raises(InputError, match=message):
        open_function(str(root / "examples" / source), inputs)


def test_the_command_runs_km_at_the_full_sample_size(lemmacheck, root):
    answer = lemmacheck("learn", root / "examples/tree.json", "--method", "km", "--epsilon", 0.49, "--json")
    assert answer["samples"] == math.ceil(512 * 4**4 / 0.49**4 * math.log(2 * 18 * 2**16 / 0.01))
    assert answer["queries"] == answer["samples"] * 35
    assert (answer["error"], answer["error_exact"]) == (0, True)
    assert sorted(term["set"] for term in answer["coefficients"]) == [[3, 7], [3, 12], [7], [12]]


def test_the_command_learns_a_python_function_that_prints(lemmacheck, tmp_path):
    (tmp_path / "f.py").write_text("def f(x):\n    print('asked')\n    return 1 - x[:, 299]\n")
    answer = lemmacheck("learn", "f.py:f", "--inputs", 300, "--json")
    assert answer["coefficients"] == [{"set": [299], "value": -1}]


def test_the_command_warns_of_a_norm_that_is_too_low(lemmacheck, tmp_path):
    (tmp_path / "bent.truth").write_text(targets.bent_table(6))
    done = lemmacheck("learn", "bent.truth", "--method=km", "--norm=1", "--epsilon=0.4")
    assert "above epsilon" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("f.py:f --inputs 3 --method km", "needs --norm"),
        ("f.py:f --inputs 3", "IndexError"),
        ("f.truth --epsilon nan", "epsilon must be"),
        ("f.truth --method km --norm 50", "an estimated"),
    ],
)
def test_the_command_refuses_with_the_cause(lemmacheck, tmp_path, arguments, message):
    (tmp_path / "f.py").write_text("def f(x):\n    return x[:, 5]\n")
    (tmp_path / "f.truth").write_text("1000")
    assert message in lemmacheck("learn", *arguments.split(), status=2).stderr
