"""What got worse, or better, since an earlier report."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, get_args

from lemmacheck.engine.results import FAILURES, PASSES, Profile, Result
from lemmacheck.errors import InputError
from lemmacheck.reports.foundations import on_their_foundations
from lemmacheck.reports.reading import read_report
from lemmacheck.reports.regressions import evidence_lost, new_failure, new_shortfall, worse_though_it_holds
from lemmacheck.reports.report import Change, Report


def read_baseline(path: Path, shard: str | None = None) -> Report:
    """For a whole run, or for this shard of one."""
    report = read_report(path)
    if report["partial"]:
        raise InputError("is the partial report of a run that was cut short, and cannot be a baseline", path)
    if report.get("replayed") or not report["claims"]:
        raise InputError("is not the report of a check, and cannot be a baseline", path)
    if report.get("shard", "1/1") not in ("1/1", shard):
        raise InputError(f"is only shard {report['shard']}; merge the shards to make a baseline", path)
    return report


def compared(report: Report, baseline: Report) -> Report:
    """The report, with its `changes`."""
    earlier = {result["id"]: result for result in on_their_foundations(baseline["claims"])}
    changes = []
    for new in report["claims"]:
        old = earlier.get(new["id"])
        if old and old["verdict"] != "skipped":
            change = _change(old, new, _loss(old, baseline, new, report))
        else:
            change = (
                (new["verdict"], "it did not run in the baseline") if new["verdict"] in FAILURES else None
            )
        if change:
            changes.append(Change(id=new["id"], change=change[0], detail=change[1]))
    missing = [name for name in earlier if name not in report["planned"]]
    patterns = report.get("patterns", ["*"])
    gone = [name for name in missing if any(name == it or fnmatchcase(name, it) for it in patterns)]
    if not_compared := [name for name in missing if name not in gone]:
        report = {**report, "not_compared": not_compared}
    changes += [
        Change(id=name, change="gone", detail="the baseline has it and this run does not") for name in gone
    ]
    return {**report, "changes": changes}


def _change(old: Result, new: Result, loss: str) -> tuple[Any, str] | None:
    was, now = old["verdict"], new["verdict"]
    since = f"it was {'passing' if was in PASSES else was} in the baseline"
    if now == "skipped":
        return "weaker", "it ran in the baseline, and is now skipped"
    if now not in PASSES:
        if was != now:
            return now, since
        if now == "refuted" and (worse := new_failure(old, new)):
            return now, f"{since}, but {worse}"
        if now == "inconclusive" and (worse := new_shortfall(old, new)):
            return now, f"{since}, but {worse}"
    if worse := worse_though_it_holds(old, new):
        return "worse", worse
    if loss:
        return "weaker", loss
    if now not in PASSES:
        is_vague = now == "refuted" and "flattened" in (old["counterexample"] or {})
        return "known", f"{since}, which does not say what else failed; save a new one" if is_vague else since
    return None if was in PASSES else ("mended", f"{since}; save a new baseline to keep it so")


def _loss(old: Result, baseline: Report, new: Result, report: Report) -> str:
    filled_then, filled = baseline["implementations"], report.get("filled", report["implementations"])
    for role in old.get("under_test", old.get("roles", [])):
        if role in filled_then and role not in filled:
            return f"the baseline checked {filled_then[role]} as {role}, and this run does not"
    if (old["verdict"], new["verdict"]) == ("holds", "conditional"):
        return "it held, and is now conditional"
    then, now = ran_under(old, baseline), ran_under(new, report)
    if get_args(Profile).index(now["profile"]) < get_args(Profile).index(then["profile"]):
        return f"it ran under {now['profile']}, and under {then['profile']} in the baseline"
    return next(
        evidence_lost(old, new, is_repeat=then == now, is_same_profile=then["profile"] == now["profile"]), ""
    )


def ran_under(result: Result, report: Report) -> dict[str, Any]:
    return result.get("ran_under", {"seed": report["seed"], "profile": report["profile"]})
