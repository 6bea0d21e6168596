"""Any value as text or as JSON data, for a person to read. Nothing here raises, whatever the value."""

import math
import re
import reprlib
import sys
from collections.abc import Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

from lemmacheck.engine.seeds import derive_seed

_ITEMS_SHOWN = 1024
_DEPTH_SHOWN = 6
_MOST_BITS = 4096  # Python refuses to print far longer integers
_REPR = reprlib.Repr()  # it survives a broken __repr__
_REPR.maxother = _ITEMS_SHOWN


def numpy_types(*names: str) -> tuple[Any, ...]:
    """For `isinstance`. If numpy is not loaded then no value is its, and a claim need not wait for it."""
    return tuple(getattr(numpy, name) for name in names) if (numpy := sys.modules.get("numpy")) else ()


def stable_repr(value: Any, depth: int = 0) -> str:
    """Its `repr` without addresses, or its fields if it has none. A long one is cut, and ends in a digest."""
    try:
        if getattr(type(value), "__repr__", None) is object.__repr__ and depth < _DEPTH_SHOWN:
            state: Any = object.__getstate__(value)
            parts = [it or {} for it in state] if isinstance(state, tuple) else [state or {}]
            fields = (f"{name}={stable_repr(it, depth + 1)}" for part in parts for name, it in part.items())
            text = f"{type(value).__name__}({', '.join(fields)})"
        else:
            text = re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))
    except Exception:
        text = f"<{type(value).__name__}>"
    text = text.encode(errors="backslashreplace").decode()
    return text if len(text) <= 2 * _ITEMS_SHOWN else f"{text[: 2 * _ITEMS_SHOWN]}… #{derive_seed(text):x}"


def to_report_data(value: Any, depth: int = 0) -> Any:
    """Any value as JSON data of bounded size. Baselines compare this form, so it must not change."""
    if isinstance(value, numpy_types("ndarray", "generic")):
        value = (sys.modules["numpy"].asarray(value)[: _ITEMS_SHOWN + 1] if value.ndim else value).tolist()
    if isinstance(value, int) and value.bit_length() > _MOST_BITS:
        return f"an integer of {value.bit_length()} bits"
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, Fraction) and max(map(int.bit_length, value.as_integer_ratio())) > _MOST_BITS:
        return f"a fraction of {value.numerator.bit_length()} bits over {value.denominator.bit_length()}"
    if isinstance(value, str | Fraction):
        return str(value)[: 16 * _ITEMS_SHOWN]
    if depth == _DEPTH_SHOWN:
        return "…"
    if isinstance(value, Mapping):
        pairs = islice(value.items(), _ITEMS_SHOWN)
        return {str(to_report_data(key, depth + 1)): to_report_data(item, depth + 1) for key, item in pairs}
    if isinstance(value, list | tuple | set | frozenset):
        items = [to_report_data(item, depth + 1) for item in islice(value, _ITEMS_SHOWN)]
        if isinstance(value, set | frozenset):
            items.sort(key=lambda item: (len(repr(item)), repr(item)))
        return [*items, "…"] if len(value) > _ITEMS_SHOWN else items
    return re.sub(r" at 0x\w+", "", _REPR.repr(value))
