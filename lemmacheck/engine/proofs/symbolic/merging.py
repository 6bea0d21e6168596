"""State merging: the paths through a piece of code become one path again, where that is cheap.

An `if`, a loop, a call or an `and` is a region. If the path forks inside one, the region is undone and run
again for each other branch. The outcomes are then merged: a variable that is 1 under the condition c and 2
otherwise becomes `ite(c, 1, 2)`, and so does each item of a list that was changed. Outcomes that do not fit
together, such as lists of two lengths or an exception, go on as paths of their own.

See Torlak and Bodik, "A Lightweight Symbolic Virtual Machine for Solver-Aided Host Languages", PLDI 2014.
"""

import itertools
from collections.abc import Callable
from typing import Any, NoReturn, Protocol

from lemmacheck.engine.proofs.refusals import KEEPS_STATE, Finished, Infeasible, PathStop, Refusal
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import DROPPED, RegionExit, merge_exits
from lemmacheck.engine.proofs.symbolic.path import Answer, Merged, Path, PendingPath, Region, current

_HOPELESS = 5  # outcomes of which no two can be merged
_LOWEST_SCORE = -2  # below it, a site is no longer tried

KeptGroups = dict[int, tuple[Merged, RegionExit]]  # by the id of the entry in a script


class Variables(Protocol):
    """The frame whose local variables a region can change."""

    variables: dict[str, Any]
    dropped: dict[str, object]  # the site whose merge dropped each variable


def either(
    site: object,
    condition: Formula,
    then: Callable[[], Any],
    otherwise: Callable[[], Any],
    frame: Variables | None = None,
) -> Any:
    """`then() if condition else otherwise()`, merged if it can be. z3 is not asked if both can happen."""
    path = current.path
    if (known := path.known.get(condition)) is not None:
        return then() if known else otherwise()
    is_tried = _is_tried(path, site)

    def run() -> Any:
        return then() if path.decide(condition, asks_z3=not is_tried) else otherwise()

    return run_merged(site, run, frame, is_unchecked=is_tried)


def _is_tried(path: Path, site: object) -> bool:
    proof = path.proof
    return proof.merges and path.has_unknowns and proof.merge_scores.get(site, 0) >= _LOWEST_SCORE


def merged_rounds(site: object, count: int, run_round: Callable[[int], Any], frame: Variables) -> Any:
    """The rounds of a loop, up to the first that gives a signal, with the paths merged after each.

    A loop that appends to a list in some rounds has 2^n paths, but only n + 1 lengths of the list. So the
    first k rounds are a region, inside that of the first k + 1. Each keeps its groups of outcomes for the
    next to go on from, which spares it running all the earlier rounds again.
    """
    path, kept = current.path, KeptGroups()
    before_the_loop, aged = path.regions_entered, len(path.births)

    def first(rounds: int) -> Any:
        nonlocal aged
        if (
            rounds > 1
            and (signal := run_merged(site, lambda: first(rounds - 1), frame, kept=kept)) is not None
        ):
            return signal
        # A kept group may be taken up twice, so changes to what earlier rounds made must be undone too.
        for key in list(itertools.islice(reversed(path.births), len(path.births) - aged)):
            path.births[key] = min(path.births[key][0], before_the_loop), path.births[key][1]
        aged = len(path.births)
        return run_round(rounds - 1)

    return run_merged(site, lambda: first(count), frame, kept=kept) if count else None


