"""Cases as JSON text. A value that JSON lacks is an object with one key, its tag: {"$bytes": "00ff"}.

What no tag can hold exactly is only shown, as {"$repr": text}. A replay then gets the case from its
choices, or from its place in the list.
"""

import json
import marshal
import math
import re
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

from lemmacheck.engine.display import stable_repr
from lemmacheck.engine.results import Case, StoredCase

Stored = TypeVar("Stored", bound=StoredCase)

_LONGEST_INT = 10**4000  # Python refuses to print or read far longer ones in decimal
_LONGEST_KEPT = 20_000
_DEEPEST = 100  # a reader of JSON may refuse more
_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")  # JSON would read it as one character
_encoder = json.JSONEncoder(allow_nan=False, separators=(",", ":"))


@dataclass(frozen=True, repr=False)
class ReprOnly:
    """Stands in a decoded case for a value that the report only shows."""

    text: str

    def __repr__(self) -> str:
        return self.text


def _float_from(text: str) -> float:
    return float(struct.unpack(">d", bytes.fromhex(text[4:]))[0] if text.startswith("nan ") else text)


def _array_from(parts: list[Any]) -> Any:
    import numpy as np

    dtype, shape, items = parts
    return np.array(items, dtype).reshape(shape)


_READERS: dict[str, Callable[[Any], Any]] = {
    "$array": _array_from,
    "$bytearray": bytearray.fromhex,
    "$bytes": bytes.fromhex,
    "$complex": lambda parts: complex(*parts),
    "$decimal": Decimal,
    "$dict": dict,
    "$float": _float_from,
    "$fraction": lambda parts: Fraction(*parts),
    "$frozenset": frozenset,
    "$int": lambda digits: int(digits, 16),
    "$numpy": lambda parts: _array_from([parts[0], (), parts[1]])[()],
    "$repr": ReprOnly,
    "$set": set,
    "$text": lambda codes: "".join(map(chr, codes)),
    "$tuple": tuple,
}


def encode(value: Any) -> str:
    return _encoder.encode(_TagWriter().as_json(value, 0))


def decode(text: str) -> Any:
    return json.loads(text, object_hook=_read_tag) if '{"$' in text else json.loads(text)


def is_exact(text: str) -> bool:
    """Whether `decode` gives the value back."""
    return '{"$repr"' not in text


def stored_text(stored: Mapping[str, Any]) -> str:
    """The case of a counterexample. Unless it says that it is tagged, a key such as "$set" is only a key."""
    return _encoder.encode(stored["input"]) if stored.get("tagged") else encode(stored["input"])


def abbreviate(stored: Stored) -> Stored:
    """With only the start of a large input, if its choices or its place can give it back."""
    if not {"choices", "place"} & stored.keys() or len(_encoder.encode(stored["input"])) <= _LONGEST_KEPT:
        return stored
    short = stored.copy()
    short["input"] = {
        name: {"$repr": f"{_encoder.encode(it)[:100]}…"} for name, it in stored["input"].items()
    }
    short["tagged"] = short["shown"] = True
    return short


def stored_choices(stored: StoredCase) -> list[Any]:
    choices: list[Any] = decode(_encoder.encode(stored["choices"]))
    return choices


def text_of(snapshot: bytes | str) -> str:
    return snapshot if isinstance(snapshot, str) else encode(marshal.loads(snapshot))


class CaseNote(NamedTuple):
    """All that a replay needs, in a form that is quick to write down before every case."""

    check: str
    seed: int
    false_alarm: float | None
    snapshot: bytes | str  # the arguments before the call: by `marshal` if they are literals, else as text
    choices: list[Any] | None
    place: int | None

    def stored(self) -> StoredCase:
        text = text_of(self.snapshot)
        arguments: Case = json.loads(text)
        stored = StoredCase(check=self.check, input=arguments, seed=self.seed)
        if '{"$' in text:
            stored["tagged"] = True
        if not is_exact(text):
            stored["shown"] = True
        if self.choices is not None:
            stored["choices"] = json.loads(encode(self.choices))
        if self.place is not None:
            stored["place"] = self.place
        if self.false_alarm is not None:
            stored["false_alarm"] = self.false_alarm
        return stored


def _read_tag(members: dict[str, Any]) -> Any:
    if len(members) == 1:
        ((tag, content),) = members.items()
        if tag in _READERS:
            return _READERS[tag](content)
    return members


class _TagWriter:
    def __init__(self) -> None:
        self._seen: set[int] = set()  # containers that can change; JSON cannot say that two are one

    def as_json(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is int:
            return value if -_LONGEST_INT < value < _LONGEST_INT else {"$int": hex(value)}
        if kind is bool or value is None:
            return value
        if kind is str:
            has_pair = not value.isascii() and _SURROGATE_PAIR.search(value)
            return {"$text": list(map(ord, value))} if has_pair else value
        if kind is float:
            return value if math.isfinite(value) else {"$float": _spell_float(value)}
        if kind is bytes:
            return {"$bytes": value.hex()}
        if kind is Fraction:
            return {"$fraction": self._items(value.as_integer_ratio(), depth)}
        if kind is Decimal:
            return {"$decimal": str(value)}
        if kind is complex:
            return {"$complex": self._items((value.real, value.imag), depth)}
        if depth < _DEEPEST and id(value) not in self._seen:
            if kind in (list, dict, set, bytearray):
                self._seen.add(id(value))
            if (written := self._container(value, depth + 1)) is not None:
                return written
        return {"$repr": stable_repr(value)}

    def _container(self, value: Any, depth: int) -> Any:
        """None if no tag holds it exactly."""
        kind = type(value)
        if kind is list:
            return self._items(value, depth)
        if kind is tuple:
            return {"$tuple": self._items(value, depth)}
        if kind is dict:
            if all(type(key) is str and key[:1] != "$" and not _SURROGATE_PAIR.search(key) for key in value):
                return {key: self.as_json(item, depth) for key, item in value.items()}
            return {"$dict": [self._items(pair, depth) for pair in value.items()]}
        if kind in (set, frozenset):
            return {f"${kind.__name__}": sorted(self._items(value, depth), key=_encoder.encode)}
        if kind is bytearray:
            return {"$bytearray": value.hex()}
        return self._numpy_value(value, depth) if kind.__module__ == "numpy" else None

    def _items(self, items: Any, depth: int) -> list[Any]:
        """Long rows of ints are common, and need no tags."""
        if len(items) > 8 and set(map(type, items)) == {int} and max(max(items), -min(items)) < _LONGEST_INT:
            return list(items)
        return [self.as_json(item, depth) for item in items]

    def _numpy_value(self, value: Any, depth: int) -> Any:
        import numpy as np

        if type(value) is np.ndarray:
            self._seen.add(id(value))
            if not (value.flags.c_contiguous and value.flags.writeable):
                return None
        elif not isinstance(value, np.generic):
            return None
        dtype = value.dtype
        if dtype.kind not in "biufc" or dtype.char in "gG":
            return None
        name, items = dtype.name if dtype.isnative else dtype.str, np.ravel(value).tolist()
        restored = np.array(items, name)
        if restored.dtype.type is not dtype.type or restored.tobytes() != np.asarray(value).tobytes():
            return None
        written = self._items(items, depth)
        if type(value) is np.ndarray:
            return {"$array": [name, value.shape, written]}
        return {"$numpy": [name, written]}


def _spell_float(number: float) -> str:
    """An infinity, or a NaN with its sign and payload."""
    bits = struct.pack(">d", number)
    return f"nan {bits.hex()}" if math.isnan(number) and bits != struct.pack(">d", math.nan) else str(number)
