"""`print` and `logging`. Nothing is shown until a counterexample is replayed, but errors are still raised."""

import dataclasses
import logging
import sys
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.native.policy import is_made_by_dataclass
from lemmacheck.engine.proofs.symbolic import keys
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import is_symbolic

_LEVELS = {name: getattr(logging, name.upper()) for name in ("debug", "info", "warning", "error", "critical")}
_LEVELS["exception"] = logging.ERROR


def _show(value: Any, convert: Any, around: tuple[int, ...] = ()) -> None:
    """Runs each `__str__` and `__repr__` that showing the value would, but makes no text of an unknown."""
    kind: Any = type(value)
    if is_symbolic(value) or id(value) in around:
        return
    is_named_tuple = issubclass(kind, tuple) and kind.__repr__.__qualname__.startswith("namedtuple")
    if kind in (list, tuple) or is_named_tuple:
        parts = list(value)
    elif kind in (set, frozenset, dict):
        parts = [*keys.members(value), *(value.values() if kind is dict else ())]
    elif kind.__str__ is object.__str__ and is_made_by_dataclass(getattr(kind.__repr__, "__wrapped__", None)):
        parts = [operations.get_attribute(value, it.name) for it in dataclasses.fields(value) if it.repr]
    else:
        operations.call(convert, value)
        return
    for part in parts:
        _show(part, repr, (*around, id(value)))


@models(print)
def _print(*values: Any, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False) -> None:
    file = sys.stdout if file is None else file
    sep, end = " " if sep is None else sep, "\n" if end is None else end
    operations.call(str.join, "", [sep, end])  # both must be text
    if any(file is it for it in current.path.terminal):
        for value in values:
            _show(value, str)
        return
    write = operations.get_attribute(file, "write")
    for place, value in enumerate(values):
        if place:
            operations.call(write, sep)
        operations.call(write, operations.call(str, value))
    operations.call(write, end)
    if operations.is_true(flush):
        operations.call_attribute(file, "flush")


def _is_unread(handler: logging.Handler) -> bool:
    """Whether the code under proof cannot get at the records that it is handed."""
    if type(handler).__module__.startswith("_pytest"):
        return True
    is_standard = type(handler).__module__.startswith("logging") and not handler.filters
    keeps_records = hasattr(handler, "buffer") or hasattr(handler, "queue")
    stream = getattr(handler, "stream", None)
    writes_outside = isinstance(handler, logging.FileHandler) or stream is None or hasattr(stream, "buffer")
    return is_standard and writes_outside and not keeps_records


@models(logging.Logger.log)
def _log(logger: Any, level: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if type(logger).__module__ != "logging" or type(level) is not int or not arguments:
        return NO_MODEL
    if logger.isEnabledFor(level):
        handlers, each = [], logger
        while each:
            handlers += each.handlers
            each = each.propagate and each.parent
        if logger.filters or not all(map(_is_unread, handlers)):
            current.path.refuse("code that handles a log record is not modelled")
    return None


@models_each(*(getattr(logging.Logger, name) for name in _LEVELS))
def _log_by_method(method: Any, logger: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return _log(logger, _LEVELS[method.__name__], *arguments, **keywords)


@models_each(*(getattr(logging, name) for name in _LEVELS))
def _log_to_the_root(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return _log_by_method(function, logging.root, *arguments, **keywords)


models(logging.Logger.isEnabledFor, arguments=2)(lambda logger, level: logger.isEnabledFor(level))
