"""`check --changed`: the result of a claim that held stands, while all that it depends on is the same.

Method: worker/dependencies.py records what a claim has read. Beside its result we save a digest of all
that, the options and the machine. A later run computes the digest again. Any doubt runs the claim.
"""

import hashlib
import json
import os
import re
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from lemmacheck.engine.results import PASSES, Result
from lemmacheck.engine.tracebacks import is_installed
from lemmacheck.errors import InputError
from lemmacheck.files import digest_of, write_atomically
from lemmacheck.running.plan import Task
from lemmacheck.running.saved import file_name_for, hide_from_git, own_folder
from lemmacheck.running.worker.dependencies import CACHES, Dependencies
from lemmacheck.running.worker.digests import project_files

# These differ from one shell or CI job to the next. They count only if the code reads them.
_VOLATILE = re.compile(
    r"(GITHUB|RUNNER|ACTIONS|CI|GITLAB|SSH|TERM|XDG_SESSION|TMUX)_.*"
    r"|_|PWD|OLDPWD|SHLVL|HOSTNAME|COLUMNS|LINES|WINDOWID|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID"
    r"|PYTEST_CURRENT_TEST"
)
_IGNORED_FIELDS = ("remembered", "unchanged", "surveys")  # of a task; none changes what a pass means


class EarlierPasses:
    """Make it before any claim is loaded: a pass is not saved if a file that it read changes after that."""

    def __init__(self, reports: Iterable[str]) -> None:
        self._folder, self._started = own_folder(), time.time_ns()
        self._reports = {Path(name).absolute() for name in reports}
        self._file_state, self._data_files = cache(_file_state), cache(self._find_data_files)
        self._environment = dict(os.environ)
        steady = {name: value for name, value in os.environ.items() if not _VOLATILE.fullmatch(name)}
        self._machine = [sys.version, sys.executable, sys.path.copy(), _distributions(), steady]

    def load(self, task: Task) -> Result | None:
        """The result of an earlier run, if nothing has changed since."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(self._file(task).read_bytes())
            if stored["digest"] == self._digest(task, stored["dependencies"], stored["result"]):
                result: Result = stored["result"]
                return result
        return None

    def save(self, task: Task, result: Result, dependencies: Dependencies | None) -> None:
        """Without a record the claim only runs again, so no error here matters."""
        with suppress(OSError, ValueError, InputError):
            self._file(task).unlink(missing_ok=True)
            if result["verdict"] in PASSES and dependencies and not self._is_in_doubt(dependencies):
                record = {
                    "digest": self._digest(task, dependencies, result),
                    "dependencies": dependencies,
                    "result": result,
                }
                hide_from_git(self._folder)
                write_atomically(self._file(task), json.dumps(record).encode())

    def _file(self, task: Task) -> Path:
        return self._folder / "held" / task.plan.profile / f"{file_name_for(task.claim['id'])}.json"

    def _digest(self, task: Task, dependencies: Dependencies, result: Result) -> str:
        """It covers the result too, so that a damaged record is no pass."""
        options = {name: it for name, it in asdict(task).items() if name not in _IGNORED_FIELDS}
        files = {name: self._file_state(name) for name in self._files(dependencies)}
        folders = {name: self._names_in(name) for name in dependencies["folders"]}
        variables = {name: self._environment.get(name) for name in dependencies["variables"]}
        everything: list[Any] = [self._machine, options, files, folders, variables, result]
        return hashlib.sha256(json.dumps(everything, sort_keys=True).encode()).hexdigest()

    def _files(self, dependencies: Dependencies) -> list[str]:
        return dependencies["files"] + (self._data_files() if dependencies["has_compiled_code"] else [])

    def _find_data_files(self) -> list[str]:
        files = project_files(self._folder.parent)
        return [str(it) for it in files if it.suffix != ".py" and it not in self._reports]

    def _names_in(self, folder: str) -> list[str] | None:
        with suppress(OSError):
            entries = Path(folder).iterdir()
            return sorted(it.name for it in entries if it.name not in CACHES and it not in self._reports)
        return None

    def _is_in_doubt(self, dependencies: Dependencies) -> bool:
        return dependencies["is_incomplete"] or any(map(self._may_have_changed, self._files(dependencies)))

    def _may_have_changed(self, name: str) -> bool:
        """While the claim ran. A pipe or a device may do so at any time."""
        try:
            status = Path(name).stat()
        except OSError:
            return False
        if stat.S_ISDIR(status.st_mode):
            return False
        # An installer may link a package's files into another environment, which changes their ctime.
        changed_at = status.st_mtime_ns if is_installed(name) else status.st_ctime_ns
        return not stat.S_ISREG(status.st_mode) or changed_at >= self._started


def _file_state(name: str) -> str:
    try:
        file = Path(name)
        return digest_of([file]) if file.is_file() else "folder" if file.is_dir() else "none"
    except OSError as error:
        return f"error {error.errno}"


def _distributions() -> list[str]:
    """The name and version of every installed package."""
    return sorted(it.name for folder in sys.path for it in Path(folder).glob("*-info"))
