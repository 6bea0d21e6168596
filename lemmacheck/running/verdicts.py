"""From a task to its verdict: the runs that it takes, and what the loss of a worker means."""

import os
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from lemmacheck.engine.baselines.comparison import (
    declines_old_failures,
    has_recorded_faults,
    is_same_fault,
    new_failure,
)
from lemmacheck.engine.results import PASSES, Counterexample, Result, make_result, repeats_alone
from lemmacheck.reports.report import changed_code
from lemmacheck.running.plan import Task, hash_seed_of
from lemmacheck.running.requests import WorkerLost

Ask: TypeAlias = Callable[..., Any]  # `Pool.ask`

SECONDS_TO_SURVEY = 10  # for each check; slow wrong code must not keep its refutation waiting
_DODGED = "cases that failed in the baseline are now declined, or outside the premise"
_UNSTEADY = "it failed only now and then, and its code has not changed since"


def verdict(task: Task, ask: Ask) -> Result:
    result = _replayed(task, task.replays, ask) if task.replays else _remembered_first(task, ask)
    _shorten_file_names(result, task.plan.directory)
    return result


def _remembered_first(task: Task, ask: Ask) -> Result:
    """The claim's own run begins with its remembered cases, but for those that need another hash seed."""
    own_seed, groups = _hash_seed(task), defaultdict[int, list[Counterexample]](list)
    for case in task.remembered:  # a statistical one runs on fresh draws anyway
        groups[own_seed if "false_alarm" in case else int(case.get("hash_seed", own_seed))].append(case)
    task = replace(task, remembered=[] if task.unchanged else groups.pop(own_seed, []))
    apart = (_only_remembered(task, cases, hash_seed, ask) for hash_seed, cases in groups.items())
    failed = next((result for result in apart if result["counterexample"] or "stopped_on" in result), None)
    if task.unchanged and not failed:
        return task.unchanged | {"unchanged": True, "seconds": 0}
    if failed and (not task.surveys or not failed["counterexample"]):
        return failed
    result = _against_baseline(task, task.baseline, ask) if task.baseline else _checked(task, ask)
    if failed and not result["counterexample"]:
        _refute(result, failed["counterexample"])
    return result


def _only_remembered(task: Task, cases: list[Counterexample], hash_seed: int, ask: Ask) -> Result:
    task = replace(task, remembered=cases, surveys=False)
    result = _all_checks(task, partial(ask, hash_seed=hash_seed), only_remembered=True)
    return _with_hash_seed(result, hash_seed)


def _refute(result: Result, found: Counterexample | None) -> None:
    result |= {"verdict": "refuted", "counterexample": found}
    result.pop("reason", None)


def _shorten_file_names(result: Result, directory: str) -> None:
    """A report is committed, and read on other machines."""
    functions = [it for entry in result["evidence"] for it in entry.get("coverage", [])]
    holders: list[Any] = [result, result["counterexample"], result.get("error"), *functions]
    for holder in holders:
        if holder and (file := Path(holder.get("file", ""))).is_absolute():
            _, is_installed, in_package = str(file).rpartition("/site-packages/")
            holder["file"] = in_package if is_installed else os.path.relpath(file, directory)


def _checked(task: Task, ask: Ask) -> Result:
    result = _whole_claim(task, ask)
    if "never_called" in result:  # a cache of the claim's may hold what an earlier claim called for
        result = _whole_claim(task, ask, fresh=True)
    found = result["counterexample"]
    if found and task.confirms and not _stored(task, found, ask, fresh=True, once=True)["counterexample"]:
        found["repeats_alone"] = False
    return result


def _against_baseline(task: Task, old: Result, ask: Ask) -> Result:
    """A claim that failed runs on the baseline's own cases, since only there is it known what failed."""
    stored = old["counterexample"]
    again = _stored(task, stored, ask, fresh=not repeats_alone(stored)) if stored else None
    plan_then = replace(task.plan, **old["ran_under"]) if stored else task.plan
    result = _checked(replace(task, plan=plan_then), ask)
    if result["verdict"] in PASSES and declines_old_failures(old, result):
        result |= {"verdict": "inconclusive", "reason": _DODGED}
    if plan_then != task.plan:
        if result["verdict"] not in PASSES or (again and again["counterexample"]):
            result["ran_under"] = old["ran_under"]
        else:
            result = _checked(replace(task, baseline=None), ask)
    if not stored or not again:
        return result
    if "not_replayed" in again:
        return result
    if found := again["counterexample"]:
        result["stored_input_fails"] = True
        if not repeats_alone(stored):
            found["repeats_alone"] = False
        if not is_same_fault(old, found) or not new_failure(old, result):
            _refute(result, found)
    elif again["verdict"] not in PASSES and result["verdict"] in PASSES:
        result |= {"verdict": "inconclusive", "reason": again["reason"]}
    return result


