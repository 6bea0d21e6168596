"""A report in words, which every format shares. All text is plain here; each format escapes it."""

import json
import shlex
from collections import Counter
from pathlib import Path
from typing import Any, get_args

from lemmacheck.engine.results import Evidence, Result, Verdict
from lemmacheck.reports.report import Report
from lemmacheck.terminal import printable

_CHARACTERS_SHOWN = 2000
_NOT_ALONE = (
    "a fresh process passes this input, so the code keeps state between calls or has chance of its own; "
    "replay runs the whole claim"
)


def summary(report: Report) -> str:
    verdicts = Counter(result["verdict"] for result in report["claims"])
    several = {"holds": "hold"} if verdicts["holds"] > 1 else {}
    counts = ", ".join(f"{verdicts[it]} {several.get(it, it)}" for it in get_args(Verdict) if verdicts[it])
    words = f"{plural(len(report['claims']), 'claim')}{': ' * bool(counts)}{counts}."
    if report.get("replayed"):
        return f"{words} Only the stored counterexamples ran."
    if report["partial"]:
        words = f"Partial: the run did not finish. {words}"
    shard = f", shard {report['shard']}" if "shard" in report else ""
    return (
        f"{words} Profile {report['profile']}, seed {report['seed']}{shard}."
        f" Right code is refuted with probability at most {report['false_alarm_bound']:g}."
    )


def subject_lines(report: Report) -> list[str]:
    """What the run was about, if not just the built-in code."""
    lines = [f"Under test as {role}: {target}" for role, target in report["implementations"].items()]
    return [printable(line) for line in (*lines, *(f"Instance: {name}" for name in report["instances"]))]


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _evidence_line(entry: Evidence, *, names_instance: bool) -> str:
    """What one check established, and over which inputs."""
    where = f"{entry['instance']}, " if names_instance and "instance" in entry else ""
    cases, declined = entry["cases"], entry.get("declined", 0)
    met = entry.get("premise_met", cases)
    if counted := entry.get("counted"):
        uses = ", ".join(f"{name} {use['used']:,} (limit {use['limit']:,})" for name, use in counted.items())
        return printable(f"count: {uses}" + f"; the most in {met:,} cases" * (met > 1))
    figures = [plural(cases, "case")]
    if met + declined < cases:
        figures.append(f"{met:,} met the premise")
    if declined:
        figures.append(f"{declined:,} declined")
    if entry.get("trials"):
        figures.append(f"{entry.get('failures', 0):,} of {plural(entry['trials'], 'trial')} failed")
    for power in entry.get("power", [])[:1]:
        caught = f"{power['catches']:.{2 if power['catches'] < 0.99 else 4}g}"
        figures.append(f"catches a failure rate of {caught} against {power['promised']:.2g}")
    figures += [
        f"{name.replace('_', ' ')} {_figure(value)}" for name, value in entry.get("observed", {}).items()
    ]
    if entry.get("unfinished"):
        figures.append("unfinished")
    return printable(f"{entry['kind']}: {where}{entry['scope']} ({', '.join(figures)})")


def evidence_lines(result: Result, report: Report) -> list[str]:
    has_several = len(report["instances"]) > 1
    lines = [_evidence_line(entry, names_instance=has_several) for entry in result["evidence"]]
    if "premise" in result:
        lines.append(printable(f"premise: {result['premise']}"))
    if result.get("rests_on"):
        lines.append(printable(f"rests on: {', '.join(result['rests_on'])}"))
    return lines


def explanation(result: Result, report: Report, saved_as: Path | None) -> list[tuple[str, str]]:
    """Why a claim is refuted or inconclusive, as labelled lines; none for a pass."""
    if result["verdict"] not in ("refuted", "inconclusive"):
        return []
    lines = [("lemma", result.get("statement", "")), ("source", result["source"])]
    under_test = report["implementations"].items()
    lines += [
        ("code", f"{role}={target}") for role, target in under_test if role in result.get("roles", [role])
    ]
    if found := result["counterexample"]:
        lines += [("fault", found["message"]), ("input", _data(found["input"]))]
        lines += [("model", _data(found["model"]))] if "model" in found else []
        if (found["expected"], found["got"]) != (None, None):
            lines += [("expected", _data(found["expected"])), ("got", _data(found["got"]))]
        if not found.get("repeats_alone", True):
            lines.append(("note", _NOT_ALONE))
        lines.append(("replay", _replay_command(result, report, saved_as)))
    else:
        lines.append(("reason", result.get("reason", "")))
        lines += [("input", _data(result["stopped_on"]))] if "stopped_on" in result else []
    return [(label, printable(text)) for label, text in lines]


def explanation_text(result: Result, report: Report, saved_as: Path | None) -> str:
    lines = explanation(result, report, saved_as)
    return "\n".join(f"  {label:<9}{text}".replace("\n", "\n" + " " * 11) for label, text in lines)


def change_lines(report: Report) -> list[str]:
    labels = {"refuted": "newly refuted", "inconclusive": "newly inconclusive", "known": "known failure"}
    lines = [
        printable(f"{labels.get(change['change'], change['change'])}: {change['id']} ({change['detail']})")
        for change in report.get("changes", [])
    ]
    return lines or ["Nothing changed since the baseline."] * ("changes" in report)


def _replay_command(result: Result, report: Report, saved_as: Path | None) -> str:
    if saved_as:
        return shlex.join(
            ["lemmacheck", "replay", f"./{saved_as}" if str(saved_as)[0] == "-" else str(saved_as)]
        )
    check = [
        "lemmacheck",
        "check",
        result["id"],
        f"--profile={report['profile']}",
        f"--seed={report['seed']}",
    ]
    check += [f"--impl={role}={target}" for role, target in report["implementations"].items()]
    check += [f"--claims={file}" for file in report["claim_files"]]
    check += [f"--instance={file}" for file in report["instances"]]
    return f"{shlex.join(check)} --report=refuted.json; lemmacheck replay refuted.json"


def _figure(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (
        f"{value:,}" if isinstance(value, int) else f"{value:.3g}" if isinstance(value, float) else str(value)
    )


def _data(value: Any) -> str:
    text = value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
    if len(text) <= _CHARACTERS_SHOWN:
        return text
    return f"{text[:_CHARACTERS_SHOWN]}… ({len(text):,} characters; the JSON report has them all)"
