"""Nothing that could be data is dropped silently: it is read, or refused, or at the least reported."""

import numpy as np
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array

from lemmacheck.errors import InputError
from lemmacheck.impl.bits import to_text
from lemmacheck.impl.dimension import vc_bounds
from lemmacheck.impl.dimension.classes import ConceptClass
from lemmacheck.impl.lex import first_certificate
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.theory.readers.classes import read_class
from lemmacheck.theory.readers.dimacs import read_formula, read_graph, read_instance
from lemmacheck.theory.readers.functions import read_function
from lemmacheck.theory.readers.instances import READERS

MATRIX = [[0, 1], [1, 1], [0, 0]]
BANNER = "%%MatrixMarket matrix"


@pytest.fixture
def file(tmp_path):
    def write(suffix, text):
        (tmp_path / f"a{suffix}").write_text(text)
        return tmp_path / f"a{suffix}"

    return write


def read(path):
    if path.suffix == ".cnf":
        return read_formula(path)
    return read_function(path) if path.suffix in (".pla", ".truth", ".json") else read_class(path)


def edges_of(graph):
    pairs = zip(*graph.matrix.nonzero(), strict=True)
    return {frozenset((graph.points[u], graph.points[v])) for u, v in pairs if u != v}


@pytest.mark.parametrize(
    "text",
    [
        "-1,1\n+1,1\n−1,-1.0\n",
        "a,b\n-1,1\n1,1\n-1,0\n",
        "no,Yes\nYES,yes\nno,no\n",
        "a,b\n0,y\n1,y\n0,n\n",
        "x,y\nF,T\nT,T\nF,F\n",
        "x,y\n0,1\n1,1\n0,0\n",
        "y,n\n0,1\n1,1\n0,0\n",
        "name,t,f\nc1,FALSE,TRUE\nc2,TRUE,TRUE\nc3,FALSE,FALSE\n",
        "name,0,1\nc1,0,1\nc2,1,1\nc3,0,0\n",
        "f,0,1\nn,1,1\nt,0,0\n",
        "c1,F,T\nc2,T,T\nc3,F,F\n",
        "f,F,T\ng,T,T\nh,F,F\n",
        "name,a,b\n#1,no,yes\n#2,yes,yes\nc3,no,no\n",
        "%a -1 1\n#b 1 1\nc -1 -1\n",
        "#a;0;1\n#b;1;1\n#c;0;0\n",
        "#,a,b\n1,0,1\n2,1,1\n3,0,0\n",
        "#made by hand\n#version 1 of 2\n0 1\n#and then\n1 1\n0 0\n",
        "name,a,b\nf,0,1\nf,1,1\ng,0,0\n",
        "name,a,b,source\nc1,0,1,book\nc2,1,1,paper\nc3,0,0,talk\n",
        '"first\npoint",b\n0,1\n1,1\n0,0\n',
    ],
)
def test_a_table_is_read_whole(file, text):
    assert read_class(file(".csv", text)).matrix.tolist() == MATRIX


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("(0, 0) (0, 1) {}\n(0, 1) (1, 1) {'w': (1, 2)}\n", [("(0, 0)", "(0, 1)"), ("(0, 1)", "(1, 1)")]),
        ("(0, 0),(0, 1),{}\n", [("(0, 0)", "(0, 1)")]),
        ('"(0, 0)","(0, 1)"\n', [("(0, 0)", "(0, 1)")]),
        ("((0, 1), 'a')\t(2,)\t0.5\n", [("((0, 1), 'a')", "(2,)")]),
        ("frozenset({1, 2}) frozenset({3}) {}\n", [("frozenset({1, 2})", "frozenset({3})")]),
        ("a b {'note': 'say \"no'}\nb c {}\nc d {'note': 'a \"b'}\n", ["ab", "bc", "cd"]),
        ("a #b\n#b c\n%d #b\n", [("a", "#b"), ("#b", "c"), ("%d", "#b")]),
        ("#a #b\n#b #c\n", [("#a", "#b"), ("#b", "#c")]),
        ("#source target\na b\nb c\n", ["ab", "bc"]),
        ("1 2  # the first\n#7 8\n2 3\n", [(1, 2), (2, 3)]),
        ("u v weight\na b 0.5\nb c 2\n", ["ab", "bc"]),
        ("source target\nu v\na b\nb c\n", ["uv", "ab", "bc"]),
        ("source target\n4 2\n0 1\n1 2\n", [(4, 2), (0, 1), (1, 2)]),
        (",source,target\n0,5,6\n1,6,7\n", [(5, 6), (6, 7)]),
        ("Id,Source,Target,Type,Weight\n0,a,b,Directed,1\n1,b,c,Directed,1\n", ["ab", "bc"]),
        ("src1 dst1\nsrc1 dst2\n", [("src1", "dst1"), ("src1", "dst2")]),
        ("a b\nb c\n1 2\n", ["ab", "bc", "12"]),
        ("a b\nc d\n", ["ab", "cd"]),
        ("c PACE\np tw 3 2\n1 2\n2 3\n", [(1, 2), (2, 3)]),
        (f"{BANNER} coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n", [(1, 2), (2, 3)]),
    ],
)
def test_an_edge_list_is_read_whole(file, text, edges):
    assert edges_of(read_class(file(".edges", text))) == set(map(frozenset, edges))


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".gr", "c a path\np ds 4 2\n1 2\nc and a vertex apart\n3 2\n"),
        (".gr", "p sp 4 4\na 1 2 9\na 2 1 9\na 2 3 5\na 3 2 5\n"),
        (".col", "p edge 4 2\np edge 4 2\ne 1 2\n% no end\ne 2 3\n"),
        (".mtx", f"{BANNER} coordinate pattern symmetric\n% a path\n4 4 2\n2 1\n% and\n3 2"),
        (".mtx", "%MatrixMarket matrix coordinate real general\n4 4 3\n1 2 .5\n3 2 -1e3\n1 4 0\n"),
        (".mtx", f"{BANNER} array integer symmetric\n4 4\n" + "\n".join("0100010000")),
    ],
)
def test_a_numbered_graph_serves_every_command(file, suffix, text):
    path = file(suffix, text)
    assert read_graph(path) == READERS[suffix](path) == Graph(4, [(0, 1), (1, 2)])
    graph = read_class(path)
    assert (list(graph.points), edges_of(graph)) == ([1, 2, 3, 4], {frozenset({1, 2}), frozenset({2, 3})})
    with pytest.raises(InputError, match="--colours K"):
        read_instance(path, None)


