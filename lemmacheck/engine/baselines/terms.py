"""The terms of a promise: its limits, rates and tolerances. A claim is weaker if one has loosened.

A term may depend on the case, as the limit of `count` does. So it is compared on the few cases of the
baseline's sample, and as a sum over all the cases if both runs had the same ones.
"""

import math
from collections.abc import Iterator, Mapping

from lemmacheck.engine.results import StoredTerm
from lemmacheck.engine.state import TOLERANCE, PromiseTerm

_TERMS_KEPT = 32


def add_term(stored: dict[str, StoredTerm], name: str, term: PromiseTerm, digest: int) -> None:
    if name not in stored and len(stored) < _TERMS_KEPT:
        stored[name] = StoredTerm(weaker_if=term.weaker_if, slack=term.slack, cases=0, total=0)
    if entry := stored.get(name):
        entry["cases"] += digest
        entry["total"] += term.value


def looser_in_case(
    before: Mapping[str, float],
    now: Mapping[str, float],
    stored_before: Mapping[str, StoredTerm],
    stored_now: Mapping[str, StoredTerm],
    has_passed: bool,
) -> Iterator[str]:
    """In words, how the terms of one case ask less. One that has failed may not have come to them all."""
    for name, value in before.items():
        is_unsteady = name in stored_now and stored_now[name].get("unsteady")
        is_comparable = name in now and name in stored_before and not is_unsteady
        if is_comparable and _is_weaker(stored_before[name], value, now[name]):
            yield f"{name} went from {value:,.6g} to {now[name]:,.6g}"
    gone = before.keys() - now.keys() - stored_now.keys()
    if has_passed:
        yield from _added_and_removed(gone, now.keys() - before.keys() - stored_before.keys())


def looser_in_total(
    before: Mapping[str, StoredTerm], now: Mapping[str, StoredTerm], *, is_same_cases: bool
) -> Iterator[str]:
    for name, old in before.items():
        is_comparable = name in now and now[name]["cases"] == old["cases"] and not now[name].get("unsteady")
        if is_comparable and _is_weaker(old, old["total"], now[name]["total"]):
            yield f"{name} is {old['weaker_if']} on some cases"
    if is_same_cases:
        yield from _added_and_removed(before.keys() - now.keys(), now.keys() - before.keys())


def _added_and_removed(gone: set[str], new: set[str]) -> Iterator[str]:
    yield from (f"{name} is gone" for name in sorted(gone) if not name.startswith(TOLERANCE))
    if not any(name.startswith(TOLERANCE) for name in gone):  # else it may only have been renamed
        yield from (f"{name} is new" for name in sorted(new) if name.startswith(TOLERANCE))


def _is_weaker(term: StoredTerm, before: float, now: float) -> bool:
    moved = now > before if term["weaker_if"] == "larger" else now < before
    return moved and not math.isclose(before, now, rel_tol=term["slack"] + 1e-12)
