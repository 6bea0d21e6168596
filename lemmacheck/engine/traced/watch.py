"""Follows one run instruction by instruction, from its first unknown on."""

import gc
import sys
from collections.abc import Callable
from fractions import Fraction
from types import CodeType, FrameType
from typing import Any, Literal, NamedTuple, NoReturn

import numpy as np

from lemmacheck.engine.assertions import by_profile, case_rng
from lemmacheck.engine.traced import stack
from lemmacheck.engine.traced.arithmetic import WHOLES
from lemmacheck.engine.traced.arrays import UnknownArray
from lemmacheck.engine.traced.calls import AS_IF_COMPILED
from lemmacheck.engine.traced.guards import Step, steps_of
from lemmacheck.engine.traced.models import UnknownText
from lemmacheck.engine.traced.refusals import Refusal, here, is_library, module_of, place
from lemmacheck.engine.traced.unknowns import Member
from lemmacheck.engine.traced.values import UnknownValue
from lemmacheck.engine.tracebacks import is_installed, is_ours

# They run on unknowns as the user's code does.
_WATCHED_ENGINE = ("lemmacheck.engine.assertions", "lemmacheck.engine.plain", "lemmacheck.engine.roles")
# The engine itself calls these, or they do to an unknown what they do to its value.
_UNWATCHED = (
    *("lemmacheck.engine.", "lemmacheck.running.", "ctypes."),
    *(f"{name}." for name in AS_IF_COMPILED),
    *("numbers.", "abc.", "copy.", "namedtuple_"),
)
_REPORTERS = ("logging.", "warnings.", "_py_warnings.")
# What these call is not watched either. They import, compile and report, once or now and then.
_MUTED = ("importlib.", "_frozen_importlib", "numba.", *_REPORTERS)
_SIMPLE = frozenset({*WHOLES, Fraction, Member, str, bytes})
UNKNOWN = object()
_NAMES_OF_UNKNOWNS = ("UnknownValue", "UnknownArray", "UnknownText")


class Code(NamedTuple):
    code: CodeType  # kept, so that its id is not used again
    treatment: Literal["user's", "library", "unwatched", "muted", "remote"]
    steps: dict[int, Step]


_known: dict[int, Code] = {}


def _described(frame: FrameType) -> Code:
    module, code = module_of(frame) + ".", frame.f_code
    treatment: Any = "user's"
    if module.startswith(_MUTED) or code is case_rng.__code__:
        treatment = "muted"
    elif module.startswith(_UNWATCHED) and module[:-1] not in _WATCHED_ENGINE:
        treatment = "unwatched"
    elif module.startswith("lemmacheck.wire.") and module != "lemmacheck.wire.guest.":
        treatment = "remote"
    elif module.startswith("lemmacheck.") or is_library(frame):
        treatment = "library"
    _known[id(code)] = Code(code, treatment, {})
    return _known[id(code)]


