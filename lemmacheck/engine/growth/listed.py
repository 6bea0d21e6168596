"""Finds the worst cost at each size, among the cases that a check lists."""

from collections.abc import Sequence

from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.growth.trials import (
    LARGEST_OPERATION,
    LAST_RESORT,
    LIMIT,
    WORK_OF_A_WARM_UP,
    Outcome,
    Trials,
)

_FIRST_LISTED_LIMIT = 32 * LIMIT


def search_listed(trials: Trials, cases: Sequence[AnyCase]) -> Outcome:
    """From the smallest up. Each may take ten times as long as the bound predicts."""
    outcome = Outcome()
    sized = sorted(((trials.size_of(case.arguments()), case) for case in cases), key=lambda it: it[0])
    if sized:
        trials.warm_up(sized[0][1].again(), WORK_OF_A_WARM_UP)
    for size, case in sized:
        limit: float = _FIRST_LISTED_LIMIT
        if recent := outcome.trials[-4:]:
            predicted = trials.bound_at(size) * max(it.work / it.point.bound for it in recent)
            limit = LIMIT if outcome.curve.outgrows else max(LIMIT, 10 * predicted)
            if outcome.curve.outgrows and recent[-1].largest_operation > LARGEST_OPERATION / 64:
                break
        trial = trials.run(case, limit)
        is_open = recent and not outcome.curve.outgrows and limit < LAST_RESORT * LIMIT
        if (
            trial
            and trial.point.is_stopped
            and is_open
            and not Outcome([*outcome.trials, trial]).curve.outgrows
        ):
            trial = trials.run(case.again(), LAST_RESORT * LIMIT)
        if trials.exhausted:
            outcome.ended_by = f"a {trials.exhausted} at size {size:,}"
            break
        if not trial:
            continue
        outcome.trials.append(trial)
        if trial.point.is_stopped or (outcome.curve.outgrows and trial.work > LIMIT / 8):
            # The largest case shows whether the code changes to a better algorithm.
            may_switch = size < sized[-1][0] and recent and trial.is_safe_to_enlarge
            largest = trials.run(sized[-1][1].again(), max(LIMIT, trial.work)) if may_switch else None
            if not largest or largest.point.is_stopped or largest.point.ratio >= trial.point.ratio:
                break
            if trial.point.is_stopped:
                outcome.trials.pop()
    outcome.judge()
    return outcome
