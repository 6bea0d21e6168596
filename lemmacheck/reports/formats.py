"""A report as JSON, JUnit XML, Markdown or HTML."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from lemmacheck.reports import wording
from lemmacheck.reports.report import Report, exit_status
from lemmacheck.terminal import printable


def as_json(report: Report, saved_as: Path | None) -> str:
    return json.dumps(report, indent=1, allow_nan=False) + "\n"


def as_junit(report: Report, saved_as: Path | None) -> str:
    """A refutation is a failure, too little evidence an error, and a known failure is skipped."""
    suite = ElementTree.Element("testsuite", name="lemmacheck")

    def add_case(name: str, seconds: float = 0) -> ElementTree.Element:
        group = printable(f"lemmacheck.{name.partition('.')[0]}")
        return ElementTree.SubElement(
            suite, "testcase", classname=group, name=printable(name), time=f"{seconds:.3f}"
        )

    changes = {change["id"]: change for change in report.get("changes", [])}
    tags = {"refuted": "failure", "weaker": "failure", "inconclusive": "error", "known": "skipped"}
    for result in report["claims"]:
        case, change = add_case(result["id"], result["seconds"]), changes.pop(result["id"], None)
        outcome = change["change"] if change else result["verdict"]
        if outcome in tags:
            found = result["counterexample"]
            why = found["message"] if found else result.get("reason") or (change["detail"] if change else "")
            element = ElementTree.SubElement(case, tags[outcome], message=printable(f"{outcome}: {why}"))
            element.text = wording.explanation_text(result, report, saved_as)
        ElementTree.SubElement(case, "system-out").text = "\n".join(
            [result["verdict"], *wording.evidence_lines(result, report)]
        )
    for gone in changes.values():
        ElementTree.SubElement(add_case(gone["id"]), "failure", message=printable(f"gone: {gone['detail']}"))
    if report["partial"]:
        ElementTree.SubElement(add_case("run.finished"), "error", message="partial: the run did not finish")
    totals = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in totals.items()}
    suite.set("time", f"{sum(result['seconds'] for result in report['claims']):.3f}")
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(suites, encoding="unicode")}\n'


def _as_code_span(text: str) -> str:
    """In a code span nothing is markup, not even a bare address or an @name."""
    text = printable(text).replace("\n", " ")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"{fence}{text}{fence}"


def _from_template(name: str) -> Callable[[Report, Path | None], str]:
    def render(report: Report, saved_as: Path | None) -> str:
        import jinja2

        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=jinja2.select_autoescape(["html.jinja"]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters |= {"span": _as_code_span, "printable": printable}
        template = environment.get_template(name)
        return template.render(report=report, saved_as=saved_as, wording=wording, status=exit_status(report))

    return render


FORMATS = {
    ".json": as_json,
    ".xml": as_junit,
    ".md": _from_template("report.md.jinja"),
    ".html": _from_template("report.html.jinja"),
}