def run_merged(
    site: object,
    run: Callable[[], Any],
    frame: Variables | None = None,
    *,
    is_unchecked: bool = False,
    kept: KeptGroups | None = None,
) -> Any:
    """`run()`, with the paths through it merged if they can be. `site` is any key for this place in the code.

    `run` may be called several times, so whatever older object it changes must go through `heap`.
    """
    path = current.path
    path.regions_entered += 1
    replayed = path.to_replay[-1] if path.to_replay else None
    if type(replayed) is not Merged or replayed.region != path.regions_entered:
        replayed = None
        if not _is_tried(path, site):
            return run()
    region, assumptions = Region(path, site, kept is not None), path.assumptions
    before = dict(frame.variables) if frame else {}
    path.regions.append(region)
    try:
        if replayed:
            if kept is not None and id(replayed) in kept:
                path.to_replay.pop()
                return _go_on(path, region, frame, kept[id(replayed)][1], replayed)
            group = _replayed(path, region, run, frame, before, replayed)
            if kept is not None:
                kept[id(replayed)] = replayed, group
            return _go_on(path, region, frame, group, replayed)
        while True:
            result, error = _attempt(path, run)
            if not (region.pending or region.done):
                if error:
                    raise_again(error)
                if is_unchecked and not path.to_replay:
                    path.model()
                return result
            _note_outcome(path, region, frame, before, result, error)
            if not region.pending:
                return _join(path, region, frame, kept, is_exhaustive=path.assumptions == assumptions)
            _follow(path, region.pending.pop())
    finally:
        path.regions.pop()
        if region.saved:
            heap.keep_changes(region, path.regions[-1])


def exits_of(run: Callable[[], Any], frame: Variables | None = None) -> list[RegionExit]:
    """Where each path through `run` ends. All that it did is undone, and this path goes on as it was."""
    path = current.path
    path.regions_entered += 1
    region, before = Region(path, None), dict(frame.variables) if frame else {}
    replayed = path.to_replay.pop() if path.to_replay else Answer([[]])
    if type(replayed) is not Answer:
        path.refuse(f"{KEEPS_STATE}: it now branches on something else")
    rest, path.to_replay = path.to_replay, []
    path.regions.append(region)
    try:
        region.pending += map(PendingPath, reversed(replayed.value))
        while region.pending:
            path.step()
            _follow(path, region.pending.pop())
            _note_outcome(path, region, frame, before, *_attempt(path, run))
    finally:
        heap.undo(region)
        path.regions.pop()
        path.to_replay = rest
    path.trace.append(Answer([outcome.trace for outcome in region.done]))
    return region.done


def _attempt(path: Path, run: Callable[[], Any]) -> tuple[Any, BaseException | None]:
    position = path.position
    try:
        return run(), path.ended_by
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return None, path.ended_by or error
    finally:
        path.position = position


def raise_again(error: BaseException) -> NoReturn:
    """Without making the error that is being handled its context."""
    context = error.__context__
    try:
        raise error
    finally:
        error.__context__ = context


def _follow(path: Path, route: PendingPath) -> None:
    path.to_replay, path.witness = route.trace[::-1], route.model or path.witness


def _note_outcome(
    path: Path,
    region: Region,
    frame: Variables | None,
    before: dict[str, Any],
    result: Any,
    error: BaseException | None,
) -> None:
    """Adds the outcome to the region, unless no values lead to it, and goes back to the region's start."""
    if isinstance(error, PathStop) and not isinstance(error, Infeasible | Refusal | Finished):
        raise error
    path.ended_by = None
    if error is None or (not isinstance(error, Infeasible) and path.is_feasible()):
        if isinstance(error, PathStop) and (region.site is not None or isinstance(error, Refusal)):
            if region.site is not None:
                path.close(region)
            path.end(error)
        region.done.append(_outcome(path, region, frame, result, error))
    else:
        path.assumptions += 1
    _go_back(path, region, frame, before)


def _outcome(
    path: Path, region: Region, frame: Variables | None, result: Any, error: BaseException | None
) -> RegionExit:
    return RegionExit(
        path.trace[region.trace :],
        path.conditions[region.conditions :],
        path.counters(),
        path.witness,
        result,
        error,
        dict(frame.variables) if frame else {},
        {key: (value, old, heap.state_of(value)) for key, (value, old) in region.saved.items()},
    )


