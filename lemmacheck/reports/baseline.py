"""Lists what got worse, or better, since an earlier report. `engine/baselines/` has the rules for a claim."""

from pathlib import Path
from typing import Any, get_args

from lemmacheck.engine.baselines.comparison import evidence_lost, new_failure, new_shortfall, worse_cost
from lemmacheck.engine.origins import of_another_release
from lemmacheck.engine.results import FAILURES, PASSES, Profile, Result
from lemmacheck.errors import InputError
from lemmacheck.reports.reading import read_report
from lemmacheck.reports.report import Change, Report, apply_rests_on, matches, this_release


def read_baseline(path: Path, shard: str | None = None) -> Report:
    """Refuses a report that cannot be the baseline of a whole run, or of this shard of one."""
    report = read_report(path)
    if report["partial"]:
        raise InputError("is the partial report of a run that was cut short, and cannot be a baseline", path)
    if report.get("replayed") or not report["claims"]:
        raise InputError("is not the report of a check, and cannot be a baseline", path)
    if report.get("shard", "1/1") not in ("1/1", shard):
        raise InputError(f"is only shard {report['shard']}; merge the shards to make a baseline", path)
    if report.get("release") != this_release():
        for result in report["claims"]:
            _mark_origins(result)
    return report


def _mark_origins(result: Result) -> None:
    """As those of another release, whose own lines were not today's."""
    if (found := result["counterexample"]) and "origin" in found:
        found["origin"] = of_another_release(found["origin"])
    for entry in result["evidence"]:
        for fault in entry.get("record", {}).get("faults", []):
            fault["origin"] = of_another_release(fault["origin"])


def ran_under(result: Result, report: Report) -> dict[str, Any]:
    """The seed and profile of one claim. A known failure keeps those of its baseline."""
    return result.get("ran_under", {"seed": report["seed"], "profile": report["profile"]})


def compare_with_baseline(report: Report, baseline: Report) -> Report:
    """The report, with its `changes` and any `not_compared`."""
    earlier = {result["id"]: result for result in apply_rests_on(baseline["claims"])}
    changes = []
    for new in report["claims"]:
        old = earlier.get(new["id"])
        if old and old["verdict"] != "skipped":
            if change := _change(old, new, _how_weaker(old, baseline, new, report)):
                changes.append(change)
        elif new["verdict"] in FAILURES:
            changes.append(_newly_failing(new, "it did not run in the baseline"))
    report = {**report, "changes": changes}
    for name in earlier:
        if name in report["planned"]:
            continue
        if matches(name, report.get("patterns", [])):
            changes.append(Change(id=name, change="gone", detail="the baseline has it and this run does not"))
        else:
            report["not_compared"] = [*report.get("not_compared", []), name]
    return report


def _change(old: Result, new: Result, how_weaker: str) -> Change | None:
    """The most serious change of a claim that ran in the baseline."""
    name, was, now = new["id"], old["verdict"], new["verdict"]
    before = f"it was {'passing' if was in PASSES else was} in the baseline"
    if now == "skipped":
        return Change(id=name, change="weaker", detail="it ran in the baseline, and is now skipped")
    if now in FAILURES:
        if was != now:
            return _newly_failing(new, before)
        if unexcused := new_failure(old, new) if now == "refuted" else new_shortfall(old, new):
            return _newly_failing(new, f"{before}, but {unexcused}")
    if cost := worse_cost(old, new):
        return Change(id=name, change="worse", detail=cost)
    if how_weaker:
        return Change(id=name, change="weaker", detail=how_weaker)
    if now in FAILURES:
        if "flattened" in (old["counterexample"] or {}):  # report format 1
            before += ", which does not say what else failed; save a new one"
        return Change(id=name, change="known", detail=before)
    if was in FAILURES:
        return Change(id=name, change="mended", detail=f"{before}; save a new baseline to keep it so")
    return None


def _newly_failing(result: Result, detail: str) -> Change:
    is_refuted = result["verdict"] == "refuted"
    return Change(id=result["id"], change="refuted" if is_refuted else "inconclusive", detail=detail)


def _how_weaker(old: Result, baseline: Report, new: Result, report: Report) -> str:
    """The first way in which the claim now establishes less, or nothing."""
    filled_then, filled = baseline["implementations"], report.get("filled", report["implementations"])
    for role in old.get("under_test", old.get("roles", [])):
        if role in filled_then and role not in filled:
            return f"the baseline checked {filled_then[role]} as {role}, and this run does not"
    if (old["verdict"], new["verdict"]) == ("holds", "conditional"):
        return "it held, and is now conditional"
    then, now = ran_under(old, baseline), ran_under(new, report)
    if get_args(Profile).index(now["profile"]) < get_args(Profile).index(then["profile"]):
        return f"it ran under {now['profile']}, and under {then['profile']} in the baseline"
    losses = evidence_lost(old, new, is_same_profile=then["profile"] == now["profile"])
    return next(losses, "")
