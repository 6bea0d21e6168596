"""Starting a keeper and its child. Each function returns the id of the process that it has started."""

import os
import resource
import subprocess
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from lemmacheck.processes import keeper
from lemmacheck.processes.child import Pipes
from lemmacheck.processes.messages import Channel


def fork(run: Callable[[], object]) -> int:
    """A plain fork, which calls `run` and ends. It never returns into our callers."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about other threads
        pid = os.fork()
    if not pid:
        try:
            run()
        finally:
            os._exit(0)
    return pid


def keep_fork(serve: Callable[[Channel], object], pipes: Pipes) -> int:
    """The child is a fork of this process that calls `serve`, with an empty standard input."""

    def run_keeper() -> None:
        os.setsid()  # so that Ctrl-C does not reach it
        keeper.adopt_orphans()
        child = fork(run_child)
        os.close(pipes.input)
        os.close(pipes.output)
        keeper.keep(child, pipes.lifeline, pipes.status)

    def run_child() -> None:
        os.setsid()
        os.close(pipes.lifeline)
        os.close(pipes.status)
        for pipe in (pipes.input, pipes.output):
            os.set_inheritable(pipe, False)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        serve(Channel(pipes.input, pipes.output))

    return fork(run_keeper)


def keep_program(
    executable: str, words: Sequence[str], environment: Mapping[str, str] | None, folder: Path, pipes: Pipes
) -> int:
    """The child is a program, with the pipes as its standard input and output, and our standard error."""
    keepers_pipes = [pipes.lifeline, pipes.status]
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", keeper.__file__, *map(str, keepers_pipes), executable, *words],
        stdin=pipes.input,
        stdout=pipes.output,
        pass_fds=keepers_pipes,
        cwd=folder,
        env=environment,
        start_new_session=True,  # it must outlive a worker that is killed with its group
    )
    process.returncode = 0  # `ChildProcess` waits for it, so `Popen` must neither wait nor warn
    return process.pid
