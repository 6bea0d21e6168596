"""The user's source, with notes on its lines, as the HTML page shows it."""

import ast
import importlib.util
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lemmacheck.engine.results import FunctionCoverage
from lemmacheck.files import digest_of
from lemmacheck.reports.report import Report


class Note(NamedTuple):
    text: str
    style: str  # "bad" or "doubtful"


class Line(NamedTuple):
    number: int
    text: str
    notes: Sequence[Note]


@dataclass(frozen=True)
class Listing:
    """What the macro of listing.html.jinja shows."""

    file: str
    summary: str
    lines: list[Line]  # none if the source is not at hand
    is_open: bool


def annotated(source: str, notes: Mapping[int, Sequence[Note]]) -> list[Line]:
    lines = source.removesuffix("\n").expandtabs().split("\n")
    return [Line(number, text, notes.get(number, ())) for number, text in enumerate(lines, 1)]


def coverage_listings(report: Report, directory: Path) -> list[Listing]:
    """Each file of the user's that a search ran, with what no search of the whole report reached."""
    by_file: dict[str, dict[int, list[FunctionCoverage]]] = defaultdict(lambda: defaultdict(list))
    for result in report["claims"]:
        for entry in result["evidence"]:
            for function in entry.get("coverage", []):
                by_file[function["file"]][function["line"]].append(function)
    listings = []
    for file, digest in report.get("code", {}).items():
        if file in by_file:
            listings.append(_listing(file, _source(directory / file, digest), by_file[file]))
    return listings


def _listing(file: str, source: str | None, called: Mapping[int, Sequence[FunctionCoverage]]) -> Listing:
    notes: dict[int, list[Note]] = defaultdict(list)
    for searches in called.values():
        lines = set.intersection(*(set(it["lines_missed"]) for it in searches))
        for line in lines:
            notes[line] = [Note("never ran", "bad")]
        for line, value in sorted(_branches_missed(searches)):
            if line not in lines:
                notes[line].append(Note(f"never {str(value).lower()}", "doubtful"))
    missed = sum(note.style == "bad" for on_line in notes.values() for note in on_line)
    branches = sum(map(len, notes.values())) - missed
    summary = f"{missed:,} of its lines and {branches:,} of its branches never ran in the functions called"
    if not notes:
        summary = "every line and branch ran in the functions called"
    is_open = bool(notes)
    if source is None:
        return Listing(file, f"{summary}. The file has changed since, or is not here", [], False)
    for line in _functions_not_called(source, called):
        notes[line].append(Note("no passing search called it", "doubtful"))
    return Listing(file, summary, annotated(source, notes), is_open)


def _branches_missed(searches: Sequence[FunctionCoverage]) -> set[tuple[int, bool]]:
    """A search that never reached a condition missed both of its branches."""
    missed = [{(line, value) for line, value in it["branches_missed"]} for it in searches]
    return {
        branch
        for branch in set.union(*missed)
        if all(
            branch in own or branch[0] in it["lines_missed"] for it, own in zip(searches, missed, strict=True)
        )
    }


def _functions_not_called(source: str, called: Mapping[int, object]) -> list[int]:
    """Those at the top of the file or of a class. A decorated one may be a check, which is not measured."""
    try:
        body = ast.parse(source).body
    except SyntaxError:  # it ran on a newer Python
        return []
    members = [
        member for node in body for member in (node.body if isinstance(node, ast.ClassDef) else [node])
    ]
    functions = [node for node in members if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    return [node.lineno for node in functions if not node.decorator_list and node.lineno not in called]


def _source(file: Path, digest: str) -> str | None:
    """Only the very code that ran, so that a report cannot put some other file on the page."""
    try:
        if file.is_file() and digest_of([file]) == digest:
            return importlib.util.decode_source(file.read_bytes())
    except (OSError, SyntaxError, ValueError):
        pass
    return None
