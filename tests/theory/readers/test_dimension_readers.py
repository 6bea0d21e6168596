import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lemmacheck.errors import InputError
from lemmacheck.properties.dimension.classes import matrices
from lemmacheck.theory.readers import delimited, edge_lists, tables
from lemmacheck.theory.readers.classes import read_class

MATRIX = [[0, 1, 1], [1, 0, 1], [0, 0, 0]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")

    def read(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_class(folder / name)

    return read


def edges_of(graph):
    pairs = zip(*graph.matrix.nonzero(), strict=True)
    return {frozenset((graph.points[u], graph.points[v])) for u, v in pairs if u != v}


@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("0,1,1\n1,0,1\n0,0,0", ""),
        ("\ufeffa;b;c\r\n0;1;1\r\n\r\n1;0;1\r\n;;\r\n0;0;0\r\n", "abc"),
        ("name\ta\tb\tc\nf, g\t0\t1\t1\nh\t1\t0\t1\ni\t0\t0\t0\n", "abc"),
        (",0,1,2\n0,0,1,1\n1,1,0,1\n2,0,0,0\n", "012"),
        ("0,1,2\n0,1,1\n1,0,1\n0,0,0\n", "012"),
        ('"a","b","c"\n"1",0,1,1\n"2",1,0,1\n"3",0,0,0\n', "abc"),
        ("My class, first draft\n\nid,a,b,c,\n7,0,1,1,\n9,1,0,1,\n4,0,0,0,\n", "abc"),
        ("My class,,\n0,1,1\n1,0,1\n0,0,0\n", ""),
        ("sep=;\n0,0;1,0;1,0\n1,0;0,0;1,0\n0,0;0,0;0,0\n", ""),
        ("# by numpy\n0.0e+00 1.0e+00 1.0e+00\n1.0e+00  0.0e+00\t1.0e+00\n0.0e+00 0.0e+00 0.0e+00\n", ""),
        ("FALSE, TRUE, true\nTrue, false, 1\n0, 0, 0\n", ""),
        (",a,b,c,note\n,0,1,1,new\n,1,0,1,old\n,0,0,0,old\n", "abc"),
        ("#1,0,1,1\n#2,1,0,1\n#3,0,0,0\n", ""),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text, headings):
    table = read("class.csv", text)
    assert (table.matrix.tolist(), list(table.headings)) == (MATRIX, list(headings))


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("# SNAP\n10\t20\n20 30\n30\t20\n", [(10, 20), (20, 30)]),
        ("Friends of mine\nsource,target\n1,2\n02,3\n", [(1, 2), (2, 3)]),
        ("% KONECT\n1 2 1 1400\n2 3 1 1500\n", [(1, 2), (2, 3)]),
        ("0 1 {}\n1 2 {'weight': 3, 'colour': 'red'}\n", [(0, 1), (1, 2)]),
        ("From;To\nAda L;Bo\nBo;7\n", [("Ada L", "Bo"), ("Bo", "7")]),
        ("a b\nb c\n", ["ab", "bc"]),
        ("c DIMACS\np edge 3 2\ne 1 2\ne 2 3\n", [(1, 2), (2, 3)]),
    ],
)
def test_an_edge_list_keeps_the_names_of_its_vertices(read, text, edges):
    assert edges_of(read("graph.txt", text)) == set(map(frozenset, edges))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "a.csv: has no row of 0 and 1"),
        ("a.csv", "on,off\noff,off\n", "a.csv:2: has no row of 0 and 1, only cells such as 'off'"),
        ("a.csv", "0,1\n\n1,2\n", "a.csv:3: column 2 holds '2'"),
        ("a.csv", "0,1\n2,0\n", "a.csv:2: column 1 holds '2'"),
        ("a.csv", "0,x,1\n0,1,1\n", "a.csv:1: column 2 holds 'x'"),
        ("a.csv", "#N/A,0,1\n0,1,1\n", "a.csv:1: column 1 holds '#N/A'"),
        ("a.csv", "a,b\n0,5\n1,7\n", "a.csv:2: column 2 holds '5'"),
        ("a.csv", "0,1,1\n1,,1\n", "a.csv:2: column 2 is empty"),
        ("a.csv", "0,1,1\n1,0\n", "a.csv:2: a row of length 2, but line 1 has 3"),
        ("a.csv", "2,3,5\n7,8,9\n0,1,1\n", "a.csv:1: a second row of names"),
        ("a.csv", "PK\3\4\0\0", "not a text file"),
        ("a.csv", '0,1\n"' + "0,1\n" * 40_000, "quotation mark"),
        ("a.edges", "# nothing\n", "has no vertex"),
        ("a.edges", "1 2\n3\n", "a.edges:2: expected two vertices, found '3'"),
        ("a.edges", "1 2\n1 3 4\n", "a.edges:2: expected two vertices"),
        ("a.edges", "1 2\n3 x\n", "a.edges:2: vertex 'x' is no whole number"),
        ("a.txt", "0 1 1\n1 0 1\n", "name it .csv"),
        ("a.xlsx", "0,1\n", "a class is a 0/1 table"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_is_refused_with_its_cause(read, name, text, message):
    with pytest.raises(InputError) as refusal:
        read(name, text)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "module", "limit"),
    [
        ("a.csv", tables, "MAX_CONCEPTS"),
        ("a.edges", edge_lists, "MAX_CONCEPTS"),
        ("a.csv", delimited, "MAX_LINES"),
        ("a.edges", delimited, "MAX_LINE_LENGTH"),
    ],
)
def test_limits_are_enforced(read, monkeypatch, name, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="limit of 1"):
        read(name, "0,1\n1,0\n")


def test_vertex_numbers_cost_no_memory(read):
    graph = read("graph.EDGES.gz", gzip.compress(b"1 1000000000000\n"))
    assert (graph.matrix.shape, graph.points) == ((2, 2), [1, 10**12])


@given(matrices(6, 5), st.sampled_from(",;\t| "), st.booleans(), st.booleans())
def test_a_table_survives_a_round_trip(read, matrix, separator, header, row_names):
    rows = [[f"x{j}" for j in range(len(matrix[0]))]] * header + matrix
    rows = [[f"c{i}"] * row_names + row for i, row in enumerate(rows)]
    text = "\n".join(separator.join(map(str, row)) for row in rows)
    assert read("class.csv", text).matrix.tolist() == matrix


@given(
    st.lists(st.frozensets(st.integers(-5, 10**9), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",\t "),
)
def test_an_edge_list_survives_a_round_trip(read, edges, separator):
    text = "\n".join(separator.join(map(str, edge)) for edge in edges)
    assert edges_of(read("graph.edges", text)) == set(edges)


@pytest.mark.parametrize("name", ["fuzz.csv", "fuzz.edges"])
@given(content=st.binary() | st.text('0001112a,,;\t "#{.\n\n\n\r'))
def test_any_file_gives_a_class_or_a_refusal(read, name, content):
    try:
        source = read(name, content)
    except InputError as refusal:
        assert name in str(refusal)
    else:
        assert min(source.matrix.shape) > 0 and np.max(source.matrix) <= 1
