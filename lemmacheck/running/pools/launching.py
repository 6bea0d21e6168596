"""Starting a process: a fresh interpreter, or a fork that has the caller's objects."""

import os
import subprocess
import sys
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

from lemmacheck.processes.child import Started

if TYPE_CHECKING:
    from lemmacheck.running.worker.loading import CallerObjects

# Imports make many objects and no garbage, so collecting begins once the claims are loaded.
_START = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[2:]; "
    "from {} import serve; serve(*map(int, sys.argv[1].split()))"
)


def spawned(files: Sequence[int], hash_seed: int, module: str) -> Started:
    """A fresh interpreter, which calls the module's `serve` with these files."""
    return subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-u",
            "-c",
            _START.format(module),
            " ".join(map(str, files)),
            *map(os.path.abspath, sys.path),
        ],
        stdin=subprocess.DEVNULL,
        pass_fds=files,
        env=_environment(hash_seed),
        # Its own group: Ctrl-C is not taken for the code's error, and its children can be ended with it.
        start_new_session=True,
    )


def _environment(hash_seed: int) -> dict[str, str]:
    # Workers fill the cores already.
    environment = {"OPENBLAS_NUM_THREADS": "1", **_hypothesis_folder(), **os.environ}
    environment["PYTHONHASHSEED"] = str(hash_seed)
    environment.pop("PYTHONOPTIMIZE", None)  # it would drop the checks' asserts
    return environment


def _hypothesis_folder() -> dict[str, str]:
    """Hypothesis would keep its Unicode tables in the user's current folder."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return {"HYPOTHESIS_STORAGE_DIRECTORY": f"{cache}/lemmacheck"}


class Forked:
    def __init__(self, files: Sequence[int], given: "CallerObjects") -> None:
        from lemmacheck.running.worker.main import serve

        self.returncode: int | None = None
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about other threads
            self.pid = os.fork()
        if not self.pid:
            try:
                os.setsid()
                os.environ.update(_hypothesis_folder() | os.environ)
                serve(*files, given=given)
            finally:
                os._exit(0)

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self) -> int:
        return self._reap(0) or 0

    def _reap(self, options: int) -> int | None:
        if self.returncode is None:
            try:
                pid, status = os.waitpid(self.pid, options)
            except ChildProcessError:  # another thread was first
                return self.returncode
            self.returncode = os.waitstatus_to_exitcode(status) if pid else None
        return self.returncode
