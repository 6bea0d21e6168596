"""Judges one mutant, in a fork of its own: installs it, and runs its claims until one is refuted.

A mutant may end the process. So before each claim runs, the parent is sent the finding that would then stand.
"""

import os
import tempfile
from collections.abc import Callable, Sequence
from typing import Literal

from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.exceptions import MisusedClaim, Refutation
from lemmacheck.engine.results import FAILURES, Counterexample
from lemmacheck.engine.tracebacks import describe_error
from lemmacheck.errors import InputError
from lemmacheck.reports.failure_text import cause
from lemmacheck.running.plan import Plan
from lemmacheck.strength.differences import find_difference
from lemmacheck.strength.findings import Finding
from lemmacheck.strength.limits import TimedWatcher, allow_seconds, limit_memory
from lemmacheck.strength.loaded_claims import LoadedClaims, Part, StopClaim
from lemmacheck.strength.mutants.swapping import LiveFunctions, mutate_on_import
from lemmacheck.strength.planning import ClaimPlan, MutantPlan

_SECONDS_FOR_NUMBA = 30  # to compile its kernels afresh
_CHARACTERS_KEPT = 300

Send = Callable[[Finding], None]


def judge_in_place(
    claims: LoadedClaims, functions: LiveFunctions, is_thorough: bool, plan: MutantPlan, send: Send
) -> None:
    """In a process that has loaded the claims. Sends nothing if the mutant cannot be swapped in."""
    if swap := functions.swap_for(plan.mutant):
        swap.apply()
        if _survives(plan.direct, claims, send, is_thorough):
            find_difference(plan.direct, claims, functions.files, swap, send)


def judge_by_import(
    run_plan: Plan, seconds_to_load: float, is_thorough: bool, plan: MutantPlan, send: Send
) -> None:
    """In a process that has imported none of the user's code."""
    refuted = Finding(outcome="refuted", claim=plan.claims[0].id)
    send(refuted)
    mutate_on_import(plan.mutant)
    allow_seconds(2 + 2 * seconds_to_load)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder  # a kernel with a mutated constant must never be kept
        try:
            claims = LoadedClaims(run_plan)
        except InputError as error:
            send(refuted | {"how": str(error)})
            return
        # A test is gone if its file no longer imports, or if the mutant has changed its id, as a parameter.
        still_there = [claim for claim in plan.claims if claim.id in claims.listed]
        errors = [listed["error"] for listed in claims.listed.values() if listed["error"]]
        if errors and len(still_there) < len(plan.claims):
            send(refuted | {"how": errors[0]["message"]})
            return
        for claim in still_there:
            if claim.cost.has_numba:
                claim.cost.slowest_case += _SECONDS_FOR_NUMBA
        _survives(still_there, claims, send, is_thorough)


def _survives(plans: Sequence[ClaimPlan], claims: LoadedClaims, send: Send, is_thorough: bool) -> bool:
    """Sends the finding. The quick parts of all the claims run before the slow ones."""
    limit_memory(max((plan.cost.memory for plan in plans), default=0))
    attempts: list[tuple[ClaimPlan, Part]] = [(plan, "kept") for plan in plans if plan.cases]
    for plan in plans:
        if is_thorough or not (plan.cases or plan.runs_undrawn):
            attempts.append((plan, "whole"))
        elif plan.runs_undrawn:
            attempts.append((plan, "undrawn"))
    finding = Finding(outcome="refuted")
    for plan, part in attempts:
        finding["claim"] = plan.id
        send(finding)
        try:
            if _run_part(claims, plan, part) == "in doubt" and (plan, "whole") not in attempts:
                attempts.append((plan, "whole"))
        except (StopClaim, MisusedClaim, Exception) as error:  # the last from a strategy that calls the code
            how = f"it raised {type(error).__name__}: {error}" if isinstance(error, Exception) else str(error)
            send(finding | {"how": how[:_CHARACTERS_KEPT]})
            claims.close()
            return False
    error_in_teardown = claims.close()
    send(finding | {"how": error_in_teardown} if error_in_teardown else {"outcome": "survived"})
    return not error_in_teardown


def _run_part(claims: LoadedClaims, plan: ClaimPlan, part: Part) -> Literal["passed", "in doubt"]:
    """Raises `StopClaim` if the claim is refuted.

    If fewer cases meet the premise, or a test fails outside of any case, only the whole claim can tell.
    """
    if part == "whole":
        result = claims.run(plan.id, TimedWatcher(plan.cost, is_searching=True), part)
        if result["verdict"] in FAILURES:
            raise StopClaim(cause(result))
        return "passed"
    watcher = _StopAtFirstFailure(plan.cost)
    result = claims.run(plan.id, watcher, part, plan.cases)
    if part == "kept":
        has_fewer = watcher.passed < len(plan.cases)
    else:
        has_fewer = watcher.not_passed > plan.undrawn_not_passed
    return "in doubt" if has_fewer or "error" in result else "passed"


class _StopAtFirstFailure(TimedWatcher):
    """No time goes to shrinking."""

    passed = not_passed = 0

    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        if isinstance(judgement.error, Refutation):
            raise StopClaim(str(judgement.error))
        if judgement.error:
            raise StopClaim(f"it raised {describe_error(judgement.error)}")
        self.passed += judgement.status == "passed"
        self.not_passed += judgement.status != "passed"

    def found(self, counterexample: Counterexample) -> None:
        raise StopClaim(counterexample["message"])
