"""`Unknowns`, which a proof's function gets as `unknown`.

This class gives plain values, which it reads from a counterexample as that is stored. So a counterexample is
replayed without z3. Its subclasses in `exploration` override the private methods to give symbolic values, or
each possible value in turn.
"""

import builtins
import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.exceptions import PremiseUnmet
from lemmacheck.engine.proofs.refusals import Unclear
from lemmacheck.engine.state import active

if TYPE_CHECKING:
    from lemmacheck.engine.strategies.shapes import Floats

T = TypeVar("T")

SHARED_NAN = "math.nan"  # in stored values: this very object, and not a new NaN

NOT_A_BIT = "an int other than 0 or 1 is used as a condition; compare it, or mask it as in `(~a | b) & 1`"

Sort: TypeAlias = type | str  # int, bool, Fraction or float, or the name of a set of which nothing is known


@dataclass(frozen=True)
class Member:
    """A member of a sort. Only `==` and `!=` tell anything of it."""

    name: Any


class Sequences(NamedTuple):
    """What a sequence of any length can be."""

    kind: type
    item: type
    low: int | None = None
    high: int | None = None


def _require_functions(what: str, **functions: object) -> None:
    for name, function in functions.items():
        if function is not None and not callable(function):
            raise_misuse(
                f"`{name}` of {what} is a function, such as a lambda, not a {type(function).__name__}"
            )


def _read_bounds(name: str, low: Any, high: Any) -> tuple[int | None, int | None]:
    if not all(bound is None or isinstance(bound, int | np.integer) for bound in (low, high)):
        raise_misuse(
            f"the bounds of {name} are plain ints or None; `unknown.assume` takes any other condition"
        )
    return None if low is None else int(low), None if high is None else int(high)


def _require_sort(name: str, sort: object) -> None:
    if not isinstance(sort, str) and sort not in (int, bool, Fraction, float):
        raise_misuse(f"the sort of {name} is int, bool, Fraction, float or a name, not {sort!r:.60}")


def to_stored(value: Any) -> Any:
    """A number or a member of a sort, as JSON can hold it."""
    if isinstance(value, Member):
        return value.name
    return str(value) if isinstance(value, Fraction) else value


def _from_stored(entry: Any, sort: Sort) -> Any:
    return Member(entry or f"{sort} 0") if isinstance(sort, str) else sort(entry)


def arguments_text(arguments: Iterable[Any]) -> str:
    """The key under which the value of an unknown mapping is stored."""
    return ", ".join(map(_argument_text, arguments))


def _argument_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{arguments_text(value)}]"
    if isinstance(value, str | bytes):
        return ascii(value)
    return str(int(value) if isinstance(value, bool) else to_stored(value))


class Unknowns:
    """Hands a proof its variables. The same check runs on symbolic values, and again on plain ones."""

    is_symbolic = False

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self._stored = stored
        self.left_to_reader: str | None = None
        self.most_paths: int | None = None

    def bits(self, name: str, count: int | None = None) -> list[Any]:
        """Ints that are 0 or 1. With no count, there are any number of them."""
        return self._sequence(name, count, Sequences(list, int, 0, 1), lambda count: self._bits(name, count))

    def bit(self, name: str) -> Any:
        return self._bits(name, 1)[0]

    def bit_array(self, name: str, count: int) -> Any:
        """Bits as outside code gets them: a numpy array of `uint8`."""
        return self._array(self._bits(name, count))

    def integer(self, name: str, low: int | None = None, high: int | None = None) -> Any:
        """An int. The bounds are inclusive."""
        return self._integers(name, None, *_read_bounds(name, low, high))[0]

    def integers(
        self, name: str, count: int | None = None, low: int | None = None, high: int | None = None
    ) -> list[Any]:
        """A list of ints. With no count, it has any length."""
        bounds = _read_bounds(name, low, high)
        what = Sequences(list, int, *bounds)
        return self._sequence(name, count, what, lambda count: self._integers(name, count, *bounds))

    def text(
        self, name: str, length: int | None = None, *, low: int | None = None, high: int | None = None
    ) -> Any:
        """A `str` of any characters, lone surrogates too. `low` and `high` bound their code points."""
        return self._any_string(str, name, length, low, high)

    def bytes(
        self, name: str, length: int | None = None, *, low: int | None = None, high: int | None = None
    ) -> Any:
        return self._any_string(builtins.bytes, name, length, low, high)

    def boolean(self, name: str) -> Any:
        return self.value(name, bool)

    def real(self, name: str) -> Any:
        """A `Fraction`."""
        return self.value(name, Fraction)

    def reals(self, name: str, count: int | None = None) -> list[Any]:
        """A list of `Fraction`s. With no count, it has any length."""
        return self._sequence(name, count, Sequences(list, Fraction), lambda count: self._reals(name, count))

    def value(self, name: str, sort: Sort) -> Any:
        """Any member of the sort. A float is finite."""
        if sort is int:
            return self.integer(name)
        _require_sort(name, sort)
        return self._value(name, sort)

    def function(self, name: str, outputs: int) -> Callable[[Sequence[Any]], list[Any]]:
        """Any function at all from a fixed number of bits to `outputs` bits."""
        return lambda inputs: self._call_function(name, outputs, inputs)

    def mapping(self, name: str, sort: Sort) -> Callable[..., Any]:
        """Any function at all into the sort. Its arguments are numbers or members of sorts."""
        _require_sort(name, sort)
        return lambda *arguments: self._call_mapping(name, sort, arguments)

    def assume(self, *conditions: Any) -> None:
        """Add to the premise, which z3 must be able to meet."""
        if not self.all(conditions):
            raise PremiseUnmet

    def all(self, conditions: Iterable[Any]) -> Any:
        """The conjunction of bits and comparisons, as one bit and with no branch."""
        return min(map(as_bit, self._items(conditions)), default=1)

    def any(self, conditions: Iterable[Any]) -> Any:
        """The disjunction of bits and comparisons, as one bit and with no branch."""
        return max(map(as_bit, self._items(conditions)), default=0)

    def same(self, these: Sequence[Any], those: Sequence[Any]) -> Any:
        """Whether two sequences are equal, item by item, as one bit and with no branch."""
        pairs = zip(self._items(these), self._items(those), strict=True)
        return self.all([self._equal(this, that) for this, that in pairs])

    def invariant(
        self,
        function: Callable[..., Any],
        holds: Callable[..., Any],
        decreases: Callable[..., Any] | None = None,
        loop: int = 0,
    ) -> None:
        """What is true before each round of the function's loop of that number, and an int that falls.

        The parameters of `holds` and `decreases` name the function's variables, or `rounds`.
        """
        _require_functions("an invariant", holds=False if holds is None else holds, decreases=decreases)
        if type(loop) is not int or loop < 0:
            raise_misuse(
                f"`loop` of an invariant counts the function's loops from 0, and is not {loop!r:.60}"
            )
        self._add_invariant(function, holds, decreases, loop)

    def contract(
        self,
        function: Callable[..., Any],
        requires: Callable[..., Any] | None = None,
        ensures: Callable[..., Any] | None = None,
        decreases: Callable[..., Any] | None = None,
    ) -> None:
        """What the function needs and gives, and an int that falls in each recursive call.

        The parameters of the three name the function's own. Those of `ensures` can also name `result`.
        """
        _require_functions("a contract", requires=requires, ensures=ensures, decreases=decreases)
        self._add_contract(function, requires, ensures, decreases)

    def all_sizes(self, left_to_reader: str = "") -> None:
        """Say that this is one step of an argument for all sizes, and what of it is left to the reader."""
        self.left_to_reader = left_to_reader

    def limit(self, *, paths: int, steps: float = math.inf) -> None:
        """Give up after this many paths, in place of the profile's number, or this many steps of z3's."""
        self.most_paths = paths

    # The methods from here on are for the prover. The public ones serve `from_strategies`.

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Calls it in the interpreter, if that is running."""
        return function(*arguments, **keywords)

    def drawn_by(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        """Calls a strategy's own function. This one call stands for its call in every draw."""
        return function(*arguments, **keywords)

    def drawn_integer(self, name: str, low: int | None, high: int | None) -> Any:
        return self.integer(name, low, high)

    def drawn_string(
        self, kind: type, name: str, ranges: tuple[tuple[int, int], ...], length: Any, most: int
    ) -> Any:
        """Its codes are in the ranges. The length may be symbolic, and is at most `most`."""
        self.assume(bool(ranges) or length == 0)
        codes = self._integers(name, most, ranges[0][0], ranges[-1][1])[:length] if ranges else []
        self.assume(*(builtins.any(low <= code <= high for low, high in ranges) for code in codes))
        return "".join(map(chr, codes)) if kind is str else kind(codes)

    def drawn_float(self, name: str, shape: "Floats") -> Any:
        entry = self._entry(name, "0")
        value = math.nan if entry == SHARED_NAN else float(entry)
        self.assume(shape.has(value))
        return value

    def _entry(self, name: str, default: Any) -> Any:
        """Every value comes from here, so a subclass can refuse all that it has no value for."""
        return self._stored.get(name, default)

    def _items(self, values: Iterable[Any]) -> list[Any]:
        return list(values)

    def _equal(self, this: Any, that: Any) -> Any:
        return this == that

    def _add_invariant(self, *parts: Any) -> None:
        """Plain values need none."""

    def _add_contract(self, *parts: Any) -> None:
        """Plain values need none."""

    def _sequence(self, name: str, count: int | None, what: Sequences, of_length: Callable[[int], T]) -> T:
        return of_length(len(self._entry(name, ())) if count is None else count)

    def _reals(self, name: str, count: int) -> list[Any]:
        return list(map(Fraction, [*self._entry(name, []), *[0] * count][:count]))

    def _bits(self, name: str, count: int) -> list[Any]:
        return [int(bit) for bit in self._entry(name, "").ljust(count, "0")[:count]]

    def _array(self, bits: list[Any]) -> Any:
        return np.array(bits, np.uint8)

    def _integers(self, name: str, count: int | None, low: int | None, high: int | None) -> list[Any]:
        """`count` is None for one that stands alone."""
        least = max(low or 0, 0) if high is None else min(max(low or 0, 0), high)
        if count is None:
            values = [int(self._entry(name, least))]
        else:
            given = self._entry(name, [])
            values = [*(map(ord, given) if isinstance(given, str) else given), *[least] * count][:count]
        self.assume(*((low is None or low <= it) and (high is None or it <= high) for it in values))
        return values

    def _any_string(
        self, kind: type, name: str, length: int | None, low: int | None, high: int | None
    ) -> Any:
        low, high = _read_bounds(name, low, high)
        largest = sys.maxunicode if kind is str else 255
        bounds = max(low or 0, 0), largest if high is None else min(high, largest)
        what = Sequences(kind, int, *bounds)
        return self._sequence(name, length, what, lambda count: self._string(kind, name, count, *bounds))

    def _string(self, kind: type, name: str, length: int, low: int, high: int) -> Any:
        codes = self._integers(name, length, low, high)
        return "".join(map(chr, codes)) if kind is str else kind(codes)

    def _value(self, name: str, sort: Sort) -> Any:
        return _from_stored(self._entry(name, 0), sort)

    def _call_function(self, name: str, outputs: int, inputs: Sequence[Any]) -> list[Any]:
        given = "".join(str(as_bit(bit)) for bit in self._items(inputs))
        return [int(bit) for bit in self._entry(name, {}).get(given, "0" * outputs)]

    def _call_mapping(self, name: str, sort: Sort, arguments: Sequence[Any]) -> Any:
        return _from_stored(self._entry(name, {}).get(arguments_text(arguments), 0), sort)


def as_bit(condition: Any) -> int:
    """A conclusion, a premise or an operand of `all` or `any` is a bool, 0 or 1."""
    if isinstance(condition, np.ndarray) and condition.size == 1:
        condition = condition.item()
    if not isinstance(condition, int | np.integer | np.bool_):
        raise_misuse(f"a proof's conditions are bits and comparisons, not this {type(condition).__name__}")
    if condition not in (0, 1):
        raise active.strays.note(Unclear(NOT_A_BIT))
    return int(condition)


def conclusion_of(check: Callable[[Unknowns], Any], unknowns: Unknowns) -> Any:
    if (conclusion := check(unknowns)) is None:
        raise_misuse("a proof returns its conclusion, and does not assert it")
    return conclusion
