"""Cases and results as JSON data."""

import hashlib
import json
import math
import re
import reprlib
from collections.abc import Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from lemmacheck.engine.assertions import MisusedClaim
from lemmacheck.engine.results import Case

_ITEMS_SHOWN = 1024
_DEPTH_SHOWN = 6
_REPR = reprlib.Repr()  # it survives a broken __repr__
_REPR.maxother = _ITEMS_SHOWN


def derived_seed(*parts: object) -> int:
    """A seed that depends on these parts alone. It fits the integers that any JSON reader keeps exact."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=6).digest())


def _from_numpy(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


_encoder = json.JSONEncoder(allow_nan=False, default=_from_numpy, separators=(",", ":"))


def encoded(case: Case) -> str:
    try:
        if not isinstance(case, dict):
            raise TypeError(f"its type is {type(case).__name__}")
        return _encoder.encode(case)
    except (TypeError, ValueError) as error:
        raise MisusedClaim(f'a case must be a dict of JSON data, such as {{"n": 3}}, but {error}') from None


def described(value: Any, depth: int = 0) -> Any:
    """Any value as JSON data of bounded size, for a person to read."""
    if isinstance(value, np.ndarray | np.generic):
        value = (np.asarray(value)[: _ITEMS_SHOWN + 1] if value.ndim else value).tolist()
    if isinstance(value, int) and value.bit_length() > 4096:  # Python refuses to print far longer ones
        return f"an integer of {value.bit_length()} bits"
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, str | Fraction):
        return str(value)[: 16 * _ITEMS_SHOWN]
    if depth == _DEPTH_SHOWN:
        return "…"
    if isinstance(value, Mapping):
        pairs = islice(value.items(), _ITEMS_SHOWN)
        return {str(described(key, depth + 1)): described(item, depth + 1) for key, item in pairs}
    if isinstance(value, list | tuple | set | frozenset):
        items = [described(item, depth + 1) for item in islice(value, _ITEMS_SHOWN)]
        if isinstance(value, set | frozenset):
            items.sort(key=lambda item: (len(repr(item)), repr(item)))
        return items + ["…"] * (len(value) > _ITEMS_SHOWN)
    return re.sub(r" at 0x\w+", "", _REPR.repr(value))
