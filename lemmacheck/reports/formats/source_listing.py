"""The user's source, with notes on its lines, as the HTML page shows it."""

import ast
import importlib.util
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from lemmacheck.engine.results import FunctionCoverage
from lemmacheck.files import digest_of
from lemmacheck.reports.report import Report


class LineNote(NamedTuple):
    text: str
    style: Literal["bad", "doubtful"]  # a class of style.html.jinja


@dataclass(frozen=True)
class SourceListing:
    """What the macro of listing.html.jinja shows."""

    file: str
    summary: str
    source: str = ""  # empty if it is not at hand
    notes: Mapping[int, Sequence[LineNote]] = field(default_factory=dict)  # by line
    is_open: bool = False

    def lines(self) -> list[str]:
        return self.source.removesuffix("\n").expandtabs().split("\n") if self.source else []


def coverage_listings(report: Report) -> list[SourceListing]:
    """Each file of the user's that a search ran, with what no search of the whole report reached."""
    by_file: dict[str, dict[int, list[FunctionCoverage]]] = defaultdict(lambda: defaultdict(list))
    for result in report["claims"]:
        for entry in result["evidence"]:
            for function in entry.get("coverage", []):
                by_file[function["file"]][function["line"]].append(function)
    directory = Path(report.get("directory", "."))
    return [
        _listing(file, _read_source(directory / file, digest), by_file[file])
        for file, digest in report.get("code", {}).items()
        if file in by_file
    ]


def _listing(file: str, source: str, called: Mapping[int, Sequence[FunctionCoverage]]) -> SourceListing:
    """`called` has, for the first line of each function, its coverage in every search that called it."""
    notes: dict[int, list[LineNote]] = defaultdict(list)
    for searches in called.values():
        lines = set.intersection(*(set(it["lines_missed"]) for it in searches))
        for line in lines:
            notes[line] = [LineNote("never ran", "bad")]
        for line, value in sorted(_branches_missed(searches)):
            if line not in lines:
                notes[line].append(LineNote(f"never {str(value).lower()}", "doubtful"))
    has_gaps = bool(notes)
    missed = sum(note.style == "bad" for on_line in notes.values() for note in on_line)
    branches = sum(map(len, notes.values())) - missed
    summary = f"{missed:,} of its lines and {branches:,} of its branches never ran in the functions called"
    if not has_gaps:
        summary = "every line and branch ran in the functions called"
    if not source:
        return SourceListing(file, f"{summary}. The file has changed since, or is not here")
    for line in _functions_not_called(source, called):
        notes[line].append(LineNote("no passing search called it", "doubtful"))
    return SourceListing(file, summary, source, notes, is_open=has_gaps)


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


def _read_source(file: Path, digest: str) -> str:
    """Only the very code that ran, so that a report cannot put some other file on the page."""
    with suppress(OSError, SyntaxError, ValueError):
        if file.is_file() and digest_of([file]) == digest:
            return importlib.util.decode_source(file.read_bytes())
    return ""
