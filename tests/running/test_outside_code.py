"""`check --impl` on code that is wrong or misbehaves, and on runs that are cut short."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest


def by_id(report):
    return {result["id"]: result for result in report["claims"]}


def timeless(report):
    return report | {"claims": [result | {"seconds": 0} for result in report["claims"]]}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


@pytest.fixture
def hung(tmp_path):
    """Starts a run, and gives it once the code hangs, with the ids of the worker and of its child."""

    def start(*arguments):
        command = [sys.executable, "-m", "lemmacheck", *arguments]
        run = subprocess.Popen(
            command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        wait_until((tmp_path / "pids").exists)
        return run, [int(pid) for pid in (tmp_path / "pids").read_text().split()]

    return start


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("wrong", "wrong double"),
        ("raises", "ValueError"),
        ("exits", "SystemExit"),
        ("vanishes", "exit status 0"),
        ("crashes", "signal 11"),
    ],
)
def test_a_failure_is_refuted_with_the_smallest_input_and_replays(lemmacheck, subjects, name, fault):
    results = by_id(lemmacheck(*subjects(name), "--json", "--report", "r.json", status=1))
    assert {key: result["verdict"] for key, result in results.items()} == {
        "double.value": "refuted",
        "double.zero": "holds",
        "double.even": "holds",
    }
    found = results["double.value"]["counterexample"]
    assert found["input"] == {"x": 1000}
    assert fault in found["message"]
    assert (
        by_id(lemmacheck("replay", "r.json", "--json", status=1))["double.value"]["counterexample"] == found
    )


def test_a_refutation_explains_itself_and_its_replay_command_works(lemmacheck, subjects, tmp_path):
    shown = lemmacheck(*subjects("wrong"), status=1).stdout
    for words in ("double(x) = x + x", '{"x": 1000}', "expected 2000", "got      2002"):
        assert words in shown
    command = shown.partition("  replay   ")[2].splitlines()[0]
    again = subprocess.run(
        command.replace("lemmacheck ", f"{sys.executable} -m lemmacheck "),
        shell=True,
        cwd=tmp_path,
        capture_output=True,
    )
    assert again.returncode == 1
    assert b"Only what failed in the report ran" in again.stdout
    lemmacheck("replay", "refuted.json", "--impl", "double=subjects.py:right")


def test_a_fault_that_needs_earlier_calls_says_so_and_replays(lemmacheck, subjects):
    shown = lemmacheck(*subjects("forgetful"), "double.value", "--report", "r.json", status=1).stdout
    assert "keeps state between calls" in shown
    lemmacheck("replay", "r.json", status=1)


def test_replay_finds_the_code_from_any_folder(lemmacheck, subjects, tmp_path):
    lemmacheck(*subjects("right")[:-1], "double=subjects:wrong", "--report", "out/r.json", status=1)
    lemmacheck("replay", "r.json", cwd=tmp_path / "out", status=1)


def test_each_folder_gets_its_own_module_of_a_name(lemmacheck, subjects, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "factor.py").write_text("FACTOR = 2")
    (tmp_path / "other" / "factor.py").write_text("FACTOR = 3")
    (tmp_path / "other" / "code.py").write_text("from factor import FACTOR\nf = lambda x: FACTOR * x")
    arguments = subjects("right")[:-1]
    with (tmp_path / "subjects.py").open("a") as file:
        file.write("import factor\n")
    lemmacheck(*arguments, "double=other/code.py:f", "double.value", status=1)


def test_code_may_start_processes_of_its_own(lemmacheck, subjects):
    lemmacheck(*subjects("in_another_process"), "double.zero")


def test_printing_and_reading_change_nothing(lemmacheck, subjects):
    assert len(lemmacheck(*subjects("chatty"), "--json")["claims"]) == 3


def test_declining_everything_is_inconclusive(lemmacheck, subjects):
    results = lemmacheck(*subjects("declines"), "--json", status=3)["claims"]
    assert all(result["evidence"][0]["declined"] == result["evidence"][0]["cases"] for result in results)


def test_a_hang_is_inconclusive_and_names_its_input(lemmacheck, subjects, tmp_path):
    result = by_id(lemmacheck(*subjects("hangs"), "--timeout", 3, "--json", status=3))["double.value"]
    assert result["stopped_on"]["x"] >= 1000
    assert result["evidence"][0]["unfinished"]
    wait_until(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))


def test_jobs_and_shards_change_no_verdict(lemmacheck, subjects):
    check = [*subjects("odd"), "--no-remember"]  # or the later runs would have one case more
    whole = lemmacheck(*check, "--jobs", 1, "--json", status=1)
    for shard in (1, 2):
        lemmacheck(*check, "--shard", f"{shard}/2", "--report", f"{shard}.json", status=2 - shard)
    assert timeless(lemmacheck("merge", "2.json", "1.json", "--json", status=1)) == timeless(whole)
    assert lemmacheck("merge", "2.json", "--json", status=3)["partial"]


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_a_partial_report_and_no_worker(lemmacheck, subjects, hung, tmp_path, interrupt):
    (tmp_path / "earlier.json").write_text("an earlier report")
    run, pids = hung(*subjects("hangs"), "--report", "new.json", "--report", "earlier.json")
    run.send_signal(interrupt)
    assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 130
    wait_until(lambda: not any(map(is_running, pids)))
    assert (tmp_path / "earlier.json").read_text() == "an earlier report"
    assert json.loads((tmp_path / "earlier.partial.json").read_text())["partial"]
    assert "partial" in lemmacheck(*subjects("right"), "--baseline", "new.json", status=2).stderr


def test_workers_end_when_the_command_is_killed(subjects, hung):
    run, pids = hung(*subjects("hangs"))
    run.kill()
    run.communicate()
    wait_until(lambda: not any(map(is_running, pids)))


def test_a_worker_killed_from_outside_refutes_nothing(subjects, hung):
    run, (worker, _) = hung(*subjects("hangs_once"))
    os.kill(worker, signal.SIGKILL)
    run.communicate(timeout=120)
    assert run.returncode == 0


def test_a_cluster_gives_the_local_verdicts_although_a_worker_is_killed(lemmacheck, subjects, hung):
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        run, pids = hung(*subjects("hangs_once"), "--cluster", cluster.scheduler_address, "--json")
        dask_worker = pids[0]
        for _ in ("waiter", "fork server", "Dask's worker"):
            dask_worker = int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(dask_worker)]))
        os.kill(dask_worker, signal.SIGKILL)
        report = json.loads(run.communicate(timeout=120)[0])
        wait_until(lambda: not any(map(is_running, pids)))
    assert timeless(report) == timeless(lemmacheck(*subjects("hangs_once"), "--json"))


@pytest.mark.parametrize("lacking", ["scheduler", "worker"])
def test_a_cluster_without_lemmacheck_is_refused(lemmacheck, subjects, monkeypatch, lacking):
    from distributed import Client, LocalCluster

    hide = "__import__('sys').modules.update({'lemmacheck.running.pools.cluster': None})"
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        if lacking == "scheduler":  # which lives in this process
            monkeypatch.setitem(sys.modules, "lemmacheck.running.pools.cluster", None)
        else:
            with Client(cluster) as client:
                client.run(eval, hide, {})
        refusal = lemmacheck(*subjects("right"), "--cluster", cluster.scheduler_address, status=2)
    assert f"the {lacking}" in refusal.stderr and "cannot import lemmacheck" in refusal.stderr


@pytest.mark.parametrize("buffering", ["-B", "-u"])
def test_a_closed_pipe_loses_no_report(subjects, tmp_path, buffering):
    command = [sys.executable, buffering, "-m", "lemmacheck", *subjects("right"), "--report", "r.json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.close()
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode == 141
    assert not json.loads((tmp_path / "r.json").read_text())["partial"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--impl", "vc_dimensoin=math:sqrt"], "unknown role vc_dimensoin; did you mean vc_dimension?"),
        (["--impl", "code=absent:f"], "No module named 'absent'"),
        (["--impl", "code=broken.py:f"], "broken.py:2: cannot be imported: ZeroDivisionError"),
        (["--impl", "code=vanishing.py:f"], "cannot be imported: it ended the process"),
        (["--impl", "code=math:pi"], "not callable"),
        (["--impl", "code"], "ROLE=module:name"),
        (["nothing.*"], "no claim matches nothing.*"),
        (["--claims", "absent.py"], "absent.py"),
        (["--instance", "absent.cnf"], "absent.cnf: cannot be read"),
        (["--instance", "broken.py"], "name ends in one of .cnf"),
        (["--instance", "tree.json", "--report", "./tree.json"], "would replace it"),
        (["--report", "r.txt"], ".json, .xml, .md, .html"),
        (["--report", "broken.py/r.json"], "cannot be written"),
        (["--baseline", "broken.py"], "broken.py:2: is not a JSON report"),
        (["--shard", "0/2"], "1 ≤ I ≤ K"),
        (["--timeout", "nan"], "positive number"),
        (["--profile", "slow"], "quick, ci or deep"),
    ],
)
def test_bad_input_is_refused_with_its_cause(lemmacheck, tmp_path, arguments, cause):
    Path(tmp_path, "broken.py").write_text("\n1 / 0\n")
    Path(tmp_path, "vanishing.py").write_text("import os\nos._exit(0)\n")
    refusal = lemmacheck("check", "--jobs", 1, *arguments, status=2)
    assert cause in refusal.stderr
    assert not refusal.stdout


CASES_THAT_CRASH = """
import os
from lemmacheck import Claim
from lemmacheck.properties.dimension import vc

def crash(*_):
    os.kill(os.getpid(), 11)

for check in vc.claim.checks:
    object.__setattr__(check, "cases", crash)
Claim("own.fine", "it still runs").exhaustive()(lambda: None)
Claim("own.crashes", "its cases cannot be made").exhaustive(crash)(lambda: None)
"""


def test_a_crash_while_cases_are_made_ends_only_its_own_claim(lemmacheck, tmp_path):
    (tmp_path / "crashing.py").write_text(CASES_THAT_CRASH)
    arguments = ["dimension.vc", "own.*", "--claims", "crashing.py", "--report", "r.json", "--jobs", 1]
    lemmacheck("check", *arguments, status=2)
    results = by_id(json.loads((tmp_path / "r.json").read_text()))
    assert (
        results["own.fine"]["verdict"] == "holds"
        and "signal 11" in results["own.crashes"]["error"]["message"]
    )
    assert results["dimension.vc"]["verdict"] == "inconclusive" and "error" not in results["dimension.vc"]
