"""Exhaustive evidence: every case of the scope ran, and a promise about chance was computed exactly."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from lemmacheck.engine.kinds import CheckCall, Kind, plural
from lemmacheck.engine.results import Evidence, EvidenceSummary


class Exhaustive(Kind):
    name, rank = "exhaustive", 20
    takes_strategies = False

    def judge(self, call: CheckCall) -> None:
        returned = call.check()
        if _is_a_promise(returned):
            self._judge_promise(call, returned)
        else:
            self.judge_returned(returned)

    def _judge_promise(self, call: CheckCall, promise: Any) -> None:
        from lemmacheck.engine.chance.exact.judging import judge_exactly
        from lemmacheck.engine.chance.exact.set_up import require_fixed_set_up
        from lemmacheck.engine.chance.refutations import BrokenPromise

        promise.record_terms()
        try:
            findings = judge_exactly(promise)
        except BrokenPromise as broken:
            call.details["effect"] = broken.effect
            raise
        require_fixed_set_up(call.check)
        call.findings |= findings

    def summary(self, findings: Sequence[Mapping[str, Any]], false_alarm: float) -> EvidenceSummary:
        if not findings:
            return {}
        walked = {
            "outcomes": sum(it["outcomes"] for it in findings),
            "unwalked": max(it["unwalked"] for it in findings),
            "rounded": any(it["rounded"] for it in findings),
        }
        return {"walked": walked | {"vacuous_cases": sum(it["is_vacuous"] for it in findings)}}

    def shortfall(self, entry: Evidence) -> str:
        is_vacuous = "walked" in entry and entry["walked"]["vacuous_cases"] == entry["premise_met"]
        return "any code keeps this promise" if is_vacuous else ""

    def figures(self, entry: Evidence) -> list[str]:
        if not (walked := entry.get("walked")):
            return super().figures(entry)
        figures = [
            *super().figures(entry),
            f"computed exactly from {plural(walked['outcomes'], 'outcome')} of rng",
        ]
        if walked["unwalked"]:
            figures.append(f"the others, of probability {walked['unwalked']:.2g}, cannot change the verdict")
        if vacuous := walked.get("vacuous_cases"):
            figures.append(f"any code keeps the promise on {vacuous:,}")
        if walked["rounded"]:
            figures.append("floats are compared to 12 digits")
        return figures

    def as_established(self, entry: Evidence) -> Evidence:
        if entry.get("declined"):
            return entry | {
                "kind": "search",
                "planned_kind": self.name,
                "scope": f"part of: {entry['scope']}",
            }
        return entry


def _is_a_promise(returned: object) -> bool:
    """Without an import, which would load numpy: whoever made a promise has loaded its module."""
    promises = sys.modules.get("lemmacheck.engine.chance.promises")
    return promises is not None and isinstance(returned, promises.Promise)


KIND = Exhaustive()
