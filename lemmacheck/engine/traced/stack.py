"""The operands of the instruction that a traced frame is about to run.

Python offers no way to see what `is` compares or what a call calls, so this reads CPython's own frame.
"""

import ctypes
import dis
import platform
import sys
import sysconfig
from types import CodeType, FrameType
from typing import Any

IS_SUPPORTED = (
    platform.python_implementation() == "CPython"
    and (3, 11) <= sys.version_info < (3, 15)
    and ctypes.sizeof(ctypes.c_void_p) == 8
    and not sysconfig.get_config_var("Py_GIL_DISABLED")
    and not hasattr(sys, "gettotalrefcount")
)
EMPTY = object()  # a slot that holds no object

_HAS_TAGS = sys.version_info >= (3, 14)  # a slot's lowest bit then means that its reference is not counted
# Offsets in bytes, of `f_frame` in a frame object and of `localsplus` in what that points to.
_INTERPRETER_FRAME, _SLOTS = 24, 80 if _HAS_TAGS else 72
_words = (ctypes.c_size_t * (1 << 24)).from_address
_objects = (ctypes.py_object * (1 << 24)).from_address

_NEVER_FALL_THROUGH = (
    *("JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT", "JUMP_FORWARD"),
    *("RAISE_VARARGS", "RERAISE", "RETURN_CONST", "RETURN_VALUE"),
)


def heights(code: CodeType) -> dict[int, int]:
    """By offset, the slots in use before each instruction that can be reached: variables, then operands."""
    variables = len({*code.co_varnames, *code.co_cellvars}) + len(code.co_freevars)
    bytecode: Any = dis.Bytecode(code)
    instructions = list(bytecode)
    place_of = {instruction.offset: place for place, instruction in enumerate(instructions)}
    found: dict[int, int] = {}
    waiting = [(0, 0), *((it.target, it.depth + it.lasti + 1) for it in bytecode.exception_entries)]
    while waiting:
        offset, depth = waiting.pop()
        if offset in found:
            continue
        found[offset] = variables + depth
        instruction = instructions[place_of[offset]]
        if instruction.opcode in dis.hasjrel:
            waiting.append((instruction.argval, depth + _effect(instruction, jumps=True)))
        if instruction.opname not in _NEVER_FALL_THROUGH:
            waiting.append(
                (instructions[place_of[offset] + 1].offset, depth + _effect(instruction, jumps=False))
            )
    return found


def _effect(instruction: dis.Instruction, jumps: bool) -> int:
    """`dis` leaves out what a generator is first sent, and Python 3.11 books a call's arguments early."""
    match instruction.opname:
        case "RETURN_GENERATOR":
            return 1
        case "PRECALL":
            return 0
        case "CALL":
            return -1 - (instruction.arg or 0)
    return dis.stack_effect(instruction.opcode, instruction.arg, jump=jumps)


class Stack:
    """`stack[1]` is the top, and `stack[2]` lies below it. It is valid until the frame returns or yields."""

    __slots__ = ("_address", "_objects", "height")

    def __init__(self, frame: FrameType) -> None:
        self._address = _words(id(frame) + _INTERPRETER_FRAME)[0] + _SLOTS
        self._objects = _objects(self._address)
        self.height = 0

    def __getitem__(self, depth: int) -> Any:
        if _HAS_TAGS:
            return self.slot(self.height - depth)
        try:
            return self._objects[self.height - depth]
        except ValueError:
            return EMPTY

    def __setitem__(self, depth: int, value: Any) -> None:
        words, index = _words(self._address), self.height - depth
        ctypes.pythonapi.Py_IncRef(ctypes.c_void_p(id(value)))
        old, words[index] = words[index], id(value)
        if not old & 1:
            ctypes.pythonapi.Py_DecRef(ctypes.c_void_p(old))

    def slot(self, index: int) -> Any:
        address = _words(self._address)[index] & ~1
        return ctypes.cast(address, ctypes.py_object).value if address else EMPTY
