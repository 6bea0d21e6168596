"""The instructions that can look at an object without asking it, and what is done just before each."""

import dis
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any

from lemmacheck.engine.traced.arithmetic import WHOLES
from lemmacheck.engine.traced.arrays import UnknownArray
from lemmacheck.engine.traced.calls import Guarded, runs_as_it_is
from lemmacheck.engine.traced.lookups import Lookup, can_look_up
from lemmacheck.engine.traced.models import Host, counted_binary, for_identity, for_instance_check
from lemmacheck.engine.traced.stack import EMPTY, Stack, heights
from lemmacheck.engine.traced.values import Proxy, UnknownValue, is_unknown, owner_of

_GIVE_RESULTS = (
    *("BINARY_OP", "BINARY_SUBSCR", "CALL", "CALL_FUNCTION_EX", "CALL_KW", "COMPARE_OP", "CONTAINS_OP"),
    *("FOR_ITER", "FORMAT_SIMPLE", "FORMAT_VALUE", "FORMAT_WITH_SPEC", "IS_OP", "LOAD_ATTR"),
)
_MUST_RETURN_PLAIN_VALUES = ("__bool__", "__float__", "__hash__", "__index__", "__int__", "__len__")


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """An instruction. Two runs took the same path if they ran the same ones."""

    file: str
    line: int | None
    height: int  # of the stack
    guard: Callable[[Host, Stack, Any], None] | None
    detail: Any
    can_repeat: bool
    follows_a_result: bool  # the top of the stack is then what the instruction before it gave


def steps_of(code: CodeType) -> dict[int, Step]:
    """By offset. Python 3.11 reports an instruction with a long argument at the offset of its prefix."""
    steps: dict[int, Step] = {}
    height = heights(code)
    everything = list(dis.get_instructions(code))
    instructions = [it for it in everything if it.opname != "EXTENDED_ARG"]
    for before, it, following in zip(
        [None, *instructions], instructions, [*instructions[1:], None], strict=False
    ):
        guard, detail = _guard_for(it, following, code)
        can_repeat = "BACKWARD" in it.opname or guard is _call
        follows_a_result = before is not None and _gives_a_result(before)
        line = it.positions.lineno if it.positions else None
        steps[it.offset] = Step(
            code.co_filename, line, height.get(it.offset, 0), guard, detail, can_repeat, follows_a_result
        )
    for it in reversed(everything):
        if it.opname == "EXTENDED_ARG":
            steps[it.offset] = steps[it.offset + 2]
    return steps


def _gives_a_result(it: dis.Instruction) -> bool:
    loads_a_method = it.opname == "LOAD_ATTR" and "NULL" in it.argrepr  # it leaves two slots, in either order
    return it.opname in _GIVE_RESULTS and not loads_a_method


def _guard_for(it: dis.Instruction, following: dis.Instruction | None, code: CodeType) -> tuple[Any, Any]:
    name, number = it.opname, it.arg or 0
    if name in ("CALL", "CALL_KW", "CALL_FUNCTION_EX"):
        if name == "CALL_FUNCTION_EX":
            operands = 2 if sys.version_info >= (3, 14) else 1 + (number & 1)
        else:
            operands = number + 1 if name == "CALL_KW" else number
        is_counted = (
            following and following.opname in ("LOAD_METHOD", "LOAD_ATTR") and following.argval == "count"
        )
        return _call, (operands + 2, bool(is_counted) and operands == 1)
    if name == "BINARY_SUBSCR" or (name == "BINARY_OP" and it.argrepr == "[]"):
        return _subscript, None
    if name == "BINARY_OP" and it.argrepr.endswith("="):
        return _in_place, None
    if name in ("LOAD_ATTR", "LOAD_METHOD"):  # for any other name, `Proxy.__getattr__` is asked
        is_own = hasattr(UnknownValue, it.argval) or hasattr(UnknownArray, it.argval)
        return _attribute if is_own else None, it.argval
    if name == "RETURN_VALUE" and code.co_name in _MUST_RETURN_PLAIN_VALUES:
        return _plain_result, code.co_name
    if name in ("STORE_GLOBAL", "DELETE_GLOBAL"):
        return _store_global, (code.co_filename, it.argval)
    return _GUARDS.get(name), number


