"""The `spectrum` command, and the transform past the sizes that its claim reaches."""

import json
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

from lemmacheck.errors import InputError
from lemmacheck.impl.fourier import spectrum
from lemmacheck.impl.fourier.summary import columns_in_use, summarise, tabulate
from lemmacheck.impl.fourier.trees import tree_terms
from lemmacheck.impl.targets import FREE, Cover, Tree
from lemmacheck.properties.generators import targets
from lemmacheck.theory.readers.functions import read_function


def test_public_functions_have_their_known_spectra(data):
    for row in data.answers("functions"):
        f = read_function(row["path"], int(row["output"]))
        summary, columns = summarise(f, 1), columns_in_use(f)
        ones = int(tabulate(f, columns).sum()) << (f.inputs - len(columns))
        got = summary.inputs, ones, summary.nonzero, summary.spectral_norm, summary.largest
        names = "inputs", "ones", "nonzero_coefficients", "spectral_norm", "largest_coefficient"
        assert got == tuple(Fraction(row[name]) for name in names), row


def test_sums_past_single_precision_stay_exact():
    table = np.ones(1 << 25, np.uint8)
    table[0] = 0
    coefficients = spectrum(table)
    assert coefficients[0] == 2**-24 - 1
    assert (coefficients[1:] == 2**-24).all()


def test_a_strided_view_reads_as_its_values():
    table = np.random.default_rng(0).integers(2, size=512, dtype=np.uint8)[::-2]
    assert (spectrum(table) * 256 == targets.character_sums(table)).all()


def test_a_function_of_too_many_inputs_is_refused():
    with pytest.raises(InputError, match="uses 40 inputs"):
        summarise(Cover(40, np.ones((1, 40), np.uint8)), 1)


def test_the_command_describes_one_output_and_draws_it(lemmacheck, root, tmp_path):
    answer = lemmacheck("spectrum", root / "examples/adder.pla", "--output", 1, "--plot", "f.svg", "--json")
    terms = [([0], 0.5), ([1], 0.5), ([2], 0.5), ([0, 1, 2], -0.5)]
    assert answer == {
        "inputs": 3,
        "nonzero": 4,
        "spectral_norm": 2,
        "largest": 0.5,
        "weight_by_degree": [0, 0.75, 0, 0.25],
        "coefficients": [{"set": columns, "value": value} for columns, value in terms],
    }
    assert "Weight by degree" in (tmp_path / "f.svg").read_text()


def test_the_command_takes_a_tree_of_many_inputs(lemmacheck, tmp_path):
    target = targets.seeded_tree(1000, 40, 0, balanced=True)
    (tmp_path / "tree.json").write_text(json.dumps(target))
    assert f"and {len(targets.coefficients(target)) - 16} more" in lemmacheck("spectrum", "tree.json").stdout


def test_an_instance_may_be_a_function(lemmacheck, root):
    report = lemmacheck("check", "--profile=quick", "--instance", root / "examples/adder.pla", "--json")
    verdicts = {claim["id"]: claim["verdict"] for claim in report["claims"]}
    assert set(verdicts.values()) == {"holds"}
    assert {"fourier.spectrum", "km.learns", "km.adaptive", "km.heavy-coefficients"} <= verdicts.keys()


def decision_list(depth):
    node = 0
    for column in range(depth):
        node = [column, (column + 1) % 2, node]
    return Tree.from_nested(depth, node)


@pytest.mark.parametrize("depth", [5, 10])
def test_a_tree_is_expanded_just_if_the_steps_suffice(depth):
    """The subtree of depth d > 1 has 2^d terms, and its parent reads those and a leaf's one."""
    tree, steps = decision_list(depth), 2 + 2 + sum(2**d + 1 for d in range(2, depth))
    assert len(tree_terms(tree, list(range(depth)), steps)) == 2**depth
    assert tree_terms(tree, list(range(depth)), steps - 1) is None


def test_a_deep_tree_whose_terms_cancel_is_not_refused():
    node = [0, 0, 1]
    for column in range(1, 500):
        node = [column, [0, 0, 1], node]
    assert summarise(Tree.from_nested(500, node), 1).heaviest == {frozenset({0}): 1}


def test_a_deep_decision_list_is_refused_in_little_memory():
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="out of reach: the function uses 4,999 inputs"):
            summarise(decision_list(4999), 1)
        assert tracemalloc.get_traced_memory()[1] < 400 << 20
    finally:
        tracemalloc.stop()


def test_a_cover_of_too_many_points_is_refused_before_it_is_tabulated():
    cubes = np.where(np.tile(np.eye(27, dtype=bool), (20, 1)), 1, FREE).astype(np.uint8)
    with pytest.raises(InputError, match=f"the cubes hold {540 << 26:,} points"):
        summarise(Cover(27, cubes), 1)


def test_a_cover_answers_few_points_as_it_does_many():
    rng = np.random.default_rng(0)
    cover = Cover(11, rng.choice(np.array([0, 1, FREE, FREE], np.uint8), (20, 11)))
    points = rng.integers(2, size=(200, 11), dtype=np.uint8)
    assert [cover(point[None])[0] for point in points] == cover(points).tolist()
    assert 0 < cover(points).sum() < 200
