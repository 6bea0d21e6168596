"""Starts workers as forks of one fresh interpreter, so that a run imports the engine and Hypothesis once.

Method: the server imports lemmacheck's own dependencies, and never any code of the user's. For each child it
is sent the child's open files over a socket, and forks. It ends when the socket closes.

Limits: a server has one hash seed, and the environment and `sys.path` with which it was started.
Reference: the start method "forkserver" of `multiprocessing`, which has one server for a whole process.
"""

import atexit
import gc
import os
import re
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

from lemmacheck.errors import WorkerFault
from lemmacheck.processes.child import ChildProcess, Closed, Pipes
from lemmacheck.processes.messages import Channel, portable_error

T = TypeVar("T")

_MOST_FILES = 16
# Imports make many objects and no garbage, so a child begins to collect once the claims are loaded.
_PROGRAM = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[2:]; "
    f"from {__name__} import serve; serve(int(sys.argv[1]))"
)


class ForkServer:
    """The parent's handle on a server."""

    def __init__(self, hash_seed: int) -> None:
        self.hash_seed, self._has_forked = hash_seed, False
        self._socket, its_socket = socket.socketpair()
        with its_socket:
            its_socket.setblocking(True)  # whatever `socket.setdefaulttimeout` says
            self._process = start_interpreter(its_socket.fileno(), hash_seed)

    def is_running(self) -> bool:
        return self._process.poll() is None

    def start(self, module: str, function: str, files: Sequence[int] = ()) -> ChildProcess:
        """The child calls `function(channel, *files)`. It goes by name, so that we need not import it."""

        def send_files(pipes: Pipes) -> None:
            with suppress(ConnectionError):  # the server has ended, so the child will seem killed
                socket.send_fds(self._socket, [b"\n"], [*pipes, *files])

        child, self._has_forked = ChildProcess(send_files), True
        child.send((module, function))
        return child

    def close(self) -> None:
        """Its children must have ended."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
        self._socket.close()
        if not self._has_forked:  # it may still be importing
            self._process.kill()
        self._process.wait()


def start_interpreter(socket_file: int, hash_seed: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-u", "-c", _PROGRAM, str(socket_file), *map(os.path.abspath, sys.path)],
        stdin=subprocess.DEVNULL,
        pass_fds=[socket_file],
        env=worker_environment(hash_seed),
        start_new_session=True,  # so that Ctrl-C does not reach it
    )


def worker_environment(hash_seed: int) -> dict[str, str]:
    one_thread = {"OPENBLAS_NUM_THREADS": "1"}  # workers fill the cores already
    environment = one_thread | hypothesis_storage() | os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    environment.pop("PYTHONOPTIMIZE", None)  # it would drop the checks' asserts
    return environment


def hypothesis_storage() -> dict[str, str]:
    """Without this variable, Hypothesis would keep its Unicode tables in the user's current folder."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return {"HYPOTHESIS_STORAGE_DIRECTORY": f"{cache}/lemmacheck"}


def call_in_fresh_process(
    hash_seed: int, function: Callable[..., T], *arguments: Any, on_message: Callable[[Any], None]
) -> T:
    """Calls `function(*arguments, send)` in a process like a worker's. What it sends goes to `on_message`."""
    with closing(new_server(hash_seed)) as server:
        child = server.start(__name__, _answer_call.__name__)
        try:
            child.send(partial(function, *arguments))
            while True:
                match child.receive():
                    case "message", message:
                        on_message(message)
                    case "returned", value:
                        return value  # type: ignore[no-any-return]
                    case "raised", error:
                        raise error
        except Closed:
            raise WorkerFault(f"the process that runs {function.__name__} has ended") from None
        finally:
            child.stop()


def _answer_call(channel: Channel) -> None:
    try:
        call = channel.receive()
        gc.freeze()
        gc.enable()
        channel.send(("returned", call(lambda message: channel.send(("message", message)))))
    except BaseException as error:
        channel.send(("raised", portable_error(error)))


# The command starts a server before it reads its options, so that the two import side by side.
_started_early: list[ForkServer] = []


def start_early(arguments: Sequence[str]) -> None:
    """It guesses the seed from the command line. If the settings give another, this server is replaced."""
    seeds = re.findall(r"--seed[ =](\d{1,9})\b", " ".join(arguments))
    _started_early.append(ForkServer(int(seeds[-1]) if seeds else 0))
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
    from lemmacheck.processes.starting import keep_fork

    _import_dependencies()
    requests = socket.socket(fileno=socket_file)
    os.register_at_fork(after_in_child=requests.close)
    while received := socket.recv_fds(requests, 1, _MOST_FILES)[1]:
        pipes, files = Pipes(*received[: len(Pipes._fields)]), received[len(Pipes._fields) :]
        keep_fork(partial(_call_named_function, files), pipes)
        for file in received:
            os.close(file)
        _reap(os.WNOHANG)
    _reap(0)  # so that the workers' processor time counts as the command's
    os._exit(0)


def _import_dependencies() -> None:
    from importlib.metadata import entry_points

    import_module("lemmacheck.running.worker.main")
    if not entry_points(group="hypothesis"):  # Hypothesis would import these, and they may be under test
        import_module("hypothesis.strategies")


def _call_named_function(files: list[int], channel: Channel) -> None:
    module, function = channel.receive()
    getattr(import_module(module), function)(channel, *files)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass
