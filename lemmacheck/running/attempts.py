"""One attempt at a claim in one worker, and what it means if that worker is lost.

A worker that dies in a case refutes the claim with that case, which another worker then shrinks. One that
runs out of time leaves the claim inconclusive, unless it had found a counterexample by then.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias, cast

from lemmacheck.engine.results import Counterexample, Evidence, Result, make_result
from lemmacheck.running.plan import Task
from lemmacheck.running.requests import CheckClaim, ReplayCase, Request, WorkerLost

Ask: TypeAlias = Callable[[Request], Any]  # `Pool.ask`

SECONDS_TO_SURVEY = 10  # for each check; slow wrong code must not keep its refutation waiting


def replay_case(request: ReplayCase, ask: Ask) -> Result:
    try:
        result: Result = ask(request)
    except WorkerLost as lost:
        result = _result_of_loss(request.task, lost)
    return _with_hash_seed(result, request.hash_seed)


def run_checks(request: CheckClaim, ask: Ask) -> Result:
    started = time.monotonic()
    try:
        result: Result = ask(request)
    except WorkerLost as lost:
        result = _recover(request, lost, ask)
        result["seconds"] = round(time.monotonic() - started, 3)
    return _with_hash_seed(result, request.hash_seed)


def refute(result: Result, found: Counterexample) -> None:
    result |= {"verdict": "refuted", "counterexample": found}
    result.pop("reason", None)


def overran(task: Task) -> str:
    return f"it overran the time limit of {task.plan.seconds_allowed:g} s"


def _with_hash_seed(result: Result, hash_seed: int) -> Result:
    if found := result["counterexample"]:
        found.setdefault("hash_seed", hash_seed)
    return result


def _recover(request: CheckClaim, lost: WorkerLost, ask: Ask) -> Result:
    """Asks other workers for what the lost one could not finish."""
    task = request.task
    if task.surveys and lost.status is not None and lost.running_case:
        with suppress(WorkerLost):
            whole: Result = ask(replace(request, on_crash="survive"))
            if whole["counterexample"]:
                return whole
    result = _result_of_loss(task, lost)
    if result["counterexample"] and not lost.found:
        result["counterexample"] = _shrink_crash(request, result["counterexample"], ask)
    if task.surveys and not result["counterexample"]:
        _survey_later_checks(request, result, lost.checks_finished + 1, ask)
    return result


def _shrink_crash(request: CheckClaim, crash: Counterexample, ask: Ask) -> Counterexample:
    task = replace(request.task, remembered=[crash], surveys=False)
    with suppress(WorkerLost):
        shrunk = ask(CheckClaim(task, request.hash_seed, only_remembered=True, on_crash="shrink"))
        return shrunk["counterexample"] or crash
    return crash


def _survey_later_checks(request: CheckClaim, result: Result, first: int, ask: Ask) -> None:
    """Adds to the result the checks that a hang kept from running."""
    deadline = time.monotonic() + min(SECONDS_TO_SURVEY, request.plan.seconds_allowed)
    is_finished = False
    while not is_finished and (seconds := deadline - time.monotonic()) > 0:
        try:
            later, is_finished = ask(replace(request, seconds=seconds, first_check=first)), True
        except WorkerLost as lost:
            later = _result_of_loss(request.task, lost)
            first += lost.checks_finished + 1
        result["evidence"] += later["evidence"]
        if later["counterexample"] and not result["counterexample"]:
            refute(result, later["counterexample"])


def _result_of_loss(task: Task, lost: WorkerLost) -> Result:
    evidence, running = _evidence_so_far(lost), lost.running_case
    if lost.found:
        return make_result(task.claim, 0, evidence, lost.found)
    if lost.status is None:
        result = make_result(task.claim, 0, evidence, None, overran(task))
        if running:
            result |= {"stopped_on": running.case["input"], "tagged": "tagged" in running.case}
            result |= cast(Result, lost.failure)  # its traceback and output
        return result
    if running:
        return make_result(task.claim, 0, evidence, running.counterexample(lost.failure))
    cause = f"while it was making its cases, {lost.cause}"
    result = make_result(task.claim, 0, evidence, None, cause)
    if task.is_own:
        result["error"] = {"message": cause}
    return result


def _evidence_so_far(lost: WorkerLost) -> list[Evidence]:
    if not (running := lost.running_case):
        return list(lost.evidence)
    unfinished = running.evidence | {"unfinished": True}
    if lost.status is not None or (lost.found and lost.found["check"] == running.case["check"]):
        unfinished["failed"] = 1
    return [*lost.evidence, unfinished]
