"""Registers the model of a method of `str`, `bytes` and `bytearray`. To add one:

    @method
    def removeprefix(text, prefix):
        ...

The model is called only if the string or an argument is symbolic, and only with arguments of the right
types, since Python's own method has just accepted plain values of those types. It returns `NO_MODEL` for
what it does not cover.
"""

import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from lemmacheck.engine.proofs.numeric.arithmetic import INT_TYPES
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.text.strings import STRINGS, are_alike

F = TypeVar("F", bound=Callable[..., Any])

_UNDERSTOOD = {*STRINGS, *INT_TYPES, float, type(None)}


def method(model: F, name: str = "") -> F:
    name = name or model.__name__
    for kind in STRINGS:
        if hasattr(kind, name):
            checked(getattr(kind, name))(model)
    return model


def checked(function: Callable[..., Any]) -> Callable[[F], F]:
    """Registers a model of any compiled function in the same way."""

    def register(model: F) -> F:
        def if_symbolic(*arguments: Any, **keywords: Any) -> Any:
            given = [*arguments, *keywords.values()]
            members = [it for each in given if type(each) is tuple for it in each]
            if not all(are_alike(given[0], it) for it in members):  # Python looks at them one by one
                return NO_MODEL
            given = [*(it for it in given if type(it) is not tuple), *members]
            if not any(map(is_symbolic, given)) or not all(kind_of(it) in _UNDERSTOOD for it in given):
                return NO_MODEL
            with suppress(ValueError, OverflowError, struct.error):  # those depend on the values
                function(*map(_sample, arguments), **{key: _sample(it) for key, it in keywords.items()})
            return model(*arguments, **keywords)

        models(function)(if_symbolic)
        return model

    return register


def _sample(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_sample, value))
    if not is_symbolic(value):
        return value
    return {str: "a", bytes: b"a", bytearray: bytearray(b"a")}.get(value.kind) or value.sample()
