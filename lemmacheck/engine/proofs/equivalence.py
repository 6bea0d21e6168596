"""Proves that two functions return, raise and change the same, on all that some strategies can draw.

Each runs on its own copy of the same unknowns. Results are the same only if their types are too, and if they
share objects with the arguments in the same way. What the functions print or log is not compared.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from lemmacheck.engine.proofs import heap
from lemmacheck.engine.proofs.budget import Budget
from lemmacheck.engine.proofs.interpreter.operations import attributes_of
from lemmacheck.engine.proofs.path import current
from lemmacheck.engine.proofs.refusals import Refusal, Stop
from lemmacheck.engine.proofs.sizes import prove
from lemmacheck.engine.proofs.unknowns import Unknowns
from lemmacheck.engine.proofs.values import ATOMS, kind_of
from lemmacheck.engine.strategies.shapes import shape_of

_LONGEST_ITERATOR = 100


class Equivalence(NamedTuple):
    is_proved: bool
    up_to: int | None = None  # the most items of a collection, if the strategies can draw more
    differ: bool = False  # on some input, for certain
    reason: str = ""  # why neither is known


def equivalence(
    this: Callable[..., Any], that: Callable[..., Any], strategies: Mapping[str, Any], steps: int = 10**7
) -> Equivalence:
    """Both are called with an argument for each strategy, by its name. `steps` is the proof's budget."""

    def behave_alike(unknown: Unknowns, draw: Callable[[], dict[str, Any]]) -> Any:
        copies = draw(), draw()
        outcomes = [_outcome(unknown, it, given) for it, given in zip((this, that), copies, strict=True)]
        comparison = _Comparison(unknown)
        are_same = comparison.of(*outcomes)
        if type(unknown) is not Unknowns:
            _require_no_other_change(comparison.partners)
        return are_same

    described = {name: shape_of(strategy) for name, strategy in strategies.items()}
    outcome = prove(behave_alike, described, Budget(steps), caps_all=True)
    if (found := outcome.found).counterexample is not None:
        return Equivalence(False, differ=True)
    if found.refusal or "concluded" not in found.endings:
        return Equivalence(False, reason=str(found.refusal or "the strategies can draw nothing"))
    return Equivalence(True, outcome.up_to)


def _outcome(unknown: Unknowns, function: Callable[..., Any], arguments: dict[str, Any]) -> tuple[Any, ...]:
    given = tuple(arguments.values())
    try:
        return given, "returned", unknown.call(function, **arguments)
    except Stop:
        raise
    except Exception as error:
        return given, "raised", error


def _require_no_other_change(compared: Mapping[int, Any]) -> None:
    for key, (value, before) in current.path.regions[0].saved.items():
        if key not in compared and heap.birth_of(value) == heap.OLDER_THAN_THE_RUN:
            now = heap.state_of(value)
            if not heap.are_identical(before.items, now.items) or before.shape != now.shape:
                raise Refusal("it changes an object that is no argument")


class _Comparison:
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
            raise Refusal("sets are compared only if they hold ints and strings")  # 1 and True are equal
        return self._call(operator.eq, this, that)

    def _parts(self, value: Any) -> list[Any]:
        kind, call = kind_of(value), self._call
        base, attributes = heap.built_in_base(kind), attributes_of(value) if kind is type(value) else None
        parts: list[Any] = [attributes]
        if issubclass(base, dict):
            return [*parts, getattr(value, "default_factory", None), *call(list, call(base.items, value))]
        if base in (list, tuple, bytearray) and not heap.slots_of(kind):
            return [*parts, *call(list, value)]
        if issubclass(base, BaseException):
            return [*parts, value.args]
        if base is object:
            return [*parts, *(getattr(value, it.__name__, ...) for it in heap.slots_of(kind))]
        if isinstance(value, Iterator):
            return self._drawn_from(value)
        raise Refusal(f"two objects of the type {kind.__name__} cannot be compared")

    def _drawn_from(self, iterator: Iterator[Any]) -> list[Any]:
        items: list[Any] = []
        while len(items) < _LONGEST_ITERATOR:
            items.append(outcome := _outcome(self._unknown, lambda: self._call(next, iterator), {}))
            if outcome[1] == "raised":
                return items
        raise Refusal(f"an iterator gives over {_LONGEST_ITERATOR} items")
