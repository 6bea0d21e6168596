"""What a loop can change, and a state in which all of that is unknown.

The variables come from the loop's source. Objects are found by running a round and reading the log of
changes, so calls and aliases need no analysis. Whenever a round ends in a state that the unknown one does not
cover, more is made unknown and the round is run again.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import CellType
from typing import Any

from lemmacheck.engine.proofs.interpreter.frames import Frame
from lemmacheck.engine.proofs.interpreter.scopes import names_bound_by, walk
from lemmacheck.engine.proofs.numeric.arithmetic import Number
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import is_same_shape
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ObjectState, kind_of
from lemmacheck.engine.proofs.unbounded.items import Items, flattened, freeze, items_of, layout_of, lists_in
from lemmacheck.engine.proofs.unbounded.layouts import Layout, NoLayout, join
from lemmacheck.engine.proofs.unbounded.references import held_by
from lemmacheck.engine.proofs.unbounded.sequences import AnyLength, sequence
from lemmacheck.engine.proofs.unbounded.showing import in_model

_UNBOUND = object()
_MOST_OBJECTS_WALKED = 3000


def parts_of_a_round(loop: ast.While | ast.For) -> list[ast.AST]:
    return list(walk([loop.test if isinstance(loop, ast.While) else loop.target, *loop.body]))


def let_grow(values: list[Any]) -> None:
    """Starts again, with the list of any length from its birth, so that all its names see it change."""
    path = current.path
    site = path.list_sites.get(id(values))
    if site is None or site in path.proof.list_makers:
        path.refuse("a list that grows to any length is made in the check, and holds no objects")
    path.proof.list_makers[site] = _of_any_length
    path.end(Restart())


def _of_any_length(values: list[Any]) -> Any:
    try:
        return sequence(list, items_of(values))
    except NoLayout:
        return None


@dataclass
class Slot:
    """A variable, or a place in an object, that the loop changes."""

    entry: Any  # its value before the first round
    layout: Layout
    keeps_length: bool = False  # of the contents of a list
    is_shared: bool = False  # whether a list in it may have another name too
    terms: list[Term] = field(default_factory=list)  # its value before some round

    def make_unknown(self) -> None:
        self.terms = self.layout.fresh()
        if self.keeps_length:
            self.terms[0] = self.entry.count

    def value(self) -> Any:
        value = self.layout.rebuild(self.terms)
        return freeze(value) if self.is_shared else value


class Changes:
    def __init__(self, loop: ast.While | ast.For, frame: Frame, iterable: Any) -> None:
        self._loop, self._frame, self._path = loop, frame, current.path
        self._iterable = iterable
        self._began = self._path.regions_entered
        self.variables: dict[str, Slot] = {}
        self._objects: dict[int, tuple[Any, dict[int, Slot]]] = {}
        self._dropped: list[str] = []  # not read before they are set, or else the proof restarts
        self.has_grown = False  # since the state was last made unknown
        scope = frame.scope
        for name in dict.fromkeys(name for it in parts_of_a_round(loop) for name in names_bound_by(it)):
            if name in scope.locals and not scope.provides(name):
                self._add_variable(name)

    def _is_live(self, name: str) -> bool:
        return (self._loop, name) in self._path.proof.live_variables

    def _add_variable(self, name: str) -> None:
        try:
            if name not in self._frame.variables and not self._is_live(name):
                raise NoLayout
            value = self._read(name)
            self._note_sharing(slot := Slot(value, layout_of(value)), value)
            self.variables[name] = slot
        except NoLayout:
            self._drop(name)

    def _drop(self, name: str) -> None:
        if self._is_live(name):
            self._path.refuse(
                f"{name} holds another object in each round, and no invariant can speak of that"
            )
        self.variables.pop(name, None)
        self._dropped.append(name)

    def _read(self, name: str) -> Any:
        try:
            return self._frame.read(name)
        except UnboundLocalError:
            return _UNBOUND

    def _slots(self) -> list[Slot]:
        return [
            *self.variables.values(),
            *(it for _, slots in self._objects.values() for it in slots.values()),
        ]

    def make_unknown(self) -> None:
        self.has_grown = False
        for slot in self._slots():
            slot.make_unknown()

    def unknowns(self) -> list[Term]:
        return [term for slot in self._slots() for term in slot.terms[slot.keeps_length :]]

    def _terms(self, values: list[Any]) -> list[Term]:
        pairs = zip(self._slots(), values, strict=True)
        return [term for slot, value in pairs for term in flattened(slot.layout, value)[slot.keeps_length :]]

    def at_entry(self) -> list[Term]:
        """What stands for each of the unknowns before the first round."""
        return self._terms([slot.entry for slot in self._slots()])

    def mark_dropped(self) -> None:
        self._frame.dropped.update(dict.fromkeys(self._dropped, self._loop))

    def state(self, model: Model, at: Callable[[Term], Term]) -> dict[str, Any]:
        """For a message: the variables, with `at` applied to the terms of those that the loop changes."""
        contents = {key: slots for key, (_, slots) in self._objects.items()}

        def of_slot(slot: Slot) -> Any:
            return in_model(slot.layout, list(map(at, slot.terms)), model)

        state = {}
        for name in dict.fromkeys([*self._frame.variables, *self.variables]):
            value = self._frame.variables.get(name)
            if type(value) is CellType:
                slot = contents.get(id(value), {}).get(0)
                value = of_slot(slot) if slot else heap.state_of(value).items[0]
            if name in self.variables:
                value = of_slot(self.variables[name])
            elif isinstance(value, AnyLength) and id(value) in contents:
                value = of_slot(contents[id(value)][0])
            elif name in self._dropped or id(value) in contents:
                continue
            state[name] = value
        return state

    def install(self) -> None:
        """Puts the frame and the objects into the unknown state."""
        variables = self._frame.variables
        for name in self._dropped:
            variables.pop(name, None)
        self.mark_dropped()
        for name, slot in self.variables.items():
            variables[name] = slot.value()
            if variables[name] is _UNBOUND:
                del variables[name]
                self._frame.dropped.pop(name, None)
        for owner, slots in self._objects.values():
            shape, items = heap.state_of(owner)
            heap.before_write(owner)
            new = [slots[place].value() if place in slots else item for place, item in enumerate(items)]
            heap.restore(owner, ObjectState(shape, tuple(new)))

    def after_a_round(self) -> list[Term] | None:
        """What stands for each of the unknowns now, or None if they do not cover this state."""
        for name, slot in list(self.variables.items()):
            try:
                self._cover(slot, self._read(name))
            except NoLayout:
                self._drop(name)
                self.has_grown = True
        for owner, old in list(self._path.regions[-1].saved.values()):
            try:
                self._cover_object(owner, old, heap.state_of(owner))
            except NoLayout:
                self._path.refuse(
                    f"the loop changes this {kind_of(owner).__name__} in a way that is not modelled"
                )
        if self.has_grown:
            return None
        places = [heap.state_of(owner).items[at] for owner, slots in self._objects.values() for at in slots]
        return self._terms([*map(self._read, self.variables), *places])

    def _cover_object(self, owner: Any, old: ObjectState, new: ObjectState) -> None:
        if type(owner) is list and len(old.items) != len(new.items):
            let_grow(owner)
        if len(old.items) != len(new.items) or not is_same_shape(old.shape, new.shape):
            raise NoLayout
        slots = self._objects.get(id(owner), (owner, {}))[1]
        for place, (before, after) in enumerate(zip(old.items, new.items, strict=True)):
            if place not in slots and before is not after:
                keeps_length = type(before) is Items and before.layout is not None
                slots[place] = Slot(before, layout_of(before), keeps_length)
                self._objects[id(owner)] = owner, slots
                self._share(slots[place], before)
                self.has_grown = True
            if place in slots:
                self._cover(slots[place], after)

    def _cover(self, slot: Slot, value: Any) -> None:
        before = slot.layout, slot.keeps_length, slot.is_shared
        slot.layout = join(slot.layout, layout_of(value))
        slot.keeps_length = slot.keeps_length and value.count is slot.entry.count
        self._note_sharing(slot, value)
        self.has_grown |= before != (slot.layout, slot.keeps_length, slot.is_shared)

    def _note_sharing(self, slot: Slot, value: Any) -> None:
        """The unknown state has a list of its own in each slot, which is right only if the real one has."""
        if not (kind_of(value) is list and self._has_one_name(value)):
            self._share(slot, value)

    def _share(self, slot: Slot, value: Any) -> None:
        if any(True for _ in lists_in(value)):
            slot.is_shared = True
            freeze(value)

    def _has_one_name(self, values: Any) -> bool:
        path, frame = self._path, self._frame
        if id(values) in path.frozen:
            return False
        if heap.birth_of(values) <= self._began:  # then a caller, or an outer loop, might hold it unseen
            site = path.list_sites.get(id(values))
            outer = [
                it for it in frame.routine.loops if isinstance(it, ast.For) and self._loop in ast.walk(it)
            ]
            may_be_iterated = any(it is not self._loop for it in outer) and (
                type(values) is not list or values
            )
            if (
                site is None
                or site[0] is not frame.routine
                or may_be_iterated
                or self._has_something_waiting()
            ):
                return False
        return self._references_to(values) == 1

    def _has_something_waiting(self) -> bool:
        """Whether a result, an error or a context manager is held, in no variable, until the loop ends."""
        parts: list[ast.AST] = []
        for node in ast.walk(self._frame.routine.node):
            if isinstance(node, ast.Try):
                parts += [*node.handlers, *node.finalbody]
            elif isinstance(node, ast.With | ast.AsyncWith):
                parts += node.body
        return any(self._loop in ast.walk(part) for part in parts)

    def _roots(self) -> Iterator[Any]:
        yield self._iterable
        frame = self._frame
        while frame:
            yield from frame.variables.values()
            frame = frame.caller
        for region in self._path.regions:
            for owner, _ in region.saved.values():
                if heap.birth_of(owner) == heap.OLDER_THAN_THE_RUN:
                    yield heap.state_of(owner).items if isinstance(owner, type) else owner

    def _references_to(self, target: Any) -> int:
        """From the variables of every frame, and from every older object that the run has changed."""
        count, seen, pending = 0, set(), list(self._roots())
        while pending:
            if (value := pending.pop()) is target:
                count += 1
            elif id(value) not in seen and type(value) not in (Number, Items) and (held := held_by(value)):
                seen.add(id(value))
                if len(seen) > _MOST_OBJECTS_WALKED:
                    return 2
                pending += held
        return count
