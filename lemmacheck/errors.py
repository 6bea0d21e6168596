"""Errors that end a command: the user's to mend, or ours."""

from __future__ import annotations  # wire/guest imports this file in Python 3.8

from pathlib import Path


class InputError(ValueError):
    """Bad input, or work past a stated limit. The command prints it and ends with status 2."""

    def __init__(self, cause: str, path: Path | str | None = None, line: int | None = None) -> None:
        place = "".join(f"{part}:" for part in (path, line) if part is not None)
        super().__init__(f"{place} {cause}".lstrip())


class StartError(InputError):
    """A program or an interpreter could not start. What it printed may say why."""


class SkippedImport(InputError):
    """A file of claims called `pytest.skip` or `pytest.importorskip` at its top level."""


class WorkerFault(Exception):
    """lemmacheck's own code failed in a child process. The message is the traceback from there."""
