"""The unknown that the code is handed in place of a number.

Each operation is either modelled exactly, in `arithmetic`, or done by Python itself once the unknown is
pinned to one value; the other values then get paths of their own. What can be neither is refused.
"""

from typing import Any, NamedTuple, NoReturn

import numpy as np

from lemmacheck.engine.traced.integers import Integers, Whole, constant, value_of
from lemmacheck.engine.traced.path import KEEPS_STATE, Path
from lemmacheck.engine.traced.refusals import Refusal, TooMany, here
from lemmacheck.engine.traced.smt import Formula, Term

_MOST_FORKS_OVER_VALUES = 12


class Bit(NamedTuple):
    """The int 2 * high + low. `& | ^ ~` on bits and constants keep this form, and cost one gate each."""

    low: Formula
    high: int = 0


class Proxy:
    """Stands for a value of the type `kind`."""

    __slots__ = ("kind", "path")
    kind: Any
    path: Path
    modelled: frozenset[str] = frozenset()  # the attributes that need no pinning

    def pinned(self, operation: str) -> Any:
        """The plain value on this path."""
        raise NotImplementedError

    def sample(self) -> Any:
        """Some plain value of the same type."""
        return self.kind(0)

    def require_current(self) -> None:
        if not self.path.is_open:
            raise stale()

    def __getattr__(self, name: str) -> Any:
        return getattr(owner_of(self, name), name)

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        self.path.refuse("an unknown cannot be pickled")

    def __copy__(self) -> "Proxy":
        return self

    def __deepcopy__(self, memo: object) -> "Proxy":
        return self


stale_uses: list[Refusal] = []


def stale() -> Refusal:
    stale_uses[:] = [Refusal(f"{KEEPS_STATE}: it uses an unknown of an earlier run ({here()})")]
    return stale_uses[0]


def owner_of(proxy: Proxy, attribute: str) -> Any:
    """The object on which an attribute of this unknown is to be looked up."""
    if attribute == "__class__" or not hasattr(proxy.sample(), attribute):
        return proxy.sample()
    return proxy if attribute in proxy.modelled else proxy.pinned(f".{attribute}")


class UnknownValue(Proxy):
    """An int or a bool of Python's or numpy's, a Fraction, a float, or a member of a sort.

    The module `operators` gives it its methods.
    """

    __slots__ = ("form", "value")
    modelled = frozenset({"bit_count", "bit_length", "item"})
    __array_ufunc__ = None  # so numpy leaves `array + unknown` to `__radd__`

    def __init__(self, path: Path, kind: Any, form: Bit | Whole | Term) -> None:
        self.path, self.kind, self.form = path, kind, form
        self.value: Any = None  # once it is pinned

    def pinned(self, operation: str) -> Any:
        if self.value is None:
            self.require_current()
            if isinstance(self.form, Term):
                self.path.refuse(f"{operation} is not modelled on an unknown {self.kind.__name__}")
            forks = self.path.forks
            self.value = self.kind(self._bisected(operation))
            if self.kind not in (bool, np.bool_):
                self.path.forks_over_values += self.path.forks - forks
            if self.path.forks_over_values > _MOST_FORKS_OVER_VALUES:
                self.path.refuse(f"{operation} needs plain values, and there are too many to try", TooMany)
        return self.value

    def _bisected(self, operation: str) -> int:
        if isinstance(self.form, Bit):
            return 2 * self.form.high + int(self.path.decide(self.form.low))
        integers = Integers(self.path)
        whole = integers.bounded(whole_of(integers, self), operation)
        assert whole.bounds
        low, high = whole.bounds
        while low < high:
            middle = (low + high) // 2
            if self.path.decide(integers.at_most(whole, constant(middle))):
                high = middle
            else:
                low = middle + 1
        return low


def unknown(path: Path, kind: Any, form: Bit | Whole | Term) -> Any:
    """An unknown, or the plain value if it can have only one."""
    if isinstance(form, Bit):
        if not isinstance(form.low, Term):
            return kind(2 * form.high + int(form.low))
    elif isinstance(form, Whole) and (value := value_of(form)) is not None:
        return kind(value)
    return UnknownValue(path, kind, form)


def whole_of(integers: Integers, number: Any) -> Whole:
    if type(number) is not UnknownValue:
        return constant(int(number))
    if isinstance(form := number.form, Bit):
        return integers.choose(form.low, constant(2 * form.high + 1), constant(2 * form.high))
    assert isinstance(form, Whole)
    return form


def kind_of(value: Any) -> Any:
    return value.kind if isinstance(value, Proxy) else type(value)


def is_unknown(value: Any) -> bool:
    """Whether it is an unknown number that has not been pinned."""
    return type(value) is UnknownValue and value.value is None


def settled(value: Any) -> Any:
    """The plain value of an unknown that has been pinned, and anything else as it is."""
    if type(value) is not UnknownValue:
        return value
    if value.value is not None:
        return value.value
    value.require_current()
    return value


def plain(value: Any, operation: str) -> Any:
    return value.pinned(operation) if isinstance(value, Proxy) else value
