"""A child that is a fork: its messages, its exit status, and that nothing outlives it."""

import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from lemmacheck.errors import InputError, StartError, WorkerFault
from lemmacheck.processes.child import ChildProcess, Closed, Silent
from lemmacheck.processes.messages import portable_error
from lemmacheck.processes.starting import keep_fork


def forked(serve):
    return ChildProcess(partial(keep_fork, serve))


def test_messages_larger_than_a_pipe_go_both_ways():
    child = forked(lambda channel: channel.send(channel.receive() * 2))
    with pytest.raises(Silent):
        child.receive(seconds=0)
    child.send(b"ab" * 10**6)
    assert child.receive() == b"abab" * 10**6
    with pytest.raises(Closed):
        child.receive()


@pytest.mark.parametrize(
    ("end", "status"),
    [(lambda: os._exit(7), 7), (lambda: signal.raise_signal(signal.SIGUSR2), -signal.SIGUSR2)],
)
@pytest.mark.parametrize("on_sigchld", [signal.SIG_DFL, signal.SIG_IGN])
def test_its_exit_status_is_known(end, status, on_sigchld):
    usual = signal.signal(signal.SIGCHLD, on_sigchld)
    try:
        child = forked(lambda channel: end())
        assert child.exit_status(seconds=60) == status
        child.stop()
    finally:
        signal.signal(signal.SIGCHLD, usual)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a child in its own session is out of reach")
def test_stopping_it_ends_a_descendant_in_another_session():
    def serve(channel):
        daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
        channel.send([os.getpid(), daemon.pid])
        time.sleep(600)

    child = forked(serve)
    processes = [Path("/proc", str(pid)) for pid in child.receive()]
    assert all(it.exists() for it in processes) and child.exit_status(seconds=0) is None
    child.stop()
    assert not any(it.exists() for it in processes)


def test_only_the_users_errors_travel_as_themselves():
    class Local(InputError):
        pass

    errors = [portable_error(it) for it in (StartError("a"), Local("b", "file", 3), KeyError("c"))]
    assert [type(it) for it in errors] == [StartError, InputError, WorkerFault]
    assert [str(it).strip() for it in errors] == ["a", "file:3: b", "KeyError: 'c'"]
