"""Runs a stored counterexample again."""

import time
from collections.abc import Iterator
from dataclasses import replace

from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.cases.declared import DeclaredCases
from lemmacheck.engine.cases.encoding import decode, encode, stored_choices, stored_text
from lemmacheck.engine.cases.listed import AnyCase, ListedCase
from lemmacheck.engine.checking.claim_run import BREAKPOINT, RunConfig, check_claim, never_called
from lemmacheck.engine.checking.flattened import restore_types
from lemmacheck.engine.claims import Check, Claim
from lemmacheck.engine.exceptions import Skipped, WantsDebugger
from lemmacheck.engine.results import Counterexample, Evidence, Result, StoredCase, make_result

_SECONDS_OF_REPLAYS = 2
_ANOTHER_INPUT = "the claim no longer draws or lists the stored input"


def restore_case(check: Check, stored: StoredCase, run: RunConfig) -> AnyCase | None:
    """None if only the current strategies or lists could give it back, and they give something else."""
    if stored.get("flattened") and (declared := next(_declared_cases(check, run), None)):
        return restore_types(decode(stored_text(stored)), declared)
    if "choices" in stored or "place" in stored or "unknowns" in stored:
        cases = (declared.find(stored) for declared in _declared_cases(check, run))
        if case := next((it for it in cases if it and it.text == stored_text(stored)), None):
            return case
    return None if stored.get("shown") or "steps" in stored else ListedCase(decode(stored_text(stored)))


def _declared_cases(check: Check, run: RunConfig) -> Iterator[DeclaredCases]:
    if not check.instance:
        yield DeclaredCases(check)
    for instance in run.instances.values():
        if check.instance and isinstance(instance, check.instance):
            yield DeclaredCases(check, instance)


def replay_claim(
    claim: Claim, stored: Counterexample, run: RunConfig, watcher: Watcher, *, once: bool = False
) -> Result:
    """`holds` then means only that it no longer fails. If the input is lost, the whole claim runs instead."""
    arguments = decode(stored_text(stored))
    checks = []
    for check in claim.checks:
        if check.name == stored["check"]:
            with run.activate(check):  # which settles the parameters of a proof
                if check.takes(arguments):
                    checks.append(check)
    if not checks:
        reason = f"the claim has no check {stored['check']} that takes the stored input"
        return make_result(claim.heading(), 0, [], None, reason)
    if stored["fault"] == "growth":  # no one case fails, so its search runs again
        return check_claim(claim, replace(run, remembered=[stored], only_remembered=True), watcher)
    # One function may serve several checks, of which only some list the code under test.
    checks.sort(key=lambda check: not check.lists_any(run.implementations))
    for check in checks:
        with run.activate(check):
            if case := restore_case(check, stored, run):
                false_alarm = stored.get("false_alarm", run.false_alarm)
                case_run = CaseRun(check, case, int(stored["seed"]), false_alarm, stored)
                if result := _replay_case(claim, case_run, run, watcher, once):
                    return result
    if once:
        return make_result(claim.heading(), 0, [], None, _ANOTHER_INPUT)
    return {**check_claim(claim, run, watcher), "not_replayed": _ANOTHER_INPUT}


def _replay_case(claim: Claim, case: CaseRun, run: RunConfig, watcher: Watcher, once: bool) -> Result | None:
    """None if it passed, but what the check drew is not what it had drawn."""
    started, kind = time.perf_counter(), case.check.kind
    name, scope = kind.name if kind.has_false_alarms else "search", "the stored counterexample"
    evidence = Evidence(kind=name, check=case.check.name, scope=scope, cases=0, premise_met=0, declined=0)
    try:
        for attempt in range(1 if once else kind.replays):
            case = case.again(with_details=True) if attempt else case
            judgement = watcher.judge(case, evidence)
            if judgement.status != "passed" or time.perf_counter() - started > _SECONDS_OF_REPLAYS:
                break
        if judgement.status in ("passed", "unmet") and not _drew_the_same(case):
            return None
    except Skipped as skip:
        judgement = Judgement("undecided", reason=f"it was skipped: {skip}")
    except WantsDebugger:
        judgement = Judgement("undecided", reason=BREAKPOINT)
    evidence["cases"] = 1
    evidence["premise_met"] = int(judgement.status in ("passed", "refuted"))
    evidence["declined"] = int(judgement.status == "declined")
    bound = [name for name in run.implementations if case.check.lists_any([name])]
    reasons = {
        "unmet": "the stored input no longer meets the premise",
        "declined": "the code declines the stored input, on which it failed",
        "passed": "" if judgement.record.roles_called.intersection(bound) else never_called(bound),
    }
    found = case.counterexample(judgement) if judgement.status == "refuted" else None
    reason = reasons.get(judgement.status, judgement.reason)
    result = make_result(claim.heading(), time.perf_counter() - started, [evidence], found, reason)
    if bound:
        result["under_test"] = bound
    return result


def _drew_the_same(run: CaseRun) -> bool:
    """Mended code may go on past the stored draws and steps, but it must meet them all."""
    stored, case = run.stored, run.case
    if not stored or case.choices is None or not case.context:
        return True
    choices, details = stored_choices(stored), case.context.details
    draws, steps = stored.get("draws", []), stored.get("steps", [])
    # The last step named no result, since it failed. Or it is an invariant, listed only if it fails.
    steps_now = [*details.get("steps", []), ""]
    last = steps_now[min(len(steps), len(steps_now)) - 1]
    return (
        encode(case.choices[: len(choices)]) == encode(choices)
        and details.get("draws", [])[: len(draws)] == draws
        and (not steps or steps_now[: len(steps) - 1] == steps[:-1])
        and (not steps or last.endswith(steps[-1]) or steps[-1].endswith("()"))
    )
