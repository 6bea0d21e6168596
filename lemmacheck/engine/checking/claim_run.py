"""The run of one claim: from its checks to its verdict."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from lemmacheck.engine.baselines.pairing import CheckKey, check_entries, match_checks
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.check_run import CheckRun
from lemmacheck.engine.checking.proving import FromStrategies, ProofRun, proof_beside, settle_form
from lemmacheck.engine.checking.survey import survey_check
from lemmacheck.engine.claims import Check, Claim
from lemmacheck.engine.exceptions import MisusedClaim, Skipped, WantsDebugger
from lemmacheck.engine.results import Counterexample, Dropped, Evidence, Profile, Result, make_result
from lemmacheck.engine.roles import Implementation
from lemmacheck.engine.search.saved_corpus import Turn
from lemmacheck.engine.seeds import derive_seed
from lemmacheck.engine.state import active

_LEAST_SHARE_ANSWERED = 0.25
BREAKPOINT = "it calls breakpoint(), which needs `lemmacheck replay FILE --pdb` or pytest"


@dataclass(frozen=True)
class RunConfig:
    """What the run of a claim depends on."""

    seed: int
    profile: Profile
    implementations: Mapping[str, Implementation]  # the filled roles; the others keep their built-in code
    instances: Mapping[str, object]
    false_alarm: float  # the most probability with which one statistical check may refute right code
    every_check: bool = False  # also those that list no filled role
    remembered: Sequence[Counterexample] = ()  # of this claim; they run first
    only_remembered: bool = False
    turn: Turn | None = None  # with it, only the searches run, and for that long
    proves: bool = False  # a proof is tried beside each search

    def checks(self, claim: Claim) -> list[tuple[Check, str | None]]:
        """The claim's checks that belong in this run, each with the name of its instance."""
        runs: list[tuple[Check, str | None]] = []
        for check in claim.checks:
            if self.implementations and not self.every_check and not check.lists_any(self.implementations):
                continue
            if check.instance:
                names = [name for name, it in self.instances.items() if isinstance(it, check.instance)]
                runs += [(check, name) for name in names]
            elif not self.instances:
                runs.append((check, None))
        return runs

    def roles_bound(self, claim: Claim) -> list[str]:
        """The filled roles that the claim's checks in this run list."""
        checks = [check for check, _ in self.checks(claim)]
        return [name for name in self.implementations if any(check.lists_any([name]) for check in checks)]

    @contextmanager
    def activate(self, check: Check) -> Iterator[None]:
        """Inside `with`, the check's roles and `by_profile` follow this run."""
        active.profile, active.check = self.profile, check.function
        builtins = {role.name: role.builtin for role in check.roles}
        if clashing := [role.name for role in check.roles if role.builtin != builtins[role.name]]:
            raise MisusedClaim(f"two of its roles are named {clashing[0]}; give each `part` its own name=")
        with active.checking({name: self.implementations.get(name, it) for name, it in builtins.items()}):
            settle_form(check)
            yield


@dataclass(frozen=True)
class Survey:
    """Asks that a refuted claim run its other cases and checks too, as a baseline needs."""

    earlier: Sequence[Evidence] = ()  # the claim's evidence in the baseline of this run
    is_guided: bool = True  # false after a crash, when each case costs a process
    first_check: int = 0  # an earlier process was lost in the check before this one


def check_claim(claim: Claim, run: RunConfig, watcher: Watcher, survey: Survey | None = None) -> Result:
    """Runs the claim's checks in order, up to the first that refutes it unless this is a survey."""
    claim_run = _ClaimRun(claim, run, watcher, survey)
    checks = [(check, it) for check, it in run.checks(claim) if check.kind.is_guided or not run.turn]
    keys = [CheckKey(check.name, check.kind.name, Path(instance or "").name) for check, instance in checks]
    earlier = match_checks(keys, check_entries(survey.earlier) if survey else [])
    try:
        for place in range(survey.first_check if survey else 0, len(checks)):
            with run.activate(checks[place][0]):
                claim_run.run_check(*checks[place], earlier[place])
            if claim_run.found and not survey:
                break
    except Skipped as skip:
        return claim_run.result_so_far(f"it was skipped: {skip}") | {"skipped": True}
    except WantsDebugger:
        return claim_run.result_so_far(BREAKPOINT) | {"wants_debugger": True}
    return claim_run.result()


