import gzip
import logging

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lemmacheck.errors import InputError
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.theory.readers import dimacs
from lemmacheck.theory.readers.dimacs import read_formula, read_graph, read_instance

rewrites_one_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
line_ends = st.sampled_from(["\n", "\r\n", "\r", " \n\n", "\nc 1 0\n"])
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])


@pytest.fixture
def file(tmp_path):
    def write(text, name="input", encoding="utf-8"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return tmp_path / name

    return write


@rewrites_one_file
@given(st.lists(st.lists(st.integers(-30, 30).filter(bool))), st.data(), line_ends, encodings)
def test_a_formula_survives_any_layout(file, clauses, data, end, encoding):
    gaps = st.sampled_from([" ", "\t ", end])
    body = "".join(f"{literal}{data.draw(gaps)}" for clause in clauses for literal in [*clause, 0])
    assert read_formula(file(f"p cnf 30 {len(clauses)}{end}{body}", encoding=encoding)) == Formula(
        30, clauses
    )


@rewrites_one_file
@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8))), line_ends, encodings)
def test_a_graph_survives_any_layout(file, edges, end, encoding):
    text = end.join([f"p edge 9 {len(edges)}", *(f"e {u + 1}\t{v + 1}" for u, v in edges)])
    graph = read_graph(file(text, encoding=encoding))
    assert graph.vertices == 9
    assert sorted(graph.edges) == sorted({tuple(sorted(edge)) for edge in edges})


WORDS = ["p", "cnf", "edge", "c", "e", "n", "%", "#", "0", "1", "2", "-1", "-", "\n", "\n", "²", "9" * 5000]


@settings(rewrites_one_file, max_examples=300)
@given(
    st.sampled_from(["", "p cnf 2 1\n", "p edge 2 1\n"]),
    st.binary() | st.lists(st.sampled_from(WORDS)).map(lambda words: " ".join(words).encode()),
    st.sampled_from([None, 2]),
)
def test_any_bytes_give_an_instance_or_a_message(file, header, body, colours):
    path = file(header.encode() + body)
    try:
        instance = read_instance(path, colours)
    except InputError as error:
        assert str(error).startswith(str(path)) and len(str(error)) < 500
    else:
        assert len(instance.z) == instance.language.instance_bits


@pytest.mark.parametrize(
    "text",
    [
        "My 2 clauses\n====\np cnf 3 2\n1 -2 0\n3 0\n",
        "P CNF 3 2\nC shouted\n+1 -2 0\n3 0\n",
        "% made by a script\n# by hand\np cnf 3 2  # counts\n1 -2 0 c a remark\n3 0\n\x1a",
        "p cnf 3 2\n1\u00a0-2 0\n3 0\n0\n%\nanything\n",
    ],
)
def test_a_formula_as_people_type_it(file, text):
    assert read_formula(file(text)) == Formula(3, [[1, -2], [3]])


@pytest.mark.parametrize(
    "text",
    [
        "p col 3 2\ne 1 2\ne 3 2",
        "p edges 3 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2",
        "p edge 3 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2",
        "A path\nP EDGE 3 4\nn 1 7\nE 1 2\nE 2 3",
    ],
)
def test_a_graph_as_it_is_published(file, text):
    assert read_graph(file(text)) == Graph(3, [(0, 1), (1, 2)])


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_formula, "", "input: has no header"),
        (read_formula, "c\n\n1 2 0\n", "input:3: expected the header"),
        (read_formula, "p cnf 2\n", "input:1: expected the header"),
        (read_formula, "p edge 2 1\n", "input:1: expected the header `p cnf"),
        (read_formula, "h 1 2 0\n", "input:1: weighted"),
        (read_formula, "p cnf 1000000000000 1\n1 0", "input:1: .* 1000000000000 variables; the limit"),
        (read_formula, "p cnf 2 -1\n", "input:1: .* -1 clauses"),
        (read_formula, "p cnf 2 1\n\n1, 2 0", "input:3: .* found '1,'"),
        (read_formula, "p cnf 2 1\n1 0\np cnf 2 2\n", "input:3: a second header"),
        (read_formula, "p cnf 2 2\n1 2\n-1 2\n", "input:1: .* 2 clauses.* closes 0 .* one more open"),
        (read_formula, "p cnf 2 1\n1 0\n0\n0\n", "input:1: .* 1 clauses.* closes 3"),
        (read_graph, "p edge 2 1\ne 0 1", "input:2: vertex 0 is outside"),
        (read_graph, "p edge 2 1\ne 3 1", "input:2: vertex 3 is outside"),
        (read_graph, "p edge 2 1\ne 1", "input:2: expected an edge"),
        (read_graph, "p edge 4 3\ne 1 2", "input:1: .* 3 edges, but the file lists 1"),
        (read_graph, "p edge 1000000000 0", "input:1: .* vertices; the limit"),
    ],
)
def test_a_refusal_names_line_and_cause(file, reader, text, message):
    with pytest.raises(InputError, match=message):
        reader(file(text))


@pytest.mark.parametrize(
    ("reader", "limit", "text"),
    [
        (read_formula, "MAX_LITERALS", "p cnf 1 1\n" + "1 " * 20),
        (read_formula, "MAX_CLAUSES", "p cnf 1 1\n" + "0 " * 20),
        (lambda path: read_instance(path, 64), "MAX_COMPARISONS", "p edge 3 2\ne 1 2\ne 2 3"),
        (read_graph, "MAX_EDGES", "p edge 2 1\n" + "e 1 2\n" * 20),
    ],
)
def test_a_body_past_the_limit_is_refused(file, monkeypatch, reader, limit, text):
    monkeypatch.setattr(dimacs, limit, 10)
    with pytest.raises(InputError, match="past the limit"):
        reader(file(text))


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(file):
    with pytest.raises(InputError, match="limit of 64 MiB"):
        read_formula(file(gzip.compress(b"\n" * (1 << 20)) * 1000, "bomb.cnf.gz"))


@pytest.mark.parametrize(
    ("name", "colours", "message"),
    [("a.col", None, "--colours K"), ("a.CNF", 3, "only to a graph"), ("a.col", 0, "1 to 1,024")],
)
def test_colours_go_with_graphs(file, name, colours, message):
    with pytest.raises(InputError, match=message):
        read_instance(file("p edge 1 0", name), colours)


def test_a_loop_is_kept_and_pointed_out(file, caplog):
    with caplog.at_level(logging.WARNING):
        assert read_graph(file("p edge 2 1\ne 1 1")).edges == [(0, 0)]
    assert "vertex 1 has a loop" in caplog.text


def test_public_refusals_name_their_cause(data):
    refused = {
        row["path"]: row["cause"] for row in data.answers("dimacs_forms") if row["outcome"] == "refuse"
    }
    for path, cause in (refused | {data / "cnf/dubois100.cnf": "800,598"}).items():
        with pytest.raises(InputError) as error:
            read_formula(path)
        message = str(error.value).removeprefix(str(path)).lower()
        assert all(term in message for term in cause.split(",")), message
