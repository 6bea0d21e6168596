"""Running tasks on a Dask cluster. Each Dask worker keeps a pool of its own, so no verdict differs."""

import threading
import uuid
from collections.abc import Generator, Sequence
from contextlib import suppress

from lemmacheck.engine.results import Result
from lemmacheck.errors import InputError
from lemmacheck.running.plan import Task
from lemmacheck.running.pool import Pool

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 120

# By run, since a later run must import the user's code afresh.
_pools: dict[str, Pool] = {}
_lock = threading.Lock()


def results_on_cluster(
    address: str, tasks: Sequence[Task], fingerprint: str
) -> Generator[tuple[Task, Result], None, None]:
    try:
        import distributed
    except ImportError:
        raise InputError("--cluster needs Dask: pip install 'lemmacheck[cluster]'") from None
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"no Dask scheduler answers: {error}", address) from None
    run = uuid.uuid4().hex
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
            futures = {client.submit(_result, run, task, fingerprint, pure=False): task for task in tasks}
            for future in distributed.as_completed(futures, loop=client.loop):
                yield futures[future], future.result()
        except (TimeoutError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise InputError(f"the cluster did not finish the run: {error}", address) from None
        finally:
            with suppress(OSError):
                client.cancel(list(client.futures))
                client.run(_close, run, on_error="ignore")


def _result(run: str, task: Task, fingerprint: str) -> Result:
    with _lock:
        if run not in _pools:
            _pools[run] = Pool()
        pool = _pools[run]
    if pool.listing(task.plan)["fingerprint"] != fingerprint:
        raise InputError(
            "a worker of the cluster has another lemmacheck, or other contents in the files named"
        )
    return pool.result(task)


def _close(run: str) -> None:
    # The closed pool stays, so that a task which starts late cannot open a new one.
    if run in _pools:
        _pools[run].close()