def _replayed(task: Task, old: Result, ask: Ask) -> Result:
    """The stored input settles it if it fails, or if it fails every time on code that has changed since."""
    stored = old["counterexample"]
    if stored:
        result = _stored(task, stored, ask, fresh=not repeats_alone(stored))
        is_mended = repeats_alone(stored) and _has_changed(old, result) and "false_alarm" not in stored
        if result["verdict"] not in PASSES or is_mended:
            return result
    result = _checked(task, ask)
    was_unsteady = stored and not repeats_alone(stored)
    if was_unsteady and result["verdict"] in PASSES and old["code"] and not _has_changed(old, result):
        result |= {"verdict": "inconclusive", "reason": _UNSTEADY}
    return result


def _has_changed(old: Result, new: Result) -> bool:
    return "another target" in old["code"] or bool(changed_code(old["code"], new.get("code", {})))


def _stored(task: Task, stored: Counterexample, ask: Ask, **request: Any) -> Result:
    hash_seed = int(stored.get("hash_seed", 0))
    try:
        result: Result = ask(task.plan, claim=task.claim["id"], stored=stored, hash_seed=hash_seed, **request)
    except WorkerLost as lost:
        result = _from_loss(task, lost)
    return _with_hash_seed(result, hash_seed)


def _with_hash_seed(result: Result, hash_seed: int) -> Result:
    if found := result["counterexample"]:
        found.setdefault("hash_seed", hash_seed)
    return result


def _hash_seed(task: Task) -> int:
    """A claim that failed in a report runs again under that failure's hash seed."""
    stored = old["counterexample"] if (old := task.replays or task.baseline) else None
    return int(stored.get("hash_seed", 0)) if stored else hash_seed_of(task.plan.seed)


def _whole_claim(task: Task, ask: Ask, **request: Any) -> Result:
    hash_seed = _hash_seed(task)
    return _with_hash_seed(_all_checks(task, partial(ask, hash_seed=hash_seed), **request), hash_seed)


def _all_checks(task: Task, ask: Ask, **request: Any) -> Result:
    started = time.monotonic()
    request |= {"claim": task.claim["id"], "every_check": task.every_check, "remembered": task.remembered}
    if task.surveys:
        request["survey"] = {"earlier": task.earlier}
        if not (task.baseline and has_recorded_faults(task.baseline)):
            request["seconds_to_survey"] = SECONDS_TO_SURVEY
    try:
        result: Result = ask(task.plan, **request)
        return result
    except WorkerLost as lost:
        result = _after_loss(task, lost, request, ask)
    result["seconds"] = round(time.monotonic() - started, 3)
    return result


def _after_loss(task: Task, lost: WorkerLost, request: dict[str, Any], ask: Ask) -> Result:
    if task.surveys and lost.status is not None and lost.running_case:
        with suppress(WorkerLost):
            survey = request["survey"] | {"is_guided": False}
            whole: Result = ask(task.plan, **request | {"survey": survey}, survives_crashes=True)
            if whole["counterexample"]:
                return whole
    result = _from_loss(task, lost)
    if result["counterexample"] and not lost.found:
        result["counterexample"] = _shrunk_crash(task, result["counterexample"], ask)
    if task.surveys and not result["counterexample"]:
        _survey_later_checks(task, result, lost.checks_finished + 1, request, ask)
    return result


def _shrunk_crash(task: Task, crash: Counterexample, ask: Ask) -> Counterexample:
    with suppress(WorkerLost):
        shrunk = ask(
            task.plan,
            claim=task.claim["id"],
            every_check=task.every_check,
            remembered=[crash],
            only_remembered=True,
            shrinks_crash=True,
        )
        return shrunk["counterexample"] or crash
    return crash


def _survey_later_checks(task: Task, result: Result, first: int, request: dict[str, Any], ask: Ask) -> None:
    """Adds the checks that a hang kept from running."""
    deadline = time.monotonic() + min(SECONDS_TO_SURVEY, task.plan.seconds_allowed)
    while (seconds := deadline - time.monotonic()) > 0:
        try:
            later = ask(
                task.plan,
                **request | {"seconds": seconds, "survey": request["survey"] | {"first_check": first}},
            )
            deadline = 0
        except WorkerLost as lost:
            later, first = _from_loss(task, lost), first + lost.checks_finished + 1
        result["evidence"] += later["evidence"]
        if later["counterexample"] and not result["counterexample"]:
            _refute(result, later["counterexample"])


def _from_loss(task: Task, lost: WorkerLost) -> Result:
    evidence, running_case = list(lost.evidence), lost.running_case
    if running_case:
        has_failed = lost.status is not None or (
            lost.found and lost.found["check"] == running_case.case["check"]
        )
        evidence.append(running_case.evidence | {"unfinished": True} | ({"failed": 1} if has_failed else {}))
    if lost.found:
        return make_result(task.claim, 0, evidence, lost.found)
    if lost.status is None:
        result = make_result(
            task.claim, 0, evidence, None, f"it overran the time limit of {task.plan.seconds_allowed:g} s"
        )
        if running_case:
            case = running_case.case
            result |= {"stopped_on": case["input"], "tagged": "tagged" in case, **lost.fault}  # type: ignore[typeddict-item]
        return result
    if not running_case:
        cause = f"while it was making its cases, {lost.fault['message']}"
        result = make_result(task.claim, 0, evidence, None, cause)
        if task.is_own:
            result["error"] = {"message": cause}
        return result
    return make_result(task.claim, 0, evidence, running_case.counterexample(lost.fault))
