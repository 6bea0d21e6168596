"""What a function can read besides its arguments. Its contract is proved anew whenever that is different."""

import decimal
import sys
from collections.abc import Iterable
from fractions import Fraction
from types import CellType, FrameType, FunctionType, GeneratorType, MethodType
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter.functions import routine_of
from lemmacheck.engine.proofs.numeric.arithmetic import Number
from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.classes import attributes_of
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ATOMS, is_symbolic
from lemmacheck.engine.proofs.unbounded.context import mode, shared, the_logic
from lemmacheck.engine.proofs.unbounded.items import SequenceOf, flattened, layout_of
from lemmacheck.engine.proofs.unbounded.layouts import Constant, Either, Layout, NoLayout, Record
from lemmacheck.engine.proofs.unbounded.references import held_by
from lemmacheck.engine.proofs.unknowns import Unknowns

_HOLD_ONLY_THEIR_STATE = (object, list, dict, set, CellType)


class Surroundings:
    def __init__(self, values: list[Any], layouts: Iterable[Layout]) -> None:
        self._seen: dict[int, int] = {}
        self._walked: dict[int, Any] = {}
        self._variables: dict[Term, None] = {}
        objects = [it for layout in layouts for it in _objects_in(layout)]
        settings = decimal.getcontext(), *np.geterr().values()
        self.key = (
            self._of((*values[:-1], *values[-1].items(), *objects, sys.exception(), settings)),
            tuple(self._changes_to_old_objects()),
        )
        # A loop or a quantifier puts other terms in their place, so they are arguments of the symbol.
        self.variables = list(self._variables)

    def _changes_to_old_objects(self) -> list[Any]:
        regions = [region for path in (*mode().outer_paths, current.path) for region in path.regions]
        saved = {key: entry for region in reversed(regions) for key, entry in region.saved.items()}
        changes = []
        for owner, old in saved.values():
            if heap.birth_of(owner) == heap.OLDER_THAN_THE_RUN:
                new, before = heap.state_of(owner), dict(enumerate(old.items))
                items = tuple(
                    (at, self._of(it)) for at, it in enumerate(new.items) if it is not before.get(at, self)
                )
                if items or len(new.items) != len(old.items) or new.shape != old.shape:
                    changes.append((self._identity(owner), self._of(new.shape), len(new.items), items))
        return changes

    def _identity(self, value: Any) -> Any:
        shared().objects[id(value)] = value  # so that no other gets its id
        return "object", id(value)

    def _of(self, value: Any) -> Any:
        """Equal for values that cannot be told apart, even if two runs of the check made them."""
        kind = type(value)
        if kind in ATOMS or kind in (Fraction, decimal.Context):
            return kind, value if kind is int else repr(value)
        if issubclass(kind, Unknowns):
            return Unknowns
        if issubclass(kind, tuple) and attributes_of(value) is None:
            return kind, *map(self._of, tuple.__iter__(value))
        if kind is Number or (is_symbolic(value) and not value.is_mutable):
            return self._of_unknown(value)
        if id(value) in self._seen:
            return "seen", self._seen[id(value)]
        self._seen[id(value)] = len(self._seen)
        if kind is FunctionType:
            parts = value.__closure__, value.__defaults__, tuple((value.__kwdefaults__ or {}).items())
            return routine_of(value) or value.__code__, self._identity(value.__globals__), self._of(parts)
        if kind is MethodType:
            return kind, self._of((value.__func__, value.__self__))
        if is_symbolic(value):
            return self._of_unknown(value)
        if heap.birth_of(value) == heap.OLDER_THAN_THE_RUN and kind is not CellType:
            return self._of_old(value)
        if issubclass(kind, type):
            return self._identity(value), self._of(tuple(held_by(value)))
        if classes.built_in_base(kind) not in _HOLD_ONLY_THEIR_STATE:
            current.path.refuse(
                f"a function with a contract can reach a {kind.__name__} that may change unseen"
            )
        return self._of(kind), self._of((*heap.state_of(value), attributes_of(value)))

    def _of_old(self, value: Any) -> Any:
        """What compiled code made, such as a `partial`, counts as old, but may hold what the run made."""
        newer, pending = [], [value]
        while pending:
            if type(part := pending.pop()) not in ATOMS and id(part) not in self._walked:
                self._walked[id(part)] = part
                if is_symbolic(part) or heap.birth_of(part) != heap.OLDER_THAN_THE_RUN:
                    newer.append(part)
                elif not _is_the_engines(part):
                    pending += held_by(part)
        return self._identity(value), *map(self._of, newer)

    def _of_unknown(self, value: Any) -> Any:
        logic = the_logic()
        try:
            terms = flattened(layout := layout_of(value), value)
        except NoLayout:
            current.path.refuse(f"a function with a contract can reach an unknown {value.kind.__name__}")
        for term in terms:
            self._variables |= dict.fromkeys(
                sorted(filter(logic.fresh_number, logic.variables(term)), key=logic.fresh_number)
            )
        return layout, *terms


def _is_the_engines(value: Any) -> bool:
    kind = type(value)
    return kind in (FrameType, GeneratorType) or str(kind.__module__).startswith("lemmacheck.engine.")


def _objects_in(layout: Layout | None) -> list[Any]:
    if isinstance(layout, Record | Either):
        parts = layout.fields if isinstance(layout, Record) else layout.alternatives
        return [it for part in parts for it in _objects_in(part)]
    if isinstance(layout, SequenceOf):
        return _objects_in(layout.item)
    return [layout.value] if isinstance(layout, Constant) and layout.value is not None else []
