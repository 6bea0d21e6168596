"""Models of `str.format` and `%` for a plain template. Each field goes to the models of `formatting`."""

import _string  # type: ignore[import-not-found]
import itertools
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic
from lemmacheck.engine.proofs.text.models.formatting import format_text, lazily
from lemmacheck.engine.proofs.text.strings import concatenate, make_string, row_of

_PERCENT_FIELD = re.compile(
    r"%(?:\((?P<key>[^()]*)\))?(?P<spec>(?P<flags>[-+ #0]*)(?P<size>[0-9]*(?:\.[0-9]+)?)(?P<letter>.?))",
    re.DOTALL,
)
_PLAIN_TYPES = (str, bytes, int, bool, float, type(None))
_CONVERSIONS = {"s": str, "r": repr, "a": ascii}
_FAULTY = "`str.format` is given a faulty template"


def _are_plain(values: Iterable[Any]) -> bool:
    return all(type(value) in _PLAIN_TYPES for value in values)


@models(str.format)
def _format(template: Any, /, *arguments: Any, **keywords: Any) -> Any:
    values: dict[Any, Any] = dict(enumerate(arguments)) | keywords
    if type(template) is not str or _are_plain(values.values()):
        return NO_MODEL
    return _fill_fields(
        template, lambda name: values[name] if name in values else current.path.refuse(_FAULTY)
    )


@models(str.format_map, arguments=2)
def _format_map(template: Any, mapping: Any) -> Any:
    def value_of(name: int | str) -> Any:
        if isinstance(name, int):
            raise ValueError("Format string contains positional fields")
        return operations.get_item(mapping, name)

    return _fill_fields(template, value_of) if type(template) is str else NO_MODEL


def _fill_fields(template: str, value_of: Callable[[int | str], Any]) -> Any:
    numbers, numberings = itertools.count(), set()

    def fill(template: str, depth: int) -> Any:
        parts = []
        for literal, field, spec, conversion in _string.formatter_parser(template):
            parts.append(literal)
            if field is None:
                continue
            name, steps = _string.formatter_field_name_split(field)
            if name == "" or type(name) is int:
                numberings.add("automatic" if name == "" else "manual")
            if len(numberings) > 1 or depth > 1 or conversion not in (None, *_CONVERSIONS):
                current.path.refuse(_FAULTY)
            value = value_of(next(numbers) if name == "" else name)
            for is_attribute, key in steps:
                value = (operations.get_attribute if is_attribute else operations.get_item)(value, key)
            value = operations.call(_CONVERSIONS[conversion], value) if conversion else value
            parts.append(operations.call(format, value, fill(spec, depth + 1)))
        return concatenate(str, parts)

    return fill(template, 0)


@models(str.__mod__, bytes.__mod__, arguments=2)
def _percent(template: Any, given: Any) -> Any:
    kind, values = type(template), list(given) if issubclass(type(given), tuple) else [given]
    if kind not in (str, bytes) or _are_plain(values):
        return NO_MODEL
    text = template if kind is str else template.decode("latin-1")
    fields = list(_PERCENT_FIELD.finditer(text))
    letters = {*"sradixXocfeg"} | ({"b"} if kind is bytes else set())
    if not all(it["letter"] in letters or it[0] == "%%" for it in fields):
        return NO_MODEL
    keys = [it["key"] for it in fields if it[0] != "%%"]
    if type(given) is dict and kind is str and None not in keys:
        values = [operations.get_item(given, key) for key in keys]
    elif keys != [None] * len(values):
        return NO_MODEL
    parts, remaining, done = [], iter(values), 0
    for field in fields:
        filled = "%" if field[0] == "%%" else _percent_field(kind, field, next(remaining))
        parts += [text[done : field.start()], filled]
        done = field.end()
    result = concatenate(str, [*parts, text[done:]])
    return result if kind is str else make_string(bytes, row_of(result))


def _percent_field(kind: type, field: re.Match[str], value: Any) -> Any:
    """As text, also where the template is bytes. Where it can, it turns the field into a format spec."""
    template, flags, size, letter = f"%{field['spec']}", field["flags"], field["size"], field["letter"]
    align = "<" if "-" in flags else ">"

    def by_python(value: Any) -> str:
        return template % (value,) if kind is str else (template.encode() % (value,)).decode("latin-1")

    if kind is str and letter in _CONVERSIONS:
        text = operations.call(_CONVERSIONS[letter], value)
        return operations.call(format, text, align + size) if size else text
    if not is_symbolic(value):
        return (
            by_python(value)
            if _are_plain([value])
            else current.path.refuse(f"`{template}` is given an object")
        )
    if (
        letter in "sb"
        and value.kind in (bytes, bytearray)
        and (text := format_text(value, align + size)) is not NO_MODEL
    ):
        return text
    if letter in "dixXo" and value.kind in (int, bool) and "." not in size:
        sign = "+" if "+" in flags else " " if " " in flags else ""
        prefix = "#" if "#" in flags else ""
        fill_and_align = "0=" if "0" in flags and align == ">" else align
        return operations.call(
            format, value, f"{fill_and_align}{sign}{prefix}{size}{letter.replace('i', 'd')}"
        )
    if letter in "feg" and value.kind is float:
        return lazily(by_python, value)
    if (
        template == "%c"
        and value.kind is int
        and (value >= 0) & (value <= (sys.maxunicode if kind is str else 255))
    ):
        return operations.call(chr, value)
    return by_python(concretise(value, template))
