"""`--python`: values, objects and errors as they cross to another interpreter and back."""

import array
import ast
import collections
import datetime
import gc
import json
import math
import os
import subprocess
import sys
import weakref
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import z3
from in_process import checked

from lemmacheck import InputError, errors, expect, importing, plain, premise, require
from lemmacheck.wire import guest
from lemmacheck.wire.programs import remote_code

TARGETS = Path(__file__).parents[1] / "wire_targets.py"
OTHER_PYTHON = os.environ.get("LEMMACHECK_OTHER_PYTHON", sys.executable)  # any with numpy
Pair = collections.namedtuple("Pair", "left right")


@pytest.fixture(scope="module")
def run():
    with remote_code("run", f"{TARGETS}:run", OTHER_PYTHON, []) as it:
        yield it


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return str(folder / "bin" / "python")


GUESTS_FILES = [*Path(guest.__file__).parent.glob("*.py"), Path(errors.__file__), Path(importing.__file__)]


@pytest.mark.parametrize("file", sorted(GUESTS_FILES), ids=lambda file: file.name)
def test_the_guest_needs_only_the_standard_library_of_python_3_8(file):
    nodes = list(ast.walk(ast.parse(file.read_text(), feature_version=(3, 8))))
    imported = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names


@pytest.mark.parametrize(
    "value",
    [
        (1, [2.0, None], {3}, frozenset({4}), {(5,): b"6"}, "\ud800", 1j, range(3), bytearray(b"7")),
        [math.nan, -math.inf, -0.0, 2**200, Fraction(1, 3), Decimal("0.10"), datetime.date(2000, 1, 2)],
        [Pair(1, 2), collections.Counter("aab"), collections.deque([1]), array.array("b", [1])],
        [np.uint8(255), np.float32(0.1), np.int64(-1)],
    ],
    ids=["containers", "numbers", "collections", "scalars"],
)
def test_data_keeps_its_types(run, value):
    assert repr(run("x", x=value)) == repr(value)
    assert run("[type(it).__name__ for it in x]", x=value) == [type(it).__name__ for it in value]


@pytest.mark.parametrize(
    "given",
    [
        np.zeros((0, 5), np.uint8),
        np.arange(3001 * 3).reshape(3001, 3).astype(np.uint8) & 1,
        np.arange(5000).astype(np.uint8),
        np.arange(6000.0).reshape(2, 3000).T,
        np.array([Fraction(1, 3), [1]], object),
        np.array(3),
    ],
    ids=["empty", "bits", "bytes", "transposed", "objects", "no axes"],
)
def test_an_array_arrives_whole_and_writable(run, given):
    assert run("type(x).__name__, x.flags.writeable", x=given) == ("ndarray", True)
    back = run("x", x=given)
    assert (back.dtype, back.shape, back.tolist()) == (given.dtype, given.shape, given.tolist())


def test_large_values_go_both_ways_from_several_threads(run):
    def shifted(x):
        return run("y + 1", y=np.arange(50_000) + x)

    sums = run("in_threads(lambda x: int(f(x).sum()))", f=shifted)
    assert sums == [50_000 * (x + 1) + 49_999 * 25_000 for x in range(100)]


def test_each_call_gets_a_generator_of_its_own(run):
    rng = np.random.default_rng(0)
    assert run("type(rng).__name__", rng=rng) == "Generator"
    assert run("rng.random()", rng=rng) != run("rng.random()", rng=rng)


def test_an_object_stays_there_and_acts_as_itself(run):
    ones = run("Ones(3)")
    ones.learn(5)
    ones.size += 1
    assert (5 in ones, len(ones), list(ones), ones.size) == (True, 1, [5], 4)
    assert run("x", x=ones) is ones and run("type(x) is Ones", x=ones)
    assert not hasattr(ones, "absent")
    with pytest.raises(KeyError, match="lazily"):
        _ = ones.broken
    assert plain.number(run("Half()")) == 0.5


def test_an_iterator_stays_lazy(run):
    assert list(islice(run("count()"), 2000)) == list(range(2000))
    items = run("reusing()")
    assert list(islice(items, 3)) == [[0], [0, 1], [0, 1, 2]]
    with pytest.raises(ValueError):
        next(items)


