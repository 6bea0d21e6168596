"""State merging: the paths through a piece of code become one path again, where that is cheap.

Method. An `if`, a loop, a call or an `and` is a *region*. If the path forks inside one, the region is undone
(see `heap`) and run again for each other branch. Each run ends in an *exit*, and the exits are then merged
(see `exits`): a variable that is 1 under the condition c and 2 otherwise becomes `ite(c, 1, 2)`. Exits that
do not fit together, such as those with lists of two lengths, form several *groups*. The path goes on with the
first group, and each of the others becomes a fork of the code around the region.

Limits. Merging makes formulas larger, and a merge that fails has run the region in vain. So each *site*, or
place in the code, has a score, and one whose merges keep failing is no longer tried.

Reference. Torlak and Bodik, "A Lightweight Symbolic Virtual Machine for Solver-Aided Host Languages", PLDI
2014.
"""

import itertools
from collections.abc import Callable
from typing import Any, NoReturn, Protocol

from lemmacheck.engine.proofs.refusals import KEEPS_STATE, Finished, Infeasible, PathStop, Refusal
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import DROPPED, RegionExit, merge_exits
from lemmacheck.engine.proofs.symbolic.path import Answer, Merged, Path, PendingPath, Region, current

_HOPELESS = 5  # with this many exits, of which no two merge, the regions around it give up too
_LOWEST_SCORE = -2  # below it, a site is no longer tried

_KeptGroups = dict[int, tuple[Merged, RegionExit]]  # by the id of the group's entry in a trace


class Variables(Protocol):
    """The frame whose local variables a region can change."""

    variables: dict[str, Any]
    dropped: dict[str, object]  # the site whose merge dropped each variable


def run_merged(
    site: object,
    run: Callable[[], Any],
    frame: Variables | None = None,
    *,
    may_be_infeasible: bool = False,
    kept: _KeptGroups | None = None,
) -> Any:
    """`run()`, with the paths through it merged if they can be. `site` is any key for this place in the code.

    `run` may be called several times, so whatever older object it changes must go through `heap`.
    """
    path = current.path
    path.regions_entered += 1
    entry = path.to_replay[-1] if path.to_replay else None
    if type(entry) is not Merged or entry.region != path.regions_entered:
        entry = None
        if not _is_worth_trying(path, site):
            return run()
    region = Region(path, site, kept is not None)
    runs = _RegionRuns(path, region, run, frame, kept)
    path.regions.append(region)
    try:
        return runs.replay(entry) if entry else runs.explore(may_be_infeasible)
    finally:
        path.regions.pop()
        if region.saved:
            heap.keep_changes(region, path.regions[-1])


def run_if(
    site: object,
    condition: Formula,
    then: Callable[[], Any],
    otherwise: Callable[[], Any],
    frame: Variables | None = None,
) -> Any:
    """`then() if condition else otherwise()`, merged if it can be.

    An infeasible branch does no harm once it is merged, so z3 is not asked whether both can happen.
    """
    path = current.path
    if (known := path.known.get(condition)) is not None:
        return then() if known else otherwise()
    is_tried = _is_worth_trying(path, site)

    def run() -> Any:
        return then() if path.decide(condition, asks_z3=not is_tried) else otherwise()

    return run_merged(site, run, frame, may_be_infeasible=is_tried)


def run_rounds(site: object, count: int, run_round: Callable[[int], Any], frame: Variables) -> Any:
    """The rounds of a loop, up to the first that does not return None, with the paths merged after each.

    A loop that appends to a list in some rounds has 2^n paths, but only n + 1 lengths of the list. So the
    first k rounds are a region, inside that of the first k + 1. Each keeps its groups for the next to go on
    from, which spares it running all the earlier rounds again.
    """
    path, kept = current.path, _KeptGroups()
    before_the_loop, aged = path.regions_entered, len(path.births)

    def run_first(rounds: int) -> Any:
        nonlocal aged
        signal = run_merged(site, lambda: run_first(rounds - 1), frame, kept=kept) if rounds > 1 else None
        if signal is not None:
            return signal
        # A kept group may be taken up twice, so changes to what earlier rounds made must be undone too.
        for key in list(itertools.islice(reversed(path.births), len(path.births) - aged)):
            birth, value = path.births[key]
            path.births[key] = min(birth, before_the_loop), value
        aged = len(path.births)
        return run_round(rounds - 1)

    return run_merged(site, lambda: run_first(count), frame, kept=kept) if count else None


