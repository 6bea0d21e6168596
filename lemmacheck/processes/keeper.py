"""The keeper: the parent of a child process, which outlives it just long enough to clean up.

Method: the keeper starts the child, and waits for two things. If the lifeline, a pipe from lemmacheck, is
written to or closed, it kills the child. When the child has ended, it kills every descendant, and then writes
the exit status to another pipe. It is a process, since a thread could not run while the code under test holds
the interpreter.

As a script, `keeper.py LIFELINE STATUS EXECUTABLE WORD...` keeps a program on its own standard streams.
Reference: PR_SET_CHILD_SUBREAPER in prctl(2).
"""

# Every restart of a program waits for these imports, so they are few and light.
import _thread
import ctypes
import os
import signal
import sys

_PR_SET_CHILD_SUBREAPER = 36
CANNOT_START = 126  # as in a shell


def adopt_orphans() -> None:
    """Call it before the child starts. Its descendants then stay ours, even in a session of their own."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it is ignored, no exit status is kept
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def keep(child: int, lifeline: int, status_pipe: int) -> None:
    """Returns when the child, which leads a process group, and all its descendants have ended."""
    signal.signal(signal.SIGTERM, lambda *_: _kill(child))
    _thread.start_new_thread(_kill_when_cut, (lifeline, child))
    while (ended := os.wait())[0] != child:
        pass
    _kill(-child)
    while orphans := _children():
        for orphan in orphans:
            _kill(orphan)
        for orphan in orphans:
            os.waitpid(orphan, 0)
    _report(status_pipe, os.waitstatus_to_exitcode(ended[1]))


def _kill_when_cut(lifeline: int, child: int) -> None:
    try:
        os.read(lifeline, 1)
    finally:
        _kill(child)


def _kill(process_or_group: int) -> None:
    try:
        os.kill(process_or_group, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
        return


def _report(status_pipe: int, status: int) -> None:
    try:
        os.write(status_pipe, str(status).encode())
    except BrokenPipeError:  # lemmacheck has died
        return


def _children() -> list[int]:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return []
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and _parent(name) == os.getpid()]  # noqa: PTH208


def _parent(process: str) -> int | None:
    try:
        with open(f"/proc/{process}/stat", "rb") as stat:  # noqa: PTH123
            return int(stat.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError):  # it has just ended
        return None


def _keep_program(lifeline: int, status_pipe: int, executable: str, words: list[str]) -> None:
    for pipe in (lifeline, status_pipe):
        os.set_inheritable(pipe, False)
    adopt_orphans()
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    try:
        program = os.posix_spawn(executable, words, os.environ, setpgroup=0, setsigdef=ignored_by_python)
    except OSError as error:
        os.write(1, f"{error.strerror}\n".encode())
        _report(status_pipe, CANNOT_START)
        return
    os.close(0)
    os.close(1)
    keep(program, lifeline, status_pipe)


if __name__ == "__main__":
    _keep_program(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4:])
    os._exit(0)