def test_a_function_is_let_go_when_the_other_side_drops_it(run):
    def triple(x):
        return 3 * x

    kept, alive = run("lambda x: f(x) + 1", f=triple), weakref.ref(triple)
    del triple
    assert kept(2) == 7
    del kept
    gc.collect()
    run("__import__('gc').collect()")
    assert alive() is None


def test_threads_may_call_back_and_be_called_from_there(run):
    assert run("in_threads(f)", f=lambda x: run("x + 1", x=x)) == list(range(1, 101))


def test_errors_keep_their_names_and_come_home_as_themselves(run):
    error = ZeroDivisionError()

    def fails():
        raise error

    assert run("caught(f)", f=fails) == ("ZeroDivisionError", True)
    with pytest.raises(ZeroDivisionError) as raised:
        run("f()", f=fails)
    assert raised.value is error
    with pytest.raises(json.JSONDecodeError, match="Expecting value"):
        run("__import__('json').loads('')")
    with pytest.raises(UnicodeDecodeError, match="invalid start byte"):
        run("x.decode()", x=b"\xff")


def test_a_counterexample_has_the_frames_of_the_other_interpreter(claim, run):
    claim.exhaustive()(lambda: run("outer(1)"))
    found = checked(claim)["counterexample"]
    assert found["got"] == "LibraryError" and "no such item (wire_targets.py, line" in found["message"]
    assert "return [][x]" in found["traceback"] and f'"{TARGETS}"' in found["traceback"]
    assert "/guest/" not in found["traceback"]


@pytest.mark.parametrize(
    ("source", "value", "verdict", "why"),
    [
        ("imports()", None, "refuted", "ModuleNotFoundError"),
        ("sys.exit(0)", None, "refuted", "SystemExit"),
        ("os._exit(0)", None, "refuted", "it ended the process"),
        ("fails_in_a_thread()", None, "refuted", "IndexError"),
        ("caught(x)", lambda: require(False, "not asked well"), "refuted", "not asked well"),
        ("caught(x)", lambda: premise(False), "inconclusive", "premise"),
        ("exec('raise NotImplementedError')", None, "inconclusive", "declined"),
        ("True", [z3.Bool("b")], "inconclusive", "only concrete values"),
        ("x()", lambda: z3.Bool("b"), "inconclusive", "only concrete values"),
        ("in_a_fork(x)", lambda: 1, "inconclusive", "child process"),
        ("x == Half()", Path(), "inconclusive", "cannot be compared"),
        ("breakpoint()", None, "inconclusive", "breakpoint"),
    ],
)
def test_verdicts(claim, run, source, value, verdict, why):
    claim.exhaustive()(lambda: bool(run(source, x=value)))
    result = checked(claim)
    assert result["verdict"] == verdict
    assert why in (result.get("reason") or result["counterexample"]["message"])
    assert run("1 + 1") == 2


def test_global_coins_depend_on_the_case_alone(claim, run):
    coins = []
    claim.exhaustive([{"x": 0}, {"x": 1}])(
        lambda x: expect("", got=coins.extend(run("coin()") for _ in "ab"), expected=None)
    )
    checked(claim), checked(claim)
    assert coins[:4] == coins[4:] and len(set(coins)) == 4


def test_our_packages_stay_out_of_it(bare_python, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(np.__file__).parents[1]))
    monkeypatch.chdir(TARGETS.parent)
    with remote_code("run", "wire_targets:run", bare_python, []) as run:
        find = "[__import__('importlib').util.find_spec(name) for name in x]"
        assert run(find, x=["numpy", "lemmacheck", "packing"]) == [None] * 3
        assert run("double(x)", x=np.int64(4)) == 8
        assert str(TARGETS) in run.files
        with pytest.raises(InputError, match="run needs numpy there"):
            run("x", x=np.zeros(1))


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("code.py:f", "code.py:2: cannot be imported: ModuleNotFoundError"),
        ("absent:f", "No module named 'absent'"),
        ("math:absent", "has nothing named absent"),
        ("math:pi", "pi is not callable"),
        ("math", "a target is module:name"),
        ("dies.py:f", "exit status 5"),
    ],
)
def test_a_target_that_cannot_be_imported_is_bad_input(tmp_path, monkeypatch, bare_python, target, cause):
    monkeypatch.chdir(tmp_path)
    Path("code.py").write_text("print('hello')\nimport numpy\n")
    Path("dies.py").write_text("import os\nos._exit(5)\n")
    with pytest.raises(InputError, match=cause):
        remote_code("f", target, bare_python, [])
