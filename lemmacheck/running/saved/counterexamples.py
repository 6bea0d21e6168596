"""Counterexamples that are kept, so that every later run tries them first.

Each is a small file of its own, named by its content. So two runs or two branches never edit one file.
"""

import hashlib
import json
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from lemmacheck.engine.cases.encoding import abbreviate
from lemmacheck.engine.results import Counterexample
from lemmacheck.errors import InputError
from lemmacheck.files import read_text, write_atomically
from lemmacheck.reports.reading import why_unusable
from lemmacheck.terminal import printable

# What went wrong differs from machine to machine, and is found again by running the case.
_NOT_KEPT = ("expected", "got", "file", "line", "values", "traceback", "output", "notes", "effect", "shrunk")
_LONGEST_NAME = 60


def own_folder() -> Path:
    """`.lemmacheck`, beside the nearest pyproject.toml or else in the current folder."""
    here = Path.cwd()
    project = next((it for it in (here, *here.parents) if (it / "pyproject.toml").is_file()), here)
    return project / ".lemmacheck"


def write_unseen_by_git(folder: Path, file: Path, content: bytes) -> None:
    """Writes a file somewhere below `own_folder()`."""
    if not (ignore := folder / ".gitignore").exists():
        write_atomically(ignore, b"*\n")
    write_atomically(file, content)


def file_name_for(claim_id: str) -> str:
    """An id may be too long for a name, hold any character, or differ from another only in case."""
    readable = re.sub(r"[^A-Za-z0-9_.-]+", "-", claim_id)[-_LONGEST_NAME:].strip(".-")
    return f"{readable}-{_digest(claim_id)[:8]}".lstrip("-")


def corpus_folder(claim_id: str) -> Path:
    """Where `--for` keeps the claim's corpus."""
    with suppress(OSError, InputError):
        write_unseen_by_git(own_folder(), own_folder() / ".gitignore", b"*\n")
    return own_folder() / "corpus" / file_name_for(claim_id)


class Remembered:
    """It reads the folder of `--regressions` and its own, and writes to the first of the two."""

    def __init__(self, regressions: str | None) -> None:
        self._own = own_folder()
        self._regressions = Path(regressions).absolute() if regressions else None
        if self._regressions and self._regressions.is_file():
            raise InputError("is a file, and --regressions takes a folder", regressions)
        self._folders = [*filter(None, [self._regressions]), self._own / "counterexamples"]

    def of(self, claim_id: str) -> list[Counterexample]:
        name = file_name_for(claim_id)
        files = {file.name: file for folder in self._folders[::-1] for file in (folder / name).glob("*.json")}
        cases = (_read(file) for _, file in sorted(files.items()))
        return sorted(filter(None, cases), key=lambda case: len(str(case["input"])))

    def keep(self, claim_id: str, found: Counterexample) -> None:
        """A folder that cannot be written costs a notice, and no verdict."""
        found = abbreviate(found)
        kept = {"claim": claim_id} | {name: value for name, value in found.items() if name not in _NOT_KEPT}
        file = self._folders[0] / file_name_for(claim_id) / f"{_identity(found)}.json"
        lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in kept.items())
        content = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
        try:
            if file.is_file() and _read(file):
                return
            if self._regressions:
                write_atomically(file, content)
            else:
                write_unseen_by_git(self._own, file, content)
        except (InputError, OSError) as error:
            _notice(f"The counterexample of {claim_id} is not remembered: {error}")


def _identity(found: Counterexample) -> str:
    """A statistical case runs on fresh draws, so its seeds do not make it another one."""
    seeds = [] if "false_alarm" in found else [found["seed"], found.get("hash_seed")]
    case = [found.get(name) for name in ("check", "input", "choices", "model")]
    return _digest([case, found.get("place") if found.get("shown") else None, seeds])


def _digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]


def _read(file: Path) -> Counterexample | None:
    try:
        stored = {"expected": None, "got": None} | json.loads(read_text(file))
        stored.pop("claim", None)
        if not (damage := why_unusable(stored)):
            return cast(Counterexample, stored)
    except TypeError:
        damage = "it is no JSON object"
    except (ValueError, RecursionError) as error:
        damage = str(error)
    _notice(f"{file} does not run, so mend or delete it: {damage}")
    return None


def _notice(text: str) -> None:
    logging.getLogger("lemmacheck").warning(printable(text))
