"""All that a loop can change, and a state in which all of that is unknown (a verifier's "havoc").

The variables come from the loop's source. The objects are found by running a round and reading the heap's log
of changes, so calls and aliases need no analysis. Whenever a round ends in a state that the unknown one does
not cover, the unknown state is widened and the round is run again.
"""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import CellType
from typing import Any, NoReturn

from lemmacheck.engine.proofs.interpreter.frames import Frame
from lemmacheck.engine.proofs.interpreter.scopes import names_bound_by, walk
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import is_same_shape
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ObjectState, kind_of
from lemmacheck.engine.proofs.unbounded.context import current_logic
from lemmacheck.engine.proofs.unbounded.induction.aliases import AliasFinder
from lemmacheck.engine.proofs.unbounded.layouts import (
    NOTHING,
    Encoded,
    NoLayout,
    ValueLayout,
    join,
    refusing_without_layout,
    terms_as,
)
from lemmacheck.engine.proofs.unbounded.sequences.any_length import (
    AnyLength,
    decode,
    encode,
    freeze,
    items_of,
    lists_in,
    new_sequence,
)
from lemmacheck.engine.proofs.unbounded.sequences.items import Items

_UNSET = object()  # the value of a variable that has none


def nodes_of_a_round(loop: ast.While | ast.For) -> list[ast.AST]:
    return list(walk([loop.test if isinstance(loop, ast.While) else loop.target, *loop.body]))


def restart_with_any_length(values: list[Any]) -> NoReturn:
    """The line that made this list will make one of any length, so that all its names see it grow."""
    path = current.path
    frame, line = path.list_sites.get(id(values), (None, 0))
    if frame is None or (site := (frame.routine, line)) in path.proof.list_makers:
        path.refuse("a list that grows to any length is made in the check, and holds no objects")
    path.proof.list_makers[site] = _list_of_any_length
    path.end(Restart())


def _list_of_any_length(values: list[Any]) -> Any:
    try:
        return new_sequence(list, items_of(values))
    except NoLayout:
        return None


@dataclass
class Location:
    """A variable, or a place in an object, that the loop changes."""

    entry: Any  # its value before the first round
    layout: ValueLayout
    keeps_length: bool = False  # only for the `Items` of a list; the length then needs no variable
    is_shared: bool = False  # whether a list in it may have another name too
    terms: list[Term] = field(default_factory=list)  # its value before any round

    def make_unknown(self) -> None:
        self.terms = self.layout.fresh()
        if self.keeps_length:
            self.terms[0] = self.entry.count

    def value(self) -> Any:
        value = decode(Encoded(self.layout, self.terms))
        return freeze(value) if self.is_shared else value

    def changing_terms(self, terms: Sequence[Term]) -> Sequence[Term]:
        return terms[1:] if self.keeps_length else terms

    def share(self, value: Any) -> None:
        self.is_shared |= any(True for _ in lists_in(freeze(value)))


