"""The hooks that rewritten code runs in place of an operator, an index or a loop's iterable.

Each returns what the original expression would. They stand in inner loops, so each first lets the common and
cheap operands through.
"""

import operator
import sys
from collections import deque
from collections.abc import Callable, Iterator
from itertools import compress
from types import FunctionType
from typing import Any

import numpy as np

from lemmacheck.engine.growth.counting import costs
from lemmacheck.engine.growth.counting.array_costs import of_array_operator, of_indexing
from lemmacheck.engine.growth.counting.costs import SEQUENCES, TEXTS, size
from lemmacheck.engine.growth.counting.functions import HEAP_TYPE
from lemmacheck.engine.growth.counting.meter import meter
from lemmacheck.engine.growth.counting.nested_costs import SHORT, of_hashing, of_looking_for

Binary = Callable[[Any, Any], Any]

ARITHMETIC = "add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor matmul".split()  # noqa: SIM905
_SCALARS = frozenset({float, bool, complex, type(None), *np.sctypeDict.values()} - {np.str_, np.bytes_})
_NUMBERS = _SCALARS | {int}
INDEXED_IN_ONE_STEP = frozenset({list, dict, str, tuple, bytes, bytearray, range})
QUICK_KEYS = frozenset({int, str})
_INDEX_MATTERS = (np.ndarray, deque)
_SCANNED: tuple[type[Any], ...] = (list, tuple, deque, type({}.values()))
_BITS_OF_A_STEP = 128
_ITEMS_IN_A_DEQUES_BLOCK = 64


def follow(value: Any) -> Any:
    """Returns the value. The methods of its class count their steps from now on."""
    if (kind := type(value)) not in meter.functions.classes:
        meter.functions.follow_class(kind)
        package = str(kind.__module__).partition(".")[0]
        is_compiled = not kind.__flags__ & HEAP_TYPE
        if is_compiled and package not in sys.stdlib_module_names and package != "numpy":
            meter.functions.reached.uncounted.add(f"{kind.__module__}.{kind.__qualname__}")
    return value


def charge_result(value: Any) -> Any:
    """Returns the value, which an operation has just built, and charges its size."""
    if type(value) not in _SCALARS:
        meter.charge(size(value))
    return value


def charge_key(key: Any) -> Any:
    """Returns the key, which is about to be hashed."""
    if type(key) not in QUICK_KEYS:
        meter.charge(of_hashing(follow(key)))
    return key


def tick_each(items: Any) -> Iterator[Any]:
    """The same items, at a step each."""
    return compress(follow(items), meter.ticks)


def charge_unpacking(items: Any) -> Any:
    """For `*items` and `**items`."""
    return tick_each(items) if isinstance(items, Iterator) else charge_result(follow(items))


def _charge_operator(name: str, left: Any, right: Any, in_place: bool) -> None:
    kind, other_kind = type(left), type(right)
    if kind is other_kind is str and name == "add":
        meter.charge(len(left) + len(right))
    elif kind is str and len(left) <= SHORT and name in costs.COMPARISONS:
        return
    elif issubclass(kind, np.ndarray) or issubclass(other_kind, np.ndarray):
        meter.array_calls += 1
        meter.charge(of_array_operator(name, left, right))
    else:
        if kind not in meter.functions.classes or other_kind not in meter.functions.classes:
            follow(left), follow(right)
        if (kind is list or kind is tuple) and left and type(left[0]) not in meter.functions.classes:
            follow(left[0])  # its items may be compared
        meter.charge(costs.of_operator(name, left, right, in_place=in_place))


def _make_hook(name: str, *, in_place: bool = False) -> Binary:
    operate = getattr(operator, f"i{name.rstrip('_')}" if in_place else name)
    bits = 0 if name in ("pow", "lshift") else _BITS_OF_A_STEP  # they make large numbers of small ones

    def counted(left: Any, right: Any) -> Any:
        if type(left) is int is type(right):
            if left.bit_length() + right.bit_length() >= bits:
                meter.charge(costs.of_ints(name, left, right))
        elif type(left) not in _NUMBERS or type(right) not in _NUMBERS:
            _charge_operator(name, left, right, in_place)
        return operate(left, right)

    return counted