class _ClaimRun:
    def __init__(self, claim: Claim, run: RunConfig, watcher: Watcher, survey: Survey | None) -> None:
        self.claim, self.run, self.watcher, self.survey = claim, run, watcher, survey
        self.started = time.perf_counter()
        self.evidence: list[Evidence] = []
        self.found: Counterexample | None = None
        self.new_failure: Counterexample | None = None  # one that the baseline does not excuse
        self.shortfalls: list[str] = []
        self.dropped: list[Dropped] = []
        self.roles_called: set[str] = set()
        self.shares_answered: list[float] = []  # for each check: of its cases, those that were not declined

    def run_check(self, check: Check, instance: str | None, earlier: Evidence | None) -> None:
        check_run = self._prepare(check, instance)
        if check_run.only_remembered and not check_run.remembered:
            return
        if self.survey:
            record = earlier.get("record") if earlier else None
            new_failure = survey_check(check_run, record, is_guided=self.survey.is_guided)
            self.new_failure = self.new_failure or new_failure
        else:
            check_run.run()
        self._take_evidence(check_run)
        may_prove = self.run.proves and not self.found and not self.run.only_remembered
        if may_prove and (proof := proof_beside(check_run, self.claim)):
            proof.run()
            self._take_evidence(proof)
        self.watcher.gathered(self.evidence)

    def _prepare(self, check: Check, instance: str | None) -> CheckRun:
        run, place = self.run, self.claim.checks.index(check)
        seed = derive_seed(run.seed, self.claim.id, place)
        if run.turn:
            seed = derive_seed(seed, run.turn.number)
        instances = [] if instance is None else [run.instances[instance]]
        check_run = _run_class(check)(check, seed, run.false_alarm, self.watcher, *instances)
        check_run.remembered = [it for it in run.remembered if it["check"] == check.name]
        check_run.only_remembered = run.only_remembered
        if instance is not None:
            check_run.ledger.evidence["instance"] = instance
        if run.turn:
            # The searches that draw share the turn's time, and each has a corpus of its own.
            drawing = [it for it in self.claim.checks if not isinstance(it.cases, list | tuple)]
            seconds = run.turn.seconds / max(sum(it.kind.is_guided for it in drawing), 1)
            folder = f"{run.turn.folder}/{derive_seed(check.name, place, instance):012x}"
            check_run.turn = replace(run.turn, seconds=seconds, folder=folder)
        return check_run

    def _take_evidence(self, check_run: CheckRun) -> None:
        self.found = self.found or check_run.counterexample
        check, entries = check_run.check, check_run.ledger.entries(self.run.false_alarm)
        own, shortfall = entries[0], check_run.shortfall(entries[0])
        if check.optional and not check_run.counterexample and (shortfall or own["declined"] == own["cases"]):
            reason = shortfall or "the code declined it"
            self.dropped.append({"check": check.name, "kind": check.kind.name, "reason": reason})
            return
        self.evidence += entries
        self.roles_called |= check_run.ledger.record.roles_called
        if shortfall:
            own["falls_short"] = True
            self.shortfalls.append(f"{check.name}: {shortfall}")
        else:
            self.shares_answered.append(1 - own["declined"] / own["cases"])

    def result_so_far(self, reason: str) -> Result:
        seconds, found = time.perf_counter() - self.started, self.new_failure or self.found
        return make_result(self.claim.heading(), seconds, self.evidence, found, reason)

    def result(self) -> Result:
        bound = self.run.roles_bound(self.claim)
        shortfall = "; ".join(self.shortfalls) or self._too_little_answered()
        uncalled = [name for name in bound if name not in self.roles_called]
        if self.found or shortfall:
            uncalled = []
        result = self.result_so_far(shortfall or never_called(uncalled))
        if bound:
            result["under_test"] = [name for name in bound if name not in uncalled]
        if uncalled:
            result["never_called"] = uncalled
        if self.dropped:
            result["dropped"] = self.dropped
        return result

    def _too_little_answered(self) -> str:
        if not self.shares_answered:
            reasons = [f"{it['check']}: {it['reason']}" for it in self.dropped]
            return "; ".join(reasons) or "the claim has no checks"
        # Each check weighs the same, so that thousands of tiny cases cannot hide the loss of all the others.
        if sum(self.shares_answered) >= _LEAST_SHARE_ANSWERED * len(self.shares_answered):
            return ""
        own = check_entries(self.evidence)
        declined, cases = sum(entry["declined"] for entry in own), sum(entry["cases"] for entry in own)
        return f"the code declined {declined} of {cases} cases, which leaves too few"


def _run_class(check: Check) -> type[CheckRun]:
    """Two kinds cannot be judged case by case."""
    if isinstance(check.kind, FromStrategies):
        return ProofRun
    if check.kind.name != "growth":
        return CheckRun
    from lemmacheck.engine.checking.growth_run import GrowthRun  # it loads numpy

    return GrowthRun


def never_called(roles: Sequence[str]) -> str:
    return f"no case called the code under test as {' or '.join(roles)}" if roles else ""
