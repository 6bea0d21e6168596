"""The readers of truth tables, PLAs and trees."""

import gzip
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lemmacheck.errors import InputError
from lemmacheck.impl.bits import to_rows, to_text
from lemmacheck.properties.generators import targets
from lemmacheck.theory.readers.functions import MAX_TREE_DEPTH, read_function

PLA = ".i 2\n.o 2\n.p 2\n1- 10\n01 11\n.e\n"
TREE = '{"inputs": 2, "tree": [0, [1, 0, 1], 1]}'
OR = "0111"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("functions")

    def from_text(name, text, output=0):
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_function(folder / name, output)

    return from_text


def table_of(f):
    return to_text(f(to_rows(np.arange(1 << f.inputs), f.inputs)[:, ::-1]))


@given(targets.tables(6), st.integers(0, 2))
def test_a_truth_table_round_trips(read, target, output):
    lines = ["0" * len(target["table"])] * output + [target["table"][::-1]]
    assert table_of(read("f.truth", "\n".join(lines), output)) == target["table"]


@given(st.lists(st.tuples(st.text("01-", min_size=3, max_size=3), st.sampled_from("01~-"))))
def test_a_pla_round_trips(read, rows):
    text = f".i 3\n.o 2\n.p {len(rows)}\n" + "".join(f"{cube} 1{mark}\n" for cube, mark in rows)
    cubes = read("f.pla", text, 1).cubes
    assert ["".join("01-"[bit] for bit in cube) for cube in cubes] == [c for c, mark in rows if mark == "1"]


@given(targets.trees(4, 10))
def test_a_tree_round_trips(read, target):
    points = to_rows(np.arange(1 << target["inputs"]), target["inputs"])
    expected = list(map(targets.definition(target), points.tolist()))
    assert read("f.json", json.dumps(target))(points).tolist() == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("f.truth", "\ufeff# or\r\n\r\n 1110 \r\n\x1a"),
        ("F.TRUTH", "11 10"),
        ("f.truth", '"1","1","1","0"\n,,,\n'),
        ("f.truth.gz", gzip.compress(b"1110\n", mtime=0)),
        ("f.pla", "# or\r\n.I 2\r\n.O 1\r\n.TYPE FR\r\n1-|1\r\n0 1\t1 # last\r\n00 0\r\n.END\r\nnotes"),
        ("f.pla", ".o 1\n.i 2\n.ilb a b\n1\n2 4\nx1,1\n00 -"),
        ("f.pla", PLA.encode("utf-16")),
        ("f.json", '{"Tree": [0.0, [1, false, true], 1], "name": "or", "inputs": 2.0}'),
    ],
)
def test_other_spellings_give_the_same_function(read, name, text):
    assert table_of(read(name, text)) == OR


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("f.truth", "", "no truth table"),
        ("f.truth", "0110\n011", r":2: .* has 3"),
        ("f.truth", "0110\n\n01", r":3: .* 2 values, but the first has 4"),
        ("f.truth", "0\n1\n1\n0", r":1: .* has 1"),
        ("f.truth", "E8", r":1: .* 'E'"),
        ("f.truth", "000 0\n001 1\n010 1\n011 0\n", "a line for each input"),
        ("f.pla", "11 1", r":1: expected .i and .o"),
        ("f.pla", ".i 1000000000000\n.o 1", r":1: .i takes one number from 1 to 65,536"),
        ("f.pla", ".i 2\n.o 1\n1 1\n11 1", r":3: a row needs 2 inputs and 1 outputs"),
        ("f.pla", ".i 2\n.o 1\n1 11", r":3: a row needs"),
        ("f.pla", ".i 2\n.o 1\n11", r":3: a row needs"),
        ("f.pla", ".i 2\n.o 1\n1a 1", r":3: found 'a'"),
        ("f.pla", ".i 2\n.o 1\n.i 3", r":3: .i stands twice"),
        ("f.pla", ".i 2\n.o 1\n.type r", r":3: .type must be"),
        ("f.pla", ".mv 3 2 4", r":1: '.mv' is not supported"),
        ("f.pla", PLA.replace(".p 2", ".p 3"), "declares 3 rows, but there are 2"),
        ("f.json", '{"inputs": 2,\n"tree": [0, 1}', r":2: not valid JSON"),
        ("f.json", "[0, 0, 1]", "two fields"),
        ("f.json", '{"inputs": 1000000000000, "tree": 0}', "from 1 to 65,536"),
        ("f.json", '{"inputs": NaN, "tree": 0}', "from 1 to 65,536"),
        ("f.json", '{"inputs": 2, "tree": [2, 0, 1]}', "column 2"),
        ("f.json", '{"inputs": 2, "tree": [1, 0, 2]}', "a node is a leaf"),
        ("f.json", '{"inputs": 2, "tree": 0, "tree": 1}', "twice"),
        ("f.json", "[" * 100_000, "nested deeper"),
        ("f.cnf", "", "a function is a .truth, .pla or .json file"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_file_is_refused_with_its_cause(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


@pytest.mark.parametrize(("name", "text"), [("f.truth", "01\n10"), ("f.pla", PLA), ("f.json", TREE)])
def test_a_missing_output_is_refused(read, name, text):
    with pytest.raises(InputError, match="has no output 2"):
        read(name, text, 2)


def test_a_tree_may_be_as_deep_as_the_limit(read):
    text = '{"inputs": 1, "tree": ' + "[0, 0, " * MAX_TREE_DEPTH + "1" + "]" * MAX_TREE_DEPTH + "}"
    assert table_of(read("f.json", text)) == "01"


@pytest.mark.parametrize(("name", "text"), [("f.truth", "0110\n1000\n"), ("f.pla", PLA), ("f.json", TREE)])
@given(
    edits=st.lists(
        st.tuples(st.integers(0, 40), st.integers(0, 3), st.text('01-.,[]{}"\n #e9é\0', max_size=4))
    )
)
def test_a_damaged_file_gives_a_function_or_a_clear_error(read, name, text, edits):
    for at, removed, inserted in edits:
        text = text[:at] + inserted + text[at + removed :]
    with suppress(InputError):
        f = read(name, text)
        assert f(np.ones((1, f.inputs), np.uint8)).tolist() in ([0], [1])
