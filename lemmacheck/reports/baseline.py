"""What got worse, or better, since an earlier report."""

import math
from pathlib import Path
from typing import get_args

from lemmacheck.engine.results import Kind, Profile, Result
from lemmacheck.errors import InputError
from lemmacheck.reports.reading import read_report
from lemmacheck.reports.report import Change, Report

_PASSES = ("holds", "conditional")


def read_baseline(path: Path) -> Report:
    report = read_report(path)
    if report["partial"]:
        raise InputError("is the partial report of a run that was cut short, and cannot be a baseline", path)
    if report.get("replayed") or not report["claims"]:
        raise InputError("is not the report of a check, and cannot be a baseline", path)
    return report


def compared(report: Report, baseline: Report) -> Report:
    """The report, with its `changes`."""
    earlier = {result["id"]: result for result in baseline["claims"]}
    profiles = baseline["profile"], report["profile"]
    is_repeat = (baseline["seed"], baseline["profile"]) == (report["seed"], report["profile"])
    changes = [
        change
        for result in report["claims"]
        if (change := _change(earlier.get(result["id"]), result, profiles, is_repeat))
    ]
    gone = [name for name in earlier if name not in report["planned"]]
    changes += [
        Change(id=name, change="gone", detail="the baseline has it and this run does not") for name in gone
    ]
    return {**report, "changes": changes}


def _change(
    old: Result | None, new: Result, profiles: tuple[Profile, Profile], is_repeat: bool
) -> Change | None:
    name, was, now = new["id"], old["verdict"] if old else "absent", new["verdict"]
    since = f"it was {'passing' if was in _PASSES else was} in the baseline"
    if old and (stored := old["counterexample"]) and now not in _PASSES:
        found = new["counterexample"]
        if not found or (found["input"], found["message"]) != (stored["input"], stored["message"]):
            since += f", and is now {now} for another reason"
    if now == "refuted" or now == "inconclusive":
        return Change(id=name, change="known" if was in ("refuted", now) else now, detail=since)
    if old is None:
        return None
    if was not in _PASSES:
        return Change(id=name, change="mended", detail=f"{since}; save a new baseline to keep it so")
    if loss := _evidence_lost(old, new, profiles, is_repeat):
        return Change(id=name, change="weaker", detail=loss)
    return None


def _evidence_lost(old: Result, new: Result, profiles: tuple[Profile, Profile], is_repeat: bool) -> str:
    if (old["verdict"], new["verdict"]) == ("holds", "conditional"):
        return "it held, and is now conditional"
    if get_args(Profile).index(profiles[1]) < get_args(Profile).index(profiles[0]):
        return f"it ran under {profiles[1]}, and under {profiles[0]} in the baseline"
    for kind in get_args(Kind):
        (met_before, declined_before), (met, declined) = _totals(old, kind), _totals(new, kind)
        # The number of drawn cases that count varies with the seed, and chance alone must not fail a build.
        slack = 0 if kind in ("proof", "exhaustive") else max(met_before / 2, 5 * math.sqrt(met_before))
        if met_before and not met:
            return f"its {kind} evidence is gone"
        if met < met_before - slack:
            return f"its {kind} evidence fell from {met_before} cases to {met}"
        if is_repeat and declined > declined_before and met < met_before:
            return (
                f"the code declines {declined} {kind} cases, and declined {declined_before} in the baseline"
            )
    if lost := _instances(old) - _instances(new):
        return f"it no longer runs on {', '.join(sorted(lost))}"
    return ""


def _totals(result: Result, kind: Kind) -> tuple[int, int]:
    entries = [entry for entry in result["evidence"] if entry["kind"] == kind]
    met = sum(entry.get("premise_met", entry["cases"]) for entry in entries)
    return met, sum(entry.get("declined", 0) for entry in entries)


def _instances(result: Result) -> set[str]:
    return {Path(entry["instance"]).name for entry in result["evidence"] if "instance" in entry}
