"""From a claim to its verdict."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from lemmacheck.engine.assertions import running
from lemmacheck.engine.claims import Check, Claim
from lemmacheck.engine.data import derived_seed, encoded
from lemmacheck.engine.gathering import Gathering, Watcher
from lemmacheck.engine.judging import Attempt
from lemmacheck.engine.results import Counterexample, Evidence, Profile, Result, concluded
from lemmacheck.engine.roles import Implementation

_LEAST_SHARE_ANSWERED = 0.25


@dataclass(frozen=True)
class Run:
    seed: int
    profile: Profile
    implementations: Mapping[str, Implementation]  # the roles under test; all built-in code if empty
    instances: Mapping[str, object]
    false_alarm: float  # the share of one statistical check

    def checks(self, claim: Claim) -> Iterator[tuple[Check, str | None]]:
        """The claim's checks that belong in this run, each with the name of its instance."""
        for check in claim.checks:
            if not check.concerns(self.implementations):
                continue
            if check.instance:
                yield from (
                    (check, name) for name, it in self.instances.items() if isinstance(it, check.instance)
                )
            elif not self.instances:
                yield check, None

    def enter(self, check: Check) -> None:
        running.profile = self.profile
        running.implementations = {
            role.name: self.implementations.get(role.name, role.builtin) for role in check.roles
        }


def check_claim(claim: Claim, run: Run, watcher: Watcher) -> Result:
    """Runs the claim's checks in order, up to the first that refutes it."""
    started = time.perf_counter()
    evidence: list[Evidence] = []
    shortfalls = []
    for check, instance in run.checks(claim):
        run.enter(check)
        seed = derived_seed(run.seed, claim.id, claim.checks.index(check))
        gathering = Gathering(check, seed, run.false_alarm, watcher)
        if instance is None:
            gathering.run()
        else:
            gathering.evidence["instance"] = instance
            gathering.run(run.instances[instance])
        evidence += gathering.entries()
        watcher.gathered(evidence)
        if gathering.counterexample:
            return concluded(
                claim.heading(), time.perf_counter() - started, evidence, gathering.counterexample, ""
            )
        if shortfall := gathering.shortfall():
            shortfalls.append(f"{check.name}: {shortfall}")
    return concluded(
        claim.heading(),
        time.perf_counter() - started,
        evidence,
        None,
        "; ".join(shortfalls) or _too_many_declined(evidence),
    )


def replay_claim(claim: Claim, stored: Counterexample, run: Run, watcher: Watcher) -> Result:
    """Runs one stored counterexample again. `holds` then means only that it no longer fails."""
    started = time.perf_counter()
    named = [
        check for check in claim.checks if check.name == stored["check"] and check.takes(stored["input"])
    ]
    if not named:
        reason = f"the claim has no check {stored['check']} that takes the stored input"
        return concluded(claim.heading(), 0, [], None, reason)
    check, case, seed = named[0], encoded(stored["input"]), int(stored["seed"])
    run.enter(check)
    kind = "search" if check.kind in ("proof", "exhaustive") else check.kind
    scope = "the stored counterexample"
    evidence = Evidence(kind=kind, check=check.name, scope=scope, cases=0, premise_met=0, declined=0)
    false_alarm = stored.get("false_alarm", run.false_alarm)
    judgement = watcher.watch(Attempt(check, case, seed, false_alarm, stored.get("model")), evidence)
    evidence["cases"] = 1
    evidence["premise_met"] = int(judgement.status in ("passed", "refuted"))
    evidence["declined"] = int(judgement.status == "declined")
    reasons = {"unmet": "the stored input does not meet the premise", "declined": "the code declines it"}
    reason = reasons.get(judgement.status, judgement.reason)
    return concluded(
        claim.heading(), time.perf_counter() - started, [evidence], judgement.counterexample, reason
    )


def _too_many_declined(evidence: Sequence[Evidence]) -> str:
    # Each check weighs the same, so that thousands of tiny cases cannot hide the loss of all the others.
    checks = [entry for entry in evidence if entry["kind"] != "count"]
    if not checks:
        return "the claim has no checks"
    if fmean(1 - entry["declined"] / entry["cases"] for entry in checks) >= _LEAST_SHARE_ANSWERED:
        return ""
    declined, cases = sum(entry["declined"] for entry in checks), sum(entry["cases"] for entry in checks)
    return f"the code declined {declined} of {cases} cases, which leaves too few"
