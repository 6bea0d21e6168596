"""All that a function can read besides its arguments. Its contract is proved anew whenever that differs."""

import decimal
import sys
from collections.abc import Iterator, Sequence
from fractions import Fraction
from types import CellType, FrameType, FunctionType, GeneratorType, MethodType
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter.functions import routine_of
from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ATOMS, is_symbolic
from lemmacheck.engine.proofs.unbounded.context import current_logic, path_context, proof_context
from lemmacheck.engine.proofs.unbounded.induction.aliases import held_by
from lemmacheck.engine.proofs.unbounded.layouts import refusing_without_layout
from lemmacheck.engine.proofs.unbounded.sequences.any_length import encode
from lemmacheck.engine.proofs.unknowns import Unknowns

_HOLD_ONLY_THEIR_STATE = (object, list, dict, set, CellType)


class Environment:
    """What can be reached from the roots, and what the run has changed in the objects from before it."""

    def __init__(self, roots: Sequence[Any]) -> None:
        self._seen: dict[int, int] = {}  # by id: a number for each object, so that aliases show in the key
        self._walked: dict[int, Any] = {}  # by id: the old objects
        # A loop or a quantifier substitutes other terms for these, so they must be arguments of each call.
        self.fresh_variables: dict[Term, None] = {}
        settings = sys.exception(), decimal.getcontext(), *np.geterr().values()
        self.key = self._key((*roots, *settings)), tuple(self._keys_of_changes())

    def _keys_of_changes(self) -> Iterator[Any]:
        regions = [region for path in (*path_context().outer_paths, current.path) for region in path.regions]
        saved = {key: entry for region in reversed(regions) for key, entry in region.saved.items()}
        for owner, old in saved.values():
            if heap.birth_of(owner) == heap.OLDER_THAN_THE_RUN:
                new = heap.state_of(owner)
                items = tuple(
                    (at, self._key(it))
                    for at, it in enumerate(new.items)
                    if at >= len(old.items) or it is not old.items[at]
                )
                if items or len(new.items) != len(old.items) or new.shape != old.shape:
                    yield _identity(owner), self._key(new.shape), len(new.items), items

    def _key(self, value: Any) -> Any:
        """Equal for values that cannot be told apart, even if two runs of the check made them."""
        kind = type(value)
        if kind in ATOMS or kind in (Fraction, decimal.Context):
            return kind, value if kind is int else repr(value)
        if issubclass(kind, Unknowns):
            return Unknowns
        if issubclass(kind, tuple) and classes.attributes_of(value) is None:
            return kind, *map(self._key, tuple.__iter__(value))
        if is_symbolic(value) and not value.is_mutable:
            return self._key_of_symbolic(value)
        if id(value) in self._seen:
            return "seen", self._seen[id(value)]
        self._seen[id(value)] = len(self._seen)
        if kind is FunctionType:
            parts = value.__closure__, value.__defaults__, tuple((value.__kwdefaults__ or {}).items())
            return routine_of(value) or value.__code__, _identity(value.__globals__), self._key(parts)
        if kind is MethodType:
            return kind, self._key((value.__func__, value.__self__))
        if is_symbolic(value):
            return self._key_of_symbolic(value)
        if heap.birth_of(value) == heap.OLDER_THAN_THE_RUN and kind is not CellType:
            return self._key_of_old(value)
        if issubclass(kind, type):
            return _identity(value), self._key(tuple(held_by(value)))
        if classes.built_in_base(kind) not in _HOLD_ONLY_THEIR_STATE:
            current.path.refuse(
                f"a function with a contract can reach a {kind.__name__} that may change unseen"
            )
        return self._key(kind), self._key((*heap.state_of(value), classes.attributes_of(value)))

    def _key_of_old(self, value: Any) -> Any:
        """What compiled code made, such as a `partial`, counts as old, but may hold what the run made."""
        newer, pending = [], [value]
        while pending:
            if type(part := pending.pop()) not in ATOMS and id(part) not in self._walked:
                self._walked[id(part)] = part
                if is_symbolic(part) or heap.birth_of(part) != heap.OLDER_THAN_THE_RUN:
                    newer.append(part)
                elif not _is_the_engines(part):
                    pending += held_by(part)
        return _identity(value), *map(self._key, newer)

    def _key_of_symbolic(self, value: Any) -> Any:
        logic = current_logic()
        with refusing_without_layout(
            f"a function with a contract can reach an unknown {value.kind.__name__}"
        ):
            layout, terms = encode(value)
        for term in terms:
            fresh = filter(logic.fresh_number, logic.variables(term))
            self.fresh_variables |= dict.fromkeys(sorted(fresh, key=logic.fresh_number))
        return layout, *terms, self._key(tuple(layout.objects()))


def _identity(value: Any) -> Any:
    proof_context().kept_objects[id(value)] = value
    return "object", id(value)


def _is_the_engines(value: Any) -> bool:
    kind = type(value)
    return kind in (FrameType, GeneratorType) or str(kind.__module__).startswith("lemmacheck.engine.")
