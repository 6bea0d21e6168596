"""A `numpy.random.Generator` that draws nothing. It asks a `Walker` which option each draw takes."""

import math
import numbers
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn, Protocol

import numpy as np
from numpy.typing import NDArray

from lemmacheck.engine.chance.exact.floats import FloatReader
from lemmacheck.engine.enumerator import Choice

_VALUES = 2**53  # that `random()` can return
REAL_RNG = np.random.default_rng(0)  # its values are never used


class UniformComparison(tuple[Fraction, ...]):
    """The choice at which `random()` is found below a number, or not."""


class Walker(Protocol):
    """A choice is a number of equally likely options, or the probability of each."""

    def choose(self, choice: Choice) -> int: ...
    def refuse(self, what: str) -> NoReturn: ...
    def uniform(self) -> Any: ...


class Uniform:
    """The value of `random()`, of which only an interval is known. Each comparison may narrow it.

    The probabilities come from the interval of reals. `_values` has those that numpy can return in it, as
    multiples of 2^−53, and the walk takes no branch that none of them takes.
    """

    __slots__ = ("_high", "_low", "_reader", "_values", "_walker")

    def __init__(self, walker: Walker, reader: FloatReader) -> None:
        self._walker, self._reader = walker, reader
        self._low, self._high, self._values = Fraction(0), Fraction(1), range(_VALUES)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance` takes it for a float, but for `Fraction`, which would then convert it."""
        return Uniform if sys._getframe(1).f_globals.get("__name__") == "fractions" else float

    def plain_value(self, position: float) -> float:
        """A float that takes the same branches: the least at position 0, and the greatest at 1."""
        return self._values[round(position * (len(self._values) - 1))] / _VALUES

    def _is_below(self, number: Any, or_equal: bool) -> Any:
        if isinstance(number, np.ndarray):
            results = [self._is_below(it, or_equal) for it in number.flat]
            return np.array(results, bool).reshape(number.shape)[()]
        if type(number) is Uniform or not isinstance(number, numbers.Real | Decimal) or number != number:
            self._walker.refuse("compares rng.random() with something other than a number")
        number = min(max(number.item() if isinstance(number, np.generic) else number, -1), 1)
        scaled = Fraction(number) * _VALUES
        split = max((math.floor(scaled) + 1 if or_equal else math.ceil(scaled)) - self._values.start, 0)
        below, above = self._values[:split], self._values[split:]
        point = self._reader.probability(number)
        if not below or not above:
            return bool(below)
        if not self._low < point < self._high:
            is_below = point >= self._high
        else:
            share = (point - self._low) / (self._high - self._low)
            is_below = not self._walker.choose(UniformComparison((share, 1 - share)))
            self._low, self._high = (self._low, point) if is_below else (point, self._high)
        self._values = below if is_below else above
        return is_below

    def _is_above(self, number: Any, or_equal: bool) -> Any:
        below = self._is_below(number, not or_equal)
        return not below if isinstance(below, bool) else ~below

    def refuse(self, *_: Any, **__: Any) -> NoReturn:
        self._walker.refuse("uses rng.random() other than to compare it with a number")

    # np.searchsorted first compares the value with itself.
    def __lt__(self, number: Any) -> Any:
        return number is not self and self._is_below(number, or_equal=False)

    def __gt__(self, number: Any) -> Any:
        return number is not self and self._is_above(number, or_equal=False)

    def __le__(self, number: Any) -> Any:
        return self._is_below(number, or_equal=True)

    def __ge__(self, number: Any) -> Any:
        return self._is_above(number, or_equal=True)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):  # numpy asks every object for its array protocols
            raise AttributeError(name)
        self.refuse()


_OPERATORS = "add sub mul truediv floordiv mod divmod pow radd rsub rmul rtruediv rfloordiv rmod rdivmod rpow"
_CONVERSIONS = "eq ne hash bool int float complex index round floor ceil trunc neg pos abs str repr format"
for _name in f"{_OPERATORS} {_CONVERSIONS}".split():
    setattr(Uniform, f"__{_name}__", Uniform.refuse)


class WalkedGenerator(np.random.Generator):
    """Each method first calls numpy's own, which checks the arguments and gives the shape and type."""

    def __init__(self, walker: Walker, reader: FloatReader) -> None:
        super().__init__(np.random.PCG64(0))
        self._walker, self._reader = walker, reader

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: bool = False
    ) -> Any:
        like = REAL_RNG.integers(low, high, size, dtype, endpoint)
        low, high = (0, low) if high is None else (low, high)

        def one(low: Any, high: Any) -> int:
            return int(low) + self._walker.choose(int(high) - int(low) + (1 if endpoint else 0))

        if not isinstance(like, np.ndarray):
            return type(like)(one(low, high))
        lows, highs = (np.broadcast_to(it, like.shape).flat for it in (low, high))
        return np.array(list(map(one, lows, highs)), like.dtype).reshape(like.shape)

    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        if out is not None or np.dtype(dtype) != np.float64:
            self._walker.refuse("calls rng.random with dtype or out")
        if size is None:
            return self._walker.uniform()
        shape = REAL_RNG.random(size).shape
        return np.array([self._walker.uniform() for _ in range(math.prod(shape))]).reshape(shape)

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        REAL_RNG.choice(a, size, replace, p, axis, shuffle)
        items = np.asarray(a)
        population = int(a) if items.ndim == 0 else items.shape[axis]
        count = 1 if size is None else int(np.prod(size))
        if p is not None:
            places = self._weighted([self._reader.probability(it) for it in p], count, replace)
        elif replace:
            places = [self._walker.choose(population) for _ in range(count)]
        elif shuffle:
            places = self._distinct(population, count)
        else:
            self._walker.refuse("calls rng.choice with shuffle=False")
        chosen = places[0] if size is None else np.array(places, np.int64).reshape(size)
        return chosen if items.ndim == 0 else items.take(chosen, axis=axis)

    def _weighted(self, weights: list[Fraction], count: int, replace: bool) -> list[int]:
        places = []
        for _ in range(count):
            # The likeliest first, as the walk expects.
            possible = sorted((place for place, it in enumerate(weights) if it), key=lambda at: -weights[at])
            total = sum(weights)
            places.append(possible[self._walker.choose(tuple(weights[it] / total for it in possible))])
            if not replace:
                weights[places[-1]] = Fraction(0)
        return places

    def _distinct(self, population: int, count: int) -> list[int]:
        """The first steps of Fisher and Yates's shuffle."""
        moved: dict[int, int] = {}
        places = []
        for step in range(count):
            other = step + self._walker.choose(population - step)
            places.append(moved.get(other, other))
            moved[other] = moved.get(step, step)
        return places

    def permutation(self, x: Any, axis: int = 0) -> NDArray[Any]:
        like = REAL_RNG.permutation(x, axis)
        items = np.arange(x) if np.ndim(x) == 0 else np.asarray(x)
        return items.take(np.array(self._distinct(like.shape[axis], like.shape[axis]), int), axis=axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """By numpy's own swaps, so that a subclass of arrays keeps what it keeps there, such as a mask."""
        is_array = isinstance(x, np.ndarray)
        like: Any = x.copy() if is_array else [None] * len(x)
        REAL_RNG.shuffle(like, axis)
        items = np.swapaxes(x, 0, axis) if is_array else x
        for last in reversed(range(1, len(items))):
            other = self._walker.choose(last + 1)
            if is_array:
                items[other, ...], items[last, ...] = items[last, ...].copy(), items[other, ...].copy()
            else:
                items[other], items[last] = items[last], items[other]

    def __reduce__(self) -> NoReturn:
        self._walker.refuse("copies rng")


def _refusal(name: str) -> Callable[[WalkedGenerator], NoReturn]:
    return lambda rng: rng._walker.refuse(f"uses rng.{name}")


for _name in dir(np.random.Generator):
    if _name not in vars(WalkedGenerator) and not _name.startswith("_"):
        setattr(WalkedGenerator, _name, property(_refusal(_name)))
