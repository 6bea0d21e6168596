"""Runs `python -m lemmacheck` as a fork of a process that has done the imports, which are most of its cost.

This file is also that process's program. Its forks have the hash seed 0, and start other servers afresh.
"""

import gc
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from lemmacheck.running.pools import fork_server
from lemmacheck.running.pools.fork_server import worker_environment

_SCRIPT = """#!{python} -IS
import json, os, socket, sys
server = socket.socket(fileno={file})
socket.send_fds(server, [json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]).encode()], [0, 1, 2])
sys.exit(int(server.recv(16)))
"""


def _start_up_variables():
    """Those that take effect before a fork could set them."""
    prefixes = ("PYTHON", "COV", "HYPOTHESIS", "HOME", "XDG_", "LC_", "LANG", "CI")
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)}


class WarmCommand:
    def __init__(self):
        self._variables = _start_up_variables()
        self._socket, its_socket = socket.socketpair()
        with its_socket:
            command = [sys.executable, "-P", "-c", Path(__file__).read_text(), str(its_socket.fileno())]
            self._process = subprocess.Popen(
                command, pass_fds=[its_socket.fileno()], env=worker_environment(0)
            )

    def can_run(self, options):
        return options.keys() <= {"input"} and _start_up_variables() == self._variables

    def run(self, arguments, folder, input=""):
        with ExitStack() as stack:
            streams = [stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3)]
            streams[0].write(input)
            streams[0].seek(0)
            request = json.dumps([arguments, str(folder), worker_environment(0)]).encode()
            socket.send_fds(self._socket, [request], [stream.fileno() for stream in streams])
            status = int(self._socket.recv(16))
            for stream in streams:
                stream.seek(0)
            return subprocess.CompletedProcess(arguments, status, streams[1].read(), streams[2].read())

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


def serve(requests):
    """Returns in each fork, which is then set up as the command."""
    while (received := socket.recv_fds(requests, 1 << 20, 3))[0]:
        request, streams = received[:2]
        if not (command := os.fork()):
            arguments, folder, variables = json.loads(request)
            os.environ.clear()
            os.environ.update(variables)
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
            sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)  # it may be a pipe now
            os.chdir(folder)
            sys.path.insert(0, folder)
            sys.argv[1:], sys.orig_argv = arguments, [sys.executable, "-m", "lemmacheck", *arguments]
        for stream in streams:
            os.close(stream)
        if not command:
            return requests.close()
        requests.send(str(os.waitstatus_to_exitcode(os.waitpid(command, 0)[1])).encode())
    os._exit(0)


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


if __name__ == "__main__":
    import atexit

    import hypothesis.strategies  # noqa: F401
    import jsonschema  # noqa: F401
    import typer

    from lemmacheck import cli
    from lemmacheck.reports import output, reading  # noqa: F401
    from lemmacheck.running import plan, session  # noqa: F401
    from lemmacheck.running.options import project_file  # noqa: F401
    from lemmacheck.running.worker import loading, main  # noqa: F401

    typer.main.get_command(cli.app)
    loading.load_catalogue(plan.Plan())
    sys.path[:] = [path for path in sys.path if Path(path).resolve() != Path.cwd()]
    gc.freeze()
    serve(socket.socket(fileno=int(sys.argv[1])))
    with patch.object(fork_server, "start_interpreter", ForkedServer):
        fork_server.start_early([])
    try:
        cli.run()
    except SystemExit as ended:  # without tearing down all that is imported
        atexit._run_exitfuncs()
        sys.stderr.flush()
        os._exit(ended.code or 0)