class LoopState:
    """A state is given as a list of terms, one for each of `unknowns()`."""

    def __init__(self, loop: ast.While | ast.For, frame: Frame, iterable: Any) -> None:
        self._loop, self._frame, self._path, self._logic = loop, frame, current.path, current_logic()
        self._aliases = AliasFinder(loop, frame, iterable, self._path.regions_entered)
        self.rounds = self._path.fresh(self._logic.int)  # how many are done
        self.variables: dict[str, Location] = {}
        self._objects: dict[int, tuple[Any, dict[int, Location]]] = {}  # by id, and by place in its state
        self._dropped: list[str] = []  # variables that are set before they are read; else the proof restarts
        self.has_widened = False  # since the state was last made unknown
        for name in dict.fromkeys(name for it in nodes_of_a_round(loop) for name in names_bound_by(it)):
            if name not in frame.scope.locals or frame.scope.provides(name):
                continue  # a cell or a global changes as an object does
            if name in frame.variables or self._is_live(name):
                self.variables[name] = Location(self._read(name), NOTHING)
                self._cover_variable(name)
            else:
                self._dropped.append(name)

    def _is_live(self, name: str) -> bool:
        return (self._loop, name) in self._path.proof.live_variables

    def _read(self, name: str) -> Any:
        try:
            return self._frame.read(name)
        except UnboundLocalError:
            return _UNSET

    def _locations(self) -> list[Location]:
        return [
            *self.variables.values(),
            *(it for _, places in self._objects.values() for it in places.values()),
        ]

    def make_unknown(self) -> None:
        self.has_widened = False
        for location in self._locations():
            location.make_unknown()

    def unknowns(self) -> list[Term]:
        """The state before any round."""
        return [*(term for it in self._locations() for term in it.changing_terms(it.terms)), self.rounds]

    def at_entry(self) -> list[Term]:
        """The state before the first round."""
        return self._encode([it.entry for it in self._locations()], self._logic.zero)

    def _encode(self, values: list[Any], rounds: Term) -> list[Term]:
        terms: list[Term] = []
        for location, value in zip(self._locations(), values, strict=True):
            terms += location.changing_terms(terms_as(location.layout, encode(value)))
        return [*terms, rounds]

    def at(self, state: list[Term], term: Any) -> Any:
        """A term or a formula about the unknown state, said of another state."""
        return self._logic.instantiate(term, self.unknowns(), state)

    def install(self) -> None:
        """Puts the frame and the objects into the unknown state."""
        variables = self._frame.variables
        for name in self._dropped:
            variables.pop(name, None)
        self.mark_dropped()
        for name, location in self.variables.items():
            variables[name] = location.value()
            if variables[name] is _UNSET:
                del variables[name]
                self._frame.dropped.pop(name, None)
        for owner, places in self._objects.values():
            shape, items = heap.state_of(owner)
            heap.before_write(owner)
            new = [places[at].value() if at in places else item for at, item in enumerate(items)]
            heap.restore(owner, ObjectState(shape, tuple(new)))

    def mark_dropped(self) -> None:
        self._frame.dropped.update(dict.fromkeys(self._dropped, self._loop))

    def require_none_frozen(self) -> None:
        """A list that one path through the round freezes would be changed by the next round."""
        for key in self._objects.keys() & self._path.frozen.keys():
            self._path.refuse(self._path.frozen[key])

    def after_a_round(self) -> list[Term] | None:
        """The state now, or None if the unknown state had to be widened to cover it."""
        for name in list(self.variables):
            self._cover_variable(name)
        for owner, old in list(self._path.regions[-1].saved.values()):
            complaint = f"the loop changes this {kind_of(owner).__name__} in a way that is not modelled"
            with refusing_without_layout(complaint):
                self._cover_object(owner, old, heap.state_of(owner))
        if self.has_widened:
            return None
        in_objects = [
            heap.state_of(owner).items[at] for owner, places in self._objects.values() for at in places
        ]
        return self._encode([*map(self._read, self.variables), *in_objects], self._logic.add(self.rounds, 1))

    def _cover_variable(self, name: str) -> None:
        try:
            self._cover(self.variables[name], self._read(name))
        except NoLayout:
            if self._is_live(name):
                self._path.refuse(
                    f"{name} holds another object in each round, and no invariant can speak of that"
                )
            del self.variables[name]
            self._dropped.append(name)
            self.has_widened = True

    def _cover_object(self, owner: Any, old: ObjectState, new: ObjectState) -> None:
        if type(owner) is list and len(old.items) != len(new.items):
            restart_with_any_length(owner)
        if len(old.items) != len(new.items) or not is_same_shape(old.shape, new.shape):
            raise NoLayout
        _, places = self._objects.get(id(owner), (owner, {}))
        for at, (before, after) in enumerate(zip(old.items, new.items, strict=True)):
            if at not in places and before is not after:
                places[at] = Location(before, encode(before).layout, keeps_length=type(before) is Items)
                places[at].share(before)
                self._objects[id(owner)], self.has_widened = (owner, places), True
            if at in places:
                self._cover(places[at], after)

    def _cover(self, location: Location, value: Any) -> None:
        """Widens the location, if need be, so that it can hold the value."""
        before = location.layout, location.keeps_length, location.is_shared
        location.layout = join(location.layout, encode(value).layout)
        location.keeps_length = location.keeps_length and value.count is location.entry.count
        if not (kind_of(value) is list and self._aliases.has_one_name(value)):
            location.share(value)
        self.has_widened |= before != (location.layout, location.keeps_length, location.is_shared)

    def values_to_show(self, state: list[Term]) -> dict[str, Any]:
        """The function's variables in that state, as far as a message can show them."""

        def in_state(location: Location) -> Encoded:
            return Encoded(location.layout, [self.at(state, it) for it in location.terms])

        def contents(value: Any) -> Any:
            if id(value) in self._objects:
                has_one_place = isinstance(value, CellType | AnyLength)
                return in_state(self._objects[id(value)][1][0]) if has_one_place else _UNSET
            return contents(heap.state_of(value).items[0]) if type(value) is CellType else value

        shown = {
            name: contents(it) for name, it in self._frame.variables.items() if name not in self._dropped
        }
        return shown | {name: in_state(location) for name, location in self.variables.items()}
