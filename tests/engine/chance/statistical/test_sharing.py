"""One slow claim runs on several workers, and its report stays the same."""

import os
import runpy

import pytest

from lemmacheck import check
from lemmacheck.engine.chance import statistical  # noqa: F401 - or each fork would import scipy

# A trial notes its process. The second is slow, so that the rest are offered to other processes, and the
# third waits until one of those has joined in.
CLAIMS = """
import os, random, time
import numpy as np
from lemmacheck import *

OWN = np.random.default_rng(0)

def slow(name, draw):
    def run(*arguments):
        with open(f"{os.path.dirname(__file__)}/{name}.log", "a+") as log:
            log.write(f"{os.getpid()}\\n")
            log.seek(0)
            processes, deadline = log.read().split(), time.monotonic() + 60
            if len(set(processes)) == 1 and "NO_HELP_COMES" not in os.environ:
                time.sleep(0.11 * (len(processes) == 2))
                while len(processes) == 3 and not log.read() and time.monotonic() < deadline:
                    time.sleep(0.01)
        return draw(*arguments)
    return run

def counted(rng):
    count("steps", int(rng.integers(1000)), at_most=1000)
    tally(weight=rng.random())
    print("tossing", random.random())
    return rng.random() < 0.1

def claim(name, promise, cases=({},)):
    globals()[name] = Claim(name, "it is slow")
    globals()[name].statistical(cases)(promise)

def rarely(act):
    return lambda rng: rng.random() < 0.01 and act()

claim("passes", lambda: Trials(slow("passes", counted), at_most=0.1, runs=300))
claim("refuted", lambda: Trials(slow("refuted", counted), at_most=0.02, runs=600))
claim("raises", lambda: Trials(slow("raises", rarely(lambda: 1 / 0)), at_most=0.02, runs=900))
claim("crashes", lambda: Trials(slow("crashes", rarely(os.abort)), at_most=0.02, runs=900))
claim("own", lambda: Trials(slow("own", lambda rng: rng.random() + OWN.random() > 2), at_most=0.1, runs=200))

claim("long", lambda: Trials(slow("long", counted), at_most=0.02, runs=600))
never = slow("few", lambda rng: rng.random() > 1)
claim("few", lambda case: Trials(never, at_most=1e-12, runs=2), [{"case": case} for case in range(8)])
batch = slow("batches", lambda rng, size: rng.random(size))
claim("batches", lambda: Mean(batch, at_most=0.47, within=(0, 1), runs=12_000, batch=True))
"""


@pytest.fixture
def claims(tmp_path, monkeypatch):
    # Waiting trials must not look stalled, if other tests have left threads in this process.
    monkeypatch.setattr("lemmacheck.running.pools.from_python._SECONDS_IDLE", 600)
    (tmp_path / "slow.py").write_text(CLAIMS)
    return tmp_path / "slow.py"


def timeless(report):
    return [result | {"seconds": 0} for result in report["claims"]]


def trials_by_process(claims, name):
    """Since the last call, the most first. Not this process, which may confirm a failure."""
    processes = (log := claims.with_name(f"{name}.log")).read_text().split()
    log.unlink()
    return sorted(map(processes.count, set(processes) - {str(os.getpid())}), reverse=True)


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("passes", "holds"),
        ("few", "holds"),
        *((it, "refuted") for it in ("refuted", "raises", "crashes", "batches")),
    ],
)
def test_two_workers_give_the_report_of_one(claims, name, verdict, monkeypatch):
    claim = runpy.run_path(claims)[name]
    reports, processes = [], []
    for jobs in (1, 2):
        with monkeypatch.context() as patch:
            if jobs == 1:
                patch.setenv("NO_HELP_COMES", "1")
            reports.append(timeless(check(claim, jobs=jobs, remember=False).data))
        processes.append(len(trials_by_process(claims, name)))
    assert reports[0] == reports[1] and reports[0][0]["verdict"] == verdict
    assert processes[0] < processes[1]


def test_code_with_a_generator_of_its_own_stays_in_one_process(claims):
    result = check(runpy.run_path(claims)["own"], jobs=2).data["claims"][0]
    assert trials_by_process(claims, "own")[0] == result["evidence"][0]["trials"]


def test_a_cluster_gives_the_report_of_one_worker(lemmacheck, claims, monkeypatch):
    from distributed import LocalCluster

    arguments = "check", "long", "--claims", claims, "--json", "--no-remember"
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        shared = lemmacheck(*arguments, "--cluster", cluster.scheduler_address, status=1)
    monkeypatch.setenv("NO_HELP_COMES", "1")
    alone = lemmacheck(*arguments, "--jobs", 1, status=1)
    assert timeless(shared) == timeless(alone)
    # Two on the cluster, one here, and for each run one that confirms the counterexample.
    assert len(trials_by_process(claims, "long")) == 5
