"""Runs each of many items in a plain fork of this process, so that none sees what another has done.

These forks get no keeper each. Use this in a process that has one, which ends whatever they leave behind.
"""

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import Pipe, wait
from typing import Any, Generic, TypeAlias, TypeVar

from lemmacheck.processes.messages import portable_error
from lemmacheck.processes.starting import fork

Item = TypeVar("Item")
Work: TypeAlias = Callable[[Item, Callable[[Any], None]], object]

_SECONDS_BETWEEN_LOOKS = 0.5


class Fork(Generic[Item]):
    def __init__(self, work: Work[Item], item: Item) -> None:
        self.item = item
        self.answer: Any = None  # the last that it has sent
        self.status = 0  # once it has ended; negative for a signal, and SIGALRM for a long silence
        self.has_finished = False  # or else it died
        self.reader, writer = Pipe(duplex=False)
        self._last_heard = time.monotonic()

        def run() -> None:
            try:
                work(item, lambda answer: writer.send(("answer", answer)))
                writer.send(("finished", None))
            except BaseException as error:
                writer.send(("raised", portable_error(error)))

        with writer:
            self._pid = fork(run)

    def has_ended(self, patience: float) -> bool:
        """Takes what it has sent. Raises the error that `work` raised."""
        # The end of the pipe is not enough, since a process that it started may hold that open.
        has_exited, wait_status = os.waitpid(self._pid, os.WNOHANG)
        may_send_more = self._receive()
        is_late = time.monotonic() - self._last_heard > patience
        if not has_exited:
            if may_send_more and not is_late:
                return False
            os.kill(self._pid, signal.SIGKILL)
            _, wait_status = os.waitpid(self._pid, 0)
        self.reader.close()
        self.status = -signal.SIGALRM if is_late else os.waitstatus_to_exitcode(wait_status)
        return True

    def _receive(self) -> bool:
        while not self.has_finished and self.reader.poll():
            self._last_heard = time.monotonic()
            try:
                message = self.reader.recv()
            except (EOFError, OSError):
                return False
            match message:
                case "answer", answer:
                    self.answer = answer
                case "finished", _:
                    self.has_finished = True
                case "raised", error:
                    raise error
        return not self.has_finished


def run_in_forks(work: Work[Item], items: Iterable[Item], jobs: int, patience: float) -> Iterator[Fork[Item]]:
    """Calls `work(item, send)` for each item, `jobs` at a time, and gives each fork when it has ended.

    `work` may send an answer and later a better one. If it is silent for `patience` seconds, it is killed.
    """
    waiting = deque(items)
    running: list[Fork[Item]] = []
    while waiting or running:
        while waiting and len(running) < jobs:
            running.append(Fork(work, waiting.popleft()))
        wait([it.reader for it in running], _SECONDS_BETWEEN_LOOKS)
        for ended in [it for it in running if it.has_ended(patience)]:
            running.remove(ended)
            yield ended
