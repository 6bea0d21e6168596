"""Gives unknowns their methods. This is the whole list: Python refuses or never calls any other."""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from lemmacheck.engine.traced.arithmetic import COMPARISONS, SIGNS, WHOLES, binary, converted, truth, unary
from lemmacheck.engine.traced.values import Bit, UnknownValue, kind_of, plain


def _define(name: str, method: Callable[..., Any]) -> None:
    setattr(UnknownValue, name, method)


def _define_binary(name: str) -> None:
    _define(f"__{name.rstrip('_')}__", lambda self, other: binary(name, self, other))
    if name in SIGNS:
        _define(f"__r{name.rstrip('_')}__", lambda self, other: binary(name, other, self))


def _define_unary(method: str) -> None:
    _define(method, lambda self: unary(method.strip("_"), self))


def _define_on_plain_value(name: str, operation: str, function: Callable[..., Any]) -> None:
    _define(f"__{name}__", lambda self, *rest: function(self.pinned(operation), *rest))


def _divmod(a: Any, b: Any) -> Any:
    if {kind_of(a), kind_of(b)} <= {*WHOLES, Fraction}:
        return a // b, a % b
    return divmod(plain(a, "divmod()"), plain(b, "divmod()"))


def _bool(self: UnknownValue) -> bool:
    if isinstance(self.form, Bit) and self.form.high:
        self.path.called_true.add(self.form)
    return bool(self.value) if self.value is not None else self.path.decide(truth(self))


def _round(self: UnknownValue, digits: Any = None) -> Any:
    return unary("round", self) if digits is None else round(self.pinned("round()"), digits)


def define_all() -> None:
    for name in (*SIGNS, *COMPARISONS):
        _define_binary(name)
    for name in ("neg", "pos", "abs", "invert", "floor", "ceil", "trunc"):
        _define_unary(f"__{name}__")
    for name in ("bit_count", "bit_length"):
        _define_unary(name)
    for function in (int, float, complex, str, repr, format, dir):
        _define_on_plain_value(function.__name__, f"{function.__name__}()", function)
    _define_on_plain_value("hash", "hashing", hash)
    _define_on_plain_value("index", "use as an index or a size", operator.index)
    _define("__bool__", _bool)
    _define("__round__", _round)
    _define("__divmod__", _divmod)
    _define("__rdivmod__", lambda self, other: _divmod(other, self))
    _define("item", lambda self: converted(self, bool if self.kind is np.bool_ else int))
