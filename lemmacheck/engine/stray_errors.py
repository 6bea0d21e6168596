"""Failures that do not reach the check's caller: caught by the code, or raised in a thread or a fork."""

import mmap
import os
import threading
import time
from typing import TypeVar

from lemmacheck.engine.signals import Refutation, Undecided

E = TypeVar("E", bound=BaseException)

_SECONDS_FOR_THREADS = 2
_SECONDS_FOR_OTHER_THREADS = 0.1
_MESSAGE_BYTES = 1024


class StrayErrors:
    def __init__(self) -> None:
        self.errors: list[BaseException] = []
        self._process = 0
        self._from_forks = mmap.mmap(-1, _MESSAGE_BYTES + 1)
        self._threads_before: list[threading.Thread] = []
        self._usual_hook = threading.excepthook

    def noted(self, error: E) -> E:
        """Use as `raise strays.noted(error)`. The error then counts even if someone catches it."""
        if self._process == os.getpid():
            self.errors.append(error)
        elif self._process:
            self._from_forks[:-1] = ascii(str(error)).encode()[:_MESSAGE_BYTES].ljust(_MESSAGE_BYTES)
        return error

    def note_a_call_of_a_role(self) -> None:
        if self._process and self._process != os.getpid():
            self._from_forks[-1] = 1

    def has_a_fork_called_a_role(self) -> bool:
        has_called, self._from_forks[-1] = self._from_forks[-1], 0
        return bool(has_called)

    def watch(self) -> None:
        if self._process != os.getpid():  # a forked worker must not hear of its siblings' cases
            self._process, self._from_forks = os.getpid(), mmap.mmap(-1, _MESSAGE_BYTES + 1)
        self.errors = []
        self._threads_before = threading.enumerate()
        self._usual_hook, threading.excepthook = threading.excepthook, self._note_thread_error

    def first(self, checks_module: object = None) -> BaseException | None:
        """Ends the watch, once the threads that the case started have had time to end."""
        deadline = time.monotonic() + _SECONDS_FOR_THREADS
        for thread in threading.enumerate():
            if thread in self._threads_before or _is_an_executors(thread):
                continue
            work = getattr(thread, "function", None) or getattr(thread, "_target", None)  # a Timer's, or any
            is_the_checks = checks_module is not None and getattr(work, "__globals__", None) is checks_module
            if is_the_checks:
                thread.join(max(deadline - time.monotonic(), 0))
            elif not thread.daemon:  # it may be the code's own, and stay
                thread.join(_SECONDS_FOR_OTHER_THREADS)
            if is_the_checks and thread.is_alive() and not thread.daemon:
                self.errors.append(Undecided("a thread of the check was still running after the check ended"))
        threading.excepthook = self._usual_hook
        if self._from_forks[0]:
            message = f"in a child process: {self._from_forks[:-1].decode().strip()}"
            self.errors.append(Refutation(message, fault="raised"))
            self._from_forks[0] = 0
        return self.errors[0] if self.errors else None

    def _note_thread_error(self, event: threading.ExceptHookArgs) -> None:
        if event.exc_value and not isinstance(event.exc_value, SystemExit):
            self.errors.append(event.exc_value)


def _is_an_executors(thread: threading.Thread) -> bool:
    """Those stay, idle, for as long as the executor does."""
    return thread.name.startswith("ThreadPoolExecutor") or type(thread).__module__.startswith("concurrent.")


strays = StrayErrors()
