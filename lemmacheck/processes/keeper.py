"""Stands between lemmacheck and a program, so that nothing is left running, however either of them ends.

Run as `keeper.py LIFELINE EXECUTABLE WORD...`. The program gets this process's standard streams. When it
ends, or the lifeline is written to or closed, it and all its descendants are killed. This process then ends
as the program did.
"""

# Every restart of a program waits for these imports, so they are few and light.
import _thread
import ctypes
import os
import resource
import signal
import sys

_PR_SET_CHILD_SUBREAPER = 36
CANNOT_START = 126  # as in a shell


def keep(lifeline: int, executable: str, words: list[str]) -> int:
    """Gives the exit status, which is negative for a signal."""
    os.set_inheritable(lifeline, False)
    if sys.platform == "linux":  # orphans become our children, even those in a session of their own
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    try:
        program = os.posix_spawn(executable, words, os.environ, setpgroup=0, setsigdef=ignored_by_python)
    except OSError as error:
        os.write(1, f"{error.strerror}\n".encode())
        return CANNOT_START
    os.close(0)
    os.close(1)
    signal.signal(signal.SIGTERM, lambda *_: _kill(program))
    _thread.start_new_thread(_kill_when_closed, (lifeline, program))
    while (ended := os.wait())[0] != program:
        pass
    _kill(-program)
    while orphans := _children():
        for orphan in orphans:
            _kill(orphan)
        for orphan in orphans:
            os.waitpid(orphan, 0)
    return os.waitstatus_to_exitcode(ended[1])


def _kill_when_closed(lifeline: int, program: int) -> None:
    try:
        os.read(lifeline, 1)
    finally:
        _kill(-program)
        _kill(program)


def _kill(process_or_group: int) -> None:
    try:
        os.kill(process_or_group, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):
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


if __name__ == "__main__":
    status = keep(int(sys.argv[1]), sys.argv[2], sys.argv[3:])
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)
