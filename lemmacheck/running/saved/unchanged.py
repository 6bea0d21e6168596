"""`check --changed`: the result of a claim that held stands, while all that it depends on is the same."""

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
from lemmacheck.files import digest_of
from lemmacheck.running.plan import Task
from lemmacheck.running.saved.counterexamples import file_name_for, own_folder, write_unseen_by_git
from lemmacheck.running.worker.dependencies import CACHES, Inputs
from lemmacheck.running.worker.digests import project_files

# These differ from one shell or CI job to the next. They count only if the code reads them.
_VOLATILE = re.compile(
    r"(GITHUB|RUNNER|ACTIONS|CI|GITLAB|SSH|TERM|XDG_SESSION|TMUX)_.*"
    r"|_|PWD|OLDPWD|SHLVL|HOSTNAME|COLUMNS|LINES|WINDOWID|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID"
    r"|PYTEST_CURRENT_TEST"
)
_NO_OPTIONS = ("remembered", "unchanged", "surveys")  # of a task; none changes what a pass means


class HeldResults:
    """Make it before any claim is loaded: a file that changes after that is a doubt."""

    def __init__(self, reports: Iterable[str]) -> None:
        self._folder, self._started = own_folder(), time.time_ns()
        self._reports = {Path(name).absolute() for name in reports}
        self._file_state, self._data_files = cache(_file_state), cache(self._find_data_files)
        self._environment = dict(os.environ)
        steady = {name: value for name, value in os.environ.items() if not _VOLATILE.fullmatch(name)}
        self._machine = [sys.version, sys.executable, sys.path.copy(), _distributions(), steady]

    def result_of(self, task: Task) -> Result | None:
        """The result of an earlier run, if nothing has changed since."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(self._file(task).read_bytes())
            if stored["digest"] == self._digest(task, stored["inputs"], stored["result"]):
                result: Result = stored["result"]
                return result
        return None

    def keep(self, task: Task, result: Result, inputs: Inputs | None) -> None:
        """Without a record the claim only runs again, so no error here matters."""
        with suppress(OSError, ValueError, InputError):
            self._file(task).unlink(missing_ok=True)
            if result["verdict"] in PASSES and inputs and not self._is_in_doubt(inputs):
                record = {"digest": self._digest(task, inputs, result), "inputs": inputs, "result": result}
                write_unseen_by_git(self._folder, self._file(task), json.dumps(record).encode())

    def _file(self, task: Task) -> Path:
        return self._folder / "held" / task.plan.profile / f"{file_name_for(task.claim['id'])}.json"

    def _digest(self, task: Task, inputs: Inputs, result: Result) -> str:
        """It covers the result too, so that a damaged record is no pass."""
        options = {name: it for name, it in asdict(task).items() if name not in _NO_OPTIONS}
        files = {name: self._file_state(name) for name in self._files(inputs)}
        folders = {name: self._names_in(name) for name in inputs["folders"]}
        variables = {name: self._environment.get(name) for name in inputs["variables"]}
        everything: list[Any] = [self._machine, options, files, folders, variables, result]
        return hashlib.sha256(json.dumps(everything, sort_keys=True).encode()).hexdigest()

    def _files(self, inputs: Inputs) -> list[str]:
        return inputs["files"] + (self._data_files() if inputs["reads_unseen"] else [])

    def _find_data_files(self) -> list[str]:
        files = project_files(self._folder.parent)
        return [str(it) for it in files if it.suffix != ".py" and it not in self._reports]

    def _names_in(self, folder: str) -> list[str] | None:
        with suppress(OSError):
            entries = Path(folder).iterdir()
            return sorted(it.name for it in entries if it.name not in CACHES and it not in self._reports)
        return None

    def _is_in_doubt(self, inputs: Inputs) -> bool:
        return inputs["has_doubt"] or any(map(self._may_have_changed, self._files(inputs)))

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
