"""Evidence by proof: on no path through the code did z3 find a counterexample."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from lemmacheck.engine.kinds import Call, Kind, plural
from lemmacheck.engine.results import Counterexample, Evidence, Summary
from lemmacheck.engine.signals import PremiseUnmet, Refutation, Undecided
from lemmacheck.engine.state import running


class Proof(Kind):
    name, rank = "proof", 10
    shrink_steps = 60
    leading_parameters = ("unknown",)

    def judge(self, call: Call) -> None:
        if call.stored and "model" in call.stored:
            _run_on(call, call.stored["model"])
            return
        try:
            from lemmacheck.engine.proofs.explorer import explore

            outcome = explore(call.check)
        except Exception as error:  # the code's own errors end a path, and never come this far
            raise Undecided(f"no proof: {_own_failure(error)}") from error
        call.findings |= {"paths": outcome.paths, "left_to_reader": outcome.left_to_reader}
        call.findings["all_sizes"] = outcome.is_for_all_sizes and not outcome.refusal
        if outcome.counterexample is not None:
            _run_on(call, outcome.counterexample)
            raise Undecided("no proof: the same plain values fail on one run and pass on the next")
        running.record.add(outcome.record)
        if outcome.refusal:
            raise Undecided(f"no proof: {outcome.refusal}")
        if "declined" in outcome.endings:
            if "concluded" in outcome.endings:
                raise Undecided("no proof: the code declines some values, by NotImplementedError")
            raise NotImplementedError
        if "concluded" not in outcome.endings:
            raise PremiseUnmet

    def summary(self, findings: Sequence[Mapping[str, Any]], false_alarm: float) -> Summary:
        summary: Summary = {"paths": sum(found["paths"] for found in findings)}
        left = [found["left_to_reader"] for found in findings]
        if left and None not in left:
            summary["left_to_reader"] = "; ".join(dict.fromkeys(filter(None, left)))
        elif findings and all(found["all_sizes"] for found in findings):
            summary["all_sizes"] = True
        return summary

    def figures(self, entry: Evidence) -> list[str]:
        cases, *others = super().figures(entry)
        paths = [plural(entry["paths"], "path")] if "paths" in entry else []
        return [cases, *paths, *others]

    def describe(self, entry: Evidence) -> str:
        text = super().describe(entry)
        if "left_to_reader" in entry:
            left = entry["left_to_reader"]
            return f"{text}; one step" + (f"; left to the reader: {left}" if left else "")
        return f"{text}; for all sizes" if entry.get("all_sizes") else text

    def label(self, entries: Sequence[Evidence]) -> str:
        if any(map(_is_for_all_sizes, entries)):
            return "proof (all sizes)"
        return "proof (one step)" if any("left_to_reader" in entry for entry in entries) else "proof"

    def story(self, found: Counterexample) -> list[tuple[str, str]]:
        return [("model", json.dumps(found["model"], ensure_ascii=False))] if "model" in found else []

    def cases_to_spare(self, cases: int) -> float:
        return 0

    def weaker(self, old: Evidence, new: Evidence, is_repeat: bool) -> str:
        if new.get("all_sizes") or not (old.get("all_sizes") or "left_to_reader" in old):
            return ""
        if "left_to_reader" not in new or (_is_for_all_sizes(old) and new["left_to_reader"]):
            return "it no longer covers all sizes"
        return ""


def _is_for_all_sizes(entry: Evidence) -> bool:
    """An older report has `all_sizes` on the author's word too, mostly with what is left to the reader."""
    return bool(entry.get("all_sizes")) and "left_to_reader" not in entry


def _own_failure(error: Exception) -> str:
    """z3 needs a few hundred megabytes, and says little when it does not get them."""
    what = f"{type(error).__name__}: {error}".rstrip(": ")
    if isinstance(error, MemoryError | ImportError | OSError) or type(error).__module__.startswith("z3"):
        return f"z3 could not load or run, perhaps because it is out of memory ({what})"
    return f"the prover itself failed ({what})"


def _run_on(call: Call, model: dict[str, Any]) -> None:
    from lemmacheck.engine.proofs.unknowns import Unknowns, as_bit, conclusion_of

    call.details["model"] = model
    if not as_bit(conclusion_of(call.check, Unknowns(model))):
        raise Refutation("z3 found values that break it", True, False, fault="proof")


KIND = Proof()
