"""Worker processes on this machine, with a thread for each running task."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from lemmacheck.engine.results import Result
from lemmacheck.errors import InputError, WorkerFault
from lemmacheck.processes.child import ChildProcess
from lemmacheck.running.plan import ClaimListing, Plan, Task
from lemmacheck.running.pools.fork_server import ForkServer, hypothesis_storage, new_server
from lemmacheck.running.pools.handle import WorkerProcess
from lemmacheck.running.pools.sharing import PieceDealer
from lemmacheck.running.requests import (
    CheckClaim,
    ListClaims,
    Offer,
    PieceOutcome,
    ReplayCase,
    Request,
    RunPiece,
    WorkerLost,
)
from lemmacheck.running.verdicts import run_task
from lemmacheck.running.worker.shared_files import SharedFiles

if TYPE_CHECKING:
    from lemmacheck.processes.messages import Channel
    from lemmacheck.running.worker.loading import CallerObjects

# These usually come from outside, and say nothing about the code unless they come again.
_KILLED = (-signal.SIGKILL, -signal.SIGTERM)


class Pool:
    """Starts a worker whenever a request finds none idle. With `objects`, it is a fork of this process."""

    def __init__(self, jobs: int = 1, objects: "CallerObjects | None" = None) -> None:
        self.jobs, self._objects = max(jobs, 1), objects
        self.seconds_idle: float | None = None  # without processor time, after which a claim is given up
        self.lines_covered: dict[WorkerProcess, bytes] = {}
        self.teardown_error: InputError | None = None  # leaving a `with` block raises it
        self._threads = ThreadPoolExecutor(self.jobs)
        self._lock = threading.Lock()  # guards all that follows
        self._is_closed = False
        self._busy: set[WorkerProcess] = set()
        self._idle: list[WorkerProcess] = []
        self._servers: dict[int, ForkServer] = {}  # by hash seed

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        self.close()
        if self.teardown_error and not error:
            raise self.teardown_error

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._is_closed = True
            for worker in self._busy:
                worker.child.kill()
        while self._idle:  # no other thread touches these lists now
            self._retire(self._idle.pop())
        while self._servers:
            self._servers.popitem()[1].close()

    # Tasks

    def listing(self, plan: Plan) -> ClaimListing:
        """Imports all that the plan names, so bad input shows before any work starts."""
        listing: ClaimListing = self.ask(ListClaims(plan))
        return listing

    def result(self, task: Task) -> Result:
        return run_task(task, self.ask)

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
        """`on_each` is told how many have finished."""
        finished = {}
        for place, result in self.results(tasks):
            finished[place] = result
            if on_each:
                on_each(len(finished))
        return [finished[place] for place in range(len(tasks))]

    # Requests

    def ask(self, request: Request) -> Any:
        """Some worker's answer, or `WorkerLost`."""
        if isinstance(request, CheckClaim | ReplayCase):
            # Under --changed, what a helper reads would go unseen.
            request = replace(request, can_share=self.jobs > 1 and not request.plan.records_dependencies)
        try:
            return self._ask_once(request, is_last_try=False)
        except WorkerLost as lost:
            if lost.status not in _KILLED:
                raise
        return self._ask_once(request, is_last_try=True)

    def _ask_once(self, request: Request, *, is_last_try: bool) -> Any:
        self.release_fixtures(except_hash_seed=None if request.fresh else request.hash_seed)
        worker, is_reusable = self._take_worker(request), False
        try:
            answer = worker.ask(request, partial(self._share, request), self.seconds_idle)
            has_grown = request.plan.records_dependencies and answer.get("dependencies", {}).get("has_grown")
            is_reusable = not request.fresh and not has_grown
            return answer
        except WorkerLost as lost:
            if lost.had_loaded or (lost.status in _KILLED and not is_last_try):
                raise
            raise _loading_error(request.plan, lost, has_started=worker.pid is not None) from None
        finally:
            self._give_back(worker, is_reusable=is_reusable)

    # Workers

    def _take_worker(self, request: Request) -> WorkerProcess:
        with self._lock:
            if self._is_closed:
                raise CancelledError
            fitting = [worker for worker in self._idle if worker.hash_seed == request.hash_seed]
            if fitting and not request.fresh:
                self._idle.remove(worker := fitting[-1])
            else:
                worker = WorkerProcess(request.hash_seed, partial(self._start_child, request.hash_seed))
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: WorkerProcess, *, is_reusable: bool) -> None:
        with self._lock:
            if worker.lines_covered:
                self.lines_covered[worker] = worker.lines_covered
            if is_reusable and not self._is_closed:
                self._busy.remove(worker)
                self._idle.append(worker)
                if len(self._idle) <= self.jobs + 1:
                    return
                self._busy.add(worker := self._idle.pop(0))  # those of other hash seeds must not pile up
        self._retire(worker)

    def release_fixtures(self, except_hash_seed: int | None = None) -> None:
        """Idle workers tear down their shared fixtures, since another process may need the same port."""
        with self._lock:
            holders = [it for it in self._idle if it.may_hold_fixtures and it.hash_seed != except_hash_seed]
            for worker in holders:
                self._idle.remove(worker)
                self._busy.add(worker)
        for worker in holders:
            self._give_back(worker, is_reusable=self._tear_down(worker))

    def _tear_down(self, worker: WorkerProcess) -> bool:
        """Whether that succeeded."""
        try:
            worker.tear_down()
        except InputError as error:
            if not (self._is_closed and worker in self._busy):  # or else `close` has killed it
                self.teardown_error = self.teardown_error or error
            return False
        return True

    def _retire(self, worker: WorkerProcess) -> None:
        try:
            self._tear_down(worker)
        finally:
            with self._lock:
                self._busy.discard(worker)
                worker.close()

    def _start_child(self, hash_seed: int, files: SharedFiles) -> ChildProcess:
        if self._objects:
            return _fork_this_process(self._objects, files)
        if hash_seed not in self._servers:
            for unused in self._servers.keys() - {worker.hash_seed for worker in (*self._idle, *self._busy)}:
                self._servers.pop(unused).close()
        if hash_seed not in self._servers or not self._servers[hash_seed].is_running():
            self._servers[hash_seed] = new_server(hash_seed)
        return self._servers[hash_seed].start("lemmacheck.running.worker.main", "serve", files.descriptors)

    # Sharing a slow case

    def _share(self, request: Request, offer: Offer) -> PieceDealer:
        """The helpers queue behind the claims, so they take only cores that would be idle."""

        def lend(piece: Any) -> PieceOutcome | None:
            assert isinstance(request, CheckClaim | ReplayCase)
            task = Task(request.plan, request.task.claim)
            return self.lend(RunPiece(task, request.hash_seed, offer.case, piece, offer.known))

        dealer = PieceDealer(offer.pieces, self.jobs - 1)
        with suppress(RuntimeError):  # the pool is closing
            for _ in range(self.jobs - 1):
                self._threads.submit(dealer.help, lend)
        return dealer

    def lend(self, request: RunPiece) -> PieceOutcome | None:
        """Has some other worker run the piece. A cluster's pool looks beyond this machine."""
        return self.run_piece(request)

    def run_piece(self, request: RunPiece) -> PieceOutcome | None:
        try:
            outcome: PieceOutcome | None = self.ask(request)
        except WorkerLost as lost:
            return None if lost.status in (None, -signal.SIGKILL) else PieceOutcome(crash=lost.cause)
        return outcome


def _fork_this_process(objects: "CallerObjects", files: SharedFiles) -> ChildProcess:
    # Imported here, since the process of `check` never loads the engine.
    from lemmacheck.processes.starting import keep_fork
    from lemmacheck.running.worker.main import serve

    def run_worker(channel: "Channel") -> None:
        gc.disable()  # as in a fork server
        os.environ.update(hypothesis_storage() | os.environ)
        serve(channel, *files.descriptors, objects=objects)

    return ChildProcess(partial(keep_fork, run_worker))


def _loading_error(plan: Plan, lost: WorkerLost, *, has_started: bool) -> Exception:
    if has_started and (named := [*plan.filled.values(), *plan.claim_files, *plan.tests]):
        return InputError(f"cannot be imported: {lost.cause}", ", ".join(named))
    return WorkerFault(f"a worker could not start: {lost.cause}")
