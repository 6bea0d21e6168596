"""Proves that a function and its mutant return, raise and change the same, wherever a check calls it.

Method. The check runs on unknowns, for all that its strategies can draw. At each call of the function, the
function runs on a copy of the arguments and the mutant on the arguments, and the two outcomes must be the
same. Results are the same only if their types are too, and if they share objects in the same way.

Limits. A copy must stand for the real thing, so a function is refused if it can reach state in any other way:
by a closure, a callback, an iterator, or an object that is older than the check. Output is not compared.
"""

import copy
import enum
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from types import FunctionType
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.from_strategies.deepening import prove, statement_of
from lemmacheck.engine.proofs.interpreter.functions import enter, routine_of
from lemmacheck.engine.proofs.refusals import PathStop
from lemmacheck.engine.proofs.smt.budget import Budget
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.classes import attributes_of
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ATOMS, kind_of
from lemmacheck.engine.proofs.unknowns import Unknowns
from lemmacheck.engine.strategies.shapes import shape_of


class Equivalence(NamedTuple):
    is_proved: bool
    up_to: int | None = None  # the most items of a collection, if the strategies can draw more
    is_called: bool = False  # or else the proof says nothing of it
    reason: str = ""  # why it is not proved


def equivalence(
    check: Callable[..., Any],
    strategies: Mapping[str, Any],
    function: FunctionType,
    mutant: FunctionType,
    steps: int,
) -> Equivalence:
    """`steps` is the proof's budget."""
    passes, pair = statement_of(check), _Pair(function, mutant)

    def behave_alike(unknown: Unknowns, draw: Callable[[], dict[str, Any]]) -> Any:
        if type(unknown) is Unknowns:  # a run on plain values
            return passes(unknown, draw)
        pair.install(unknown)
        conclusion = passes(unknown, draw)
        if heap.changed_old_objects():
            current.path.refuse("it changes an object that is no argument")
        return conclusion

    described = {name: shape_of(strategy) for name, strategy in strategies.items()}
    found = prove(behave_alike, described, Budget(steps), caps_all=True)
    if found.counterexample is not None or found.refusal or not found.meets_the_premise:
        return Equivalence(False, reason=str(found.refusal or "the check does not hold"))
    return Equivalence(True, found.up_to, pair.was_called)


class _Pair:
    """Stands for the function in the interpreter."""

    def __init__(self, function: FunctionType, mutant: FunctionType) -> None:
        self._function, self._mutant = function, mutant
        self._running: FunctionType | None = None  # which of the two, so that it recurses into itself
        self.was_called = False

    def install(self, unknown: Unknowns) -> None:
        routine, self._mutants_routine = routine_of(self._function), routine_of(self._mutant)
        if not routine or not self._mutants_routine or routine.suspends or current.path.is_circuit:
            current.path.refuse("only plain functions are compared")
        if set(self._function.__code__.co_freevars) - {"__class__"}:
            current.path.refuse("it is a closure")
        self._unknown, current.path.call_hooks[routine] = unknown, self._called

    def _called(
        self, _: FunctionType, arguments: dict[str, Any], run: Callable[[dict[str, Any]], Any]
    ) -> Any:
        def run_mutant(given: dict[str, Any]) -> Any:
            assert self._mutants_routine
            return enter(self._mutant, self._mutants_routine, given)

        if self._running:
            return (run if self._running is self._function else run_mutant)(arguments)
        self.was_called = True
        values = tuple(arguments.values())
        copies = self._unknown.call(copy.deepcopy, values)
        self._require_same(copies, values, are_copies=True)
        expected = self._outcome(self._function, run, dict(zip(arguments, copies, strict=True)))
        error, result = outcome = self._outcome(self._mutant, run_mutant, arguments)
        self._require_same((copies, expected), (values, outcome))
        if error:
            raise error
        return result

    def _outcome(
        self, function: FunctionType, run: Callable[[dict[str, Any]], Any], arguments: dict[str, Any]
    ) -> tuple[Exception | None, Any]:
        self._running = function
        try:
            return None, run(arguments)
        except PathStop:
            raise
        except Exception as error:
            return error, None
        finally:
            self._running = None

    def _require_same(self, this: Any, that: Any, *, are_copies: bool = False) -> None:
        sameness = _Sameness(self._unknown)
        if not sameness.of(this, that):
            current.path.refuse("they differ")
        for key, value in sameness.partners.items() if are_copies else ():
            is_shared = id(value) == key
            if not _has_no_state(value) and (is_shared or heap.birth_of(value) == heap.OLDER_THAN_THE_RUN):
                current.path.refuse(f"a copy of a {kind_of(value).__name__} need not behave as it does")


def _has_no_state(value: Any) -> bool:
    return isinstance(value, type | enum.Enum) or (type(value) is FunctionType and not value.__closure__)


class _Sameness:
    """Compares two values by type, by content, and by which of their parts are one object."""

    def __init__(self, unknown: Unknowns) -> None:
        self._unknown, self._call = unknown, unknown.call
        self.partners: dict[int, Any] = {}  # by the id of each mutable object: the other side's

    def of(self, this: Any, that: Any) -> Any:
        """A bool or a bit, which may be symbolic."""
        kind, call = kind_of(this), self._call
        if kind is not kind_of(that):
            return False
        if kind is float:
            if call(math.isnan, this):
                return call(math.isnan, that)
            return this == that and call(math.copysign, 1, this) == call(math.copysign, 1, that)
        if kind in ATOMS or kind is Fraction:
            return call(operator.eq, this, that)
        if not issubclass(kind, tuple | frozenset):
            if id(this) in self.partners or id(that) in self.partners:
                return self.partners.get(id(this)) is that
            self.partners[id(this)], self.partners[id(that)] = that, this
        if this is that:
            return True
        if issubclass(kind, set | frozenset):
            return self._of_sets(this, that)
        these, those = self._parts(this), self._parts(that)
        return len(these) == len(those) and self._unknown.all(list(map(self.of, these, those)))

    def _of_sets(self, this: Any, that: Any) -> Any:
        if {*map(kind_of, self._call(list, this)), *map(kind_of, self._call(list, that))} - {int, str, bytes}:
            current.path.refuse("sets are compared only if they hold ints and strings")  # 1 equals True
        return self._call(operator.eq, this, that)

    def _parts(self, value: Any) -> list[Any]:
        kind, call = kind_of(value), self._call
        base, attributes = classes.built_in_base(kind), attributes_of(value) if kind is type(value) else None
        parts: list[Any] = [attributes]
        if issubclass(base, dict):
            return [*parts, getattr(value, "default_factory", None), *call(list, call(base.items, value))]
        if base in (list, tuple, bytearray) and not classes.slots_of(kind):
            return [*parts, *call(list, value)]
        if issubclass(base, BaseException):
            return [*parts, value.args]
        if base is object:
            return [*parts, *(getattr(value, it.__name__, ...) for it in classes.slots_of(kind))]
        return current.path.refuse(f"two objects of the type {kind.__name__} cannot be compared")
