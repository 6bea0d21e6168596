"""A tracer that notes each call into the user's code from outside: its arguments, and all that it does."""

import dis
import inspect
import os
import re
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from types import FrameType
from typing import Any

from lemmacheck.engine.display import to_report_data

_DEEPEST_SHOWN = 6
_NORMAL_EXITS = {code for name, code in dis.opmap.items() if name.startswith(("RETURN_", "YIELD_", "RESUME"))}
_CONTAINERS: dict[Any, str] = {list: "[{}]", tuple: "({})", set: "set([{}])", frozenset: "frozenset([{}])"}
_real_path = cache(os.path.realpath)


@dataclass
class LoggedCall:
    """Values are text, as `_state_of` gives them."""

    function: str
    before: dict[str, str]  # its arguments
    ending: str = ""  # what it returns or raises
    after: dict[str, str] = field(default_factory=dict)  # its arguments afterwards
    as_data: dict[str, Any] = field(default_factory=dict, compare=False)  # its arguments, for JSON

    @property
    def size(self) -> int:
        return sum(map(len, self.before.values()))


class CallLog:
    """Give `on_call` to `sys.settrace`. The check is left out, in case it stands in one of the files."""

    def __init__(self, files: Collection[str], check: Callable[..., Any], *, keeps_data: bool) -> None:
        self._files, self._keeps_data = files, keeps_data
        self._check = getattr(inspect.unwrap(check), "__qualname__", "")
        self._is_inside = False
        self.calls: list[LoggedCall] = []

    def on_call(self, frame: FrameType, event: str, _: object) -> Any:
        code = frame.f_code
        if self._is_inside or _real_path(code.co_filename) not in self._files:
            return None
        if code.co_qualname.partition(".<locals>")[0] == self._check:
            return None
        self._is_inside, frame.f_trace_lines = True, False
        signature = inspect.getargs(code)
        names = [*signature.args, *filter(None, [signature.varargs, signature.varkw])]
        values = frame.f_locals
        arguments = {name: values[name] for name in names if name in values}
        call = LoggedCall(code.co_qualname, {name: _state_of(value) for name, value in arguments.items()})
        if self._keeps_data:
            call.as_data = {name: to_report_data(value) for name, value in arguments.items()}
        self.calls.append(call)
        raised = ""

        def on_event(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal raised
            if event == "exception":
                raised = value[0].__name__
            elif event == "return":
                has_raised = raised and code.co_code[frame.f_lasti] not in _NORMAL_EXITS
                call.ending = f"raises {raised}" if has_raised else f"returns {_state_of(value)}"
                call.after = {name: _state_of(argument) for name, argument in arguments.items()}
                self._is_inside = False
            return on_event

        return on_event


def _state_of(value: Any, depth: int = _DEEPEST_SHOWN, seen: set[int] | None = None) -> str:
    """Like `repr`, but with no address, and an object by its attributes: its own `repr` may be the mutant."""
    kind = type(value)
    if kind in (int, float, str, bytes, bool) or value is None:
        return hex(value) if kind is int and value.bit_length() > 10_000 else repr(value)
    seen = set() if seen is None else seen  # the objects, which may refer to one another
    if not depth or id(value) in seen:
        return "…"
    if isinstance(value, dict):
        items = (
            f"{_state_of(key, depth - 1, seen)}: {_state_of(item, depth - 1, seen)}"
            for key, item in dict.items(value)
        )
        return f"{{{', '.join(items)}}}"
    for container, form in _CONTAINERS.items():
        if isinstance(value, container):
            parts = [_state_of(item, depth - 1, seen) for item in container.__iter__(value)]
            inside = ", ".join(sorted(parts) if container in (set, frozenset) else parts)
            return form.format(f"{inside}," if container is tuple and len(parts) == 1 else inside)
    if isinstance(value, type) or inspect.isroutine(value) or inspect.ismodule(value):
        return str(getattr(value, "__name__", kind.__name__))
    with suppress(Exception):
        state = object.__getstate__(value)
        fields = {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else state
        if isinstance(fields, dict) and kind.__module__.partition(".")[0] not in sys.stdlib_module_names:
            seen.add(id(value))
            inside = ", ".join(f"{name}={_state_of(part, depth - 1, seen)}" for name, part in fields.items())
            return f"{kind.__name__}({inside})"
    with suppress(Exception):
        return re.sub(r" at 0x\w+", "", repr(value))
    return kind.__name__
