"""Runs `python -m lemmacheck` or `python -m pytest` as a fork of a process that has done their imports.

Imports are most of the cost of a short command. This file is also the program of that warm process. Its forks
have the hash seed 0, and so has the fork server that each gets. For any other seed, a real server starts.
"""

import atexit
import gc
import importlib
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from importlib.metadata import entry_points
from pathlib import Path
from unittest.mock import patch

from lemmacheck.running.pools import fork_server
from lemmacheck.running.pools.fork_server import worker_environment

_SCRIPT = """#!{python} -IS
import json, os, socket, sys
server = socket.socket(fileno={file})
request = [["lemmacheck", *sys.argv[1:]], os.getcwd(), dict(os.environ)]
socket.send_fds(server, [json.dumps(request).encode()], [0, 1, 2])
sys.exit(int(server.recv(16)))
"""
_HARNESS = ("catalogue", "engine", "reports", "running", "strength", "wire")


def _start_up_variables(environment):
    """Those that take effect before a fork could set them."""
    prefixes = ("PYTHON", "COV", "HYPOTHESIS", "HOME", "XDG_", "LC_", "LANG", "CI", "NUMBA")
    return {name: value for name, value in environment.items() if name.startswith(prefixes)}


class WarmCommand:
    def __init__(self):
        self._variables = _start_up_variables(os.environ)
        self._socket, its_socket = socket.socketpair()
        with its_socket:
            # As text, or the harness would take this file's frames for the user's.
            command = [sys.executable, "-P", "-c", Path(__file__).read_text(), str(its_socket.fileno())]
            self._process = subprocess.Popen(
                command, pass_fds=[its_socket.fileno()], env=worker_environment(0)
            )

    def run(self, module, *arguments, cwd, env=None, input="", **options):
        """As `subprocess.run` of `python -m MODULE`, to which it falls back if a fork would differ."""
        words, env = [module, *map(str, arguments)], env or os.environ
        if options or _start_up_variables(env) != self._variables:
            command = [sys.executable, "-m", *words]
            return subprocess.run(
                command, capture_output=True, text=True, cwd=cwd, env=env, input=input, **options
            )
        with ExitStack() as stack:
            streams = [stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3)]
            streams[0].write(input)
            streams[0].seek(0)
            with patch.dict(os.environ, dict(env), clear=True):
                request = json.dumps([words, str(cwd), worker_environment(0)]).encode()
            socket.send_fds(self._socket, [request], [stream.fileno() for stream in streams])
            status = int(self._socket.recv(16))
            for stream in streams:
                stream.seek(0)
            return subprocess.CompletedProcess(words, status, streams[1].read(), streams[2].read())

    def for_a_shell(self, folder):
        """Puts a `lemmacheck` in the folder, and gives the options of a shell whose commands fork here."""
        script = folder / "lemmacheck"
        script.write_text(_SCRIPT.format(python=sys.executable, file=self._socket.fileno()))
        script.chmod(0o755)
        path = os.pathsep.join([str(folder), str(Path(sys.executable).parent), os.environ["PATH"]])
        return {"env": worker_environment(0) | {"PATH": path}, "pass_fds": [self._socket.fileno()]}

    def close(self):
        self._socket.shutdown(socket.SHUT_WR)
        self._socket.close()
        self._process.wait()


# The warm process


def warm_up():
    from hypothesis import strategies as st
    from typer.testing import CliRunner

    from lemmacheck import cli
    from lemmacheck.engine.instrument import live_functions
    from lemmacheck.running.plan import Plan
    from lemmacheck.running.worker.loading import load_catalogue

    for name in _HARNESS:
        package = importlib.import_module(f"lemmacheck.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    for name in ("hypothesis.stateful", "jinja2", "jsonschema", "pytest", "lemmacheck.pytest_claims"):
        importlib.import_module(name)
    for plugin in entry_points(group="pytest11"):
        plugin.load()
    CliRunner().invoke(cli.app, ["check", "--seed=no number"])  # typer imports its validators late
    st.text().validate()
    search_path = sys.path.copy()
    load_catalogue(Plan())
    sys.path[:] = search_path
    gc.collect()
    gc.freeze()
    live_functions([])  # it keeps a list of the frozen ones


def serve(requests):
    """Returns in each fork, which is then set up as the command, with the name of its module."""
    while (received := socket.recv_fds(requests, 1 << 20, 3))[0]:
        request, streams = received[:2]
        if not (command := os.fork()):
            requests.close()
            return become_command(*json.loads(request), streams)
        for stream in streams:
            os.close(stream)
        requests.send(str(os.waitstatus_to_exitcode(os.waitpid(command, 0)[1])).encode())
    os._exit(0)


def become_command(words, folder, variables, streams):
    os.environ.clear()
    os.environ.update(variables)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)  # it may be a pipe now
    os.chdir(folder)
    sys.path.insert(0, folder)
    sys.argv, sys.orig_argv = words, [sys.executable, "-m", *words]
    return words[0]


class ForkedServer:
    """Stands where `start_interpreter` would start one."""

    def __init__(self, socket_file, hash_seed):
        self.pid = os.fork()
        if not self.pid:
            for ours in gc.get_objects():  # the command's end, which must close when the command ends
                if isinstance(ours, socket.socket) and ours.fileno() != socket_file:
                    ours.close()
            os.setsid()
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            fork_server.serve(socket_file)

    def poll(self):
        return None

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)

    def wait(self):
        os.waitpid(self.pid, 0)


def run_command(module):
    import pytest

    from lemmacheck import cli

    with patch.object(fork_server, "start_interpreter", ForkedServer):
        fork_server.start_early([])
    if module == "pytest":  # it would warn that its plugins are imported already
        return pytest.main(["-Wignore::pytest.PytestAssertRewriteWarning", *sys.argv[1:]])
    try:
        cli.run()
    except SystemExit as ended:
        return ended.code or 0


if __name__ == "__main__":
    warm_up()
    status = run_command(serve(socket.socket(fileno=int(sys.argv[1]))))
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)  # without tearing down all that is imported
