"""Running tasks on a Dask cluster. Each Dask worker keeps a pool of its own, so no verdict differs."""

import threading
import uuid
from collections.abc import Generator, Sequence
from contextlib import suppress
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
# Sent as text, since a machine that lacks lemmacheck could not unpickle a function of ours to say so.
_PROBE = "__import__('lemmacheck.running.pools.cluster') and None"


class _ClusterPool(Pool):
    """Lends the pieces of a slow case to the whole cluster."""

    def __init__(self, run: str, threads: int) -> None:
        import distributed

        super().__init__(threads)
        self._run, self._client = run, distributed.get_client()
        self.code: dict[str, str] | None = None

    def lend(self, request: RunPiece) -> PieceOutcome | None:
        future = self._client.submit(
            _piece, self._run, self.jobs, request, self.code, pure=False, priority=-1
        )
        outcome: PieceOutcome | None = future.result()
        return outcome


# By run, since a later run must import the user's code afresh.
_pools: dict[str, _ClusterPool] = {}
_lock = threading.Lock()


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
    run = uuid.uuid4().hex
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
            _require_lemmacheck(client, address)
            yield from _results(client, address, run, tasks, code)
        except (TimeoutError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise InputError(f"the cluster did not finish the run: {error}", address) from None


def _results(
    client: Any, address: str, run: str, tasks: Sequence[Task], code: dict[str, str]
) -> Generator[tuple[int, Result], None, None]:
    import distributed

    threads = sum(client.nthreads().values())
    waiting = {
        client.submit(_result, run, threads, task, code, pure=False): at for at, task in enumerate(tasks)
    }
    try:
        while waiting:
            try:
                with client.as_current():
                    done = distributed.wait(list(waiting), _SECONDS_BETWEEN_PROBES, "FIRST_COMPLETED").done
            except TimeoutError:
                with suppress(OSError):  # one may be dying
                    _require_lemmacheck(client, address)  # and one may have joined
                continue
            for future in done:
                yield waiting.pop(future), future.result()
    finally:
        with suppress(OSError):
            client.cancel(list(waiting))
            client.run(
                eval,
                f"__import__('lemmacheck.running.pools.cluster').running.pools.cluster.close({run!r})",
                {},
                on_error="ignore",
            )


def _require_lemmacheck(client: Any, address: str) -> None:
    try:
        client.run_on_scheduler(eval, _PROBE, {})
    except ImportError as error:
        raise InputError(f"the scheduler cannot import lemmacheck: {error}", address) from None
    for worker, answer in client.run(eval, _PROBE, {}, on_error="return").items():
        if isinstance(answer, ImportError):
            raise InputError(f"the worker {worker} cannot import lemmacheck: {answer}", address)


def _pool(run: str, threads: int, plan: Plan, code: dict[str, str]) -> Pool:
    with _lock:
        if run not in _pools:
            _pools[run] = _ClusterPool(run, threads)
        pool = _pools[run]
        if pool.code is None:
            if changed := changed_code(code, pool.listing(plan)["code"]):
                raise InputError(f"a worker of the cluster has other contents in {changed[0]}")
            pool.code = code
    return pool


def _result(run: str, threads: int, task: Task, code: dict[str, str]) -> Result:
    return _pool(run, threads, task.plan, code).result(task)


def _piece(run: str, threads: int, request: RunPiece, code: dict[str, str]) -> PieceOutcome | None:
    return _pool(run, threads, request.plan, code).run_piece(request)


def close(run: str) -> None:
    # The closed pool stays, so that a task which starts late cannot open a new one.
    if run in _pools:
        _pools[run].close()
