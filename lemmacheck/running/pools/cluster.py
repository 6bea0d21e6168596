"""`--cluster`: running tasks on a Dask cluster.

Method: each Dask worker keeps an ordinary `Pool`, so a verdict is reached as it is on one machine. Dask only
carries the tasks there, and the pieces of a slow case from one machine to another.

Limits: every machine needs the same lemmacheck, and the project at the same path. Digests check that.
"""

import threading
import uuid
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lemmacheck.engine.results import Result
from lemmacheck.errors import InputError
from lemmacheck.reports.report import changed_code
from lemmacheck.running.plan import Plan, Task
from lemmacheck.running.pools.pool import Pool
from lemmacheck.running.requests import PieceOutcome, RunPiece

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 120
_SECONDS_BETWEEN_PROBES = 2
# Some calls are sent as text, since a machine that lacks lemmacheck could not unpickle a function of ours.
_THIS_MODULE = f"__import__('importlib').import_module({__name__!r})"


@dataclass(frozen=True)
class _ClusterRun:
    """One run, as it is sent with each task. Its methods run in a Dask worker."""

    name: str
    threads: int  # of the whole cluster
    code: dict[str, str]  # the digests that each machine must match

    def result(self, task: Task) -> Result:
        return self._pool(task.plan).result(task)

    def run_piece(self, request: RunPiece) -> PieceOutcome | None:
        return self._pool(request.plan).run_piece(request)

    def _pool(self, plan: Plan) -> Pool:
        with _lock:
            if self.name not in _pools:
                _pools[self.name] = _ClusterPool(self)
            pool = _pools[self.name]
            if not pool.has_the_same_code:
                if changed := changed_code(self.code, pool.listing(plan)["code"]):
                    raise InputError(f"a worker of the cluster has other contents in {changed[0]}")
                pool.has_the_same_code = True
        return pool


class _ClusterPool(Pool):
    """Lends the pieces of a slow case to the whole cluster."""

    def __init__(self, run: _ClusterRun) -> None:
        import distributed

        super().__init__(run.threads)
        self._run, self._client = run, distributed.get_client()
        self.has_the_same_code = False

    def lend(self, request: RunPiece) -> PieceOutcome | None:
        future = self._client.submit(self._run.run_piece, request, pure=False, priority=-1)
        outcome: PieceOutcome | None = future.result()
        return outcome


# In a Dask worker, by the name of the run, since a later run must import the user's code afresh.
_pools: dict[str, _ClusterPool] = {}
_lock = threading.Lock()


def close_pool(run_name: str) -> InputError | None:
    """Gives its error in tearing down. It stays listed, so that a task which starts late opens no new one."""
    if not (pool := _pools.get(run_name)):
        return None
    pool.close()
    return pool.teardown_error


# The command's side


def results_on_cluster(
    address: str, tasks: Sequence[Task], code: dict[str, str]
) -> Generator[tuple[int, Result], None, None]:
    try:
        import distributed
    except ImportError:
        raise InputError("--cluster needs Dask: install lemmacheck with its extra, cluster") from None
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"no Dask scheduler answers: {error}", address) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
            _require_lemmacheck(client, address)
            run = _ClusterRun(uuid.uuid4().hex, sum(client.nthreads().values()), code)
            yield from _results(client, address, run, tasks)
        except (TimeoutError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise InputError(f"the cluster did not finish the run: {error}", address) from None


def _results(
    client: Any, address: str, run: _ClusterRun, tasks: Sequence[Task]
) -> Generator[tuple[int, Result], None, None]:
    import distributed

    waiting = {client.submit(run.result, task, pure=False): place for place, task in enumerate(tasks)}
    teardown_errors = {}
    try:
        while waiting:
            try:
                with client.as_current():
                    done = distributed.wait(list(waiting), _SECONDS_BETWEEN_PROBES, "FIRST_COMPLETED").done
            except TimeoutError:
                with suppress(OSError):  # a worker may be dying
                    _require_lemmacheck(client, address)  # and one may have joined
                continue
            for future in done:
                yield waiting.pop(future), future.result()
    finally:
        with suppress(OSError):
            client.cancel(list(waiting))
            teardown_errors = client.run(
                eval, f"{_THIS_MODULE}.close_pool({run.name!r})", {}, on_error="ignore"
            )
    if error := next(filter(None, teardown_errors.values()), None):
        raise error


def _require_lemmacheck(client: Any, address: str) -> None:
    probe = f"{_THIS_MODULE} and None"
    try:
        client.run_on_scheduler(eval, probe, {})
    except ImportError as error:
        raise InputError(f"the scheduler cannot import lemmacheck: {error}", address) from None
    for worker, answer in client.run(eval, probe, {}, on_error="return").items():
        if isinstance(answer, ImportError):
            raise InputError(f"the worker {worker} cannot import lemmacheck: {answer}", address)
