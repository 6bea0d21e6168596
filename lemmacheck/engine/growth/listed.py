"""Measures the cases that a check lists, from the smallest up, until they are done or clearly too slow."""

from collections.abc import Sequence

from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.growth.measuring import (
    LARGEST_OPERATION,
    RAISED_LIMIT,
    USUAL_LIMIT,
    Exhausted,
    Measurement,
    Measurer,
    WorstCases,
)

_FIRST_LIMIT = 32 * USUAL_LIMIT  # nothing predicts the work of the smallest case


def measure_listed(measurer: Measurer, cases: Sequence[AnyCase]) -> WorstCases:
    found = WorstCases()
    sized = sorted(((measurer.size_of(case.arguments()), case) for case in cases), key=lambda it: it[0])
    if not sized:
        return found
    measurer.warm_up(sized[0][1].again())
    largest_size, largest_case = sized[-1]
    try:
        for size, case in sized:
            if (
                found.curve.outgrows
                and found.measurements[-1].reading.largest_operation > LARGEST_OPERATION / 64
            ):
                break
            if not (latest := _measure_next(measurer, case, size, found)):
                continue
            found.measurements.append(latest)
            if latest.point.is_stopped or (found.curve.outgrows and latest.reading.work > USUAL_LIMIT / 8):
                may_switch = size < largest_size and len(found.measurements) > 1
                if not (may_switch and _is_cheap_again(measurer, largest_case, latest)):
                    break
                if latest.point.is_stopped:
                    found.measurements.pop()
    except Exhausted as end:
        found.ended_by = str(end)
    found.drop_misleading_stop()
    return found


def _measure_next(measurer: Measurer, case: AnyCase, size: float, found: WorstCases) -> Measurement | None:
    """It may take ten times the work that the bound predicts, and more if the verdict depends on it."""
    if not found.measurements:
        return measurer.measure(case, _FIRST_LIMIT)
    if found.curve.outgrows:
        return measurer.measure(case, USUAL_LIMIT)
    work_per_bound = max(it.reading.work / it.point.bound for it in found.measurements[-4:])
    limit = max(USUAL_LIMIT, 10 * measurer.bound_at(size) * work_per_bound)
    first_try = measurer.measure(case, limit)
    if not first_try or not first_try.point.is_stopped or limit >= RAISED_LIMIT:
        return first_try
    is_decided = WorstCases([*found.measurements, first_try]).curve.outgrows
    return first_try if is_decided else measurer.measure(case.again(), RAISED_LIMIT)


def _is_cheap_again(measurer: Measurer, largest: AnyCase, latest: Measurement) -> bool:
    """The largest case shows whether the code switches to a better algorithm."""
    if not latest.is_safe_to_enlarge:
        return False
    probe = measurer.measure(largest.again(), max(USUAL_LIMIT, latest.reading.work))
    return probe is not None and not probe.point.is_stopped and probe.point.ratio < latest.point.ratio