class Watch:
    """lemmacheck's own circuits take a bit for a wire. So while all unknowns are bits, and no code of the
    user's has run, nothing is watched."""

    def __init__(
        self, end: Callable[[BaseException], NoReturn] | None = None, *, guards: bool = True
    ) -> None:
        self.steps: list[Step] = []
        self.results: list[tuple[int, tuple[Any, Any]]] = []  # after how many steps, and their summaries
        self.changed: dict[tuple[int, object], tuple[object, Step | None]] = {}
        self.refusal: Refusal | None = None
        self.is_running = False
        self._end, self._guards = end, guards
        self._most_steps = by_profile(2_000_000, 2_000_000, 20_000_000)
        self._root: FrameType | None = None
        self._has_begun = self._watches_libraries = False
        self._muted_by = ""  # the module

    def run(self, function: Callable[[], Any]) -> Any:
        # Finalisers would run at any instruction. A debugger or a coverage tool gets its place back.
        previous, collects = sys.gettrace(), gc.isenabled()
        sys.settrace(None)
        gc.disable()
        self._root, self.is_running = sys._getframe(), True
        try:
            return function()
        finally:
            was_displaced = self._has_begun and sys.gettrace() != self._on_call
            sys.settrace(previous)
            self._root, self.is_running = None, False
            if collects:
                gc.enable()
            if was_displaced and not self.refusal:
                self.refusal = Refusal(f"the run could not be watched to its end ({self.last_place()})")

    def last_place(self) -> str:
        return place_of(self.steps)

    def refuse(self, what: str, kind: type[Refusal] = Refusal) -> NoReturn:
        self.refusal = self.refusal or kind(f"{what} ({here()})")
        if self._end:
            self._end(self.refusal)
        raise self.refusal

    def note_change(self, target: object, part: object = None) -> None:
        if (key := (id(target), part)) not in self.changed:
            self.changed[key] = target, self.steps[-1] if self.steps else None

    def on_unknown(self, is_bits: bool) -> None:
        if self._watches_libraries or not self.is_running or (self._has_begun and is_bits):
            return
        frames, frame = [], sys._getframe(1)
        while frame is not self._root and frame.f_back:
            frames.append((frame, _known.get(id(frame.f_code)) or _described(frame)))
            frame = frame.f_back
        if not is_bits or any(code.treatment == "user's" for _, code in frames):
            if not stack.IS_SUPPORTED:
                self.refuse("proofs need a standard 64-bit CPython, from 3.11 to 3.14")
            self._watches_libraries = True
            for frame, code in frames:
                if code.treatment in ("user's", "library"):
                    frame.f_trace = self._follower(frame, code)
        if not self._has_begun:
            self._has_begun = True
            sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        code = _known.get(id(frame.f_code)) or _described(frame)
        if self._muted_by.startswith(_REPORTERS) and code.treatment == "user's" and _is_handler(frame):
            self.refuse("code that handles a log record or a warning cannot be watched")
        if code.treatment == "unwatched" or self._muted_by:
            return None
        if code.treatment == "library":
            if not self._watches_libraries or self._is_the_engines(frame):
                return None
        elif code.treatment == "muted":
            self._muted_by, frame.f_trace_lines = module_of(frame) + ".", False
            return self._unmute
        elif code.treatment == "remote":
            self.refuse("a program in another process cannot take unknowns")
        else:
            self.on_unknown(is_bits=False)
        return self._follower(frame, code)

    def _is_the_engines(self, frame: FrameType) -> bool:
        """Whether the engine called this library for its own ends."""
        if (caller := frame.f_back) is None or caller.f_trace or not is_library(frame):
            return False
        return not module_of(caller).endswith((".calls", ".models", ".symbols", ".unknowns", ".copy"))

    def _unmute(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "return":
            self._muted_by = ""
        return self._unmute

    def _follower(self, frame: FrameType, code: Code) -> Any:
        if not code.steps:
            code.steps.update(steps_of(code.code))
        table, steps, results = code.steps, self.steps, self.results
        operands = stack.Stack(frame) if self._guards and stack.IS_SUPPORTED else None

        def follow(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "opcode":
                steps.append(step := table[frame.f_lasti])
                if operands is not None:
                    operands.height = step.height
                    if step.follows_a_result:
                        results.append((len(steps), _summary(operands[1])))
                    if step.guard:
                        step.guard(self, operands, step.detail)
                if step.can_repeat and len(steps) > self._most_steps:
                    self.refuse(f"one path runs over {self._most_steps:,} instructions")
            elif event == "exception" and _is_about_an_unknown(argument[1]):
                self.refuse(f"an unknown cannot be used here: {argument[1]}")
            return frame.f_trace

        frame.f_trace, frame.f_trace_lines, frame.f_trace_opcodes = follow, False, True
        return follow


def _is_handler(frame: FrameType) -> bool:
    """Whether code that a reporter calls is the user's own, and not a test runner's or lemmacheck's."""
    return not is_installed(file := frame.f_code.co_filename) and not is_ours(file)


def _summary(value: Any) -> tuple[Any, Any]:
    """What must be the same on unknowns and on plain values: a type, and the value unless it is `UNKNOWN`."""
    kind = type(value)
    if kind in _SIMPLE:
        return kind, value
    if kind is UnknownValue:
        return value.kind, UNKNOWN
    if kind is np.ndarray or kind is UnknownArray:
        return np.ndarray, value.dtype
    if kind is UnknownText:
        return str, UNKNOWN
    if issubclass(kind, type):
        return type, value.__qualname__
    return (kind, repr(value)) if kind is float else (None, None)


def _is_about_an_unknown(error: BaseException) -> bool:
    return type(error) in (TypeError, AttributeError) and any(it in str(error) for it in _NAMES_OF_UNKNOWNS)


def place_of(steps: list[Step]) -> str:
    """The last line among the steps that is not a library's."""
    theirs = (
        step
        for step in reversed(steps)
        if step.line and not is_installed(step.file) and not is_ours(step.file)
    )
    step = next(theirs, steps[-1] if steps else None)
    return place(step.file, step.line) if step else "at its start"
