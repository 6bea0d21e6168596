"""Adds the counted cases of one check up to its evidence."""

from typing import Any

from lemmacheck.engine.baselines.recording import Recorder
from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.claims import Check
from lemmacheck.engine.display import to_report_data
from lemmacheck.engine.kinds import all_kinds
from lemmacheck.engine.results import Evidence, Phase
from lemmacheck.engine.state import CaseRecord

LEAST_SHARE_KEPT = 0.1  # of cases that meet the premise, and of draws that a filter keeps
_ENOUGH_MET = 5  # for a Hypothesis test, which draws again for each case outside its premise
_EVENTS_KEPT = 50


class Ledger:
    def __init__(self, check: Check) -> None:
        self._kind, self._is_a_test = check.kind, check.is_a_test
        self.evidence = Evidence(
            kind=check.kind.name, check=check.name, scope=check.scope_text, cases=0, premise_met=0, declined=0
        )
        self.record = CaseRecord()
        self.undecided = ""  # the reason, if some case was
        self.recorder = Recorder()  # of what a baseline compares
        self._findings: list[dict[str, Any]] = []

    def count(self, run: CaseRun, judgement: Judgement, phase: Phase = "listed") -> None:
        evidence, status = self.evidence, judgement.status
        self.undecided = self.undecided or judgement.reason
        # Right code may decline long inputs, and a premise may exclude them.
        if status in ("unmet", "declined") and phase in ("long", "guided", "remembered"):
            return
        if status == "refuted":
            evidence["failed"] = evidence.get("failed", 0) + 1
        evidence["cases"] += 1
        if status in ("passed", "refuted"):
            evidence["premise_met"] += 1
        else:
            evidence["declined"] += status == "declined"
            judgement.record.roles_called.clear()  # nothing was asked of the answer
        if judgement.findings:
            self._findings.append(judgement.findings)
        self.record.add(judgement.record)
        if run.case.context and run.case.context.data.events:
            self._count_events(run.case.context.events())
        if phase == "guided":  # it follows the code, so other code would not meet it again
            evidence["guided"] = evidence.get("guided", 0) + 1
        elif phase == "long":  # how many of them run depends on the code's speed
            self.recorder.sample.offer(run, judgement)
        elif phase != "remembered":
            self.recorder.note(run, judgement, is_listed=phase == "listed")

    def _count_events(self, events: list[str]) -> None:
        for event in events:
            counts = self.evidence.setdefault("events", {})
            if event in counts or len(counts) < _EVENTS_KEPT:
                counts[event] = counts.get(event, 0) + 1

    def rare_premise(self) -> str:
        """Says so if too few cases have met the premise."""
        met, answered = self.evidence["premise_met"], self.evidence["cases"] - self.evidence["declined"]
        if answered and met / answered < LEAST_SHARE_KEPT and not (self._is_a_test and met >= _ENOUGH_MET):
            return f"only {met} of {answered} cases met the premise"
        return ""

    def entries(self, false_alarm: float) -> list[Evidence]:
        """The check's own evidence, followed by any of other kinds that it gathered on the way."""
        entry = self.evidence | {"scope": self.record.scope or self.evidence["scope"]}
        others = [it for kind in all_kinds().values() for it in kind.side_evidence(entry, self.record)]
        if self.record.observed:
            entry["observed"] = to_report_data(self.record.observed)
        entry = {**entry, **self._kind.summary(self._findings, false_alarm)}
        entry["record"] = self.recorder.finished()
        return [self._kind.as_established(entry), *others]
