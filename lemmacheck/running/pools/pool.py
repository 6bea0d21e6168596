"""Worker processes on this machine."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from lemmacheck.engine.results import Result
from lemmacheck.errors import InputError, WorkerFault
from lemmacheck.running.plan import ClaimListing, Plan, Task, hash_seed_of
from lemmacheck.running.pools.fork_server import ForkServer, new_server
from lemmacheck.running.pools.handle import WorkerProcess
from lemmacheck.running.pools.launching import Forked
from lemmacheck.running.pools.sharing import SharedCase
from lemmacheck.running.requests import WorkerLost
from lemmacheck.running.verdicts import verdict

if TYPE_CHECKING:
    from lemmacheck.running.worker.loading import CallerObjects


class Pool:
    """Starts a worker whenever a thread needs one and none is idle. With `given`, it forks this process."""

    def __init__(self, jobs: int = 1, given: "CallerObjects | None" = None) -> None:
        if sys.platform == "win32" or not hasattr(os, "fork"):
            raise InputError("claims do not run on Windows; use WSL, Linux or macOS")
        self.jobs, self._given = max(jobs, 1), given
        self._threads = ThreadPoolExecutor(self.jobs)
        self._lock = threading.Lock()
        self._is_closed = False
        self._busy: set[WorkerProcess] = set()
        self._idle: list[WorkerProcess] = []
        self._servers: dict[int, ForkServer] = {}  # by hash seed
        self.covered: dict[WorkerProcess, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._is_closed = True
            for worker in self._busy:
                worker.kill()
            while self._idle:
                self._idle.pop().close()
            while self._servers:
                self._servers.popitem()[1].close()

    def listing(self, plan: Plan) -> ClaimListing:
        """Imports all that the plan names, so bad input shows before any work starts."""
        listing: ClaimListing = self.ask(plan)
        return listing

    def result(self, task: Task) -> Result:
        return verdict(task, self.ask)

    def results(self, tasks: Sequence[Task]) -> Generator[tuple[int, Result], None, None]:
        """The place of each task, with its result, as they finish.

        A fault of lemmacheck's own in one claim is raised only when the others have finished.
        """
        futures = {self._threads.submit(self.result, task): place for place, task in enumerate(tasks)}
        try:
            faults = []
            for future in as_completed(futures):
                if isinstance(fault := future.exception(), WorkerFault):
                    faults.append(fault)
                else:
                    yield futures[future], future.result()
            if faults:
                raise faults[0]
        finally:
            for future in futures:
                future.cancel()

    def results_in_order(
        self, tasks: Sequence[Task], on_each: Callable[[int], None] | None = None
    ) -> list[Result]:
        """`on_each` hears how many have finished."""
        finished = {}
        for place, result in self.results(tasks):
            finished[place] = result
            if on_each:
                on_each(len(finished))
        return [finished[place] for place in range(len(tasks))]

    def ask(self, plan: Plan, *, fresh: bool = False, **request: Any) -> Any:
        can_share = self.jobs > 1 and not plan.watches_inputs  # what a helper reads would go unseen
        request = {"hash_seed": hash_seed_of(plan.seed), **request, "can_share": can_share}
        try:
            return self._ask_once(plan, request, fresh)
        except WorkerLost as lost:
            # These signals usually come from outside, and say nothing about the code unless they come again.
            if lost.status not in (-signal.SIGKILL, -signal.SIGTERM):
                raise
        return self._ask_once(plan, request, fresh)

    def piece(self, plan: Plan, claim_id: str, piece: dict[str, Any]) -> str | None:
        """The packed outcome of a piece of another worker's case, or None if there is none."""
        piece = dict(piece)
        hash_seed = piece.pop("hash_seed")
        try:
            outcome: str | None = self.ask(plan, claim=claim_id, piece=piece, hash_seed=hash_seed)
        except WorkerLost as lost:
            return None if lost.status in (None, -signal.SIGKILL) else f"!{lost.fault['message']}"
        return outcome

    def _share(self, plan: Plan, request: dict[str, Any], offer: dict[str, Any]) -> SharedCase:
        """The helpers queue behind the claims, so they take only cores that would be idle."""

        def lend(piece: dict[str, Any]) -> str | None:
            return self.lend(plan, request["claim"], piece | {"hash_seed": request["hash_seed"]})

        shared = SharedCase(offer, self.jobs - 1)
        with suppress(RuntimeError):  # the pool is closing
            for _ in range(self.jobs - 1):
                self._threads.submit(shared.help, lend)
        return shared

    def lend(self, plan: Plan, claim_id: str, piece: dict[str, Any]) -> str | None:
        """Has some other worker run the piece."""
        return self.piece(plan, claim_id, piece)

    def _new_worker(self, hash_seed: int) -> WorkerProcess:
        if given := self._given:
            return WorkerProcess(hash_seed, lambda files: Forked(files, given))
        if hash_seed not in self._servers:
            for unused in self._servers.keys() - {worker.hash_seed for worker in (*self._idle, *self._busy)}:
                self._servers.pop(unused).close()
        if hash_seed not in self._servers or not self._servers[hash_seed].is_running():
            self._servers[hash_seed] = new_server(hash_seed)
        return WorkerProcess(hash_seed, self._servers[hash_seed].start)

    def _ask_once(self, plan: Plan, request: dict[str, Any], fresh: bool) -> Any:
        with self._lock:
            if self._is_closed:
                raise CancelledError
            if not fresh and (fit := [it for it in self._idle if it.hash_seed == request["hash_seed"]]):
                self._idle.remove(worker := fit[-1])
            else:
                worker = self._new_worker(request["hash_seed"])
            self._busy.add(worker)
        is_reusable = False
        try:
            answer = worker.ask(plan, request, partial(self._share, plan, request))
            is_reusable = not (plan.watches_inputs and answer.get("inputs", {}).get("has_own"))
            return answer
        finally:
            with self._lock:
                self._busy.remove(worker)
                if worker.covered:
                    self.covered[worker] = worker.covered
                if is_reusable and not fresh and not self._is_closed:
                    self._idle.append(worker)
                    if len(self._idle) > self.jobs + 1:  # those of other hash seeds must not pile up
                        self._idle.pop(0).close()
                else:
                    worker.close()
