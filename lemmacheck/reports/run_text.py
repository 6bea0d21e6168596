"""A report in words, which every format shares. All text is plain here; each format escapes it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from lemmacheck.engine.kinds import all_kinds, kind_named, plural
from lemmacheck.engine.results import FAILURES, PASSES, Evidence, FunctionCoverage, Result, Verdict
from lemmacheck.reports import failure_text
from lemmacheck.reports.report import Report
from lemmacheck.terminal import printable

_COLUMNS = 100
_COLUMNS_FOR_AN_ID = 28  # a longer id, such as that of a pytest test, makes the line longer
_WIDEST_ALIGNED_ID = 64
_MOST_LISTED = 10
_ONLY_THE_CHECK = "ran no code but its own check, compiled code aside"
_PLURALS = {"holds": "hold", "error": "errors"}
_CHANGE_LABELS = {"refuted": "newly refuted", "inconclusive": "newly inconclusive", "known": "known failure"}


def whole_text(report: Report, saved_as: Path | None, *, verbose: bool) -> str:
    """A line for each claim, then why each failure failed, then the summary."""
    results, lines = report["claims"], []
    id_width = max((len(it["id"]) for it in results if len(it["id"]) <= _WIDEST_ALIGNED_ID), default=0)
    verdict_width = max((len(verdict_word(result)) for result in results), default=0)
    for result in results:
        lines.append(_claim_line(result, id_width, verdict_width))
        if verbose:
            lines += [f"    {line}" for line in evidence_lines(result, report)]
    for result in results:
        if result["verdict"] in FAILURES:
            lines += ["", title(result), failure_text.as_text(result, report, saved_as)]
    return "\n".join([*lines, "", *subject_lines(report), *change_lines(report), summary(report)])


def verdict_word(result: Result) -> str:
    return "error" if "error" in result else result["verdict"]


def title(result: Result) -> str:
    return printable(f"{result['id']} {'has an error' if 'error' in result else 'is ' + result['verdict']}")


def error_lines(report: Report) -> list[str]:
    """For each claim that is written wrongly, a line as a compiler would print it."""
    lines = []
    for result in report["claims"]:
        if error := result.get("error"):
            cause = f"the claim {result['id']} cannot run: {error['message']}"
            lines.append(printable(": ".join(filter(None, [failure_text.place_text(result), cause]))))
    return lines


def _claim_line(result: Result, id_width: int, verdict_width: int) -> str:
    """To fit the columns, it gives up its alignment first, and then its last words."""
    name, verdict, words = printable(result["id"]), verdict_word(result), in_brief(result)
    columns = _COLUMNS + max(id_width, len(name), _COLUMNS_FOR_AN_ID) - _COLUMNS_FOR_AN_ID
    for padded_verdict in (verdict.ljust(verdict_width), verdict):
        if len(aligned := f"{name:<{id_width}}  {padded_verdict}  {words}".rstrip()) <= columns:
            return aligned
    start = f"{name}  {verdict}  "
    room = columns - len(start)
    if len(words) > room:  # cut at the end of a phrase
        words = re.sub(r"[,;][^,;]*$", "", words[: room + 1])
    return start + (words if len(words) <= room else f"{words[: room - 1]}…")


def in_brief(result: Result) -> str:
    """The kinds of evidence of a pass, and its weaknesses."""
    if result["verdict"] == "skipped":
        return printable(result.get("reason", "")).replace("\n", " ")
    if result["verdict"] not in PASSES:
        return ""
    if result.get("unchanged"):
        return "skipped: nothing that it depends on has changed"
    evidence = result["evidence"]
    # A kind that one check fell short of would overstate the claim as a whole.
    fell_short = {entry["planned_kind"] for entry in evidence if "planned_kind" in entry}
    labels, weaknesses = [], [_share_declined(evidence)]
    for kind in all_kinds().values():
        entries = [it for it in evidence if it["kind"] == kind.name and it.get("premise_met", it["cases"])]
        if entries and kind.name not in fell_short:
            labels.append(kind.label(entries))
            weaknesses.append(kind.weakness(entries))
    if fell_short and not labels:
        labels.append("search")
    for name in dict.fromkeys(it["kind"] for it in result.get("dropped", [])):
        weaknesses.append(
            f"some {name}s dropped" if any(it["kind"] == name for it in evidence) else f"no {name}"
        )
    if evidence and all(entry.get("coverage") == [] for entry in evidence if "counted" not in entry):
        weaknesses.append(_ONLY_THE_CHECK)
    kinds = ", ".join(labels)
    if result.get("tested_by") and kinds.startswith("proof"):
        kinds = f"spec: {labels[0]}; code tested: {', '.join(labels[1:] or result['tested_by'])}"
    return printable("; ".join(filter(None, [kinds, *weaknesses])))


def _share_declined(evidence: Sequence[Evidence]) -> str:
    own = [entry for entry in evidence if "counted" not in entry]
    declined, cases = sum(entry.get("declined", 0) for entry in own), sum(entry["cases"] for entry in own)
    if not declined or not cases:
        return ""
    per_mille = math.floor(1000 * declined / cases)
    return f"declined {declined:,} of {cases:,} cases ({f'{per_mille / 10:g}' if per_mille else '<0.1'}%)"


def evidence_lines(result: Result, report: Report) -> list[str]:
    """What each check established, and over which inputs."""
    lines = []
    for entry in result["evidence"]:
        where = f"{entry['instance']}, " if len(report["instances"]) > 1 and "instance" in entry else ""
        lines.append(f"{entry['kind']}: {where}{kind_named(entry['kind']).describe(entry)}")
        if entry.get("ended_by_clock"):
            lines.append("note: its cases were so slow that the clock ended the guided search")
        lines += [*_event_lines(entry), *_coverage_lines(entry)]
    lines += [f"no {it['kind']} by {it['check']}: {it['reason']}" for it in result.get("dropped", [])]
    if "premise" in result:
        lines.append(f"assumes: {result['premise']}")
    if result.get("tested_by"):
        lines.append(f"the code is tested against the proved spec by: {', '.join(result['tested_by'])}")
    if result.get("rests_on"):
        lines.append(f"rests on: {', '.join(result['rests_on'])}")
    return list(map(printable, lines))


def _event_lines(entry: Evidence) -> list[str]:
    events = Counter(entry.get("events", {})).most_common(_MOST_LISTED)
    return [f"event: {name} ({plural(cases, 'case')})" for name, cases in events]


def _coverage_lines(entry: Evidence) -> list[str]:
    if "coverage" not in entry:
        return []
    if not (functions := entry["coverage"]):
        return [f"coverage: it {_ONLY_THE_CHECK}"]
    gaps = [it for it in functions if it["lines_missed"] or it["branches_missed"]]
    if not gaps:
        return [f"coverage: every line and branch of the {plural(len(functions), 'function')} that it called"]
    lines = [f"coverage: in {it['function']} ({it['file']}), {_gaps(it)}" for it in gaps[:_MOST_LISTED]]
    if len(gaps) > _MOST_LISTED:
        lines.append(f"coverage: the JSON report has {plural(len(gaps) - _MOST_LISTED, 'more function')}")
    return lines


def _gaps(function: FunctionCoverage) -> str:
    missed = function["lines_missed"]
    gaps = [f"line{'s' * (len(missed) > 1)} {', '.join(map(str, missed))} never ran"] if missed else []
    gaps += [
        f"line {line} was never {str(value).lower()}"
        for line, value in function["branches_missed"]
        if line not in missed
    ]
    return "; ".join(gaps)


def _verdict_counts(results: Sequence[Result]) -> str:
    counts = Counter(map(verdict_word, results))
    words = [word for word in (*get_args(Verdict), "error") if counts[word]]
    return ", ".join(f"{counts[it]} {_PLURALS.get(it, it) if counts[it] > 1 else it}" for it in words)


def summary(report: Report) -> str:
    results = report["claims"]
    words = f"{plural(len(results), 'claim')}: {_verdict_counts(results)}." if results else "0 claims."
    if report.get("replayed"):
        if not results:
            return "Nothing failed in the report, so nothing ran."
        for result in results:
            if why := result.get("not_replayed"):
                words += printable(f" All of {result['id']} ran, since {why}.")
        return f"{words} Only what failed in the report ran."
    if report["partial"]:
        words = f"Partial: the run did not finish. {words}"
    if unchanged := sum(result.get("unchanged", False) for result in results):
        words += f" {unchanged:,} skipped as unchanged."
    shard = f", shard {report['shard']}" if "shard" in report else ""
    return (
        f"{words} Profile {report['profile']}, seed {report['seed']}{shard}.\n"
        f"Right code is refuted with probability at most {report['false_alarm_bound']:g}."
    )


def subject_lines(report: Report) -> list[str]:
    """What the run was about, if not just the built-in code."""
    lines = [f"Under test as {role}: {target}" for role, target in report["implementations"].items()]
    if "python" in report:
        lines.append(f"Interpreter: {report['python']}")
    used = {entry.get("instance") for result in report["claims"] for entry in result["evidence"]}
    lines += [f"Instance: {name}" for name in report["instances"] if str(Path(name)) in used]
    return list(map(printable, lines))


def change_lines(report: Report) -> list[str]:
    if "changes" not in report:
        return []
    lines = [
        f"{_CHANGE_LABELS.get(change['change'], change['change'])}: {change['id']} ({change['detail']})"
        for change in report["changes"]
    ]
    if not lines and not report["partial"]:
        lines.append("Nothing changed since the baseline.")
    if others := report.get("not_compared"):
        names = ", ".join(others[:_MOST_LISTED]) + (", …" if len(others) > _MOST_LISTED else "")
        lines.append(f"not compared: {plural(len(others), 'claim')} that the patterns left out ({names})")
    return list(map(printable, lines))
