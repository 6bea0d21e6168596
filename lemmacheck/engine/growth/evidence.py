"""What a report gets from the worst cases: their summary, why they are no pass, or how they refute."""

import linecache
from typing import Any

from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.display import stable_repr
from lemmacheck.engine.growth.counting.regex_costs import BACKREFERENCES
from lemmacheck.engine.growth.measuring import Measurer, WorstCases
from lemmacheck.engine.results import UNITS, CostAt, Growth

_POINTS_KEPT = 48
_CHARACTERS_SHOWN = 70


def summarise(found: WorstCases, measurer: Measurer, draws: int) -> Growth:
    curve = found.curve
    points = _points(found)
    growth: Growth = {
        "resource": measurer.resource,
        "draws": draws,
        "points": points,
        "unseen": sorted(measurer.reached.uncounted),
    }
    if curve.is_wide_enough and not found.is_refuted:
        start = growth["judged_from"] = curve.tail[0].size
        growth["constant"] = max(it["cost"] / it["bound"] for it in points if it["size"] >= start)
        growth["would_catch"] = curve.would_catch
    if found.ended_by:
        growth["ended_by"] = found.ended_by
    return growth


def _points(found: WorstCases) -> list[CostAt]:
    """All that were judged, and a sample of the others."""
    curve, is_refuted = found.curve, found.is_refuted
    costliest = {it.point.size: it for it in sorted(found.measurements, key=lambda it: it.reading.cost)}
    stride = len(curve.points) // _POINTS_KEPT + 1
    points: list[CostAt] = []
    for place, point in enumerate(curve.points):
        if place % stride == 0 or point in curve.tail:
            measurement = costliest[point.size]
            points.append({"size": point.size, "cost": measurement.reading.cost, "bound": point.bound})
            if point.is_stopped:
                points[-1]["stopped"] = True
            if is_refuted and point in curve.tail:
                points[-1]["input"] = _abbreviate(measurement.case)
    return points


def _abbreviate(case: AnyCase) -> str:
    arguments = case.again().arguments()
    room = max(_CHARACTERS_SHOWN // max(len(arguments), 1), 24)
    texts = {name: " ".join(stable_repr(value).split()) for name, value in arguments.items()}
    return ", ".join(
        f"{name}={text if len(text) <= room else text[: room - 1] + '…'}" for name, text in texts.items()
    )


def why_no_pass(found: WorstCases, growth: Growth) -> str:
    """For worst cases that refute nothing. It is empty if they are a pass."""
    curve, resource, points = found.curve, growth["resource"], growth["points"]
    if found.doubt:
        return found.doubt
    if not points:
        return "no case of a size from 1 up ran to the end of a measured block"
    first, last = points[0], points[-1]
    because = f", because of {found.ended_by}" if found.ended_by else ""
    if last.get("stopped") and len(points) == 1:
        return (
            f"it was stopped after {last['cost']:,} {UNITS[resource]} at size {last['size']:,}, the smallest"
        )
    if not curve.is_wide_enough:
        return (
            f"sizes from {first['size']:,} to {last['size']:,} are too narrow a range{because}; "
            "it takes four sizes that double, up to 32 or more"
        )
    if curve.is_rising or last.get("stopped"):
        return (
            f"the {resource} jumped at size {last['size']:,}, and no larger size could run{because} "
            "to tell a change of algorithm from growth"
        )
    if resource == "steps" and BACKREFERENCES in growth["unseen"]:
        return f"it cannot count {BACKREFERENCES}"
    is_flat = last["cost"] < 2 * first["cost"] + 20 and last["bound"] > 8 * first["bound"]
    if resource == "steps" and growth["unseen"] and is_flat:
        return f"all the work is in code whose steps cannot be counted: {', '.join(growth['unseen'])}"
    return ""


def describe_refutation(found: WorstCases, growth: Growth) -> dict[str, Any]:
    """The fields of a counterexample, apart from those of its input."""
    curve, resource = found.curve, growth["resource"]
    first, last, unit = (
        curve.tail[0] if curve.outgrows else curve.points[-2],
        curve.points[-1],
        UNITS[resource],
    )
    subject = "the steps outgrow their bound" if resource == "steps" else "the memory outgrows its bound"
    is_polynomial = curve.outgrows and curve.excess < 3 and not curve.explodes
    failure = {
        "fault": "growth",
        "origin": f"growth of {resource}",
        "message": subject + (f" by about n^{curve.excess:.1f}" if is_polynomial else ", and explosively"),
        "expected": f"about {first.ratio * last.bound:,.0f} {unit} at size {last.size:,}, "
        f"as the bound gives from size {first.size:,}",
        "got": f"{'more than ' if last.is_stopped else ''}{growth['points'][-1]['cost']:,} {unit}",
        "growth": growth,
    }
    if not (line := max((it.reading for it in found.measurements), key=lambda it: it.cost).line):
        return failure
    growth["source"] = linecache.getline(*line).strip()
    return failure | {"file": line[0], "line": line[1]}
