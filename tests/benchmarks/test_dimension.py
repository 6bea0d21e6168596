"""VC and Littlestone dimension beside their definitions, and the `dimension` command."""

import numpy as np
import pytest

from lemmacheck.impl import dimension as impl
from lemmacheck.impl.dimension.classes import ConceptClass, closed_neighbourhoods
from lemmacheck.spec import dimension as spec
from lemmacheck.theory.readers.classes import read_class


def random_class(concepts, points):
    return np.random.default_rng(2027).integers(2, size=(concepts, points), dtype=np.uint8)


def vc_of_graph(matrix):
    return impl.final_bounds(impl.vc_bounds(ConceptClass.of(matrix))).exact


def heavy_tailed_edges(vertices):
    weights = np.arange(1, vertices + 1) ** -0.5
    return np.random.default_rng(2027).choice(vertices, (5 * vertices, 2), p=weights / weights.sum())


@pytest.mark.parametrize(
    ("name", "concepts", "points"),
    [
        ("vc_dimension", 24, 10),
        ("vc_dimension", 64, 16),
        ("vc_dimension", 96, 20),
        ("littlestone_dimension", 48, 10),
    ],
)
@pytest.mark.parametrize("by", ["lemmacheck", "spec"])
def test_matrix_beside_the_definition(timed, name, concepts, points, by):
    matrix, work = random_class(concepts, points), f"{name}, random {concepts} × {points}"
    if by == "spec":
        rows = list(map(tuple, matrix.tolist()))
        got = timed(work, lambda: getattr(spec, name)(rows), by=by, rounds=1, warm_up=False, target=100)
        assert got == getattr(impl, name)(matrix)
    else:
        timed(work, lambda: getattr(impl, name)(matrix), remark=str)


@pytest.mark.parametrize(("concepts", "points"), [(128, 24), (1000, 30)])
def test_both_dimensions_of_a_matrix(timed, concepts, points):
    matrix = random_class(concepts, points)
    work = f"both dimensions, random {concepts} × {points}"
    timed(work, lambda: (impl.vc_dimension(matrix), impl.littlestone_dimension(matrix)), rounds=3, remark=str)


@pytest.mark.parametrize(
    ("name", "vc", "published"), [("p2p-Gnutella09", 5, 0.01), ("facebook_combined", 6, 8.15)]
)
def test_public_graph(timed, data, name, vc, published):
    matrix = read_class(data / "classes" / f"{name}.txt.gz").matrix
    note = f"Coudert et al. publish {published} s, on their own machine"
    assert timed(f"vc_dimension, {name}", lambda: vc_of_graph(matrix), remark=lambda _: note) == vc


@pytest.mark.parametrize("vertices", [30_000, 300_000])
def test_graph_at_ten_times_the_size(timed, vertices):
    matrix = closed_neighbourhoods(vertices, heavy_tailed_edges(vertices))
    timed(
        f"vc_dimension, graph of {vertices:,} vertices",
        lambda: vc_of_graph(matrix),
        rounds=3,
        remark=str,
    )


def test_command_on_a_table(timed, lemmacheck, tmp_path):
    np.savetxt(tmp_path / "a.csv", random_class(128, 24), "%d", ",")
    timed("`dimension`, random 128 × 24", lambda: lemmacheck("dimension", "a.csv", "--json"), rounds=3)


def test_command_on_a_large_graph(timed, lemmacheck, tmp_path):
    np.savetxt(tmp_path / "a.edges", heavy_tailed_edges(100_000), "%d")
    work = "`dimension --only vc`, 500,000 edges"
    timed(work, lambda: lemmacheck("dimension", "a.edges", "--only", "vc", "--json"), rounds=2)


def test_command_on_facebook(timed, lemmacheck, data):
    path = data / "classes" / "facebook_combined.txt.gz"
    answer = timed(
        "`dimension`, facebook_combined", lambda: lemmacheck("dimension", path, "--json"), rounds=2
    )
    assert answer["vc"] == 6
