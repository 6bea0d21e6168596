"""Runs each of many items in a plain fork of this process, so that none sees what another has done.

These forks get no keeper each. Use this in a process that has one, which ends whatever they leave behind.
"""

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Pipe, wait
from typing import Generic, TypeVar

from lemmacheck.processes.messages import portable_error
from lemmacheck.processes.starting import fork

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_SECONDS_BETWEEN_LOOKS = 0.5


@dataclass(frozen=True)
class _Finished:
    """The last message of a fork that did not die."""

    error: Exception | None = None


class Fork(Generic[Item, Answer]):
    def __init__(self, work: Callable[[Item, Callable[[Answer], None]], None], item: Item) -> None:
        self.item = item
        self.answer: Answer | None = None  # the last that it has sent
        self.status: int | None = None  # if it died; negative for a signal, and SIGALRM for a long silence
        self.reader, writer = Pipe(duplex=False)
        self._last_heard = time.monotonic()
        self._finished: _Finished | None = None

        def run() -> None:
            try:
                work(item, writer.send)
                writer.send(_Finished())
            except BaseException as error:
                writer.send(_Finished(portable_error(error)))

        with writer:
            self._pid = fork(run)

    def has_ended(self, patience: float) -> bool:
        """Takes what it has sent. Raises the error that `work` raised."""
        # The end of the pipe is not enough, since a process that it started may hold that open.
        has_exited, wait_status = os.waitpid(self._pid, os.WNOHANG)
        has_more = self._receive()
        is_late = time.monotonic() - self._last_heard > patience
        if not has_exited:
            if has_more and not is_late:
                return False
            os.kill(self._pid, signal.SIGKILL)
            _, wait_status = os.waitpid(self._pid, 0)
        self.reader.close()
        if not self._finished:
            self.status = -signal.SIGALRM if is_late else os.waitstatus_to_exitcode(wait_status)
        elif self._finished.error:
            raise self._finished.error
        return True

    def _receive(self) -> bool:
        """Whether it may send more."""
        while self.reader.poll():
            self._last_heard = time.monotonic()
            try:
                message = self.reader.recv()
            except (EOFError, OSError):
                return False
            if isinstance(message, _Finished):
                self._finished = message
                return False
            self.answer = message
        return True


def run_in_forks(
    work: Callable[[Item, Callable[[Answer], None]], None], items: Iterable[Item], jobs: int, patience: float
) -> Iterator[Fork[Item, Answer]]:
    """Calls `work(item, send)` for each item, `jobs` at a time, and gives each fork when it has ended.

    `work` may send an answer and later a better one. If it is silent for `patience` seconds, it is killed.
    """
    waiting = deque(items)
    running: list[Fork[Item, Answer]] = []
    while waiting or running:
        while waiting and len(running) < jobs:
            running.append(Fork(work, waiting.popleft()))
        wait([it.reader for it in running], _SECONDS_BETWEEN_LOOKS)
        for ended in [it for it in running if it.has_ended(patience)]:
            running.remove(ended)
            yield ended
