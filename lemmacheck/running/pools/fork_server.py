"""Starts workers as forks of one fresh interpreter, so that numpy and Hypothesis are imported once a run.

Method: the server imports lemmacheck's own dependencies, and never any code of the user's. For each worker it
is sent the worker's open files over a socket. It forks a waiter, which forks the worker, and writes to a pipe
first the worker's process id and later its exit status. The server ends when the socket closes.

Limits: a server has one hash seed, and the environment and `sys.path` with which it was started.
Reference: the start method "forkserver" of `multiprocessing`, which has one server for a whole process.
"""

import atexit
import os
import re
import select
import signal
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress

from lemmacheck.running.plan import hash_seed_of
from lemmacheck.running.pools.launching import spawned

_MOST_FILES = 16
_NUMBER_BYTES = 8


class NoServer(Exception):
    """The server has ended."""


class ForkServer:
    """The parent's handle on a server."""

    def __init__(self, hash_seed: int) -> None:
        self.hash_seed, self._has_forked = hash_seed, False
        self._socket, its_socket = socket.socketpair()
        with its_socket:
            self._process = spawned([its_socket.fileno()], hash_seed, __name__)

    def is_running(self) -> bool:
        return self._process.poll() is None

    def start(self, files: Sequence[int]) -> "ServedWorker":
        news, its_news = os.pipe()
        with suppress(ConnectionError):
            socket.send_fds(self._socket, [b"\n"], [its_news, *files])
        os.close(its_news)
        worker, self._has_forked = ServedWorker(news), True
        return worker

    def close(self) -> None:
        """Its workers must have ended."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
        self._socket.close()
        if not self._has_forked and self.is_running():  # it may still be importing
            os.kill(self._process.pid, signal.SIGKILL)
        self._process.wait()


class ServedWorker:
    def __init__(self, news: int) -> None:
        self._news, self._reading = news, threading.Lock()
        self.returncode: int | None = None
        if (pid := _read_number(news)) is None:
            os.close(news)
            raise NoServer
        self.pid = pid

    def poll(self) -> int | None:
        return self._status(seconds=0)

    def wait(self) -> int:
        return self._status(seconds=None) or 0

    def _status(self, seconds: int | None) -> int | None:
        with self._reading:
            if self.returncode is None:
                (news := select.poll()).register(self._news, select.POLLIN)
                if news.poll(seconds):
                    status = _read_number(self._news)
                    self.returncode = -signal.SIGKILL if status is None else status
                    os.close(self._news)
            return self.returncode


def _read_number(pipe: int) -> int | None:
    return int.from_bytes(content, signed=True) if (content := os.read(pipe, _NUMBER_BYTES)) else None


def _write_number(pipe: int, number: int) -> None:
    os.write(pipe, number.to_bytes(_NUMBER_BYTES, signed=True))


_started_early: list[ForkServer] = []


def start_early(arguments: Sequence[str]) -> None:
    """It guesses the seed from the command line. If the settings give another, this server is replaced."""
    seeds = re.findall(r"--seed[ =](-?\d{1,99})\b", " ".join(arguments))
    _started_early.append(ForkServer(hash_seed_of(int(seeds[-1]) if seeds else 0)))
    atexit.register(_close_unused)  # as after bad options


def new_server(hash_seed: int) -> ForkServer:
    if _started_early and _started_early[0].hash_seed == hash_seed:
        return _started_early.pop()
    _close_unused()
    return ForkServer(hash_seed)


def _close_unused() -> None:
    while _started_early:
        _started_early.pop().close()


# The server's side


def serve(socket_file: int) -> None:
    _import_dependencies()
    requests = socket.socket(fileno=socket_file)
    while files := socket.recv_fds(requests, 1, _MOST_FILES)[1]:
        if not os.fork():
            try:
                requests.close()
                _wait_for_a_worker(*files)
            finally:
                os._exit(0)
        for file in files:
            os.close(file)
        _reap(os.WNOHANG)
    _reap(0)  # so that the workers' processor time counts as the command's
    os._exit(0)


def _import_dependencies() -> None:
    from importlib import import_module, metadata

    import_module("lemmacheck.running.worker.main")
    if not metadata.entry_points(
        group="hypothesis"
    ):  # importing it would import those, which may be under test
        import_module("hypothesis.strategies")


def _wait_for_a_worker(news: int, *files: int) -> None:
    if not (worker := os.fork()):
        from lemmacheck.running.worker.main import serve

        os.close(news)
        os.setsid()  # Ctrl-C is not taken for the code's error, and its children can be ended with it
        serve(*files)
        return
    for file in files:
        os.close(file)
    with suppress(BrokenPipeError):
        _write_number(news, worker)
    _write_number(news, os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]))


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass
