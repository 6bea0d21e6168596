"""A child process that exchanges lines of JSON with this one: a worker, or a program under test.

Method: the child gets three pipes: its input, its output, and a lifeline that only this process can write
to. Something on the child's side waits on the lifeline, and kills the child and all that it has started once
the pipe is written to or closed. So nothing is left running, however this process ends.

Limits: POSIX only. One thread at a time may read or write.
"""

import fcntl
import os
import re
import select
import sys
import termios
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

_CHUNK = 1 << 16
_PIPE_BYTES = 1 << 18  # a batch of queries then takes few switches between the processes
_NO_OBJECT = re.compile(rb"\s*[^{\s]|\s{4096}")


class Closed(BaseException):
    """The child no longer reads, or no longer writes."""


class Silent(Closed):
    """It has written nothing in the time allowed."""


class Flooded(BaseException):
    """It has written more than the longest line allowed, which could not be taken yet."""


class Pipes(NamedTuple):
    """One process's ends, named from the child's side."""

    input: int
    output: int
    lifeline: int


class Started(Protocol):
    pid: int
    returncode: int | None

    def poll(self) -> int | None: ...

    def wait(self) -> int: ...


class ChildProcess:
    """It ends with this object, or with this process if that is first."""

    def __init__(self, start: Callable[[Pipes], Started], longest_line: int = sys.maxsize) -> None:
        (its_input, input_), (output, its_output), (its_lifeline, lifeline) = os.pipe(), os.pipe(), os.pipe()
        self._pipes, its_pipes = Pipes(input_, output, lifeline), Pipes(its_input, its_output, its_lifeline)
        self._longest_line, self._unread, self._bytes_sent = longest_line, bytearray(), 0
        self._started: list[Started] = []
        self.is_running = True
        self._end = weakref.finalize(self, _end, self._started, self._pipes)
        _children.add(self)  # before the start, since the child may be a fork
        try:
            self.process = start(its_pipes)
        finally:
            _close(its_pipes)
        self._started.append(self.process)
        for pipe in (input_, output) if sys.platform == "linux" else ():
            with suppress(PermissionError):  # the user's share of large pipes is used up
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        os.set_blocking(input_, False)

    def write(self, line: bytes) -> None:
        rest: bytes | memoryview = line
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

    def line(self, seconds: float | None = None) -> bytes | bytearray:
        """The next line. Of one that cannot be a JSON object, as much as has come."""
        unread, searched = self._unread, 0
        if not unread and seconds is None:
            chunk = os.read(self._pipes.output, _CHUNK)
            if chunk and chunk.find(b"\n") == len(chunk) - 1:
                return chunk
            unread += chunk
        while not (end := unread.find(b"\n", searched) + 1):
            searched = len(unread)
            if _NO_OBJECT.match(unread):
                end = searched
                break
            if seconds is not None and not _ready(readable=self._pipes.output, seconds=seconds):
                raise Silent("output")
            self._read_more()
        line = unread[:end]
        del unread[:end]
        return line

    def exactly(self, size: int) -> bytearray:
        while len(self._unread) < size:
            self._read_more(limit=size)
        content, self._unread = self._unread, self._unread[size:]
        del content[size:]
        return content

    def unread(self) -> bytes:
        """The start of what it wrote and nobody took."""
        if not self._unread and _ready(readable=self._pipes.output, seconds=0):
            self._unread += os.read(self._pipes.output, _CHUNK)
        return bytes(self._unread[:_CHUNK])

    def _read_more(self, limit: int = 0) -> None:
        if len(self._unread) > (limit or self._longest_line):
            raise Flooded
        if not (chunk := os.read(self._pipes.output, _PIPE_BYTES)):
            raise Closed("output")
        self._unread += chunk

    def has_read_nothing(self) -> bool:
        waiting = fcntl.ioctl(self._pipes.input, termios.FIONREAD, bytes(4))
        return int.from_bytes(waiting, sys.byteorder) == self._bytes_sent

    def stop(self) -> None:
        """Returns when it has ended."""
        self.is_running, self._unread = False, bytearray()
        self._end()

    def disown(self) -> None:
        """In a fork, which must neither talk to its parent's children nor keep them alive."""
        self.is_running = False
        if self._end.detach():
            _close(self._pipes)
            for process in self._started:
                process.returncode = 0


def _ready(*, readable: int, writable: int | None = None, seconds: float | None = None) -> list[int]:
    files = select.poll()
    files.register(readable, select.POLLIN)
    if writable is not None:
        files.register(writable, select.POLLOUT)
    return [file for file, _ in files.poll(None if seconds is None else 1000 * seconds)]


def _end(started: list[Started], pipes: Pipes) -> None:
    with suppress(BrokenPipeError):  # it has gone already
        os.write(pipes.lifeline, b"\n")
    for process in started:
        process.wait()
    _close(pipes)


def _close(pipes: Pipes) -> None:
    for pipe in pipes:
        os.close(pipe)


def _disown_all() -> None:
    for child in _children:
        child.disown()


_children: weakref.WeakSet[ChildProcess] = weakref.WeakSet()
os.register_at_fork(after_in_child=_disown_all)
