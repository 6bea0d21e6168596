"""Compares the result of a claim with its result in a baseline.

A function that returns text gives the reason for the user, or nothing if it finds no change for the worse.
"""

from collections.abc import Iterator

from lemmacheck.engine.baselines.pairing import CheckKey, check_entries, match_checks
from lemmacheck.engine.baselines.terms import looser_in_case, looser_in_total
from lemmacheck.engine.kinds import kind_named
from lemmacheck.engine.origins import is_same_origin
from lemmacheck.engine.results import CheckRecord, Counterexample, Evidence, Result, repeats_alone

_ANSWERS = ("wrong_value", "requirement", "crash")  # the faults whose `got` is what the code did
_CHARACTERS_SHOWN = 80


def _matched_checks(old: Result, new: Result) -> list[tuple[Evidence | None, Evidence]]:
    """The evidence of each of today's checks, after that of the same check in the baseline."""
    later = check_entries(new["evidence"])
    earlier = match_checks([CheckKey.of(entry) for entry in later], check_entries(old["evidence"]))
    return list(zip(earlier, later, strict=True))


def has_recorded_faults(result: Result) -> bool:
    """Whether the run went on after its refutation, to find its other faults. Format 1 has none."""
    return any(entry.get("record", {}).get("faults") for entry in result["evidence"])


def is_same_fault(baseline: Result, new: Counterexample) -> bool:
    """Whether the stored input fails as it did. Format 1 has no origins, and then any failure is the same."""
    old = baseline["counterexample"]
    if not old or old.get("flattened") or not repeats_alone(old):
        return True
    if not is_same_origin(old.get("origin", ""), new.get("origin", "")):
        return False
    if old["fault"] in _ANSWERS and old["got"] != new["got"]:
        return False
    kinds = {entry["kind"] for entry in baseline["evidence"] if entry["check"] == old["check"]}
    return all(kind_named(kind).is_same_fault(old, new) for kind in kinds)


def new_failure(old: Result, new: Result) -> str:
    """Of two refuted results: what the baseline does not excuse."""
    stored, found = old["counterexample"], new["counterexample"]
    if not stored or not found:
        return ""
    is_same_case = all(
        stored.get(it) == found.get(it) for it in ("check", "input", "steps", "draws", "model")
    )
    if is_same_case and not is_same_fault(old, found):
        return "the stored input now fails in another way"
    for before, now in _matched_checks(old, new):
        if now.get("failed") and (worse := _new_failure_in_check(before, now, old)):
            return f"{now['check']} {worse}"
    is_still_failing = is_same_case or new.get("stored_input_fails") or not repeats_alone(stored)
    return "" if is_still_failing or has_recorded_faults(old) else "it now fails on another input"


def _new_failure_in_check(old: Evidence | None, new: Evidence, baseline: Result) -> str:
    """A check that the baseline did not run to its end is excused."""
    if not old:
        is_whole = has_recorded_faults(baseline) and not _is_unfinished(baseline)
        return "is new, and fails" if is_whole else ""
    then, now = old.get("record"), new.get("record")
    if not then or "faults" not in then:
        return ""
    if not then["faults"]:
        return "passed in the baseline, and now fails"
    if not now:
        return ""
    for fault in now.get("faults", []):
        is_known_origin = any(is_same_origin(it["origin"], fault["origin"]) for it in then["faults"])
        if fault.get("is_new") or not is_known_origin:
            return "has a fault that the baseline does not have"
    stored = baseline["counterexample"]
    if stored and not repeats_alone(stored):  # flaky code fails on other cases in every run
        return ""
    return "fails on cases that passed in the baseline" if _has_regressed(then, now) else ""


def _has_regressed(then: CheckRecord, now: CheckRecord) -> bool:
    passed = set(then.get("passing", "").split()) - set(then.get("failing", "").split())
    # A long list of cases has only its first digests stored.
    fails_more = then["digest"] == now["digest"] and now.get("failed", 0) > then.get("failed", 0)
    return fails_more or not passed.isdisjoint(now.get("failing", "").split())


def _is_unfinished(result: Result) -> bool:
    return any(entry.get("unfinished") for entry in result["evidence"])


def worse_cost(old: Result, new: Result) -> str:
    """What a kind of evidence counts as a regression, such as a cost that has doubled."""
    findings = (
        kind_named(now["kind"]).worse(before, now) for before, now in _matched_checks(old, new) if before
    )
    return next(filter(None, findings), "")


