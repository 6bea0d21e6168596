"""Saving a report to files, and showing it on the terminal."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from lemmacheck.errors import InputError
from lemmacheck.files import require_writable, write_atomically
from lemmacheck.reports import run_text
from lemmacheck.reports.formats import FORMATS, github
from lemmacheck.reports.reading import read_report
from lemmacheck.reports.report import Report, exit_status
from lemmacheck.terminal import printable, without_commands


def report_paths(names: Sequence[str]) -> list[Path]:
    """Refuses now what could not be written after the run."""
    paths = [Path(name) for name in names]
    for path in paths:
        if path.suffix.lower() not in FORMATS:
            raise InputError(f"a report's name ends in one of {', '.join(FORMATS)}", path)
        require_writable(path)
    return paths


def save(report: Report, paths: Sequence[Path], baseline: str | Path | None) -> list[Path]:
    """Returns the files written."""
    paths = [_safe_path(report, path, baseline) for path in paths]
    for path in paths:
        suffix = path.suffix.lower()
        content = _relative_to(path, report) if suffix == ".json" else report
        write_atomically(path, FORMATS[suffix](content, _json_among(paths)).encode())
    return paths


def _safe_path(report: Report, path: Path, baseline: str | Path | None) -> Path:
    """Another name, if a partial report would replace a file, or a worse or smaller one its baseline."""
    if report["partial"] and path.exists():
        return path.with_suffix(f".partial{path.suffix}")
    if baseline and path.exists() and path.samefile(baseline):
        if exit_status(report):
            return path.with_suffix(f".worse{path.suffix}")
        if "not_compared" in report:
            return path.with_suffix(f".selected{path.suffix}")
        if (shard := report.get("shard", "1/1")) != read_report(path).get("shard", "1/1"):
            return path.with_suffix(f".shard-{shard.replace('/', '-of-')}{path.suffix}")
    return path


def publish(
    report: Report, paths: Sequence[Path], baseline: str | Path | None, *, as_json: bool, verbose: bool
) -> None:
    """Saves first, so that a closed pipe loses no report, and shows even if the disk is full."""
    saved: list[Path] = []
    try:
        saved = save(report, paths, baseline)
    finally:
        show(report, _json_among(saved), as_json=as_json, verbose=verbose)
    if saved and not as_json:
        print(printable(f"Saved {', '.join(map(str, saved))}."))


def show(report: Report, saved_as: Path | None, *, as_json: bool, verbose: bool) -> None:
    if as_json:
        text = json.dumps(_relative_to(saved_as, report), allow_nan=False)
    else:
        text = run_text.whole_text(report, saved_as, verbose=verbose)
    print(without_commands(text), flush=True)
    for line in run_text.error_lines(report):
        print(without_commands(f"lemmacheck: {line}"), file=sys.stderr)
    for command in github.annotations(report, saved_as):
        print(command, file=sys.stderr if as_json else sys.stdout)


def _relative_to(file: Path | None, report: Report) -> Report:
    """In memory `directory` starts from the current folder, and in a JSON file from the file's own."""
    directory = report.get("directory", ".")
    return {**report, "directory": os.path.relpath(directory, file.resolve().parent) if file else directory}


def _json_among(paths: Sequence[Path]) -> Path | None:
    return next((path for path in paths if path.suffix.lower() == ".json"), None)
