"""`lemmacheck.program`: what goes over the wire, and what becomes of a program that misbehaves."""

import gc
import json
import math
import os
import shlex
import shutil
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import checked
from numpy.typing import ArrayLike

from lemmacheck import InputError, ProgramError, expect, premise, program, require, role
from lemmacheck.engine.exceptions import CannotStart
from lemmacheck.wire import commands
from lemmacheck.wire.json_rpc.bit_matrices import take_from_line
from lemmacheck.wire.programs import remote_code

SCRIPT = Path(__file__).parents[1] / "wire_program.py"


def served(method, *misbehaviour):
    return program([sys.executable, "-IS", SCRIPT, *misbehaviour], method)


@pytest.fixture(scope="module")
def line():
    with served("line") as it:
        yield it


@pytest.fixture(scope="module")
def say():
    with served("say") as it:
        yield it


@pytest.fixture(scope="module")
def call():
    with served("call") as it:
        yield it


@dataclass
class Box:
    size: int
    _hidden: int = 0

    def grow(self):
        return self.size + 1


def test_a_request_is_one_line_of_json_rpc():
    assert json.loads(served("line")([[1, -2]], np.array([1, 0], np.uint8))) == {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "line",
        "params": [[[1, -2]], [1, 0]],
    }


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ((1, None, True, "é\n", 0.1), '[1,null,true,"\\u00e9\\n",0.1]'),
        (frozenset({70, 8, 1}), "[1,8,70]"),
        (np.zeros((0, 3), np.uint8), "[]"),
        ([np.int64(-3), np.bool_(True), np.float32(0.5)], "[-3,true,0.5]"),
        (2**200, str(2**200)),
        ([Fraction(3, 4), Fraction(6, 2)], "[0.75,3]"),
        ((x * x for x in range(3)), "[0,1,4]"),
        ({"a": range(2)}, '{"a":[0,1]}'),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_values_are_written_exactly(line, value, text):
    assert line(value).endswith(f'"params": [{text}]}}\n')


def test_an_object_is_its_public_values_and_functions(line):
    (box,) = json.loads(line(Box(3)))["params"]
    assert box == {"size": 3, "grow": {"function": box["grow"]["function"]}}


def test_each_call_draws_a_fresh_seed(line):
    def seeds(rng):
        return [json.loads(line(rng))["params"][0]["seed"] for _ in range(20)]

    drawn = seeds(np.random.default_rng(0))
    assert drawn == seeds(np.random.default_rng(0))
    assert len(set(drawn)) == 20 and 2**50 < max(drawn) < 2**53


@pytest.mark.parametrize(
    "value",
    [math.nan, np.array([math.inf]), Fraction(1, 3), 1j, {1: 2}, object(), np.array([z3.Int("x")], object)],
    ids=lambda it: type(it).__name__,
)
def test_what_json_cannot_carry_is_undecided_and_not_sent(claim, line, value):
    before = json.loads(line())["id"]
    claim.exhaustive()(lambda: bool(line([value])))
    result = checked(claim)
    assert result["verdict"] == "inconclusive"
    assert "cannot carry" in result["reason"] or "only concrete values" in result["reason"]
    assert json.loads(line())["id"] == before + 1


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ('{"result": null, "id": ID}', None),
        (' {"id": "ID", "error": null, "result": [1.5], "extra": 0}\r', [1.5]),
        (f'{{"id": ID.0, "result": {2**300}}}', 2**300),
        ('{"method": "log", "params": []}\n{"id": ID, "result": {"a": 1}}', {"a": 1}),
    ],
    ids=["null", "loose", "big", "after a notification"],
)
def test_answers_are_read_leniently(say, answer, value):
    assert say(answer) == value


def test_code_1_declines_and_any_other_error_is_raised(say):
    with pytest.raises(NotImplementedError, match="too large"):
        say('{"id": ID, "error": {"code": 1, "message": "too large"}}')
    with pytest.raises(ProgramError, match="no parse") as raised:
        say('{"id": null, "error": {"code": -32700, "message": "no parse"}}')
    assert raised.value.code == -32700


def test_calls_nest_in_both_directions(call):
    def depth(n):
        return 1 + call(depth, n - 1)["result"] if n else 0

    assert call(depth, 20) == {"jsonrpc": "2.0", "id": "mine", "result": 20}


