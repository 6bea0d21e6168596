"""State merging: the paths through a piece of code become one path again, where that is cheap.

An `if`, a loop, a call or an `and` is a region. If the path forks inside one, the region is undone and run
again for each other branch. The outcomes are then merged: a variable that is 1 under the condition c and 2
otherwise becomes `ite(c, 1, 2)`, and so does each item of a list that was changed. Outcomes that do not fit
together, such as lists of two lengths or an exception, go on as paths of their own.

See Torlak and Bodik, "A Lightweight Symbolic Virtual Machine for Solver-Aided Host Languages", PLDI 2014.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn, Protocol

from lemmacheck.engine.proofs import heap
from lemmacheck.engine.proofs.path import Answer, Counters, Merged, Path, Region, Route, Script, current
from lemmacheck.engine.proofs.refusals import KEEPS_STATE, Finished, Impossible, Refusal, Stop
from lemmacheck.engine.proofs.registry import MERGERS, NO_MODEL
from lemmacheck.engine.proofs.smt import Formula, Model, Term
from lemmacheck.engine.proofs.values import State, is_symbolic, kind_of

_LOWEST_SCORE = -2  # below it, a site is no longer tried
_EQUAL_BY_VALUE = (int, str, bytes, bool)
_DROPPED = object()


class Variables(Protocol):
    """The frame whose local variables a region can change."""

    variables: dict[str, Any]
    dropped: dict[str, object]  # the site whose merge dropped each variable


@dataclass
class Outcome:
    """Where one path through a region ended, or several that were merged."""

    script: Script
    conditions: list[Term]  # those that were added in the region
    counters: Counters
    model: Model | None
    result: Any
    error: BaseException | None
    variables: dict[str, Any]
    changes: dict[int, tuple[Any, State, State]]  # by id: an older object, and its states before and after
    parts: "list[Outcome]" = field(default_factory=list)


class _Unmergeable(Exception):
    pass


def choice(condition: Formula, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise` as one value, or `NO_MODEL` if the two cannot be merged."""
    if not isinstance(condition, Term):
        return then if condition else otherwise
    try:
        return _Merger(condition, current.path.regions_entered + 1).value(then, otherwise)
    except _Unmergeable:
        return NO_MODEL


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

    return merged(site, run, frame, is_unchecked=is_tried)


def _is_tried(path: Path, site: object) -> bool:
    theory = path.theory
    return theory.merges and path.has_unknowns and theory.merge_scores.get(site, 0) >= _LOWEST_SCORE


