"""How to add the model of a method of `str`, `bytes` and `bytearray`.

Write a function of the method's name and parameters under `@method`, in one of the files of `models/`:

    @method
    def lstrip(text, characters=None):
        if characters is not None:
            return NO_MODEL
        row = row_of(text)
        stops = [all_of(guard, not_(passes(text, "isspace", code))) for guard, code in row]
        return row.where(any_so_far(stops))

- It is called only if the string or an argument is symbolic. The types are right, since Python's own method
  has just accepted plain values of those types. Errors that depend on the values are for the model to raise.
- `row_of` gives the slots of any string, plain or symbolic. Build formulas with `formulas` and `codes`, and
  use Python's operators on symbolic ints. An `if` on a symbolic value, `decide` and `Row.codes` fork the
  path, which is always right but can be slow.
- Return a `Row` for a string of the same type, a formula for a bool, a list or a tuple of rows, or a number.
  For a string of another type, return `make_string(kind, row)`.
- Return `NO_MODEL` for what the model does not cover.
- Add a call of it to `EXPRESSIONS` in `tests/engine/proofs/text/test_text_models.py`, which compares the
  model with Python on awkward strings, and add its name to the table in `docs/prove-from-strategies.md`.

A method that takes other objects, as `join` and `translate` do, needs the plain `@models` of the registry.
"""

import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from lemmacheck.engine.proofs.numeric.arithmetic import INT_TYPES, boolean
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models_each
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import Code, is_in
from lemmacheck.engine.proofs.text.rows import Row
from lemmacheck.engine.proofs.text.strings import STRINGS, are_alike, make_string
from lemmacheck.engine.proofs.text.unicode_tables import ranges_where

F = TypeVar("F", bound=Callable[..., Any])

_UNDERSTOOD = {*STRINGS, *INT_TYPES, float, type(None)}


def method(model: F, name: str = "") -> F:
    """Registers the model for each of the three types that has a method of that name."""
    name = name or model.__name__

    def with_rows_as_strings(text: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return _as_value(kind_of(text), model(text, *arguments, **keywords))

    type_checked(*(getattr(kind, name) for kind in STRINGS if hasattr(kind, name)))(with_rows_as_strings)
    return model


def _as_value(kind: type, result: Any) -> Any:
    if type(result) is list:
        return heap.note_new([make_string(kind, it) for it in result])
    if type(result) is tuple:
        return tuple(make_string(kind, it) for it in result)
    if type(result) is Row:
        return make_string(kind, result)
    return boolean(result)  # a formula becomes a symbolic bool, and anything else stays as it is


def type_checked(*functions: Callable[..., Any]) -> Callable[[F], F]:
    """Registers the model of compiled functions that take strings and numbers, such as `binascii.hexlify`.

    The model is called only if an argument is symbolic, and Python accepts the types of all of them.
    """

    def register(model: F) -> F:
        @models_each(*functions)
        def if_symbolic(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
            given = [*arguments, *keywords.values()]
            members = [it for each in given if type(each) is tuple for it in each]  # as of `startswith`
            if not all(are_alike(given[0], it) for it in members):  # Python looks at them one by one
                return NO_MODEL
            given = [*(it for it in given if type(it) is not tuple), *members]
            if not any(map(is_symbolic, given)) or not all(kind_of(it) in _UNDERSTOOD for it in given):
                return NO_MODEL
            with suppress(ValueError, OverflowError, struct.error):  # those depend on the values
                function(*map(_sample, arguments), **{key: _sample(it) for key, it in keywords.items()})
            return model(*arguments, **keywords)

        return model

    return register


def _sample(value: Any) -> Any:
    """A plain value of the same type. A string has one character, as a fill or the argument of `ord` must."""
    if type(value) is tuple:
        return tuple(map(_sample, value))
    if not is_symbolic(value):
        return value
    return {str: "a", bytes: b"a", bytearray: bytearray(b"a")}.get(value.kind) or value.sample()


def passes(text: Any, test: str, code: Code) -> Formula:
    """What a method of the text's type, such as "isalpha", says of this character alone."""
    return is_in(code, ranges_where(getattr(str if kind_of(text) is str else bytes, test)))
