"""Runs that are cut short: by a hang, a signal, a closed pipe, or the loss of a worker."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest


@pytest.fixture
def subjects(subjects):
    """No test here is about effort."""
    return lambda name: ["check", "--profile=quick", *subjects(name)[1:]]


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


def test_a_hang_is_inconclusive_and_names_its_input(lemmacheck, subjects, tmp_path):
    results = lemmacheck(*subjects("hangs"), "--timeout", 1.5, "--json", status=3)["claims"]
    (result,) = [it for it in results if it["id"] == "double.value"]
    assert result["stopped_on"]["x"] >= 1000
    assert result["evidence"][0]["unfinished"]
    wait_until(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))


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