def new_shortfall(old: Result, new: Result) -> str:
    """Of two inconclusive results: a check that is newly inconclusive, or ran far fewer cases."""
    for before, now in _matched_checks(old, new):
        if now.get("unfinished") and not (before and before.get("unfinished")):
            return f"{now['check']} no longer finishes"
        if not _is_inconclusive(now):
            continue
        if not before or not _is_inconclusive(before):
            return f"{now['check']} now falls short too"
        if 10 * now["cases"] < before["cases"]:
            return f"{now['check']} ran {now['cases']:,} cases, and {before['cases']:,} then"
    return ""


def _is_inconclusive(entry: Evidence) -> bool:
    return bool(entry.get("falls_short") or entry.get("unfinished"))


def declines_old_failures(old: Result, new: Result) -> bool:
    """Whether the code passes by declining most of the cases that it failed."""
    declined = sum(entry.get("record", {}).get("dodged", 0) for entry in new["evidence"])
    failed = sum(len(entry.get("record", {}).get("failing", "").split()) for entry in old["evidence"])
    return 2 * declined > failed


def evidence_lost(old: Result, new: Result, *, is_same_profile: bool) -> Iterator[str]:
    """Each way in which the claim asks less than it did."""
    pairs = _matched_checks(old, new)
    # Right code may well decline large cases that the wrong code before it answered at random.
    may_decline = bool(old["counterexample"]) and not new["counterexample"]
    for before, now in pairs:
        if before and "record" in now:
            losses = _lost_in_check(before, now, is_same_profile, may_decline)
            yield from (f"in {now['check']}, {loss}" for loss in losses)
    if _is_unfinished(new):
        if has_recorded_faults(old) and not _is_unfinished(old):
            yield "its checks no longer all finish"
    elif "error" not in new and (not new["counterexample"] or has_recorded_faults(new)):
        kept = [id(before) for before, _ in pairs]
        for entry in check_entries(old["evidence"]):
            if id(entry) not in kept and entry["premise_met"]:
                on = f" on {CheckKey.of(entry).instance}" if "instance" in entry else ""
                yield f"its {CheckKey.of(entry).kind} check {entry['check']}{on} is gone"


def _lost_in_check(old: Evidence, new: Evidence, is_same_profile: bool, may_decline: bool) -> Iterator[str]:
    if new.get("draws", 0) < old.get("draws", 0):
        yield f"the draws fell from {old['draws']:,} to {new.get('draws', 0):,}"
    if loss := kind_named(new["kind"]).weaker(old, new):
        yield loss
    if not (then := old.get("record")):
        return
    now = new["record"]
    if now["listed"] < then["listed"]:
        yield f"the listed cases fell from {then['listed']:,} to {now['listed']:,}"
    is_same_cases = then["digest"] == now["digest"]
    if not may_decline and (is_same_cases or "draws" not in new) and now["answered"] < then["answered"]:
        yield f"the cases answered fell from {then['answered']:,} to {now['answered']:,}"
    if is_same_profile or not now.get("by_profile"):
        yield from _lost_in_sample(then, now, may_decline)
        yield from looser_in_total(then["terms"], now["terms"], is_same_cases=is_same_cases)


def _lost_in_sample(then: CheckRecord, now: CheckRecord, may_decline: bool) -> Iterator[str]:
    """What became of the baseline's sample, if this run has tried it. Under `merge` it may not have."""
    if now.get("retried_for") != then["digest"]:
        return
    for stored, retried in zip(then["sample"], now.get("retried", []), strict=False):
        case = _shorten(stored["case"])
        if retried["outcome"] == "lost":
            yield f"the strategies no longer draw {case}"
        elif retried["outcome"] == "unanswered" and not may_decline:
            yield f"{case} is now declined, or outside the premise"
        elif "terms" in retried:
            is_whole = retried["outcome"] == "passed"
            yield from looser_in_case(
                stored.get("terms", {}), retried["terms"], then["terms"], now["terms"], is_whole
            )


def _shorten(text: str) -> str:
    if len(text) <= _CHARACTERS_SHOWN:
        return text
    return f"{text[:_CHARACTERS_SHOWN]}… ({len(text):,} characters)"
