"""Our handle on a child process: its input, its output, and through its keeper its life and exit status."""

import fcntl
import os
import pickle
import re
import select
import signal
import sys
import termios
import threading
import weakref
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, NamedTuple

from lemmacheck.processes.messages import HEADER_BYTES, frame

_CHUNK = 1 << 16
_NO_JSON_OBJECT = re.compile(rb"\s*[^{\s]|\s{4096}")


class Closed(BaseException):
    """The child no longer reads, or no longer writes. The argument is "input" or "output"."""


class Silent(Closed):
    """It has written nothing in the time allowed."""


class Flooded(BaseException):
    """It has written more than the longest line allowed, which could not be taken yet."""


class Pipes(NamedTuple):
    """One process's ends of the four pipes."""

    input: int  # of the child
    output: int
    lifeline: int  # to the keeper
    status: int  # from the keeper

    def close(self) -> None:
        for pipe in self:
            os.close(pipe)


class _KeeperHandle:
    """Apart from `ChildProcess`, so that it can end the child when that object is collected."""

    def __init__(self, pipes: Pipes) -> None:
        self._pipes, self._reading = pipes, threading.Lock()
        self._exit_status: int | None = None
        self.pid: int | None = None  # if the keeper is a child of ours

    def exit_status(self, seconds: float | None) -> int | None:
        with self._reading:
            if self._exit_status is None and _ready(readable=self._pipes.status, seconds=seconds):
                # The pipe is empty if the keeper itself was killed.
                self._exit_status = int(os.read(self._pipes.status, _CHUNK) or -signal.SIGKILL)
            return self._exit_status

    def kill(self) -> None:
        with suppress(BrokenPipeError):  # the keeper has gone already
            os.write(self._pipes.lifeline, b"\n")
        self.exit_status(seconds=None)

    def close(self) -> None:
        self.kill()
        if self.pid:
            with suppress(ChildProcessError):  # the user's code has waited for it
                os.waitpid(self.pid, 0)
        self._pipes.close()


class ChildProcess:
    """The child ends with this object, or with this process if that is first.

    One thread at a time may use it, but any may call `kill`.
    """

    def __init__(self, start_keeper: Callable[[Pipes], int | None], longest_line: int = sys.maxsize) -> None:
        """`start_keeper` gets the far ends. It returns the keeper's id, if that is a child of ours."""
        (its_input, input_), (output, its_output) = os.pipe(), os.pipe()
        (its_lifeline, lifeline), (status, its_status) = os.pipe(), os.pipe()
        self._pipes = Pipes(input_, output, lifeline, status)
        self._longest_line, self._unread, self._bytes_sent = longest_line, bytearray(), 0
        self.is_running = True
        self._keeper = _KeeperHandle(self._pipes)
        self._finalizer = weakref.finalize(self, self._keeper.close)
        _children.add(self)  # before the start, since the keeper may be a fork
        with closing(Pipes(its_input, its_output, its_lifeline, its_status)) as its_pipes:
            self._keeper.pid = start_keeper(its_pipes)
        os.set_blocking(input_, False)

    # Its input

    def write(self, content: bytes) -> None:
        rest: bytes | memoryview = content
        while True:
            try:
                sent = os.write(self._pipes.input, rest)
            except BlockingIOError:
                sent = 0
            except BrokenPipeError:
                raise Closed("input") from None
            self._bytes_sent += sent
            if sent == len(rest):
                return
            rest = memoryview(rest)[sent:]
            # It may be unable to read on until we have taken what it writes.
            if self._pipes.output in _ready(readable=self._pipes.output, writable=self._pipes.input):
                self._read_more()
                self._refuse_flood()

    def send(self, message: object) -> None:
        """To a child that has a `Channel`. If it has ended, the next `receive` says so."""
        with suppress(Closed):
            self.write(frame(pickle.dumps(message)))

    def has_read_nothing(self) -> bool:
        waiting = fcntl.ioctl(self._pipes.input, termios.FIONREAD, bytes(4))
        return int.from_bytes(waiting, sys.byteorder) == self._bytes_sent

    # Its output. Each method raises `Silent` after `seconds` in which nothing comes.

    def read_line(self, seconds: float | None = None) -> bytearray:
        """The next line. Of one that cannot be a JSON object, as much as has come."""
        unread, searched = self._unread, 0
        while not (end := unread.find(b"\n", searched) + 1):
            searched = len(unread)
            if unread and _NO_JSON_OBJECT.match(unread):
                end = searched
                break
            self._refuse_flood()
            self._read_more(seconds)
        line = unread[:end]
        del unread[:end]
        return line

    def read_frame(self, seconds: float | None = None) -> bytearray:
        unread = self._unread
        while len(unread) < HEADER_BYTES:
            self._read_more(seconds)
        end = HEADER_BYTES + int.from_bytes(unread[:HEADER_BYTES], "big")
        while len(unread) < end:
            self._read_more(seconds)
        content = unread[HEADER_BYTES:end]
        del unread[:end]
        return content

    def receive(self, seconds: float | None = None) -> Any:
        """From a child that has a `Channel`."""
        return pickle.loads(self.read_frame(seconds))

    def peek(self) -> bytes:
        """The start of what it wrote and nobody took."""
        if not self._unread:
            with suppress(Closed):
                self._read_more(seconds=0)
        return bytes(self._unread[:_CHUNK])

    def _read_more(self, seconds: float | None = None) -> None:
        if seconds is not None and not _ready(readable=self._pipes.output, seconds=seconds):
            raise Silent("output")
        if not (chunk := os.read(self._pipes.output, _CHUNK)):
            raise Closed("output")
        self._unread += chunk

    def _refuse_flood(self) -> None:
        if len(self._unread) > self._longest_line:
            raise Flooded

    # Its end

    def exit_status(self, seconds: float) -> int | None:
        """Negative for a signal. None if it is still running after so long."""
        return self._keeper.exit_status(seconds)

    def kill(self) -> None:
        """Returns when it and its descendants have ended."""
        self._keeper.kill()

    def stop(self) -> None:
        """Kills it, and frees the pipes."""
        self.is_running, self._unread = False, bytearray()
        self._finalizer()

    def disown(self) -> None:
        """In a fork, which must neither talk to its parent's children nor keep them alive."""
        self.is_running = False
        if self._finalizer.detach():
            self._pipes.close()


def _ready(*, readable: int, writable: int | None = None, seconds: float | None = None) -> list[int]:
    files = select.poll()
    files.register(readable, select.POLLIN)
    if writable is not None:
        files.register(writable, select.POLLOUT)
    return [file for file, _ in files.poll(None if seconds is None else 1000 * seconds)]


def _disown_all() -> None:
    for child in _children:
        child.disown()


_children: weakref.WeakSet[ChildProcess] = weakref.WeakSet()
os.register_at_fork(after_in_child=_disown_all)