@pytest.mark.parametrize("form", [np.array, coo_array])
def test_a_matrix_that_is_not_square_is_a_table(tmp_path, form):
    scipy.io.mmwrite(tmp_path / "a.mtx", form(np.array(MATRIX)))
    assert read_class(tmp_path / "a.mtx").matrix.toarray().tolist() == MATRIX
    with pytest.raises(InputError, match="not square"):
        read_graph(tmp_path / "a.mtx")


def test_a_formula_may_repeat_its_header(file):
    assert read(file(".cnf", "p cnf 2 1\nc ind 1 0\np  cnf 2 1\n1 -2 0\n")) == Formula(2, [[1, -2]])


def test_a_phase_matters_only_to_the_outputs_that_it_complements(file):
    path = file(".pla", ".i 1\n.o 2\n#.phase 10\n1 11\n")
    assert read_function(path, 0).cubes.tolist() == [[1]]
    with pytest.raises(InputError, match=r"a\.pla:3: .* complement of output 1"):
        read_function(path, 1)


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        (".csv", "NA,NA,1\n0,0,0\n0,1,0\n", ":1: column 1 holds 'NA'"),
        (".csv", "?,?\n0,0\n0,1\n", ":1: column 1 holds '?'"),
        (".csv", "2,2,1\n0,0,0\n0,1,0\n", ":1: column 1 holds '2'"),
        (".csv", ",,1\n0,0,0\n0,1,0\n", ":1: column 1 is empty"),
        (".csv", "c1,NA,NA\nc2,0,0\nc3,0,1\n", ":1: column 2 holds 'NA'"),
        (".csv", "NA,0\nNA,1\n1,0\n", ":1: column 1 holds 'NA'"),
        (".csv", "a,b\n0,NA\n1,NA\n", ":2: column 2 holds 'NA'"),
        (".csv", "a,b\n0,on\n1,off\n1,on\n", ":2: column 2 holds 'on'; it could be a point"),
        (".csv", "red,0\nblue,0\nred,1\n", ":1: column 1 holds 'red'; it could be a point"),
        (".csv", "a,b\n2,0\n3,0\n4,1\n2,1\n", ":2: column 1 holds '2'; it could be a point"),
        (".csv", "a,b\nx,0\n,0\nx,1\n", ":2: column 1 holds 'x'; it could be a point"),
        (".csv", "a,b\n0,yes\n1,maybe\n1,no\n", ":3: column 2 holds 'maybe'"),
        (".csv", "0,1\n1,-1\n1,0\n", ":2: column 2 holds '-1'; it also holds 0"),
        (".csv", "a,0,1\n#b,2,3\nc,1,1\n", ":2: column 2 holds '2'"),
        (".csv", 'a,0,1\n"b,1,1\nc",0,0\n', ":2: a cell runs on over other rows"),
        (".csv", "source,target,weight\na,b,1\nb,c,1\n", ":1: looks like a list of edges"),
        (".edges", "4 3\n0 1\n1 2\n2 3\n", ":1: could be an edge, or count 4 vertices and 3 edges"),
        (".edges", "3 5\n1 2\n2 3\n3 4\n", ":1: could be an edge, or count 5 vertices and 3 edges"),
        (".edges", "4\n0 1\n1 2\n", ":1: could be a count or an edge"),
        (".edges", "nodes 3\n0 1\n1 2\n", ":1: could be a count or an edge"),
        (".edges", "person friend\na b\nb c\n", ":1: could be a header or an edge"),
        (".edges", "a b\nsource target\nb c\nc d\n", ":1: could be a heading or an edge"),
        (".edges", "a b\n#c b\n", ":2: could be a comment or an edge"),
        (".edges", "Ada Lovelace E1 {}\nAlan Turing E1 {}\n", ":1: 'E1' is no weight or time"),
        (".edges", "id,u,v\n0,5,6\n1,6,7\n", ":1: the first column may number the edges"),
        (".edges", '"from" "to"\n"1" 5 6\n"2" 6 7\n', ":1: the first column may number the edges"),
        (".edges", "0 1 3\n1 0 2\n2 1 3\n3 0 2\n", "each vertex's neighbours"),
        (".gr", "p tw 3 2\n1 2\n", ":1: the header declares 2 edges, but the file lists 1"),
        (".gr", "p tw 3 1\n1 2 3\n", ":2: expected an edge `VERTEX VERTEX`"),
        (".gr", "p hs 3 1\n1 2\n", ":1: expected the header"),
        (".mtx", "3 3 1\n1 2\n", ":1: expected the banner"),
        (
            ".mtx",
            f"{BANNER} coordinate pattern general\n3 3 2\n1 2\n",
            "calls for 2 entries, but the file lists 1",
        ),
        (".mtx", f"{BANNER} array real symmetric\n2 2\n0\n1\n", "calls for 3 entries"),
        (".mtx", f"{BANNER} coordinate pattern general\n3 3 1\n1 2\n2 3\n", "the file lists 2"),
        (".mtx", f"{BANNER} coordinate pattern general\n3 3 1\n1 4\n", ":3: Column index out of bounds"),
        (".mtx", f"{BANNER} coordinate pattern general\n3 3 1\n1 2 2 3\n", ":3: expected an entry"),
        (".mtx", f"{BANNER} coordinate integer general\n3 3 1\n1 2 0.5\n", ":3: expected an entry"),
        (".mtx", f"{BANNER} coordinate pattern general\n3 3 {10**12}\n1 2\n", "the limit is"),
        (".mtx", f"{BANNER} coordinate integer general\n2 3 1\n1 2 7\n", "must hold just 0 and 1"),
        (".cnf", "p cnf 2 1\np cnf 3 1\n1 0\n", ":2: a second header, unlike that of line 1"),
        (".cnf", "p cnf 2 1\n1 0\np cnf 2 1\n2 0\n", ":1: the header declares 1 clauses"),
        (".cnf", "x1 2 0\np cnf 2 1\n1 0\n", ":1: expected the header"),
        (".cnf", "p cnf 2 1\n1 0\n\x1a2 0\n", ":1: the header declares 1 clauses"),
        (".pla", ".i 2\n.o 1\n# .phase 0\n11 1\n", ":3: `#.phase` says"),
        (".pla", ".i 2\n.o 1\n11 1\n.e\n00 1\n", ":5: the PLA goes on after its .e"),
        (".truth", "1,,0,\n", ":1: a cell between two values is empty"),
        (".json", '{"inputs": 2, "tree": [0, -1, 1]}', "not -1"),
    ],
)
def test_what_could_be_data_is_refused_with_its_place(file, suffix, text, message):
    with pytest.raises(InputError) as refusal:
        read(file(suffix, text))
    assert f"a{suffix}" in str(refusal.value) and message in str(refusal.value)


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        (".csv", "name,a,b\nc1,0,1\nc2,1,1\n", ""),
        (".csv", "My class\n0,1\n1,1\n", ":1: read as a title"),
        (".csv", "2,3,5\n0,1,1\n", ":1: read as the header"),
        (".csv", "0.3,1\n0.7,0\n0.2,1\n", "column 1 is read as names"),
        (".csv", "a,note\n0,new\n1,old\n", "column 2 is read as names or notes"),
        (".csv", "0,1\n# 1,1\n", ":2: read as a comment"),
        (".edges", "# a path\n1 2\n2 3\n", ""),
        (".edges", "1 2\n#2 3\n", ":2: read as a comment"),
        (".edges", "u v\n1 2\n", ":1: read as a heading"),
        (".edges", "1 2 0\n2 3 1\n", ":1: only the two vertices"),
        (".mtx", f"{BANNER} coordinate pattern general\n2 2 1\n1 2\n", "not symmetric"),
        (".cnf", "p cnf 2 1\n1 0\n%\n0\n", ""),
        (".cnf", "p cnf 2 1\n1 0\n%\n2 0\n", ":4: not read, since the % of line 3"),
        (".json", '{"inputs": 1, "tree": 0, "negated": true}', "not ['negated']"),
    ],
)
def test_what_is_left_out_by_rule_is_reported(file, caplog, suffix, text, message):
    read(file(suffix, text))
    assert message in caplog.text if message else not caplog.text