def exits_of(run: Callable[[], Any], frame: Variables | None = None) -> list[RegionExit]:
    """Where each path through `run` ends. All that it did is undone, and this path goes on as it was."""
    path = current.path
    path.regions_entered += 1
    region = Region(path, None)
    runs = _RegionRuns(path, region, run, frame, None)
    traces = path.to_replay.pop() if path.to_replay else Answer([[]])
    if type(traces) is not Answer:
        path.refuse(f"{KEEPS_STATE}: it now branches on something else")
    rest, path.to_replay = path.to_replay, []
    path.regions.append(region)
    try:
        region.pending += map(PendingPath, reversed(traces.value))
        while region.pending:
            path.step()
            runs.take_pending()
            runs.record(*runs.attempt())
    finally:
        heap.undo(region)
        path.regions.pop()
        path.to_replay = rest
    path.trace.append(Answer([it.trace for it in region.done]))
    return region.done


def raise_again(error: BaseException) -> NoReturn:
    """Raises the error, and leaves its `__context__` as it was."""
    context = error.__context__
    try:
        raise error
    finally:
        error.__context__ = context


def _is_worth_trying(path: Path, site: object) -> bool:
    proof = path.proof
    return proof.merges and path.has_unknowns and proof.merge_scores.get(site, 0) >= _LOWEST_SCORE