@pytest.mark.parametrize("shape", [(1, 2000), (2000, 1), (50, 51)])
def test_a_large_matrix_of_bits_goes_both_ways_as_any_other(line, call, shape):
    matrix, seen = np.random.default_rng(0).integers(2, size=shape, dtype=np.uint8), []
    assert json.loads(line(matrix, 2 * matrix))["params"] == [matrix.tolist(), (2 * matrix).tolist()]
    call(lambda rows: seen.append(rows), matrix)

    def takes_arrays(rows: ArrayLike):
        seen.append(rows)

    call(takes_arrays, matrix)
    assert type(seen[0]) is list and seen[0] == seen[1].tolist() == matrix.tolist()


@given(st.lists(st.tuples(st.integers(0, 999), st.text('012[], -."', max_size=2)), min_size=1, max_size=2))
@settings(max_examples=500)
def test_the_quick_reader_of_matrices_agrees_with_json_or_leaves_the_line_to_it(edits):
    text = '{"params": [[[0,1],[1, 1],[0,0]]], "id": 1}'
    for place, new in edits:
        text = text[: place % len(text)] + new + text[place % len(text) + 1 :]
    if taken := take_from_line(text.encode()):
        try:
            rest = json.loads(taken[1])
        except json.JSONDecodeError:
            with pytest.raises(json.JSONDecodeError):
                json.loads(text)
        else:
            assert rest["params"] != [] or json.loads(text) == rest | {"params": [taken[0].tolist()]}


def test_a_program_sees_that_a_callback_raised(call):
    def declines():
        raise NotImplementedError

    assert call(lambda: 1 / 0)["error"] == {"code": 2, "message": "ZeroDivisionError: division by zero"}
    assert call(declines)["error"]["code"] == 1
    assert "cannot carry nan" in call(lambda: math.nan)["error"]["message"]
    assert call({"function": "unheard of"})["error"]["code"] == -32601


@pytest.mark.parametrize("method", ["call", "persist"])
@pytest.mark.parametrize(
    ("callback", "verdict"),
    [(lambda: premise(False), "inconclusive"), (lambda: require(False, "no"), "refuted")],
)
def test_a_signal_in_a_callback_ends_the_case_whatever_the_program_does(claim, method, callback, verdict):
    claim.exhaustive()(lambda: bool(served(method)(callback)))
    assert checked(claim)["verdict"] == verdict


def test_a_program_may_send_many_requests_before_it_reads():
    assert served("ask_all_then_listen")(str.upper, 500) == list(range(500))


def test_threads_take_turns(call):
    with ThreadPoolExecutor(4) as threads:
        answers = threads.map(lambda x: call(lambda: x)["result"], range(200))
    assert list(answers) == list(range(200))


def test_a_function_lives_as_long_as_what_was_returned_for_it():
    def triple(x):
        return 3 * x

    remembering, alive = served("remembering"), weakref.ref(triple)
    kept = remembering(triple)
    del triple
    for _ in range(300):
        remembering(abs)
    assert (kept.update(2), kept["size"]) == (6, 1)
    del kept
    gc.collect()
    assert alive() is None


def test_a_fork_starts_its_own_process():
    pid = served("pid")
    first = pid()
    if not (child := os.fork()):
        os._exit(int(pid() == first))
    assert os.waitpid(child, 0)[1] == 0
    assert pid() == first


@role(builtin=lambda x: 2 * x)
def double(implementation, x):
    return implementation(x)


def doubling(claim, misbehaviour):
    claim.exhaustive([{"x": 999}, {"x": 1000}], roles=[double])(
        lambda x: expect("double", got=double(x), expected=2 * x)
    )
    with served("double", misbehaviour) as subject:
        result = checked(claim, double=subject)
        assert subject(4) == 8
    return result


@pytest.mark.parametrize(
    ("misbehaviour", "message"),
    [
        ("exits", "it ended the process with exit status 0"),
        ("crashes", "it ended the process with signal 11"),
        ("chats", "it wrote a line that is no message"),
        ("sends no message", "it wrote a line that is no message"),
        ("answers another request", "it wrote an answer whose id"),
        ("floods", "it wrote a line that is no message"),
        ("floods one line", "it wrote a line that is no message"),
        ("closes its output", "it closed its standard output"),
    ],
)
def test_a_broken_program_is_refuted_and_started_afresh(claim, misbehaviour, message):
    found = doubling(claim, misbehaviour)["counterexample"]
    assert found["input"] == {"x": 1000} and found["message"].startswith(message)