def _call(host: Host, stack: Stack, detail: tuple[int, bool]) -> None:
    depth, is_counted = detail
    if (function := stack[depth]) is EMPTY:
        function = stack[depth := depth - 1]
    if function is bin and is_counted:
        stack[depth] = counted_binary
    elif not runs_as_it_is(function):
        stack[depth] = Guarded(host, function)


def _identity(host: Host, stack: Stack, _: object) -> None:
    if isinstance(stack[2], Proxy) or isinstance(stack[1], Proxy):
        stack[2], stack[1] = for_identity(host, stack[2], stack[1])


def _membership(host: Host, stack: Stack, _: object) -> None:
    key, container = stack[2], stack[1]
    if can_look_up(container, key):
        stack[1] = Lookup(container)
    elif isinstance(key, Proxy) and isinstance(container, bytes | bytearray | str):
        stack[2] = key.pinned("in")


def _subscript(host: Host, stack: Stack, _: object) -> None:
    if is_unknown(key := stack[1]):
        kind = type(container := stack[2])
        if (kind in (list, tuple, bytes) and key.kind in WHOLES and hasattr(key.kind, "__index__")) or (
            kind is dict and can_look_up(container, key)
        ):
            stack[2] = Lookup(container)
        else:
            _plain_key(stack, container)
    elif type(key) is tuple or isinstance(key, Proxy):
        _plain_key(stack, stack[2])


def _plain_key(stack: Stack, container: Any) -> None:
    """numpy, for one, reads True and 1 as different indices."""
    if type(getattr(type(container), "__getitem__", None)) is not FunctionType:
        stack[1] = _plain_index(stack[1])


def _plain_index(key: Any) -> Any:
    if type(key) is tuple:
        return tuple(map(_plain_index, key))
    return key.pinned("use as an index or a key") if isinstance(key, Proxy) else key


def _attribute(host: Host, stack: Stack, name: str) -> None:
    if isinstance(owner := stack[1], Proxy):
        stack[1] = owner_of(owner, name)


def _match_class(host: Host, stack: Stack, positional_patterns: int) -> None:
    if isinstance(subject := stack[3], Proxy):
        looks_inside = positional_patterns or stack[1]
        stack[3] = subject.pinned("match") if looks_inside else for_instance_check(subject, stack[2])


def _plain_result(host: Host, stack: Stack, name: str) -> None:
    if isinstance(result := stack[1], Proxy):
        stack[1] = result.pinned(name)


def _store_attribute(host: Host, stack: Stack, _: object) -> None:
    if isinstance(target := stack[1], Proxy):
        host.refuse("an attribute of an unknown cannot be changed")
    host.note_change(target)


def _store_item(host: Host, stack: Stack, _: object) -> None:
    host.note_change(stack[2])
    _plain_key(stack, stack[2])


def _store_slice(host: Host, stack: Stack, _: object) -> None:
    host.note_change(stack[3])


def _in_place(host: Host, stack: Stack, _: object) -> None:
    if not isinstance(target := stack[2], Proxy) and type(target).__hash__ is None:
        host.note_change(target)


def _store_global(host: Host, stack: Stack, variable: object) -> None:
    host.note_change(_store_global, variable)


def _store_cell(host: Host, stack: Stack, index: int) -> None:
    host.note_change(stack.slot(index))


def _iterate(host: Host, stack: Stack, _: object) -> None:
    if hasattr(type(iterable := stack[1]), "__next__"):
        host.note_change(iterable)


_GUARDS = {
    "CONTAINS_OP": _membership,
    "DELETE_ATTR": _store_attribute,
    "DELETE_SUBSCR": _store_item,
    "GET_ITER": _iterate,
    "IS_OP": _identity,
    "MATCH_CLASS": _match_class,
    "STORE_ATTR": _store_attribute,
    "STORE_DEREF": _store_cell,
    "STORE_SLICE": _store_slice,
    "STORE_SUBSCR": _store_item,
}
