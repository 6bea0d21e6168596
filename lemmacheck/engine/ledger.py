"""The ledger of one check: what its counted cases add up to."""

import zlib
from collections.abc import Collection
from typing import Any, Literal, TypeAlias

from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.cases.encoding import is_exact
from lemmacheck.engine.claims import Check
from lemmacheck.engine.data import described
from lemmacheck.engine.kinds import all_kinds
from lemmacheck.engine.results import Evidence
from lemmacheck.engine.state import Record
from lemmacheck.engine.terms import StoredTerm, store_term

# Where a case came from. All but the first and the last depend on the claim and the seed alone.
Phase: TypeAlias = Literal["remembered", "listed", "drawn", "long", "guided"]

LEAST_SHARE_KEPT = 0.1  # of cases that meet the premise, and of draws that a filter keeps
_FAILURES_NAMED = 4096
_EVENTS_KEPT = 50


class Ledger:
    def __init__(self, check: Check) -> None:
        self._kind = check.kind
        self.evidence: Evidence = {
            "kind": check.kind.name,
            "check": check.name,
            "scope": check.scope_text,
            "cases": 0,
            "premise_met": 0,
            "declined": 0,
        }
        self.record = Record()
        self.undecided = ""
        self.has_failed: dict[int, bool] = {}  # by the seeds of the cases
        self.terms: dict[str, StoredTerm] = {}
        self.failures: dict[str, CaseRun] = {}  # by the digests of the cases
        self._unanswered: set[str] = set()
        self._findings: list[dict[str, Any]] = []
        self._digest = 0
        self._terms_follow_the_profile = False

    def count(self, run: CaseRun, judgement: Judgement, phase: Phase = "listed") -> None:
        evidence, status = self.evidence, judgement.status
        self.undecided = self.undecided or judgement.reason
        # Right code may decline long inputs, and a premise may exclude them.
        if status in ("unmet", "declined") and phase in ("long", "guided", "remembered"):
            return
        if status == "refuted":
            evidence.setdefault("before_failure", evidence["cases"])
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
        if phase not in ("guided", "remembered") or status == "refuted":
            self._keep_for_a_baseline(run, judgement)

    def _count_events(self, events: list[str]) -> None:
        for event in events:
            counts = self.evidence.setdefault("events", {})
            if event in counts or len(counts) < _EVENTS_KEPT:
                counts[event] = counts.get(event, 0) + 1

    def _keep_for_a_baseline(self, run: CaseRun, judgement: Judgement) -> None:
        text = run.case.text
        digest = zlib.crc32(
            (text if is_exact(text) and text != "{}" else text + repr(run.case.choices)).encode()
        )
        self.has_failed[run.seed] = judgement.status == "refuted"
        if judgement.status == "refuted" and len(self.failures) < _FAILURES_NAMED:
            self.failures[f"{digest:08x}"] = run
        if judgement.status in ("unmet", "declined"):
            self._unanswered.add(f"{digest:08x}")
        self._digest += digest
        self._terms_follow_the_profile |= judgement.record.asked_for_the_profile
        for name, term in judgement.record.terms.items():
            by_chance = term.varied or (judgement.used_global_rng and not self._kind.has_false_alarms)
            store_term(self.terms, name, term, run.seed % 2**32 if by_chance else digest, text, run.seed)

    def note_dodged(self, failed_before: Collection[str]) -> None:
        if dodged := self._unanswered.intersection(failed_before):
            self.evidence["dodged"] = len(dodged)

    def rare_premise(self) -> str:
        met, answered = self.evidence["premise_met"], self.evidence["cases"] - self.evidence["declined"]
        if answered and met / answered < LEAST_SHARE_KEPT:
            return f"only {met} of {answered} cases met the premise"
        return ""

    def entries(self, false_alarm: float) -> list[Evidence]:
        """The check's own evidence, followed by any of other kinds that it gathered on the way."""
        entry = self.evidence | {"scope": self.record.scope or self.evidence["scope"]}
        beside = [other for kind in all_kinds().values() for other in kind.beside(entry, self.record)]
        if self.record.observed:
            entry["observed"] = described(self.record.observed)
        entry = {**entry, **self._kind.summary(self._findings, false_alarm)}
        entry["cases_digest"] = self._digest
        if self.terms:
            entry["terms"] = self.terms
            if self._terms_follow_the_profile:
                entry["by_profile"] = True
        if self.failures:
            entry |= {"failed": sum(self.has_failed.values()), "failing": " ".join(self.failures)}
        return [self._kind.as_established(entry), *beside]
