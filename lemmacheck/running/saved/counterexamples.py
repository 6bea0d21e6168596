"""Counterexamples that are kept, so that every later run tries them first.

Each is a small file of its own, named by its content. So two runs or two branches never edit one file.
"""

import json
import logging
from pathlib import Path
from typing import cast

from lemmacheck.engine.cases.encoding import abbreviate
from lemmacheck.engine.results import Counterexample
from lemmacheck.errors import InputError
from lemmacheck.files import read_text, write_atomically
from lemmacheck.reports.reading import why_unusable
from lemmacheck.running import saved
from lemmacheck.running.saved import file_name_for, hide_from_git, short_digest
from lemmacheck.terminal import printable

# What went wrong differs from machine to machine, and is found again by running the case.
_NOT_KEPT = ("expected", "got", "file", "line", "values", "traceback", "output", "notes", "effect", "shrunk")


class RememberedCases:
    """It reads the folder of `--regressions` and its own, and writes to the first of the two."""

    def __init__(self, regressions: str | None) -> None:
        self._own = saved.own_folder()
        self._regressions = Path(regressions).absolute() if regressions else None
        if self._regressions and self._regressions.is_file():
            raise InputError("is a file, and --regressions takes a folder", regressions)
        self._folders = [*filter(None, [self._regressions]), self._own / "counterexamples"]

    def load(self, claim_id: str) -> list[Counterexample]:
        """The shortest first."""
        name = file_name_for(claim_id)
        files = {file.name: file for folder in self._folders[::-1] for file in (folder / name).glob("*.json")}
        cases = (_read(file) for _, file in sorted(files.items()))
        return sorted(filter(None, cases), key=lambda case: len(str(case["input"])))

    def save(self, claim_id: str, found: Counterexample) -> None:
        """A folder that cannot be written costs a notice, and no verdict."""
        found = abbreviate(found)
        kept = {"claim": claim_id} | {name: value for name, value in found.items() if name not in _NOT_KEPT}
        file = self._folders[0] / file_name_for(claim_id) / f"{_identity(found)}.json"
        lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in kept.items())
        content = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
        try:
            if file.is_file() and _read(file):
                return
            if not self._regressions:
                hide_from_git(self._own)
            write_atomically(file, content)
        except (InputError, OSError) as error:
            _notice(f"The counterexample of {claim_id} is not remembered: {error}")


def is_among(found: Counterexample, remembered: list[Counterexample]) -> bool:
    digests = {short_digest(_without_seeds(case)) for case in remembered}
    return short_digest(_without_seeds(abbreviate(found))) in digests


def _identity(found: Counterexample) -> str:
    """A statistical case runs on fresh draws, so its seeds do not make it another one."""
    seeds = [] if "false_alarm" in found else [found["seed"], found.get("hash_seed")]
    return short_digest([*_without_seeds(found), seeds])


def _without_seeds(found: Counterexample) -> list[object]:
    case = [found.get(name) for name in ("check", "input", "choices", "model")]
    return [case, found.get("place") if found.get("shown") else None]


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
