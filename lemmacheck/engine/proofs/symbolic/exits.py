"""Where a path through a region ends, and how two such states become one."""

from dataclasses import dataclass, field
from typing import Any

from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import Counters, Path, Region, Trace, current
from lemmacheck.engine.proofs.symbolic.registry import MERGERS, NO_MODEL
from lemmacheck.engine.proofs.symbolic.values import ObjectState, is_symbolic, kind_of

_EQUAL_BY_VALUE = (int, str, bytes, bool)
DROPPED = object()


@dataclass
class RegionExit:
    """Where one path through a region ended, or several that were merged."""

    trace: Trace
    conditions: list[Term]  # those that were added in the region
    counters: Counters
    model: Model | None
    result: Any
    error: BaseException | None
    variables: dict[str, Any]
    changes: dict[
        int, tuple[Any, ObjectState, ObjectState]
    ]  # by id: an older object, and its states before and after
    parts: "list[RegionExit]" = field(default_factory=list)


class _Unmergeable(Exception):
    pass


def merge_values(condition: Formula, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise` as one value, or `NO_MODEL` if the two cannot be merged."""
    if not isinstance(condition, Term):
        return then if condition else otherwise
    try:
        return _Merger(condition, current.path.regions_entered + 1).value(then, otherwise)
    except _Unmergeable:
        return NO_MODEL


def merge_exits(path: Path, region: Region, group: RegionExit, new: RegionExit) -> RegionExit | None:
    """The group with one more outcome merged into it, or None if they do not fit."""
    if group.error or new.error:
        return None
    shared = 0
    while shared < min(len(group.conditions), len(new.conditions)):
        if group.conditions[shared] is not new.conditions[shared]:
            break
        shared += 1
    # The paths exclude each other, so the new one's own conditions tell it from all the others.
    parts, smt = [*(group.parts or [group]), new], path.smt
    own = new.conditions[shared:]
    if len(own) > 1 and all(smt.not_(own[-1]) in part.conditions for part in parts[:-1]):
        own = own[-1:]
    merger = _Merger(smt.term(smt.all(own)), region.serial)
    path.is_merging_rounds = region.is_rounds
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
                if (region.site, name) in path.proof.live_variables:
                    return None
                variables[name] = DROPPED  # most are never read again; if one is, the proof restarts
    except _Unmergeable:
        return None
    finally:
        path.is_merging_rounds = False
    conditions = group.conditions[:shared]
    return RegionExit([], conditions, group.counters, group.model, result, None, variables, changes, parts)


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

    def state(self, this: ObjectState, that: ObjectState) -> ObjectState:
        if not is_same_shape(this.shape, that.shape):
            raise _Unmergeable
        return ObjectState(this.shape, self._items(this.items, that.items))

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
        result = heap.note_new(result)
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
