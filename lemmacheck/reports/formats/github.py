"""Annotations for GitHub Actions, whose runner reads commands from a step's output.

The escapes are those of `command.ts` in actions/toolkit.
"""

import os
from pathlib import Path

from lemmacheck.engine.results import Result
from lemmacheck.reports.failure_text import labelled_lines, location
from lemmacheck.reports.report import Report, outcomes
from lemmacheck.terminal import is_in_actions, printable

_IN_MESSAGES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_MESSAGES | str.maketrans({":": "%3A", ",": "%2C"})
_TITLES = {
    "refuted": "is refuted",
    "inconclusive": "is inconclusive",
    "error": "cannot run",
    "worse": "is worse than in the baseline",
    "weaker": "is weaker than in the baseline",
    "gone": "is gone",
}


def annotations(report: Report, saved_as: Path | None) -> list[str]:
    """A command for each claim that fails the run. Outside GitHub Actions there are none."""
    if not is_in_actions():
        return []
    results = {result["id"]: result for result in report["claims"]}
    details = {change["id"]: printable(change["detail"]) for change in report.get("changes", [])}
    commands = []
    for name, outcome in outcomes(report).items():
        if outcome not in _TITLES:
            continue
        lines = [details[name]] if name in details else []
        properties = {}
        if result := results.get(name):
            lines += [f"{label}: {text}" for label, text in labelled_lines(result, report, saved_as)]
            properties = _place(result, Path(report.get("directory", ".")))
        properties["title"] = printable(f"{name} {_TITLES[outcome]}")
        listed = ",".join(f"{key}={value.translate(_IN_PROPERTIES)}" for key, value in properties.items())
        message = "\n".join(lines).translate(_IN_MESSAGES)
        commands.append(f"::error {listed}::{message}")
    return commands


def _place(result: Result, directory: Path) -> dict[str, str]:
    """GitHub wants the path from the root of the repository, wherever the step runs."""
    file, line = location(result)
    if not file:
        return {}
    root = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    place = {"file": printable(os.path.relpath(directory / file, root))}
    return place | {"line": str(line)} if line else place