class _RegionRuns:
    """Runs the code of one region, once for each path through it."""

    __slots__ = ("code", "frame", "kept", "path", "region", "variables_before")

    def __init__(
        self,
        path: Path,
        region: Region,
        code: Callable[[], Any],
        frame: Variables | None,
        kept: _KeptGroups | None,
    ) -> None:
        self.path, self.region, self.code, self.frame, self.kept = path, region, code, frame, kept
        self.variables_before = dict(frame.variables) if frame else {}

    def explore(self, may_be_infeasible: bool) -> Any:
        """Follows every path through the region, and goes on with the first group of exits."""
        path, region = self.path, self.region
        assumptions = path.assumptions
        while True:
            result, error = self.attempt()
            if not (region.pending or region.done):  # it did not fork, or its merging was given up
                if error:
                    raise_again(error)
                if may_be_infeasible and not path.to_replay:
                    path.model()
                return result
            self.record(result, error)
            if not region.pending:
                return self._join(is_exhaustive=path.assumptions == assumptions)
            self.take_pending()

    def replay(self, entry: Merged) -> Any:
        """Makes again the group of exits that the trace names, and goes on with it."""
        path, region = self.path, self.region
        rest = path.to_replay[:-1]
        group = self.kept[id(entry)][1] if self.kept and id(entry) in self.kept else None
        for trace in entry.traces if group is None else ():
            path.to_replay = trace[::-1]
            result, error = self.attempt()
            if isinstance(error, PathStop):
                raise error
            latest = self._exit(result, error)
            is_as_before = region.is_open and not (path.to_replay or region.pending)
            self._go_back()
            group = merge_exits(path, region, group, latest) if group else latest
            if not is_as_before or not group:
                path.refuse(f"{KEEPS_STATE}: it now takes other branches")
        assert group
        path.to_replay = rest
        self._keep(entry, group)
        return self._go_on(group, entry)

    def attempt(self) -> tuple[Any, BaseException | None]:
        path = self.path
        position = path.position
        try:
            return self.code(), path.ended_by
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return None, path.ended_by or error
        finally:
            path.position = position

    def take_pending(self) -> None:
        pending = self.region.pending.pop()
        self.path.to_replay, self.path.witness = pending.trace[::-1], pending.model or self.path.witness

    def record(self, result: Any, error: BaseException | None) -> None:
        """Adds the exit to the region, unless no values lead to it, and goes back to the region's start."""
        path, region = self.path, self.region
        if isinstance(error, PathStop) and not isinstance(error, Infeasible | Refusal | Finished):
            raise error
        path.ended_by = None
        if error is not None and (isinstance(error, Infeasible) or not path.is_feasible()):
            path.assumptions += 1  # the exits no longer cover all values
        elif isinstance(error, PathStop) and region.site is not None:
            path.close(region)
            path.end(error)
        elif isinstance(error, Refusal):
            path.end(error)
        else:
            region.done.append(self._exit(result, error))
        self._go_back()

    def _exit(self, result: Any, error: BaseException | None) -> RegionExit:
        path, region = self.path, self.region
        return RegionExit(
            trace=path.trace[region.trace :],
            conditions=path.conditions[region.conditions :],
            counters=path.counters(),
            model=path.witness,
            result=result,
            error=error,
            variables=dict(self.frame.variables) if self.frame else {},
            changes={key: (value, old, heap.state_of(value)) for key, (value, old) in region.saved.items()},
        )

    def _go_back(self) -> None:
        heap.undo(self.region)
        self.region.saved = {}
        self.path.rewind(self.region)
        if self.frame:
            self.frame.variables.clear()
            self.frame.variables.update(self.variables_before)

    def _join(self, is_exhaustive: bool) -> Any:
        """`is_exhaustive` says whether all values that enter the region reach one of its exits."""
        path, region = self.path, self.region
        exits, region.done, region.is_open = region.done, [], False
        path.to_replay = []
        groups = _group(path, region, exits)
        if len(groups) > 1:
            groups, is_exhaustive = [group for group in groups if _is_feasible(path, group)], False
        if not groups:
            path.end(Infeasible())
        entries = [Merged(region.serial, [part.trace for part in it.members], is_exhaustive) for it in groups]
        for entry, group in zip(entries, groups, strict=True):
            self._keep(entry, group)
            if group is not groups[0]:
                path.fork([entry], region.trace, group.model)
        path.witness = groups[0].model
        return self._go_on(groups[0], entries[0])

    def _keep(self, entry: Merged, group: RegionExit) -> None:
        if self.kept is not None:
            self.kept[id(entry)] = entry, group

    def _go_on(self, group: RegionExit, entry: Merged) -> Any:
        """Takes up the path in the state in which the group left the region."""
        self.path.trace.append(entry)
        self._add_conditions(group, entry.is_exhaustive)
        for key, (value, old, new) in group.changes.items():
            self.region.saved[key] = value, old
            heap.restore(value, new)
        if frame := self.frame:
            frame.variables.clear()
            for name, value in group.variables.items():
                if value is DROPPED:
                    frame.dropped[name] = self.region.site
                else:
                    frame.variables[name] = value
        if group.error:
            raise_again(group.error)
        return group.result

    def _add_conditions(self, group: RegionExit, is_exhaustive: bool) -> None:
        path, smt, members = self.path, self.path.smt, group.members
        for condition in group.conditions:
            path.add_condition(condition)
        path.assumptions += not is_exhaustive
        if len(members) == 1:
            path.set_counters(group.counters)
            return
        if not is_exhaustive:
            path.add_condition(smt.any(smt.all(it.conditions[len(group.conditions) :]) for it in members))
        # No serial number or fresh name is used again. The forks inside count as one, or as none.
        path.regions_entered = max(it.counters.regions for it in members)
        path.fresh_names = max(it.counters.fresh_names for it in members)
        _, _, forks, path.forks_over_values = self.region.counters
        path.forks = forks + (not is_exhaustive)


def _group(path: Path, region: Region, exits: list[RegionExit]) -> list[RegionExit]:
    """Merges each exit into the first group that it fits, and scores the site."""
    groups: list[RegionExit] = []
    for each in exits:
        for place, group in enumerate(groups):
            if larger := merge_exits(path, region, group, each):
                groups[place] = larger
                break
        else:
            groups.append(each)
    if len(groups) < len(exits):
        path.proof.merge_scores[region.site] += 1
        path.proof.has_merged = True
    elif len(exits) > 1:
        path.proof.merge_scores[region.site] -= 1
    if len(groups) == len(exits) >= _HOPELESS:  # each region around it would run them all again, in vain
        for outer in list(itertools.takewhile(lambda it: it.site is not None, reversed(path.regions))):
            path.close(outer)
    return groups


def _is_feasible(path: Path, group: RegionExit) -> bool:
    condition = path.smt.any(path.smt.all(it.conditions) for it in group.members)
    if not group.model or not all(path.smt.evaluate(group.model, it) for it in (condition, *path.conditions)):
        group.model = path.solve(condition)
    return group.model is not None
