"""Evidence by proof: on no path through the code did z3 find a counterexample."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from lemmacheck.engine.exceptions import PremiseUnmet, Refutation, Undecided
from lemmacheck.engine.kinds import CheckCall, Kind, plural
from lemmacheck.engine.results import Counterexample, Evidence, EvidenceSummary
from lemmacheck.engine.state import active

if TYPE_CHECKING:
    from lemmacheck.engine.proofs.exploration.endings import Exploration

UNSTEADY = "no proof: the same plain values fail on one run and pass on the next"


class Proof(Kind):
    name, rank = "proof", 10
    shrink_steps = 60
    leading_parameters: tuple[str, ...] = ("unknown",)

    def judge(self, call: CheckCall) -> None:
        if call.stored and "model" in call.stored:
            _run_on(call, call.stored["model"])
            return
        with own_failures_undecided():
            from lemmacheck.engine.proofs.exploration.explorer import explore

            found = explore(call.check)
        if found.counterexample is not None:
            call.findings |= findings_of(found)
            _run_on(call, found.counterexample)
            raise Undecided(UNSTEADY)
        conclude(call, found)

    def summary(self, findings: Sequence[Mapping[str, Any]], false_alarm: float) -> EvidenceSummary:
        summary: EvidenceSummary = {"paths": sum(found["paths"] for found in findings)}
        left = [found["left_to_reader"] for found in findings]
        if left and None not in left:
            summary["left_to_reader"] = "; ".join(dict.fromkeys(filter(None, left)))
        elif findings and all(found["all_sizes"] for found in findings):
            summary["all_sizes"] = True
        if sizes := [found["up_to"] for found in findings if found.get("up_to") is not None]:
            summary["up_to"] = min(sizes)
        return summary

    def figures(self, entry: Evidence) -> list[str]:
        # A case that is refused may well meet the premise, so this counts what was proved instead.
        cases, *others = super().figures({**entry, "premise_met": entry["cases"]})
        if (decided := entry.get("premise_met", entry["cases"])) + entry.get("declined", 0) < entry["cases"]:
            others.insert(0, f"{decided - entry.get('failed', 0):,} proved")
        paths = [plural(entry["paths"], "path")] if "paths" in entry else []
        return [cases, *paths, *others]

    def describe(self, entry: Evidence) -> str:
        text = super().describe(entry)
        if entry.get("failed") or entry.get("falls_short"):
            return f"not proved for {text}"
        if "left_to_reader" in entry:
            left = entry["left_to_reader"]
            return f"{text}; one step" + (f"; left to the reader: {left}" if left else "")
        if "up_to" in entry:
            return f"{text}; up to {plural(entry['up_to'], 'item')}"
        return f"{text}; for all sizes" if entry.get("all_sizes") else text

    def label(self, entries: Sequence[Evidence]) -> str:
        if any(map(_is_for_all_sizes, entries)):
            return "proof (all sizes)"
        if sizes := [entry["up_to"] for entry in entries if "up_to" in entry]:
            return f"proof (up to {plural(min(sizes), 'item')})"
        return "proof (one step)" if any("left_to_reader" in entry for entry in entries) else "proof"

    def failure_lines(self, found: Counterexample) -> list[tuple[str, str]]:
        return [("model", json.dumps(found["model"], ensure_ascii=False))] if "model" in found else []

    def weaker(self, old: Evidence, new: Evidence) -> str:
        # Any change to the code can move the size that fits the budget a little.
        if "up_to" in new and 2 * new["up_to"] <= old.get("up_to", math.inf):
            return f"it is now proved only up to {plural(new['up_to'], 'item')}"
        if new.get("all_sizes") or not (old.get("all_sizes") or "left_to_reader" in old):
            return ""
        if "left_to_reader" not in new or (_is_for_all_sizes(old) and new["left_to_reader"]):
            return "it no longer covers all sizes"
        return ""


def _is_for_all_sizes(entry: Evidence) -> bool:
    """An older report has `all_sizes` on the author's word too, mostly with what is left to the reader."""
    return bool(entry.get("all_sizes")) and "left_to_reader" not in entry


@contextmanager
def own_failures_undecided() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the code's own errors end a path, and never come this far
        raise Undecided(f"no proof: {_own_failure(error)}") from error


def findings_of(found: "Exploration") -> dict[str, Any]:
    all_sizes = found.is_for_all_sizes and not found.refusal
    return {"paths": found.paths, "left_to_reader": found.left_to_reader, "all_sizes": all_sizes}


def conclude(call: CheckCall, found: "Exploration") -> None:
    """Of an exploration that found no counterexample. It returns only if that is a proof."""
    call.findings |= findings_of(found)
    active.record.add(found.record)
    if found.refusal:
        raise Undecided(f"no proof: {found.refusal}")
    if "declined" in found.endings:
        if "concluded" in found.endings:
            raise Undecided("no proof: the code declines some values, by NotImplementedError")
        raise NotImplementedError
    if "concluded" not in found.endings:
        raise PremiseUnmet


def _own_failure(error: Exception) -> str:
    """z3 needs a few hundred megabytes, and says little when it does not get them."""
    what = f"{type(error).__name__}: {error}".rstrip(": ")
    if isinstance(error, MemoryError | ImportError | OSError) or type(error).__module__.startswith("z3"):
        return f"z3 could not load or run, perhaps because it is out of memory ({what})"
    return f"the prover itself failed ({what})"


def _run_on(call: CheckCall, model: dict[str, Any]) -> None:
    from lemmacheck.engine.proofs.unknowns import Unknowns, as_bit, conclusion_of

    call.details["model"] = model
    if not as_bit(conclusion_of(call.check, Unknowns(model))):
        raise Refutation("z3 found values that break it", True, False, fault="proof")


KIND = Proof()
