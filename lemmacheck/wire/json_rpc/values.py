"""Values as plain JSON, for a program in any language."""

import inspect
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np

from lemmacheck.wire.guest.values import CannotCarry, fresh_seed, require_concrete
from lemmacheck.wire.json_rpc import bit_matrices

_AS_THEY_ARE = {type(None), bool, int, str}
_MOST_LAZY_ITEMS = 1 << 22
# The meaning of an object that has one of these is not in its attributes.
_OF_A_NUMBER = ("__index__", "__float__", "__complex__", "__add__")
_dump = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


class NotFinite(CannotCarry):
    """JSON has no NaN and no infinity."""


class Fields(dict[str, Any]):
    """A JSON object of values. They are also its attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the object has no member {name!r}")
        return self[name]


class ProgramObject(SimpleNamespace):
    """A JSON object with functions. It is no dict, whose own `update` or `get` would hide them."""

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


def to_json(value: Any, name_of: Callable[[Any], Any]) -> str:
    """`name_of` gives each function its name."""
    if bit_matrices.is_large_matrix(value):
        return bit_matrices.to_json(value)
    try:
        if type(value) is tuple and any(map(bit_matrices.is_large_matrix, value)):
            return f"[{','.join(to_json(item, name_of) for item in value)}]"
        return _dump(_data(value, name_of))
    except RecursionError:
        raise CannotCarry("JSON cannot carry a value that holds itself, or is nested this deeply") from None
    except Exception as error:  # such as a property that raises, or an integer too long to print
        raise CannotCarry(f"a value cannot be written as JSON: {type(error).__name__}: {error}") from None


def _data(value: Any, name_of: Callable[[Any], Any]) -> Any:
    kind: Any = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if kind is list or kind is tuple:
        return value if _AS_THEY_ARE.issuperset(map(type, value)) else [_data(it, name_of) for it in value]
    require_concrete(kind)
    if isinstance(value, np.ndarray | np.generic) and not isinstance(value, np.longdouble):
        return value.tolist() if value.dtype.kind in "biu" else _data(value.tolist(), name_of)
    if isinstance(value, float | Fraction | Decimal):
        return _number(value)
    if isinstance(value, int | str):
        return value
    if isinstance(value, np.random.Generator):
        return {"seed": fresh_seed(value)}
    if callable(value):
        return {"function": name_of(value)}
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            raise CannotCarry("JSON cannot carry a dict whose keys are not strings")
        return {key: _data(item, name_of) for key, item in value.items()}
    if isinstance(value, Set):
        items = _data(list(value), name_of)
        return sorted(items) if {int}.issuperset(map(type, items)) else sorted(items, key=_dump)
    if isinstance(value, Sequence | Iterator):
        if len(items := list(islice(value, _MOST_LAZY_ITEMS + 1))) > _MOST_LAZY_ITEMS:
            raise CannotCarry(f"JSON cannot carry a {kind.__name__} of over {_MOST_LAZY_ITEMS:,} items")
        return _data(items, name_of)
    members = getattr(kind, "_sent_to_programs", [name for name in dir(value) if not name.startswith("_")])
    if not members or inspect.ismodule(value) or any(hasattr(kind, name) for name in _OF_A_NUMBER):
        raise CannotCarry(f"JSON cannot carry a value of type {kind.__name__}")
    return {name: _data(getattr(value, name), name_of) for name in members}


def _number(value: float | Fraction | Decimal) -> int | float:
    if not isinstance(value, Fraction) and not math.isfinite(value):
        raise NotFinite(f"JSON cannot carry {value}")
    if isinstance(value, float):
        return value
    if value == int(value):
        return int(value)
    if abs(int(value)) >= 2**53 or value != float(value):
        raise CannotCarry(f"JSON cannot carry the {type(value).__name__} {value} exactly")
    return float(value)


def from_json(data: Any, function_named: Callable[[Any], Any]) -> Any:
    """From what `json` has parsed."""
    if type(data) is list:
        is_flat = {list, dict}.isdisjoint(map(type, data))
        return data if is_flat else [from_json(item, function_named) for item in data]
    if type(data) is not dict:
        return data
    if len(data) == 1 and type(data.get("function")) in (str, int):
        return function_named(data["function"])
    members = {name: from_json(item, function_named) for name, item in data.items()}
    return ProgramObject(**members) if any(map(callable, members.values())) else Fields(members)