def merged(
    site: object, run: Callable[[], Any], frame: Variables | None = None, *, is_unchecked: bool = False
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
    region, assumptions = Region(path, site), path.assumptions
    before = dict(frame.variables) if frame else {}
    path.regions.append(region)
    try:
        if replayed:
            return _replay(path, region, run, frame, before, replayed)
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
                return _join(path, region, frame, is_exhaustive=path.assumptions == assumptions)
            _follow(path, region.pending.pop())
    finally:
        path.regions.pop()
        if region.saved:
            heap.keep_changes(region, path.regions[-1])


def outcomes_of(run: Callable[[], Any], frame: Variables | None = None) -> list[Outcome]:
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
        region.pending += map(Route, reversed(replayed.value))
        while region.pending:
            path.step()
            _follow(path, region.pending.pop())
            _note_outcome(path, region, frame, before, *_attempt(path, run))
    finally:
        heap.undo(region)
        path.regions.pop()
        path.to_replay = rest
    path.log.append(Answer([outcome.script for outcome in region.done]))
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


def _follow(path: Path, route: Route) -> None:
    path.to_replay, path.witness = route.script[::-1], route.model or path.witness


def _note_outcome(
    path: Path,
    region: Region,
    frame: Variables | None,
    before: dict[str, Any],
    result: Any,
    error: BaseException | None,
) -> None:
    """Adds the outcome to the region, unless no values lead to it, and goes back to the region's start."""
    if isinstance(error, Stop) and not isinstance(error, Impossible | Refusal | Finished):
        raise error
    path.ended_by = None
    if error is None or (not isinstance(error, Impossible) and path.is_feasible()):
        if isinstance(error, Stop) and (region.site is not None or isinstance(error, Refusal)):
            if region.site is not None:
                path.close(region)
            path.end(error)
        region.done.append(_outcome(path, region, frame, result, error))
    else:
        path.assumptions += 1
    _go_back(path, region, frame, before)


def _outcome(
    path: Path, region: Region, frame: Variables | None, result: Any, error: BaseException | None
) -> Outcome:
    return Outcome(
        path.log[region.log :],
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


def _replay(
    path: Path,
    region: Region,
    run: Callable[[], Any],
    frame: Variables | None,
    before: dict[str, Any],
    entry: Merged,
) -> Any:
    rest, group = path.to_replay[:-1], None
    for script in entry.scripts:
        path.to_replay = script[::-1]
        result, error = _attempt(path, run)
        if isinstance(error, Stop):
            raise error
        outcome = _outcome(path, region, frame, result, error)
        is_as_before = not (path.to_replay or region.pending) and region.is_open
        _go_back(path, region, frame, before)
        if not is_as_before or not (group := _with(path, region, group, outcome) if group else outcome):
            path.refuse(f"{KEEPS_STATE}: it now takes other branches")
    assert group
    path.to_replay = rest
    return _go_on(path, region, frame, group, entry.is_exhaustive)


def _join(path: Path, region: Region, frame: Variables | None, is_exhaustive: bool) -> Any:
    outcomes, region.done, region.is_open = region.done, [], False
    path.to_replay = []
    groups: list[Outcome] = []
    for outcome in outcomes:
        for place, group in enumerate(groups):
            if larger := _with(path, region, group, outcome):
                groups[place] = larger
                break
        else:
            groups.append(outcome)
    if len(outcomes) > 1:
        path.theory.merge_scores[region.site] += 1 if len(groups) < len(outcomes) else -1
        path.theory.has_merged |= len(groups) < len(outcomes)
    if len(groups) > 1:
        groups, is_exhaustive = [group for group in groups if _is_feasible(path, group)], False
    if not groups:
        path.end(Impossible())
    for group in groups[1:]:
        path.branch_off([_entry(region, group, False)], region.log, group.model)
    path.witness = groups[0].model
    return _go_on(path, region, frame, groups[0], is_exhaustive)


def _is_feasible(path: Path, group: Outcome) -> bool:
    condition = path.smt.any(path.smt.all(part.conditions) for part in group.parts or [group])
    if not group.model or not all(path.smt.evaluate(group.model, it) for it in (condition, *path.conditions)):
        group.model = path.solve(condition)
    return group.model is not None


def _entry(region: Region, group: Outcome, is_exhaustive: bool) -> Merged:
    return Merged(region.serial, [part.script for part in group.parts or [group]], is_exhaustive)


def _go_on(path: Path, region: Region, frame: Variables | None, group: Outcome, is_exhaustive: bool) -> Any:
    """Takes up the path in the state where the group of outcomes left it."""
    parts, smt = group.parts or [group], path.smt
    path.log.append(_entry(region, group, is_exhaustive))
    for condition in group.conditions:
        path.hold(condition)
    if len(parts) > 1 and not is_exhaustive:
        path.hold(smt.any(smt.all(part.conditions[len(group.conditions) :]) for part in parts))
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
            if value is _DROPPED:
                frame.dropped[name] = region.site
            else:
                frame.variables[name] = value
    if group.error:
        raise_again(group.error)
    return group.result


def _with(path: Path, region: Region, group: Outcome, new: Outcome) -> Outcome | None:
    """The group with one more outcome merged into it, or None if they do not fit."""
    if group.error or new.error:
        return None
    shared = 0
    while shared < min(len(group.conditions), len(new.conditions)):
        if group.conditions[shared] is not new.conditions[shared]:
            break
        shared += 1
    # The paths exclude each other, so the new one's own conditions tell it from all the others.
    merger = _Merger(path.smt.term(path.smt.all(new.conditions[shared:])), region.serial)
    try:
        result = merger.value(new.result, group.result)
        changes = {}
        for key, (value, old, _) in (group.changes | new.changes).items():
            this, that = (it.changes[key][2] if key in it.changes else old for it in (new, group))
            changes[key] = value, old, merger.state(this, that)
        variables = {}
        for name in group.variables | new.variables:
            try:
                variables[name] = merger.value(new.variables[name], group.variables[name])
            except (KeyError, _Unmergeable):
                if (region.site, name) in path.theory.live_variables:
                    return None
                variables[name] = _DROPPED  # most are never read again; if one is, the proof restarts
    except _Unmergeable:
        return None
    parts = [*(group.parts or [group]), new]
    conditions = group.conditions[:shared]
    return Outcome([], conditions, group.counters, group.model, result, None, variables, changes, parts)


class _Merger:
    """Makes the value that is `this` under the condition, and `that` otherwise."""

    def __init__(self, condition: Term, serial: int) -> None:
        self._condition, self._serial = condition, serial
        self._partners: dict[int, tuple[Any, Any]] = {}  # of new objects, so that aliases stay aliases

    def value(self, this: Any, that: Any) -> Any:
        if this is that:
            return this
        kind = kind_of(this)
        if kind is not kind_of(that):
            raise _Unmergeable
        if type(this) is type(that):
            if type(this) in _EQUAL_BY_VALUE and this == that:
                return _without_identity(this)
            if type(this) is tuple:
                return _without_identity(self._items(this, that))
            if type(this) in (list, dict) or (is_symbolic(this) and this.is_mutable):
                return self._new_object(this, that)
        if kind in MERGERS and (result := MERGERS[kind](self._condition, this, that)) is not NO_MODEL:
            return result if is_symbolic(result) or kind is bool else _without_identity(result)
        raise _Unmergeable

    def _items(self, these: tuple[Any, ...], those: tuple[Any, ...]) -> tuple[Any, ...]:
        if len(these) != len(those):
            raise _Unmergeable
        return tuple([self.value(this, that) for this, that in zip(these, those, strict=True)])

    def state(self, this: State, that: State) -> State:
        if not is_same_shape(this.shape, that.shape):
            raise _Unmergeable
        return State(this.shape, self._items(this.items, that.items))

    def _new_object(self, this: Any, that: Any) -> Any:
        """Two objects that the region made, one on each path, become a third."""
        if id(this) in self._partners or id(that) in self._partners:
            partner, result = self._partners.get(id(this), (None, None))
            if partner is not that or result is None:
                raise _Unmergeable
            return result
        if min(heap.birth_of(this), heap.birth_of(that)) < self._serial or not _is_plain_container(
            this, that
        ):
            raise _Unmergeable
        self._partners[id(this)], self._partners[id(that)] = (that, None), (this, None)
        state = self.state(heap.state_of(this), heap.state_of(that))
        heap.restore(result := type(this)(), state)
        result = heap.made(result)
        self._partners[id(this)] = that, result
        return result


def _without_identity(value: Any) -> Any:
    current.path.merged_objects[id(value)] = value
    return value


def _is_plain_container(this: Any, that: Any) -> bool:
    if type(this) is dict:
        return all(type(key) in _EQUAL_BY_VALUE for key in (*this, *that))
    return type(this) is list


def is_same_shape(this: Any, that: Any) -> bool:
    if this is that:
        return True
    if type(this) is not type(that):
        return False
    if type(this) is tuple:
        return len(this) == len(that) and all(map(is_same_shape, this, that))
    return type(this) in _EQUAL_BY_VALUE and bool(this == that)
