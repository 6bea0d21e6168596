"""How one claim's result is worse, or weaker, than its result in a baseline.

It is worse if a case that passed then fails now, or if it has a fault that it did not have. It is weaker if
it asks less: of fewer cases, or by a looser promise. Nothing here counts the guided cases, or coverage.
"""

from collections.abc import Iterator

from lemmacheck.engine.baselines.pairing import CheckKey, of_checks, partners
from lemmacheck.engine.baselines.terms import loosened, loosened_in_total
from lemmacheck.engine.kinds import kind_named
from lemmacheck.engine.results import CheckRecord, Counterexample, Evidence, Result, repeats_alone

_ANSWERS = ("wrong_value", "requirement", "crash")  # the faults whose `got` is what the code did
_CHARACTERS_SHOWN = 80


def _pairs(old: Result, new: Result) -> list[tuple[Evidence | None, Evidence]]:
    later = of_checks(new["evidence"])
    earlier = partners([CheckKey.of(entry) for entry in later], of_checks(old["evidence"]))
    return list(zip(earlier, later, strict=True))


def knows_its_faults(result: Result) -> bool:
    """Whether the run went on after its refutation. Those of format 1 count as if they had not."""
    return any(entry.get("record", {}).get("faults") for entry in result["evidence"])


def is_same_fault(result_then: Result, new: Counterexample) -> bool:
    """Whether the stored input fails as it did. Format 1 has no origins, and then any failure is the same."""
    old = result_then["counterexample"]
    if not old or old.get("flattened") or not repeats_alone(old):
        return True
    if old.get("origin") != new.get("origin") or (old["fault"] in _ANSWERS and old["got"] != new["got"]):
        return False
    kinds = {entry["kind"] for entry in result_then["evidence"] if entry["check"] == old["check"]}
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
    for before, now in _pairs(old, new):
        if now.get("failed") and (worse := _new_in_check(before, now, old)):
            return f"{now['check']} {worse}"
    is_still_failing = is_same_case or new.get("stored_input_fails") or not repeats_alone(stored)
    return "" if is_still_failing or knows_its_faults(old) else "it now fails on another input"


def _new_in_check(old: Evidence | None, new: Evidence, result_then: Result) -> str:
    """A check that the baseline did not run to its end is excused."""
    if not old:
        is_whole = knows_its_faults(result_then) and not _unfinished(result_then)
        return "is new, and fails" if is_whole else ""
    then, now = old.get("record"), new.get("record")
    if not then or "faults" not in then:
        return ""
    if not then["faults"]:
        return "passed in the baseline, and now fails"
    if not now:
        return ""
    origins = {fault["origin"] for fault in then["faults"]}
    if any(fault.get("is_new") or fault["origin"] not in origins for fault in now.get("faults", [])):
        return "has a fault that the baseline does not have"
    is_steady = all(map(repeats_alone, filter(None, [result_then["counterexample"]])))
    return "fails on cases that passed in the baseline" if is_steady and _has_regressed(then, now) else ""


def _has_regressed(then: CheckRecord, now: CheckRecord) -> bool:
    passed = set(then.get("passing", "").split()) - set(then.get("failing", "").split())
    # A long list of cases has only its first digests stored.
    fails_more = then["digest"] == now["digest"] and now.get("failed", 0) > then.get("failed", 0)
    return fails_more or not passed.isdisjoint(now.get("failing", "").split())


def _unfinished(result: Result) -> bool:
    return any(entry.get("unfinished") for entry in result["evidence"])


def worse_though_it_holds(old: Result, new: Result) -> str:
    """What a kind of evidence counts as a regression, such as a cost that has doubled."""
    findings = (kind_named(now["kind"]).worse(before, now) for before, now in _pairs(old, new) if before)
    return next(filter(None, findings), "")


def new_shortfall(old: Result, new: Result) -> str:
    """Of two inconclusive results: a check that falls short now, and did not fall short so then."""
    for before, now in _pairs(old, new):
        if now.get("unfinished") and not (before and before.get("unfinished")):
            return f"{now['check']} no longer finishes"
        if now.get("falls_short") and not (
            before and (before.get("falls_short") or before.get("unfinished"))
        ):
            return f"{now['check']} now falls short too"
        if (
            before
            and (now.get("unfinished") or now.get("falls_short"))
            and 10 * now["cases"] < before["cases"]
        ):
            return f"{now['check']} ran {now['cases']:,} cases, and {before['cases']:,} then"
    return ""


def dodges_its_failures(old: Result, new: Result) -> bool:
    """Whether the code passes by declining most of the cases that it failed."""
    dodged = sum(entry.get("record", {}).get("dodged", 0) for entry in new["evidence"])
    failed = sum(len(entry.get("record", {}).get("failing", "").split()) for entry in old["evidence"])
    return 2 * dodged > failed


def evidence_lost(old: Result, new: Result, *, is_repeat: bool, is_same_profile: bool) -> Iterator[str]:
    """`is_repeat` says that both ran under one seed and profile."""
    pairs = _pairs(old, new)
    # Right code may well decline large cases that the wrong code before it answered at random.
    may_decline = bool(old["counterexample"]) and not new["counterexample"]
    for before, now in pairs:
        if before and "record" in now:
            losses = _lost_in_check(before, now, is_repeat, is_same_profile, may_decline)
            yield from (f"in {now['check']}, {loss}" for loss in losses)
    if _unfinished(new):
        if knows_its_faults(old) and not _unfinished(old):
            yield "its checks no longer all finish"
    elif "error" not in new and (not new["counterexample"] or knows_its_faults(new)):
        kept = [id(before) for before, _ in pairs]
        for entry in of_checks(old["evidence"]):
            if id(entry) not in kept and entry["premise_met"]:
                on = f" on {CheckKey.of(entry).instance}" if "instance" in entry else ""
                yield f"its {CheckKey.of(entry).kind} check {entry['check']}{on} is gone"


def _lost_in_check(
    old: Evidence, new: Evidence, is_repeat: bool, is_same_profile: bool, may_decline: bool
) -> Iterator[str]:
    if new.get("draws", 0) < old.get("draws", 0):
        yield f"the draws fell from {old['draws']:,} to {new.get('draws', 0):,}"
    if loss := kind_named(new["kind"]).weaker(old, new, is_repeat):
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
        yield from loosened_in_total(then["terms"], now["terms"], is_same_cases=is_same_cases)


def _lost_in_sample(then: CheckRecord, now: CheckRecord, may_decline: bool) -> Iterator[str]:
    """A run that had no baseline, or another one, has tried none of these."""
    if now.get("retried_for") != then["digest"]:
        return
    for stored, retried in zip(then["sample"], now.get("retried", []), strict=False):
        case = _shortened(stored["case"])
        if retried["outcome"] == "lost":
            yield f"the strategies no longer draw {case}"
        elif retried["outcome"] == "unanswered" and not may_decline:
            yield f"{case} is now declined, or outside the premise"
        elif "terms" in retried:
            is_whole = retried["outcome"] == "passed"
            yield from loosened(
                stored.get("terms", {}), retried["terms"], then["terms"], now["terms"], is_whole
            )


def _shortened(text: str) -> str:
    return (
        text if len(text) <= _CHARACTERS_SHOWN else f"{text[:_CHARACTERS_SHOWN]}… ({len(text):,} characters)"
    )
