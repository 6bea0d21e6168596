"""The ledger of one check: what its counted cases add up to."""

import zlib
from collections.abc import Collection
from typing import Any

from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.claims import Check
from lemmacheck.engine.data import described
from lemmacheck.engine.kinds import all_kinds
from lemmacheck.engine.results import Counterexample, Evidence
from lemmacheck.engine.state import Record
from lemmacheck.engine.terms import StoredTerm, store_term

LEAST_SHARE_KEPT = 0.1  # of cases that meet the premise, and of draws that a filter keeps
_FAILURES_NAMED = 4096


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
        self._failures: dict[str, Counterexample] = {}  # by the digests of the cases
        self._unanswered: set[str] = set()
        self._findings: list[dict[str, Any]] = []
        self._digest = 0
        self._terms_follow_the_profile = False

    def count(self, case: CaseRun, judgement: Judgement, *, is_steered: bool = False) -> None:
        digest, evidence = zlib.crc32(case.case.encode()), self.evidence
        self.has_failed[case.seed] = judgement.status == "refuted"
        self.undecided = self.undecided or judgement.reason
        if judgement.counterexample:
            evidence.setdefault("before_failure", evidence["cases"])
            if len(self._failures) < _FAILURES_NAMED:
                self._failures[f"{digest:08x}"] = judgement.counterexample
        evidence["cases"] += 1
        if judgement.status in ("passed", "refuted"):
            evidence["premise_met"] += 1
        elif judgement.status == "declined":
            evidence["declined"] += 1
        if judgement.status in ("unmet", "declined"):
            self._unanswered.add(f"{digest:08x}")
            judgement.record.roles_called.clear()  # nothing was asked of the answer
        if judgement.findings:
            self._findings.append(judgement.findings)
        self.record.add(judgement.record)
        if is_steered:  # it follows the code's answers, so other code would not meet it again
            evidence["steered"] = evidence.get("steered", 0) + 1
            return
        self._digest += digest
        self._terms_follow_the_profile |= judgement.record.asked_for_the_profile
        for name, term in judgement.record.terms.items():
            by_chance = term.varied or (judgement.tossed_coins and not self._kind.has_false_alarms)
            store_term(
                self.terms, name, term, case.seed % 2**32 if by_chance else digest, case.case, case.seed
            )

    def smallest_failure_beyond(self, excused: Collection[str]) -> Counterexample | None:
        others = [found for digest, found in self._failures.items() if digest not in excused]
        return min(others, key=lambda found: len(str(found["input"])), default=None)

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
        if self._failures:
            entry |= {"failed": sum(self.has_failed.values()), "failing": " ".join(self._failures)}
        return [self._kind.as_established(entry), *beside]
