"""The run of one claim: from its checks to its verdict."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.check_run import CheckRun
from lemmacheck.engine.claims import Check, Claim
from lemmacheck.engine.data import derived_seed
from lemmacheck.engine.proving import proof_beside, settle_form
from lemmacheck.engine.results import Counterexample, Dropped, Evidence, Profile, Result, concluded
from lemmacheck.engine.roles import Implementation
from lemmacheck.engine.signals import MisusedClaim, Skipped, WantsDebugger
from lemmacheck.engine.state import running
from lemmacheck.engine.terms import Witness

_LEAST_SHARE_ANSWERED = 0.25
BREAKPOINT = "it calls breakpoint(), which needs `lemmacheck replay FILE --pdb` or pytest"


@dataclass(frozen=True)
class Run:
    """What the run of a claim depends on."""

    seed: int
    profile: Profile
    implementations: Mapping[str, Implementation]  # the filled roles; the others keep their built-in code
    instances: Mapping[str, object]
    false_alarm: float  # the share of one statistical check
    every_check: bool = False  # also those that list no filled role
    remembered: Sequence[Counterexample] = ()  # of this claim; they run first
    only_remembered: bool = False
    proves: bool = False  # a proof is tried beside each search

    def checks(self, claim: Claim) -> list[tuple[Check, str | None]]:
        """The claim's checks that belong in this run, each with the name of its instance."""
        runs: list[tuple[Check, str | None]] = []
        for check in claim.checks:
            if self.implementations and not self.every_check and not check.lists_any(self.implementations):
                continue
            if check.instance:
                runs += [
                    (check, name) for name, it in self.instances.items() if isinstance(it, check.instance)
                ]
            elif not self.instances:
                runs.append((check, None))
        return runs

    def roles_bound(self, claim: Claim) -> list[str]:
        """The filled roles that the claim's checks in this run list."""
        checks = [check for check, _ in self.checks(claim)]
        return [name for name in self.implementations if any(check.lists_any([name]) for check in checks)]

    def enter(self, check: Check) -> None:
        running.profile, running.check = self.profile, check.function
        builtins = {role.name: role.builtin for role in check.roles}
        if clashing := [role.name for role in check.roles if role.builtin != builtins[role.name]]:
            raise MisusedClaim(f"two of its roles are named {clashing[0]}; give each `part` its own name=")
        running.implementations = {
            role.name: self.implementations.get(role.name, role.builtin) for role in check.roles
        }
        settle_form(check)


@dataclass(frozen=True)
class Survey:
    """Asks that a refuted claim run its other cases and checks too, as a baseline needs."""

    excused: Mapping[str, Collection[str]] = field(default_factory=dict)  # by check, the cases known to fail
    witnesses: Mapping[str, Mapping[str, Sequence[Witness]]] = field(
        default_factory=dict
    )  # by check and term
    first_check: int = 0  # an earlier process was lost in the check before this one


def check_claim(claim: Claim, run: Run, watcher: Watcher, survey: Survey | None = None) -> Result:
    """Runs the claim's checks in order, up to the first that refutes it unless this is a survey."""
    claim_run = _ClaimRun(claim, run, watcher, survey)
    try:
        for check, instance in run.checks(claim)[survey.first_check if survey else 0 :]:
            claim_run.run_check(check, instance)
            if claim_run.found and not survey:
                break
    except Skipped as skip:
        return claim_run.cut_short(f"it was skipped: {skip}") | {"skipped": True}
    except WantsDebugger:
        return claim_run.cut_short(BREAKPOINT) | {"wants_debugger": True}
    finally:
        running.implementations = None
    return claim_run.result()