def _go_back(path: Path, region: Region, frame: Variables | None, before: dict[str, Any]) -> None:
    heap.undo(region)
    region.saved = {}
    path.rewind(region)
    if frame:
        frame.variables.clear()
        frame.variables.update(before)


def _replayed(
    path: Path,
    region: Region,
    run: Callable[[], Any],
    frame: Variables | None,
    before: dict[str, Any],
    entry: Merged,
) -> RegionExit:
    rest, group = path.to_replay[:-1], None
    for script in entry.traces:
        path.to_replay = script[::-1]
        result, error = _attempt(path, run)
        if isinstance(error, PathStop):
            raise error
        outcome = _outcome(path, region, frame, result, error)
        is_as_before = not (path.to_replay or region.pending) and region.is_open
        _go_back(path, region, frame, before)
        if not is_as_before or not (group := merge_exits(path, region, group, outcome) if group else outcome):
            path.refuse(f"{KEEPS_STATE}: it now takes other branches")
    assert group
    path.to_replay = rest
    return group


def _join(
    path: Path, region: Region, frame: Variables | None, kept: KeptGroups | None, is_exhaustive: bool
) -> Any:
    outcomes, region.done, region.is_open = region.done, [], False
    path.to_replay = []
    groups: list[RegionExit] = []
    for outcome in outcomes:
        for place, group in enumerate(groups):
            if larger := merge_exits(path, region, group, outcome):
                groups[place] = larger
                break
        else:
            groups.append(outcome)
    if len(outcomes) > 1:
        path.proof.merge_scores[region.site] += 1 if len(groups) < len(outcomes) else -1
        path.proof.has_merged |= len(groups) < len(outcomes)
    if len(groups) == len(outcomes) >= _HOPELESS:  # each region around it would run them all again, in vain
        for outer in list(itertools.takewhile(lambda it: it.site is not None, reversed(path.regions))):
            path.close(outer)
    if len(groups) > 1:
        groups, is_exhaustive = [group for group in groups if _is_feasible(path, group)], False
    if not groups:
        path.end(Infeasible())
    entries = [
        Merged(region.serial, [part.trace for part in it.parts or [it]], is_exhaustive) for it in groups
    ]
    for entry, group in zip(entries, groups, strict=True):
        if kept is not None:
            kept[id(entry)] = entry, group
        if group is not groups[0]:
            path.fork([entry], region.trace, group.model)
    path.witness = groups[0].model
    return _go_on(path, region, frame, groups[0], entries[0])


def _is_feasible(path: Path, group: RegionExit) -> bool:
    condition = path.smt.any(path.smt.all(part.conditions) for part in group.parts or [group])
    if not group.model or not all(path.smt.evaluate(group.model, it) for it in (condition, *path.conditions)):
        group.model = path.solve(condition)
    return group.model is not None


def _go_on(path: Path, region: Region, frame: Variables | None, group: RegionExit, entry: Merged) -> Any:
    """Takes up the path in the state where the group of outcomes left it."""
    parts, smt, is_exhaustive = group.parts or [group], path.smt, entry.is_exhaustive
    path.trace.append(entry)
    for condition in group.conditions:
        path.add_condition(condition)
    if len(parts) > 1 and not is_exhaustive:
        path.add_condition(smt.any(smt.all(part.conditions[len(group.conditions) :]) for part in parts))
    path.assumptions += not is_exhaustive
    regions, names = (max(part.counters[at] for part in parts) for at in (0, 1))
    forks = region.counters[2] + (not is_exhaustive), region.counters[3]
    path.set_counters((regions, names, *(forks if len(parts) > 1 else group.counters[2:])))
    for key, (value, old, new) in group.changes.items():
        region.saved[key] = value, old
        heap.restore(value, new)
    if frame:
        frame.variables.clear()
        for name, value in group.variables.items():
            if value is DROPPED:
                frame.dropped[name] = region.site
            else:
                frame.variables[name] = value
    if group.error:
        raise_again(group.error)
    return group.result
