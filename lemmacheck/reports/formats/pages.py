"""A report as Markdown or HTML, from the Jinja templates in this folder."""

import re
from pathlib import Path
from typing import Any

from lemmacheck.engine.kinds import all_kinds
from lemmacheck.engine.results import FAILURES
from lemmacheck.reports import failure_text, run_text
from lemmacheck.reports.formats.source_listing import coverage_listings
from lemmacheck.reports.report import Report, exit_status
from lemmacheck.terminal import printable

_OUTCOMES = {0: "passed", 1: "failed", 2: "error", 3: "inconclusive"}  # by exit status


def as_markdown(report: Report, saved_as: Path | None) -> str:
    return _render_report("report.md.jinja", report, saved_as)


def as_html(report: Report, saved_as: Path | None) -> str:
    return _render_report("report.html.jinja", report, saved_as, listings=coverage_listings(report))


def as_html_fragment(report: Report) -> str:
    """For a notebook, whose page has its own head and styles."""
    return _render_report("body.html.jinja", report, None, listings=coverage_listings(report))


def _render_report(template: str, report: Report, saved_as: Path | None, **context: Any) -> str:
    failures_first = sorted(
        report["claims"], key=lambda it: (it["verdict"] not in FAILURES, it["verdict"] != "refuted")
    )
    return render(
        template,
        report=report,
        saved_as=saved_as,
        outcome=_OUTCOMES[exit_status(report)],
        results=failures_first,
        FAILURES=FAILURES,
        failure_text=failure_text,
        run_text=run_text,
        kinds=all_kinds(),
        **context,
    )


def render(template: str, **context: Any) -> str:
    """A template whose name ends in .html.jinja escapes all text."""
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
    """In a Markdown code span nothing is markup, not even a bare address or an @name."""
    text = printable(text).replace("\n", " ")
    fence = _fence_for(text, at_least=1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"{fence}{text}{fence}"


def _as_code_block(text: str) -> str:
    fence = _fence_for(text, at_least=3)
    return f"{fence}text\n{text}\n{fence}"


def _fence_for(text: str, at_least: int) -> str:
    """More backticks than any run of them in the text."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(longest + 1, at_least)
