"""The run of a whole growth check: a search for each resource, then its evidence or its counterexample."""

import linecache
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from lemmacheck.engine.cases.declared import DeclaredCases
from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.display import stable_repr
from lemmacheck.engine.growth.counting.meter import Resource
from lemmacheck.engine.growth.listed import search_listed
from lemmacheck.engine.growth.search import DrawnSearch
from lemmacheck.engine.growth.trials import CheckEnded, Outcome, Trials
from lemmacheck.engine.results import CostAt, Counterexample, Growth
from lemmacheck.engine.state import active

if TYPE_CHECKING:
    from lemmacheck.engine.checking.check_run import CheckRun

RESOURCES: tuple[Resource, ...] = ("steps", "memory")
_POINTS_KEPT = 48
_CHARACTERS_SHOWN = 70


def run_check(check_run: "CheckRun") -> None:
    """A remembered refutation is a whole search, so that search runs again, by its seed and effort."""
    active.record = check_run.ledger.record
    remembered, only_remembered = check_run.remembered, check_run.only_remembered
    if errors := [it for it in remembered if "growth" not in it]:
        check_run.remembered, check_run.only_remembered = errors, True
        check_run.run_cases()
        if check_run.counterexample:
            return
    searches = [(int(it["seed"]), it["growth"]["draws"]) for it in remembered if "growth" in it]
    if not only_remembered:
        searches.append((check_run.seed, check_run.check.draws_now))
    with suppress(CheckEnded):
        for seed, draws in dict.fromkeys(searches):
            check_run.ledger.evidence["growth"], check_run.ledger.undecided = [], ""
            for resource in RESOURCES:
                if check_run.check.settings[resource]:
                    _check_resource(check_run, resource, seed, draws)
    check_run.ledger.evidence.pop("events", None)  # of our own odd choices, which filters reject


def _check_resource(check_run: "CheckRun", resource: Resource, seed: int, draws: int) -> None:
    supply, trials = DeclaredCases(check_run.check, *check_run.instance), Trials(check_run, resource, seed)
    outcome = search_listed(trials, [*supply.examples(), *supply.listed()])
    sample = outcome.trials[0].case if outcome.trials else None
    if supply.strategies is not None and not outcome.is_refuted:
        from lemmacheck.engine.growth.inputs import Inputs

        check_run.take_scope_from(supply.strategies)
        search = DrawnSearch(trials, Inputs(supply.strategies, trials.size_of), seed, draws)
        outcome = search.run()
        sample = search.small_case(outcome) if outcome.is_refuted else None
    growth = _summary(outcome, trials, draws)
    check_run.ledger.evidence["growth"].append(growth)
    if outcome.is_refuted and sample:
        check_run.counterexample = _counterexample(check_run, sample, outcome, growth, seed)
        check_run.watcher.found(check_run.counterexample)
        raise CheckEnded
    check_run.ledger.undecided = check_run.ledger.undecided or _shortfall(outcome, growth)


def _summary(outcome: Outcome, trials: Trials, draws: int) -> Growth:
    curve = outcome.curve
    dearest = {it.point.size: it for it in sorted(outcome.trials, key=lambda it: it.cost)}
    tail = {point.size for point in curve.tail}
    stride = len(curve.points) // _POINTS_KEPT + 1
    points: list[CostAt] = []
    for place, point in enumerate(curve.points):
        if place % stride == 0 or point.size in tail:
            trial = dearest[point.size]
            points.append({"size": point.size, "cost": trial.cost, "bound": point.bound})
            if point.is_stopped:
                points[-1]["stopped"] = True
            if outcome.is_refuted and point.size in tail:
                points[-1]["input"] = _start_of(trial.case)
    growth: Growth = {
        "resource": trials.resource,
        "draws": draws,
        "points": points,
        "unseen": sorted(trials.unseen),
    }
    if curve.is_wide_enough and not outcome.is_refuted:
        growth["judged_from"] = curve.tail[0].size
        growth["constant"] = max(
            it["cost"] / it["bound"] for it in points if it["size"] >= curve.tail[0].size
        )
        growth["would_catch"] = curve.would_catch
    if outcome.ended_by:
        growth["ended_by"] = outcome.ended_by
    return growth


def _start_of(case: AnyCase) -> str:
    arguments = case.again().arguments()
    room = max(_CHARACTERS_SHOWN // max(len(arguments), 1), 24)
    texts = {name: " ".join(stable_repr(value).split()) for name, value in arguments.items()}
    return ", ".join(
        f"{name}={text if len(text) <= room else text[: room - 1] + '…'}" for name, text in texts.items()
    )


def _shortfall(outcome: Outcome, growth: Growth) -> str:
    """Why it is no pass, though nothing was refuted."""
    curve, resource, points = outcome.curve, growth["resource"], growth["points"]
    if not points:
        return "no case of a size from 1 up ran to the end of a measured block"
    first, last = points[0], points[-1]
    because = f", because of {outcome.ended_by}" if outcome.ended_by else ""
    if last.get("stopped") and len(points) == 1:
        return (
            f"it was stopped after {last['cost']:,} {_unit(resource)} at size {last['size']:,}, the smallest"
        )
    if not curve.is_wide_enough:
        return (
            f"sizes from {first['size']:,} to {last['size']:,} are too narrow a range{because}; "
            "it takes four sizes that double, up to 32 or more"
        )
    if outcome.doubted_from:
        return f"it outgrew the bound up to size {outcome.doubted_from:,}, and too few larger sizes could run"
    if curve.is_rising or last.get("stopped"):
        return (
            f"the {resource} jumped at size {last['size']:,}, and no larger size could run{because} "
            "to tell a change of algorithm from growth"
        )
    is_flat = last["cost"] < 2 * first["cost"] + 20 and last["bound"] > 8 * first["bound"]
    if resource == "steps" and growth["unseen"] and is_flat:
        return f"all the work is in code whose steps cannot be counted: {', '.join(growth['unseen'])}"
    return ""


def _unit(resource: str) -> str:
    return "steps" if resource == "steps" else "bytes"


def _counterexample(
    check_run: "CheckRun", sample: AnyCase, outcome: Outcome, growth: Growth, seed: int
) -> Counterexample:
    curve, resource = outcome.curve, growth["resource"]
    first, last = (curve.tail if curve.outgrows else curve.points[-2:])[0], curve.points[-1]
    costs = {it["size"]: it["cost"] for it in growth["points"]}
    subject = "the steps outgrow their bound" if resource == "steps" else "the memory outgrows its bound"
    is_polynomial = curve.outgrows and curve.excess < 3 and not curve.explodes
    how = f" by about n^{curve.excess:.1f}" if is_polynomial else ", and explosively"
    at_least = "more than " if last.is_stopped else ""
    found = {
        **check_run.case_run(sample, seed).note().stored(),
        "fault": "growth",
        "origin": f"growth of {resource}",
        "message": subject + how,
        "expected": f"about {first.ratio * last.bound:,.0f} {_unit(resource)} at size {last.size:,}, "
        f"as the bound gives from size {first.size:,}",
        "got": f"{at_least}{costs[last.size]:,} {_unit(resource)}",
        "growth": growth,
    }
    if line := max(outcome.trials, key=lambda it: it.cost).line:
        found["file"], found["line"] = line
        growth["source"] = linecache.getline(*line).strip()
    return cast(Counterexample, found)
