"""Where there are few inputs and too many paths, each input is tried as a path of its own."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.refusals import TooMuchWork
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.unknowns import Sort, Unknowns
from lemmacheck.engine.signals import PremiseUnmet

MOST_INPUTS = 1 << 16


class EnumeratedUnknowns(Unknowns):
    """Plain values, picked like the digits of a counter. So each run may ask for other unknowns."""

    def __init__(self, digits: Sequence[int]) -> None:
        self.values: dict[str, Any] = {}
        super().__init__(self.values)
        self._digits = list(digits)
        self._sizes: list[int] = []
        self._declared: dict[str, object] = {}

    def following(self) -> list[int] | None:
        """The digits of the next input, after this one has run."""
        for place in reversed(range(len(self._sizes))):
            if self._digits[place] + 1 < self._sizes[place]:
                return [*self._digits[:place], self._digits[place] + 1]
        return None

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        return operations.apply(function, arguments, keywords)

    def drawn_float(self, name: str, shape: Any) -> Any:
        self._cannot_list(name)

    def all(self, conditions: Iterable[Any]) -> Any:
        return super().all(operations.iterate(conditions))

    def any(self, conditions: Iterable[Any]) -> Any:
        return super().any(operations.iterate(conditions))

    def same(self, these: Sequence[Any], those: Sequence[Any]) -> Any:
        pairs = zip(operations.iterate(these), operations.iterate(those), strict=True)
        return self.all([operations.compare("eq", this, that) for this, that in pairs])

    def _pick(self, low: int, high: int) -> int:
        if low > high:
            raise PremiseUnmet
        if len(self._digits) == len(self._sizes):
            self._digits.append(0)
        self._sizes.append(size := high - low + 1)
        nearest_to_zero = min(max(low, 0), high)
        return low + (nearest_to_zero - low + self._digits[len(self._sizes) - 1]) % size

    def _is_new(self, name: str, what: object) -> bool:
        current.path.has_unknowns = True
        if self._declared.setdefault(name, what) != what:
            self._cannot_list(name)
        return name not in self.values

    def _cannot_list(self, name: str) -> NoReturn:
        current.path.refuse(
            f"there are too many paths, and the values of {name} cannot be listed", TooMuchWork
        )

    def _bits(self, name: str, count: int) -> list[Any]:
        if self._is_new(name, count):
            self.values[name] = "".join(str(self._pick(0, 1)) for _ in range(count))
        return super()._bits(name, count)

    def _integers(self, name: str, count: int | None, low: int | None, high: int | None) -> list[Any]:
        if low is None or high is None:
            self._cannot_list(name)
        if self._is_new(name, (count, low, high)):
            picked = [self._pick(low, high) for _ in range(1 if count is None else count)]
            self.values[name] = picked[0] if count is None else picked
        return super()._integers(name, count, low, high)

    def _value(self, name: str, sort: Sort) -> Any:
        if sort is not bool:
            self._cannot_list(name)
        if self._is_new(name, sort):
            self.values[name] = bool(self._pick(0, 1))
        return self.values[name]

    def _bits_at(self, name: str, outputs: int, inputs: Sequence[Any]) -> list[Any]:
        self._cannot_list(name)

    def _value_at(self, name: str, sort: Sort, arguments: Sequence[Any]) -> Any:
        self._cannot_list(name)