def test_public_forms_give_their_answers(data):
    for row in data.answers("user_forms"):
        try:
            if row["command"] == "dimension":
                *_, bounds = vc_bounds(ConceptClass.of(read_class(row["path"]).matrix))
                answer = f"vc={bounds.exact}"
            elif row["command"] == "certificate":
                instance = read_instance(row["path"], None)
                answer = f"certificate={to_text(first_certificate(instance.language, instance.z))}"
            else:
                answer = read_function(row["path"])
        except InputError as refusal:
            assert row["or_refusal"] == "yes", refusal
        else:
            assert answer == row["answer"], row["file"]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".mtx", f"{BANNER} coordinate real symmetric\n3 3 2\n2 1 1\n3 2 1\n"),
        (".mtx", f"{BANNER} array integer general\n2 1\n0\n1\n"),
        (".gr", "p tw 3 2\n1 2\n2 3\n"),
        (".edges", "id,from,to\n0,(1, 2),#a\n#a,b,{}\n"),
        (".csv", "id,a,note\n#1,yes,x\nf,no,NA\n"),
    ],
)
@given(
    edits=st.lists(st.tuples(st.integers(0, 70), st.integers(0, 3), st.text('0123-.,("\n #%e\0', max_size=3)))
)
def test_a_damaged_file_gives_a_class_or_a_refusal(tmp_path_factory, suffix, text, edits):
    for at, removed, inserted in edits:
        text = text[:at] + inserted + text[at + removed :]
    path = tmp_path_factory.getbasetemp() / f"damaged{suffix}"
    path.write_text(text)
    try:
        matrix = read_class(path).matrix
    except InputError as refusal:
        assert path.name in str(refusal)
    else:
        assert min(matrix.shape) > 0 and matrix.max() <= 1
