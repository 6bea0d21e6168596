"""From a task to its verdict: which attempts it takes, and how their results combine.

Most tasks take one attempt. More are needed to confirm a counterexample in a fresh process, to run a
remembered case under its own hash seed, and to compare with a baseline or replay a report.
"""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from lemmacheck.engine.baselines.comparison import (
    declines_old_failures,
    has_recorded_faults,
    is_same_fault,
    new_failure,
)
from lemmacheck.engine.results import PASSES, Counterexample, Result, repeats_alone
from lemmacheck.reports.report import changed_code
from lemmacheck.running.attempts import SECONDS_TO_SURVEY, Ask, refute, replay_case, run_checks
from lemmacheck.running.plan import Task, hash_seed_of
from lemmacheck.running.requests import CheckClaim, ReplayCase

ANOTHER_TARGET = "another target"  # among a report's digests of code: the replay runs other code
_DODGED = "cases that failed in the baseline are now declined, or outside the premise"
_UNSTEADY = "it failed only now and then, and its code has not changed since"


def run_task(task: Task, ask: Ask) -> Result:
    result = _replay(task, task.replays, ask) if task.replays else _check_remembered_first(task, ask)
    _shorten_file_names(result, task.plan.directory)
    return result


def _check_remembered_first(task: Task, ask: Ask) -> Result:
    """The claim's own run begins with its remembered cases, but those of another hash seed run apart."""
    own_seed, by_hash_seed = _hash_seed(task), defaultdict[int, list[Counterexample]](list)
    for case in task.remembered:
        is_statistical = "false_alarm" in case  # it runs on fresh draws anyway
        by_hash_seed[own_seed if is_statistical else int(case.get("hash_seed", own_seed))].append(case)
    task = replace(task, remembered=[] if task.unchanged else by_hash_seed.pop(own_seed, []))
    failed = _first_failure(task, by_hash_seed, ask)
    if task.unchanged and not failed:
        return task.unchanged | {"unchanged": True, "seconds": 0}
    found = failed["counterexample"] if failed else None
    if failed and not (task.surveys and found):
        return failed
    result = _check_against_baseline(task, task.baseline, ask) if task.baseline else _check(task, ask)
    if found and not result["counterexample"]:
        refute(result, found)
    return result


def _first_failure(task: Task, by_hash_seed: dict[int, list[Counterexample]], ask: Ask) -> Result | None:
    for hash_seed, cases in by_hash_seed.items():
        request = CheckClaim(replace(task, remembered=cases, surveys=False), hash_seed, only_remembered=True)
        result = run_checks(request, ask)
        if result["counterexample"] or "stopped_on" in result:
            return result
    return None


def _check(task: Task, ask: Ask) -> Result:
    # If the baseline has recorded all the claim's faults, this run must see them all too.
    is_limited = task.surveys and not (task.baseline and has_recorded_faults(task.baseline))
    request = CheckClaim(task, _hash_seed(task), seconds_per_check=SECONDS_TO_SURVEY if is_limited else None)
    result = run_checks(request, ask)
    if "never_called" in result:  # a cache of the claim's may hold what an earlier claim called for
        result = run_checks(replace(request, fresh=True), ask)
    if task.confirms and (found := result["counterexample"]):
        confirmation = ReplayCase(task, _hash_seed_of(found), found, once=True, fresh=True)
        if not replay_case(confirmation, ask)["counterexample"]:
            found["repeats_alone"] = False
    return result


def _check_against_baseline(task: Task, old: Result, ask: Ask) -> Result:
    """A refuted claim runs on the baseline's seed and profile, since only there is it known what failed."""
    stored = old["counterexample"]
    again = _run_stored(task, stored, ask) if stored else None
    plan_then = replace(task.plan, **old["ran_under"]) if stored else task.plan
    result = _check(replace(task, plan=plan_then), ask)
    if result["verdict"] in PASSES and declines_old_failures(old, result):
        result |= {"verdict": "inconclusive", "reason": _DODGED}
    if plan_then != task.plan:
        if result["verdict"] not in PASSES or (again and again["counterexample"]):
            result["ran_under"] = old["ran_under"]
        else:  # it is mended, so it runs as any other claim does
            result = _check(replace(task, baseline=None), ask)
    if not stored or not again or "not_replayed" in again:
        return result
    if found := again["counterexample"]:
        result["stored_input_fails"] = True
        if not repeats_alone(stored):
            found["repeats_alone"] = False
        if not is_same_fault(old, found) or not new_failure(old, result):
            refute(result, found)
    elif again["verdict"] not in PASSES and result["verdict"] in PASSES:
        result |= {"verdict": "inconclusive", "reason": again["reason"]}
    return result


def _replay(task: Task, old: Result, ask: Ask) -> Result:
    """The stored input settles it if it still fails, or if it always failed and the code has changed."""
    stored = old["counterexample"]
    if stored:
        result = _run_stored(task, stored, ask)
        is_mended = repeats_alone(stored) and _has_changed(old, result) and "false_alarm" not in stored
        if result["verdict"] not in PASSES or is_mended:
            return result
    result = _check(task, ask)
    was_unsteady = stored and not repeats_alone(stored)
    if was_unsteady and result["verdict"] in PASSES and old["code"] and not _has_changed(old, result):
        result |= {"verdict": "inconclusive", "reason": _UNSTEADY}
    return result


def _run_stored(task: Task, stored: Counterexample, ask: Ask) -> Result:
    """One that depends on earlier calls gets a worker of its own, so that it disturbs no other claim."""
    return replay_case(ReplayCase(task, _hash_seed_of(stored), stored, fresh=not repeats_alone(stored)), ask)


def _has_changed(old: Result, new: Result) -> bool:
    return ANOTHER_TARGET in old["code"] or bool(changed_code(old["code"], new.get("code", {})))


def _hash_seed(task: Task) -> int:
    """A claim that failed in a report runs again under that failure's hash seed."""
    stored = old["counterexample"] if (old := task.replays or task.baseline) else None
    return _hash_seed_of(stored) if stored else hash_seed_of(task.plan.seed)


def _hash_seed_of(found: Counterexample) -> int:
    return int(found.get("hash_seed", 0))


def _shorten_file_names(result: Result, directory: str) -> None:
    """A report is committed, and read on other machines."""
    functions = [it for entry in result["evidence"] for it in entry.get("coverage", [])]
    holders: list[Any] = [result, result["counterexample"], result.get("error"), *functions]
    for holder in holders:
        if holder and (file := Path(holder.get("file", ""))).is_absolute():
            _, is_installed, in_package = str(file).rpartition("/site-packages/")
            holder["file"] = in_package if is_installed else os.path.relpath(file, directory)
