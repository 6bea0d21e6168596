"""Saving a report to files, and showing it on the terminal."""

import os
from collections.abc import Sequence
from pathlib import Path

from lemmacheck.errors import InputError
from lemmacheck.files import require_writable, write_atomically
from lemmacheck.reports import wording
from lemmacheck.reports.formats import FORMATS
from lemmacheck.reports.report import Report, exit_status
from lemmacheck.terminal import print_json, print_table, printable


def report_paths(names: Sequence[str]) -> list[Path]:
    """Refuses now what could not be written after the run."""
    paths = [Path(name) for name in names]
    for path in paths:
        if path.suffix.lower() not in FORMATS:
            raise InputError(f"a report's name ends in one of {', '.join(FORMATS)}", path)
        require_writable(path)
    return paths


def save(report: Report, paths: Sequence[Path], baseline: str | Path | None) -> list[Path]:
    """Gives the files written."""
    paths = [_place_for(report, path, baseline) for path in paths]
    for path in paths:
        text = FORMATS[path.suffix.lower()](_as_saved_in(report, path), _json_among(paths))
        write_atomically(path, text.encode())
    return paths


def _place_for(report: Report, path: Path, baseline: str | Path | None) -> Path:
    """A partial report never replaces a file. Nor does a worse one its baseline, or a rerun would pass."""
    if report["partial"] and path.exists():
        return path.with_suffix(f".partial{path.suffix}")
    if baseline and exit_status(report) and path.resolve() == Path(baseline).resolve():
        return path.with_suffix(f".worse{path.suffix}")
    return path


def _as_saved_in(report: Report, path: Path | None) -> Report:
    return {**report, "directory": os.path.relpath(Path.cwd(), path.resolve().parent) if path else "."}


def publish(report: Report, paths: Sequence[Path], baseline: str | Path | None, *, as_json: bool) -> None:
    """Saves first, so that a closed pipe loses no report, and shows even if the disk is full."""
    saved: list[Path] = []
    try:
        saved = save(report, paths, baseline)
    finally:
        show(report, _json_among(saved), as_json=as_json)
    if saved and not as_json:
        print(printable(f"Saved {', '.join(map(str, saved))}."))


def show(report: Report, saved_as: Path | None, *, as_json: bool) -> None:
    if as_json:
        print_json(dict(_as_saved_in(report, saved_as)))
        return
    rows: list[Sequence[str]] = [("claim", "verdict", "evidence")]
    for result in report["claims"]:
        first, *others = wording.evidence_lines(result, report) or [""]
        rows += [(result["id"], result["verdict"], first), *(("", "", line) for line in others)]
    print_table(rows)
    for result in report["claims"]:
        if text := wording.explanation_text(result, report, saved_as):
            print(f"\n{printable(result['id'])} is {result['verdict']}\n{text}")
    print(
        "", *wording.subject_lines(report), *wording.change_lines(report), wording.summary(report), sep="\n"
    )


def _json_among(paths: Sequence[Path]) -> Path | None:
    return next((path for path in paths if path.suffix.lower() == ".json"), None)
