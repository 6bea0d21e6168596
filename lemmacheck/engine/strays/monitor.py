"""Gathers the stray failures of each case.

`start` and `finish` run around every case, so they make no system call unless the case has started something.
"""

import mmap
import os
import threading
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeAlias, TypeVar

from lemmacheck.engine.exceptions import Refutation, Undecided
from lemmacheck.engine.strays.background import BackgroundJob, ChildFailed, JobTracker

E = TypeVar("E", bound=BaseException)
Excuse: TypeAlias = Callable[[], BaseException | None]

_SECONDS_FOR_THE_CHECKS_JOBS = 2
_SECONDS_FOR_OTHER_JOBS = 0.1  # they may be the code's own, and stay
_MESSAGE_BYTES = 1024


class StrayMonitor:
    def __init__(self) -> None:
        self.errors: list[BaseException] = []
        self.excuses: list[Excuse] = []  # each may find that a failure of this case is not the code's fault
        self._tracker = JobTracker()
        self._is_owner = False  # whether cases are watched in this process, and not in its parent
        self._from_forks = mmap.mmap(-1, _MESSAGE_BYTES + 1)  # a message, then whether a role was called
        self._usual_hook = threading.excepthook
        os.register_at_fork(after_in_child=self._after_fork)

    def _after_fork(self) -> None:
        self._is_owner, self._tracker.jobs = False, None

    def note(self, error: E) -> E:
        """Use as `raise active.strays.note(error)`. The error then counts even if someone catches it."""
        if self._is_owner:
            self.errors.append(error)
        else:
            self._tell_parent(str(error))
        return error

    @contextmanager
    def set_aside(self) -> Iterator[list[BaseException]]:
        """Errors that are noted inside `with` go to the list that it gives, and do not fail the case."""
        outer, self.errors = self.errors, []
        try:
            yield self.errors
        finally:
            self.errors = outer

    def _tell_parent(self, message: str) -> None:
        self._from_forks[:-1] = ascii(message).encode()[:_MESSAGE_BYTES].ljust(_MESSAGE_BYTES)

    def note_role_call(self) -> None:
        """The record of a fork is lost with it, so its parent is told."""
        if not self._is_owner:
            self._from_forks[-1] = 1

    def take_role_call_in_fork(self) -> bool:
        """Whether a fork has called a role since this was last asked."""
        if not self._from_forks[-1]:
            return False
        self._from_forks[-1] = 0
        return True

    def start(self) -> None:
        """A case begins."""
        if not self._is_owner:  # a forked worker must not hear of its siblings' cases
            self._is_owner, self._from_forks = True, mmap.mmap(-1, _MESSAGE_BYTES + 1)
            self._tracker.install_hooks()
        self.errors, self.excuses, self._tracker.jobs = [], [], {}
        self._usual_hook, threading.excepthook = threading.excepthook, self._note_thread_error

    def finish(
        self, checks_module: object = None, raised: BaseException | None = None
    ) -> BaseException | None:
        """Gives the case's first stray failure, once the work that it started has had time to end.

        `checks_module` is the globals of the check, and `raised` is what the check itself raised.
        """
        if not self._is_owner:
            self._end_fork(raised)
        if jobs := self._tracker.jobs:
            self._wait_for(jobs, checks_module)
            self._tracker.jobs = None
            self.errors += _unretrieved_errors(list(jobs.values()))
        self._tracker.jobs = None
        threading.excepthook = self._usual_hook
        if self._from_forks[0]:
            self.errors.append(Refutation(f"in a child process: {self._from_forks[:-1].decode().strip()}"))
            self._from_forks[0] = 0
        return self.errors[0] if self.errors else None

    def find_excuse(self) -> BaseException | None:
        """For a case that has failed: what to judge in the place of its error, if anything."""
        return next(filter(None, (excuse() for excuse in self.excuses)), None)

    def _end_fork(self, raised: BaseException | None) -> None:
        """The code called `os.fork()`, and the child has left the check. It must not run the other cases."""
        if isinstance(raised, SystemExit):
            os._exit(raised.code if isinstance(raised.code, int) else int(raised.code is not None))
        if raised:
            self._tell_parent("".join(traceback.format_exception_only(raised)).strip())
        os._exit(1 if raised else 0)

    def _wait_for(self, jobs: dict[object, BackgroundJob], checks_module: object) -> None:
        """The check's own jobs may hold its assertions, so they must end. The code's get only a moment."""
        started, may_drop = time.monotonic(), _kinds_retrieved(list(jobs.values()))
        for job in list(jobs.values()):
            if job.is_retrieved or job.is_done():
                continue
            is_the_checks = getattr(job.function, "__globals__", ()) is checks_module
            must_end = is_the_checks and job.kind not in may_drop
            if is_the_checks or not job.is_daemon:
                seconds = _SECONDS_FOR_THE_CHECKS_JOBS if must_end else _SECONDS_FOR_OTHER_JOBS
                job.wait(max(started + seconds - time.monotonic(), 0))
            if must_end and not job.is_daemon and not job.is_done():
                self.errors.append(
                    Undecided(f"{job.kind} of the check was still running after the check ended")
                )

    def _note_thread_error(self, event: threading.ExceptHookArgs) -> None:
        if event.exc_value and not isinstance(event.exc_value, SystemExit):
            self.errors.append(event.exc_value)


def _kinds_retrieved(jobs: Collection[BackgroundJob]) -> set[str]:
    """Code that retrieves some results, such as the first of a race, may drop the others on purpose."""
    return {job.kind for job in jobs if job.is_retrieved}


def _unretrieved_errors(jobs: Collection[BackgroundJob]) -> list[BaseException]:
    """Where results may be dropped, only a failed assertion counts, and only if the code has seen none."""
    may_drop = _kinds_retrieved(jobs)
    failures = [(job, error) for job in jobs if job.is_done() and (error := job.error()) is not None]
    has_seen_assertion = any(job.is_retrieved and _is_assertion(error) for job, error in failures)
    return [
        error
        for job, error in failures
        if not isinstance(error, SystemExit)
        and (job.kind not in may_drop or (_is_assertion(error) and not has_seen_assertion))
    ]


def _is_assertion(error: BaseException) -> bool:
    if isinstance(error, ChildFailed):
        return error.is_assertion
    return isinstance(error, AssertionError | Refutation)