class _ClaimRun:
    def __init__(self, claim: Claim, run: Run, watcher: Watcher, survey: Survey | None) -> None:
        self.claim, self.run, self.watcher, self.survey = claim, run, watcher, survey
        self.started = time.perf_counter()
        self.evidence: list[Evidence] = []
        self.found: Counterexample | None = None
        self.new_failure: Counterexample | None = None
        self.shortfalls: list[str] = []
        self.dropped: list[Dropped] = []
        self.roles_called: set[str] = set()
        self.shares_answered: list[float] = []

    def run_check(self, check: Check, instance: str | None) -> None:
        self.run.enter(check)
        seed = derived_seed(self.run.seed, self.claim.id, self.claim.checks.index(check))
        instances = [] if instance is None else [self.run.instances[instance]]
        check_run = CheckRun(check, seed, self.run.false_alarm, self.watcher, *instances)
        if instance is not None:
            check_run.ledger.evidence["instance"] = instance
        check_run.remembered = [it for it in self.run.remembered if it["check"] == check.name]
        check_run.only_remembered, check_run.is_survey = self.run.only_remembered, bool(self.survey)
        if check_run.only_remembered and not check_run.remembered:
            return
        check.kind.run(check_run)
        self.found = self.found or check_run.counterexample
        excused = self.survey.excused.get(check.name) if self.survey else None
        if check_run.counterexample and excused is not None and not self.new_failure:
            self.new_failure = (
                check_run.smallest_failure_beyond(excused) if excused else check_run.counterexample
            )
        if self.survey:
            check_run.ledger.note_dodged(self.survey.excused.get(check.name, ()))
            check_run.read_terms_again(self.survey.witnesses.get(check.name, {}))
        self._take_evidence(check_run)
        if self.run.proves and not self.found and not self.run.only_remembered:
            self._prove_beside(check_run)
        self.watcher.gathered(self.evidence)

    def _prove_beside(self, search: CheckRun) -> None:
        if check := proof_beside(search.check, self.claim):
            proof = CheckRun(check, search.seed, search.false_alarm, self.watcher, *search.instance)
            check.kind.run(proof)
            self.found = proof.counterexample
            self._take_evidence(proof)

    def _take_evidence(self, check_run: CheckRun) -> None:
        check, entries = check_run.check, check_run.ledger.entries(self.run.false_alarm)
        own, shortfall = entries[0], check_run.shortfall(entries[0])
        if check.optional and not check_run.counterexample and (shortfall or own["declined"] == own["cases"]):
            reason = shortfall or "the code declined it"
            self.dropped.append({"check": check.name, "kind": check.kind.name, "reason": reason})
            return
        self.evidence += entries
        self.roles_called |= check_run.ledger.record.roles_called
        if shortfall:
            self.shortfalls.append(f"{check.name}: {shortfall}")
        else:
            self.shares_answered.append(1 - own["declined"] / own["cases"])

    def cut_short(self, reason: str) -> Result:
        seconds = time.perf_counter() - self.started
        return concluded(self.claim.heading(), seconds, self.evidence, self.new_failure or self.found, reason)

    def result(self) -> Result:
        bound = self.run.roles_bound(self.claim)
        shortfall = "; ".join(self.shortfalls) or self._too_little_answered()
        uncalled = [name for name in bound if name not in self.roles_called]
        if self.found or shortfall:
            uncalled = []
        result = self.cut_short(shortfall or never_called(uncalled))
        if bound:
            result["under_test"] = [name for name in bound if name not in uncalled]
        if uncalled:
            result["never_called"] = uncalled
        if self.dropped:
            result["dropped"] = self.dropped
        if self.found and self.survey:
            result["surveyed"] = True
        return result

    def _too_little_answered(self) -> str:
        if not self.shares_answered:
            return (
                "; ".join(f"{it['check']}: {it['reason']}" for it in self.dropped)
                or "the claim has no checks"
            )
        # Each check weighs the same, so that thousands of tiny cases cannot hide the loss of all the others.
        if fmean(self.shares_answered) >= _LEAST_SHARE_ANSWERED:
            return ""
        own = [entry for entry in self.evidence if "cases_digest" in entry]
        declined, cases = sum(entry["declined"] for entry in own), sum(entry["cases"] for entry in own)
        return f"the code declined {declined} of {cases} cases, which leaves too few"


def never_called(roles: Sequence[str]) -> str:
    return f"no case called the code under test as {' or '.join(roles)}" if roles else ""