def test_an_endless_message_ends_at_the_limit(claim, monkeypatch):
    monkeypatch.setattr(commands, "LONGEST_LINE", 1 << 20)
    result = doubling(claim, "floods one message")
    assert result["verdict"] == "inconclusive" and "limit" in result["reason"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a child in its own session is out of reach")
@pytest.mark.parametrize(
    ("misbehaviour", "verdict"), [("leaves children", "holds"), ("exits before its children", "refuted")]
)
def test_nothing_is_left_running(claim, tmp_path, monkeypatch, misbehaviour, verdict):
    monkeypatch.chdir(tmp_path)
    assert doubling(claim, misbehaviour)["verdict"] == verdict
    pids = Path("pids").read_text().split()
    assert len(pids) == 3 and not any(Path("/proc", pid).exists() for pid in pids)


def test_outside_a_check_a_crash_is_an_ordinary_error():
    with pytest.raises(ProgramError, match="exit status 0"):
        served("double", "exits")(1000)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "is no command"),
        ("'open", "cannot be split"),
        ("./absent", "no such file"),
        ("./plain", "not executable"),
        ("./no-shebang", "cannot start: Exec format error"),
        (f"{sys.executable} -IS missing.py", "exit status 2 before reading anything"),
        ("sh -c 'echo does not compile; exit 1'", "before reading anything\ndoes not compile"),
    ],
)
def test_one_that_cannot_start_is_bad_input(tmp_path, monkeypatch, command, cause):
    monkeypatch.chdir(tmp_path)
    Path("plain").touch()
    Path("no-shebang").write_text("touch ran\n")
    Path("no-shebang").chmod(0o755)
    with pytest.raises(InputError, match=cause):
        program(command, "double")(1)
    assert not Path("ran").exists()


def test_no_shell_runs_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert program(f"{sys.executable} -IS '{SCRIPT}' $(touch a) ; touch b > c", "double")(2) == 4
    assert not list(tmp_path.iterdir())


IN_NODE = """
require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params} = JSON.parse(line);
  const methods = {same: x => x, next: x => x + 1};
  console.log(JSON.stringify({jsonrpc: "2.0", id, result: methods[method](...params)}));
});
"""


@pytest.mark.parametrize(
    ("method", "x", "verdict"),
    [
        ("same", 2**53, "holds"),
        ("same", 2**53 + 1, "inconclusive"),
        ("same", [{"x": -(10**30) - 1}], "inconclusive"),
        ("next", 5, "refuted"),
    ],
)
def test_a_reader_that_rounds_is_no_fault_of_the_code(claim, method, x, verdict):
    if not shutil.which("node"):
        pytest.skip("node is not installed")
    with program(["node", "-e", IN_NODE], method) as same:
        claim.exhaustive()(lambda: expect("x", got=same(x), expected=x))
        result = checked(claim)
    assert result["verdict"] == verdict
    assert verdict != "inconclusive" or "reads 9007199254740993 as 9007199254740992" in result["reason"]


def test_a_reader_that_keeps_large_integers_is_no_excuse(claim):
    with served("double") as double:
        claim.exhaustive()(lambda: double(2**70) == 2**70)
        assert checked(claim)["verdict"] == "refuted"


def answering(error):
    answer = json.dumps({"jsonrpc": "2.0", "id": 1, "error": error})
    return ["sh", "-c", 'read request; echo "$0"; read request', answer]


def test_an_error_keeps_its_data():
    command = answering({"code": 7, "message": "no", "data": {"at": 3}})
    with program(command, "f") as f, pytest.raises(ProgramError, match='"at": 3') as raised:
        f()
    assert (raised.value.code, raised.value.data) == (7, {"at": 3})


@pytest.mark.parametrize("is_role", [False, True])
def test_a_program_that_lacks_the_method_is_bad_set_up(claim, is_role):
    command = answering({"code": -32601, "message": "Method not found"})
    with remote_code("f", shlex.join(command), None, []) if is_role else program(command, "f") as f:
        claim.exhaustive()(lambda: f())
        with pytest.raises(CannotStart, match="has no method f"):
            checked(claim)
