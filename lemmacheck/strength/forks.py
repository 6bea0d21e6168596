"""Runs each piece of work in a fork of its own, so that nothing a mutant does outlasts it."""

import os
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, TypeVar

from lemmacheck.errors import InputError, WorkerFault

T = TypeVar("T")
Send = Callable[[object], None]

_SECONDS_BETWEEN_LOOKS = 0.5
_PEEK = os.WEXITED | os.WNOHANG | os.WNOWAIT if sys.platform == "linux" else 0


@dataclass(frozen=True)
class Ended:
    """The last message of every fork."""

    status: int | None = None  # if it died; negative for a signal, and SIGALRM if it was silent for too long
    refusal: str = ""
    fault: str = ""


@dataclass
class _Fork:
    item: Any
    pid: int
    last_heard: float


def in_forks(
    work: Callable[[T, Send], None], items: Iterable[T], jobs: int, patience: float
) -> Iterator[tuple[T, object]]:
    """Each message that `work(item, send)` sends, with its item. `patience` is in seconds of silence."""
    waiting, forks = iter(items), dict[Connection, _Fork]()
    while True:
        for item in waiting:
            reader, pid = _start(work, item)
            forks[reader] = _Fork(item, pid, time.monotonic())
            if len(forks) >= jobs:
                break
        if not forks:
            return
        count = len(forks)
        while len(forks) == count:
            wait(list(forks), _SECONDS_BETWEEN_LOOKS)
            for reader, fork in list(forks.items()):
                message = _next_message(reader, fork, patience)
                if isinstance(message, Ended):
                    del forks[reader]
                    reader.close()
                    _raise_its_error(message)
                if message is not None:
                    yield fork.item, message


def _start(work: Callable[[T, Send], None], item: T) -> tuple[Connection, int]:
    reader, writer = Pipe(duplex=False)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about other threads
        pid = os.fork()
    if pid:
        writer.close()
        return reader, pid
    try:
        work(item, writer.send)
        writer.send(Ended())
    except InputError as error:
        writer.send(Ended(refusal=str(error)))
    except BaseException:
        writer.send(Ended(fault=traceback.format_exc()))
    finally:
        os._exit(0)


def _next_message(reader: Connection, fork: _Fork, patience: float) -> object:
    """None if it has none yet."""
    # Asked first, since a process that it started may hold the pipe open.
    has_exited = sys.platform == "linux" and os.waitid(os.P_PID, fork.pid, _PEEK)
    if reader.poll():
        fork.last_heard = time.monotonic()
        with suppress(EOFError, OSError):
            message = reader.recv()
            if isinstance(message, Ended):
                os.waitpid(fork.pid, 0)
            return message
    elif not has_exited and time.monotonic() - fork.last_heard < patience:
        return None
    is_late = not has_exited and time.monotonic() - fork.last_heard >= patience
    os.kill(fork.pid, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(fork.pid, 0)[1])
    return Ended(-signal.SIGALRM if is_late else status)


def _raise_its_error(message: Ended) -> None:
    if message.refusal:
        raise InputError(message.refusal)
    if message.fault:
        raise WorkerFault(message.fault)
