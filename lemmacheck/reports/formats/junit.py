"""A report as JUnit XML."""

from pathlib import Path
from xml.etree import ElementTree

from lemmacheck.engine.results import Result
from lemmacheck.reports import failure_text, run_text
from lemmacheck.reports.report import Report, outcomes
from lemmacheck.terminal import printable

_TAGS = {
    "refuted": "failure",
    "worse": "failure",
    "weaker": "failure",
    "inconclusive": "error",
    "error": "error",
    "known": "skipped",
    "skipped": "skipped",
}
_TOTALS = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}


def as_junit(report: Report, saved_as: Path | None) -> str:
    suite = ElementTree.Element("testsuite", name="lemmacheck")
    outcome_of = outcomes(report)
    changes = {change["id"]: change for change in report.get("changes", [])}
    for result in report["claims"]:
        case, outcome = _add_claim(suite, result), outcome_of[result["id"]]
        if outcome in _TAGS:
            change = changes.get(result["id"])
            since = printable(f"{change['change']}: {change['detail']}") if change else ""
            cause = printable(f"{outcome}: {failure_text.cause(result)}")
            message = since if outcome in ("worse", "weaker") else cause
            # GitLab shows only the body.
            body = "\n".join(filter(None, [since, failure_text.as_text(result, report, saved_as)]))
            ElementTree.SubElement(case, _TAGS[outcome], message=message).text = body
        evidence = [result["verdict"], *run_text.evidence_lines(result, report)]
        ElementTree.SubElement(case, "system-out").text = "\n".join(evidence)
    for change in changes.values():
        if change["change"] == "gone":
            _add_problem(suite, change["id"], "failure", printable(f"gone: {change['detail']}"))
    if report["partial"]:
        _add_problem(suite, "run.finished", "error", "partial: the run did not finish")
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in _TOTALS.items()}
    suite.set("time", f"{sum(result['seconds'] for result in report['claims']):.3f}")
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(suites, encoding="unicode")}\n'


def _add_case(suite: ElementTree.Element, name: str, seconds: float = 0) -> ElementTree.Element:
    group = printable(f"lemmacheck.{name.partition('.')[0]}")
    return ElementTree.SubElement(
        suite, "testcase", classname=group, name=printable(name), time=f"{seconds:.3f}"
    )


def _add_claim(suite: ElementTree.Element, result: Result) -> ElementTree.Element:
    case = _add_case(suite, result["id"], result["seconds"])
    file, line = failure_text.location(result)
    if file:
        case.set("file", printable(file))
    if line:
        case.set("line", str(line))
    return case


def _add_problem(suite: ElementTree.Element, name: str, tag: str, text: str) -> None:
    ElementTree.SubElement(_add_case(suite, name), tag, message=text).text = text
