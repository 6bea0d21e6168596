"""A report as JSON, JUnit XML, Markdown or HTML."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lemmacheck.engine.results import FAILURES
from lemmacheck.reports import stories, wording
from lemmacheck.reports.report import Report, exit_status
from lemmacheck.terminal import printable

_OUTCOMES = {0: "passed", 1: "failed", 2: "error", 3: "inconclusive"}


def as_json(report: Report, saved_as: Path | None) -> str:
    text = json.dumps(report, indent=1, allow_nan=False)
    # A list of numbers goes on one line. No string can match, since none holds a real line break.
    return re.sub(r"\[\n([-+.,e\d\s]*)\]", lambda numbers: f"[{' '.join(numbers[1].split())}]", text) + "\n"


def as_junit(report: Report, saved_as: Path | None) -> str:
    from lemmacheck.reports import junit

    return junit.as_junit(report, saved_as)


def as_markdown(report: Report, saved_as: Path | None) -> str:
    return rendered("report.md.jinja", **_context(report, saved_as))


def as_html(report: Report, saved_as: Path | None, template: str = "report.html.jinja") -> str:
    from lemmacheck.reports.sources import coverage_listings

    listings = coverage_listings(report, Path(report.get("directory", ".")))
    return rendered(template, **_context(report, saved_as), listings=listings)


def as_html_fragment(report: Report) -> str:
    """For a notebook, whose page has its own head and styles."""
    return as_html(report, None, "body.html.jinja")


# Each takes a report whose `directory` starts from the current folder, and the file of its JSON form.
FORMATS: dict[str, Callable[[Report, Path | None], str]] = {
    ".json": as_json,
    ".xml": as_junit,
    ".md": as_markdown,
    ".html": as_html,
}


def as_saved_in(report: Report, path: Path | None) -> Report:
    """In a JSON file, `directory` starts from the file's own folder."""
    directory = report.get("directory", ".")
    return {**report, "directory": os.path.relpath(directory, path.resolve().parent) if path else directory}


def _context(report: Report, saved_as: Path | None) -> dict[str, Any]:
    failures_first = sorted(
        report["claims"], key=lambda it: (it["verdict"] not in FAILURES, it["verdict"] != "refuted")
    )
    return {
        "report": report,
        "saved_as": saved_as,
        "outcome": _OUTCOMES[exit_status(report)],
        "results": failures_first,
        "FAILURES": FAILURES,
        "stories": stories,
        "wording": wording,
    }


def rendered(template: str, **context: Any) -> str:
    """A template of this folder. One whose name ends in .html.jinja escapes all text."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"span": _as_code_span, "block": _as_code_block, "printable": printable}
    return environment.get_template(template).render(**context)


def _as_code_span(text: str) -> str:
    """In a code span nothing is markup, not even a bare address or an @name."""
    text = printable(text).replace("\n", " ")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"{fence}{text}{fence}"


def _as_code_block(text: str) -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}text\n{text}\n{fence}"
