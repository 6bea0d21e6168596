"""The state in which a path leaves a region, and how two such states become one.

Two values are merged if they have the same type and the same shape. Numbers, text and floats become an
if-then-else term, by the rules that `registry.merges` collects. Tuples, and the lists and dicts that the
region made, are merged item by item. An older object is merged in place. Nothing else is merged.
"""

from dataclasses import dataclass, field
from typing import Any

from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import Counters, Path, Region, Trace, current
from lemmacheck.engine.proofs.symbolic.registry import MERGERS, NO_MODEL
from lemmacheck.engine.proofs.symbolic.values import ObjectState, is_symbolic, kind_of

_EQUAL_BY_VALUE = (int, str, bytes, bool)
DROPPED = object()  # in place of a variable whose values could not be merged


@dataclass
class RegionExit:
    """Where one path through a region ended, or a group of paths that were merged."""

    trace: Trace
    conditions: list[Term]  # those that were added in the region; of a group, those that all its paths share
    counters: Counters
    model: Model | None
    result: Any
    error: BaseException | None
    variables: dict[str, Any]
    changes: dict[int, tuple[Any, ObjectState, ObjectState]]  # by id: an older object, before and after
    merged_from: "list[RegionExit]" = field(default_factory=list)

    @property
    def members(self) -> "list[RegionExit]":
        return self.merged_from or [self]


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
    """The group with one more exit merged into it, or None if they do not fit."""
    if group.error or new.error:
        return None
    shared = 0
    for this, that in zip(group.conditions, new.conditions, strict=False):
        if this is not that:
            break
        shared += 1
    # The paths exclude each other, so the new one's own conditions tell it from all the others.
    # Often the last of them alone does.
    own, smt = new.conditions[shared:], path.smt
    if len(own) > 1 and all(smt.not_(own[-1]) in it.conditions for it in group.members):
        own = own[-1:]
    merger = _Merger(smt.term(smt.all(own)), region.serial)
    path.is_merging_rounds = region.is_rounds
    try:
        result = merger.value(new.result, group.result)
        changes = merger.changes(new, group)
        variables = merger.variables(new, group, region.site)
    except _Unmergeable:
        return None
    finally:
        path.is_merging_rounds = False
    conditions, members = group.conditions[:shared], [*group.members, new]
    return RegionExit([], conditions, group.counters, group.model, result, None, variables, changes, members)


class _Merger:
    """Makes what is `this` under the condition, and `that` otherwise."""

    def __init__(self, condition: Term, serial: int) -> None:
        self._condition, self._serial = condition, serial
        self._partners: dict[int, tuple[Any, Any]] = {}  # of new objects, so that aliases stay aliases

    def changes(self, this: RegionExit, that: RegionExit) -> dict[int, tuple[Any, ObjectState, ObjectState]]:
        changes = {}
        for key, (value, old, _) in (that.changes | this.changes).items():
            states = (it.changes[key][2] if key in it.changes else old for it in (this, that))
            changes[key] = value, old, self._state(*states)
        return changes

    def variables(self, this: RegionExit, that: RegionExit, site: object) -> dict[str, Any]:
        """One that cannot be merged is dropped. Most are never read again; if one is, the proof restarts."""
        variables = {}
        for name in that.variables | this.variables:
            try:
                variables[name] = self.value(this.variables[name], that.variables[name])
            except (KeyError, _Unmergeable):
                if (site, name) in current.path.proof.live_variables:
                    raise _Unmergeable from None
                variables[name] = DROPPED
        return variables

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
            if type(this) in (list, dict):
                return self._new_container(this, that)
            if is_symbolic(this) and this.is_mutable:
                raise _Unmergeable
        if kind in MERGERS and (result := MERGERS[kind](self._condition, this, that)) is not NO_MODEL:
            return result if is_symbolic(result) or kind is bool else _without_identity(result)
        raise _Unmergeable

    def _items(self, these: tuple[Any, ...], those: tuple[Any, ...]) -> tuple[Any, ...]:
        if len(these) != len(those):
            raise _Unmergeable
        return tuple([self.value(this, that) for this, that in zip(these, those, strict=True)])

    def _state(self, this: ObjectState, that: ObjectState) -> ObjectState:
        if not is_same_shape(this.shape, that.shape):
            raise _Unmergeable
        return ObjectState(this.shape, self._items(this.items, that.items))

    def _new_container(self, this: Any, that: Any) -> Any:
        """Two lists or dicts that the region made, one on each path, become a third."""
        if id(this) in self._partners or id(that) in self._partners:
            partner, result = self._partners.get(id(this), (None, None))
            if partner is not that or result is None:
                raise _Unmergeable
            return result
        if min(heap.birth_of(this), heap.birth_of(that)) < self._serial:
            raise _Unmergeable
        if type(this) is dict and not all(type(key) in _EQUAL_BY_VALUE for key in (*this, *that)):
            raise _Unmergeable
        self._partners[id(this)], self._partners[id(that)] = (that, None), (this, None)
        state = self._state(heap.state_of(this), heap.state_of(that))
        heap.restore(result := type(this)(), state)
        result = heap.note_new(result)
        self._partners[id(this)] = that, result
        return result


def _without_identity(value: Any) -> Any:
    """It stands for either of two objects, so `is` and `id` on it are refused."""
    current.path.merged_objects[id(value)] = value
    return value


def is_same_shape(this: Any, that: Any) -> bool:
    if this is that:
        return True
    if type(this) is not type(that):
        return False
    if type(this) is tuple:
        return len(this) == len(that) and all(map(is_same_shape, this, that))
    return type(this) in _EQUAL_BY_VALUE and bool(this == that)
