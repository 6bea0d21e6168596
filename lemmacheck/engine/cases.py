"""Cases as JSON text. A value that JSON lacks is an object with one key, its tag: {"$bytes": "00ff"}."""

import json
import math
import struct
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, cast

from lemmacheck.engine.results import Case, Counterexample
from lemmacheck.engine.signals import MisusedClaim

_LONGEST_INT = 10**4000  # Python refuses to print or read far longer ones in decimal
_UNCHANGED = frozenset({str, bool, type(None)})
_encoder = json.JSONEncoder(allow_nan=False, separators=(",", ":"))


def _float_from(text: str) -> float:
    return float(struct.unpack(">d", bytes.fromhex(text[4:]))[0] if text.startswith("nan ") else text)


_READERS: dict[str, Callable[[Any], Any]] = {
    "$bytearray": bytearray.fromhex,
    "$bytes": bytes.fromhex,
    "$complex": lambda parts: complex(*parts),
    "$decimal": Decimal,
    "$dict": dict,
    "$float": _float_from,
    "$fraction": lambda parts: Fraction(*parts),
    "$frozenset": frozenset,
    "$int": lambda digits: int(digits, 16),
    "$set": set,
    "$tuple": tuple,
}


def encoded(case: Case) -> str:
    try:
        if type(case) is not dict or not all(type(key) is str for key in case):
            raise MisusedClaim(f'a case is a dict of arguments, such as {{"n": 3}}, not {case!r:.60}')
        return _encoder.encode(_as_json(case))
    except RecursionError:
        raise MisusedClaim("a case holds itself, or is nested some hundreds of levels deep") from None


def decoded(text: str) -> Case:
    case: Case = json.loads(text, object_hook=_untagged) if '{"$' in text else json.loads(text)
    return case


class Place(NamedTuple):
    """All that a replay needs to run a case again."""

    check: str
    case: str
    seed: int
    false_alarm: float | None

    def counterexample(self, **fault: Any) -> Counterexample:
        found = {"check": self.check, "input": json.loads(self.case), "seed": self.seed, **fault}
        if '{"$' in self.case:
            found["tagged"] = True
        if self.false_alarm is not None:
            found["false_alarm"] = self.false_alarm
        return cast(Counterexample, found)


def stored_text(stored: Mapping[str, Any]) -> str:
    """The case of a counterexample. Unless it says that it is tagged, a key such as "$set" is only a key."""
    return _encoder.encode(stored["input"]) if stored.get("tagged") else encoded(stored["input"])


def _untagged(members: dict[str, Any]) -> Any:
    if len(members) == 1:
        ((tag, content),) = members.items()
        if tag in _READERS:
            return _READERS[tag](content)
    return members


def _as_json(value: Any, hashable: bool = False) -> Any:
    kind = type(value)
    if kind in _UNCHANGED:
        return value
    if kind is int:
        return value if abs(value) < _LONGEST_INT else {"$int": hex(value)}
    if kind is list or isinstance(value, tuple):
        if hashable:
            return {"$tuple": [_as_json(item, hashable) for item in value]}
        if set(map(type, value)) == {int} and max(value) < _LONGEST_INT and min(value) > -_LONGEST_INT:
            return value
        return [_as_json(item) for item in value]
    if kind is dict:
        if all(type(key) is str and key[:1] != "$" for key in value):
            return {key: _as_json(item) for key, item in value.items()}
        return {"$dict": [[_as_json(key, hashable=True), _as_json(item)] for key, item in value.items()]}
    if kind is float:
        return value if math.isfinite(value) else {"$float": _spelled(value)}
    if kind in (set, frozenset):
        return {
            f"${kind.__name__}": sorted((_as_json(it, hashable=True) for it in value), key=_encoder.encode)
        }
    if kind in (bytes, bytearray):
        return {f"${kind.__name__}": value.hex()}
    if kind is Fraction:
        return {"$fraction": _as_json(value.as_integer_ratio())}
    if kind is Decimal:
        return {"$decimal": str(value)}
    if kind is complex:
        return {"$complex": _as_json([value.real, value.imag])}
    is_numpys = kind.__module__ == "numpy" and hasattr(value, "tolist") and value.dtype.kind not in "mM"
    if is_numpys and type(plain := value.tolist()) is not kind:
        return _as_json(plain, hashable)
    raise MisusedClaim(
        f"a case cannot hold a {kind.__name__}, since a report could not give it back; "
        "draw its numbers, text and containers, and build it in the check"
    )


def _spelled(number: float) -> str:
    """An infinity, or a NaN with its sign and payload."""
    bits = struct.pack(">d", number)
    return f"nan {bits.hex()}" if math.isnan(number) and bits != struct.pack(">d", math.nan) else str(number)
