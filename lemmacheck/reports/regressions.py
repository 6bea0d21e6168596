"""How one claim's result is worse than its result in a baseline."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lemmacheck.engine.kinds import all_kinds, kind_named
from lemmacheck.engine.results import Counterexample, Evidence, Result, repeats_alone
from lemmacheck.engine.terms import Witness, loosened

Key = tuple[str, str, str, int]  # a check, its kind and instance, and which of the checks that share these


def _by_key(result: Result) -> dict[Key, Evidence]:
    entries, seen = {}, Counter[tuple[str, str, str]]()
    for entry in result["evidence"]:
        key: tuple[str, str, str] = (
            entry.get("check", ""),
            entry.get("planned_kind") or entry["kind"],
            Path(entry.get("instance", "")).name,
        )
        entries[*key, seen[key]] = entry
        seen[key] += 1
    return entries


def _met(entry: Evidence) -> int:
    return int(entry["premise_met" if "premise_met" in entry else "cases"])


def _has_failed(entry: Evidence, result: Result) -> bool:
    if "cases_digest" in entry or "failed" in entry:
        return bool(entry.get("failed"))
    found = result["counterexample"]
    return bool(found and found["check"] == entry.get("check"))


def _is_whole(entry: Evidence, result: Result) -> bool:
    """Whether the check ran on all its cases."""
    return not entry.get("unfinished") and (result.get("surveyed", False) or not _has_failed(entry, result))


def excused_cases(old: Result) -> dict[str, list[str]]:
    """For each check that the baseline ran whole, the digests of the cases that failed."""
    excused: dict[str, list[str]] = {}
    for entry in old["evidence"]:
        if _is_whole(entry, old):
            excused.setdefault(entry.get("check", ""), []).extend(entry.get("failing", "").split())
    return excused


def witnesses_of(old: Result) -> dict[str, dict[str, list[Witness]]]:
    """By check and term."""
    witnesses: dict[str, dict[str, list[Witness]]] = {}
    for entry in old["evidence"]:
        for name, term in entry.get("terms", {}).items():
            witnesses.setdefault(entry.get("check", ""), {}).setdefault(name, []).extend(term["witnesses"])
    return witnesses


def _wording(text: str) -> str:
    """Without its figures, and without the place of an error."""
    return re.sub(r"\(\S+, line \d+\)$|0x\w+|\d[\d.,]*", "", text)


def is_same_fault(old: Counterexample, new: Counterexample) -> bool:
    """Whether one input fails as it did. The line of an error may move, and its text may change."""
    if old["message"].startswith("it raised"):
        is_same_assert = "values" not in old or old["values"].keys() == new.get("values", {}).keys()
        if old["got"] == "AssertionError":
            return is_same_assert and _wording(old["message"]) == _wording(new["message"])
        return bool(new["message"].startswith("it raised") and old["got"] == new["got"])
    return any(
        kind.is_same_fault(old, new)
        for kind in all_kinds().values()
        if kind.has_false_alarms == ("false_alarm" in old)
    )


def new_failure(old: Result, new: Result) -> str:
    """A known failure excuses only what failed then. A check that the baseline never reached is excused."""
    stored, found = old["counterexample"], new["counterexample"]
    if not stored or not found:
        return ""
    is_steady = repeats_alone(stored)
    is_same_case = (stored["check"], stored["input"]) == (found["check"], found["input"])
    if is_steady and is_same_case and not is_same_fault(stored, found):
        return "the stored input now fails in another way"
    earlier = _by_key(old)
    for key, entry in _by_key(new).items():
        if not entry.get("failed"):
            continue
        if (before := earlier.get(key)) is None:
            if old.get("surveyed"):
                return f"the new check {key[0]} fails"
        elif _is_whole(before, old) and (more := _more_failures(before, entry, is_steady)):
            return f"{key[0]} {more}"
        elif is_steady and _fails_sooner(before, entry):
            return f"{key[0]} fails on cases that passed in the baseline"
    return ""


def _fails_sooner(old: Evidence, new: Evidence) -> bool:
    """A check that a crash cut short still says how many cases passed before it."""
    if "failed" not in old and old.get("planned_kind", old["kind"]) != "exhaustive":
        return False  # release 0.1.0 drew other cases
    passed_then = old.get("before_failure", old["cases"] if old.get("unfinished") else old["cases"] - 1)
    return "failing" not in old and bool(
        new["before_failure" if "before_failure" in new else "cases"] < passed_then
    )


def _more_failures(old: Evidence, new: Evidence, is_steady: bool) -> str:
    before, now = old.get("failed", 0), new["failed"]
    if not before:
        return "passed in the baseline, and now fails"
    # Drawn cases differ with the version of Hypothesis, and then only the shares can be compared.
    if (
        is_steady
        and "failing" in new
        and ("draws" not in new or old.get("cases_digest") == new.get("cases_digest"))
    ):
        named_before, named_now = set(old.get("failing", "").split()), set(new.get("failing", "").split())
        are_all_named = len(named_before) >= before
        is_worse = now > before or (are_all_named and not named_now <= named_before)
    else:
        expected = before * new["cases"] / max(old["cases"], 1)
        is_worse = now > expected + 5 * math.sqrt(expected) + 5
    return f"fails on cases that passed in the baseline: {now:,} fail, and {before:,} did" if is_worse else ""


def dodges_its_failures(old: Result, new: Result) -> bool:
    """Whether the code passes by declining most of the cases that it failed, or just those."""
    dodged = sum(it.get("dodged", 0) for it in new["evidence"])
    failed = sum(it.get("failed", 0) for it in old["evidence"])
    unanswered_then, unanswered = (
        sum(it["cases"] - _met(it) for it in result["evidence"] if "cases_digest" in it)
        for result in (old, new)
    )
    return dodged > 0 and (2 * dodged > failed or dodged >= unanswered - unanswered_then)


def is_same_shortfall(old: Result, new: Result) -> bool:
    """Whether two inconclusive results are so for one reason, whatever its figures."""
    cases_then, cases_now = (sum(entry["cases"] for entry in result["evidence"]) for result in (old, new))
    return _wording(old.get("reason", "")) == _wording(new.get("reason", "")) and 10 * cases_now >= cases_then


def evidence_lost(old: Result, new: Result, *, is_repeat: bool, is_same_profile: bool) -> Iterator[str]:
    """`is_repeat` says that both ran under one seed and profile, and so on the same cases."""
    earlier, later = _by_key(old), _by_key(new)
    for key in [key for key in later if key not in earlier]:  # a check may have been renamed
        if was := next((it for it in earlier if it not in later and it[1:3] == key[1:3]), None):
            later[was] = later.pop(key)
    for key, before in earlier.items():
        if (now := later.get(key)) and not now.get("unfinished"):
            yield from (
                f"in {key[0]}, {loss}" for loss in _lost_in_check(before, now, is_repeat, is_same_profile)
            )
    if any(entry.get("unfinished") for entry in new["evidence"]):
        if not any(entry.get("unfinished") for entry in old["evidence"]) and old.get("surveyed"):
            yield "its checks no longer all finish"
        return
    if lost := {key[2] for key in earlier} - {key[2] for key in later} - {""}:
        yield f"it no longer runs on {', '.join(sorted(lost))}"
    if new["counterexample"] and not new.get("surveyed"):
        return
    # Right code may well decline large cases that the wrong code before it answered at random.
    is_mended = bool(old["counterexample"]) and not new["counterexample"]
    for kind in all_kinds().values():
        yield from _lost_of_kind(kind.name, old, new, is_repeat and not is_mended)
    gone = [key for key in earlier.keys() - later.keys() if _met(earlier[key])]
    if len(gone) > len(later.keys() - earlier.keys()):  # else it may be of another kind now
        yield f"its check {min(gone)[0]} is gone"


def _lost_in_check(old: Evidence, new: Evidence, is_repeat: bool, is_same_profile: bool) -> Iterator[str]:
    kind = kind_named(new["kind"])
    if "cases_digest" in old and "cases_digest" in new:
        cases = _met(old) - old.get("steered", 0), _met(new) - new.get("steered", 0)
        if is_same_profile or not new.get("by_profile"):
            yield from loosened(old.get("terms", {}), new.get("terms", {}), cases=cases, is_repeat=is_repeat)
        if new.get("draws", math.inf) < old.get("draws", 0):
            yield f"the draws fell from {old['draws']:,} to {new['draws']:,}"
        if (
            "draws" not in old
            and "draws" not in new
            and new["cases"] < old["cases"] - kind.cases_to_spare(old["cases"])
        ):
            yield f"the cases fell from {old['cases']:,} to {new['cases']:,}"
    if loss := kind.weaker(old, new, is_repeat):
        yield loss


def _lost_of_kind(name: str, old: Result, new: Result, is_repeat: bool) -> Iterator[str]:
    before, now = (
        [it for it in result["evidence"] if it.get("planned_kind", it["kind"]) == name]
        for result in (old, new)
    )
    met_before, met = sum(map(_met, before)), sum(map(_met, now))
    declined_before, declined = (sum(it.get("declined", 0) for it in entries) for entries in (before, now))
    if met_before and not met:
        yield f"its {name} evidence is gone"
    elif met < met_before - kind_named(name).cases_to_spare(met_before):
        yield f"its {name} evidence fell from {met_before} cases to {met}"
    elif is_repeat and declined > declined_before and met < met_before:
        yield f"the code declines {declined} {name} cases, and declined {declined_before} in the baseline"