# By their names in the module `operator`.
BINARY = {name: _make_hook(name) for name in (*ARITHMETIC, *costs.COMPARISONS)}
IN_PLACE = {name: _make_hook(name, in_place=True) for name in ARITHMETIC}


def charge_addition(left: Any, right: Any) -> Any:
    """For `left += right` on a variable, and returns `right`. CPython can then extend a string in place."""
    if type(left) is int is type(right):
        if left.bit_length() + right.bit_length() >= _BITS_OF_A_STEP:
            meter.charge(costs.of_ints("add", left, right))
    elif type(left) is str or (type(left) is list is type(right)):
        meter.charge(size(right))
    elif isinstance(left, list | deque) and isinstance(right, Iterator):
        return tick_each(right)
    elif type(left) not in _NUMBERS or type(right) not in _NUMBERS:
        _charge_operator("add", left, right, True)
    return right


def is_in(item: Any, container: Any) -> bool:
    kind = type(container)
    if kind is dict or kind is set or kind is frozenset:
        return (item if type(item) in QUICK_KEYS else charge_key(item)) in container
    if kind is str and len(container) <= SHORT:
        return item in container
    if type(getattr(kind, "__contains__", None)) is FunctionType:  # it counts its own steps
        return item in follow(container)
    if isinstance(container, TEXTS) and isinstance(item, TEXTS):
        place = container.find(item)  # type: ignore[arg-type]
        meter.charge(len(container) if place < 0 else place + len(item))
        return place >= 0
    if isinstance(container, _SCANNED) and type(getattr(kind, "__iter__", None)) is not FunctionType:
        found = follow(item) in (rest := iter(container))
        tried = len(container) - operator.length_hint(rest)
        meter.charge(tried + (0 if type(item) in _NUMBERS else of_looking_for(item, container, tried)))
        return found
    if isinstance(container, Iterator):
        return item in tick_each(container)
    if isinstance(container, (*SEQUENCES, np.ndarray)):
        meter.charge(size(container))
    elif isinstance(container, (dict, *costs.SETS)):
        charge_key(item)
    return item in follow(container)


def is_not_in(item: Any, container: Any) -> bool:
    return not is_in(item, container)


def indexable(container: Any) -> Any:
    """For `container[index]`, where the index is no slice."""
    if type(container) in INDEXED_IN_ONE_STEP:
        return container
    return ChargedSubscript(container) if isinstance(container, _INDEX_MATTERS) else follow(container)


class ChargedSubscript:
    """Stands for a container in `container[…]`, where the cost depends on the index."""

    __slots__ = ("container",)

    def __init__(self, container: Any) -> None:
        self.container = container if type(container) in meter.functions.classes else follow(container)

    def __getitem__(self, index: Any) -> Any:
        container = self.container
        selected = container[index]
        if isinstance(container, np.ndarray):
            if type(index) is not int and type(index) is not slice:
                meter.charge(of_indexing(container, index, selected))
        elif isinstance(container, deque):
            meter.charge(costs.items_moved(container, index) // _ITEMS_IN_A_DEQUES_BLOCK)
        elif isinstance(container, SEQUENCES) and isinstance(index, slice) and selected is not container:
            meter.charge(len(selected))
        return selected

    def __setitem__(self, index: Any, value: Any) -> None:
        container = self.container
        length = len(container) if isinstance(container, SEQUENCES) else 0
        container[index] = value
        if isinstance(container, np.ndarray):
            if type(index) is not int or container.ndim > 1:
                meter.charge(of_indexing(container, index, None) + size(container[index]))
        elif isinstance(container, SEQUENCES) and isinstance(index, slice):
            start, stop, step = index.indices(length)
            is_resized = len(container) != length
            meter.charge(len(container) - start if is_resized else len(range(start, stop, step)))

    def __delitem__(self, index: Any) -> None:
        container = self.container
        del container[index]
        if isinstance(container, SEQUENCES):
            place = (index.start or 0) if isinstance(index, slice) else index
            if place or not isinstance(container, bytearray):  # which drops its front without a copy
                meter.charge(costs.items_moved(container, place) if place != -1 else 0)
