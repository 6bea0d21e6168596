"""A last search, where a proof is refused: bits that spell what the code compares something with.

Code that turns twenty bits into text, bytes or a hash has too many paths, but it still names the input that
it treats apart. A guess proves nothing. It counts only if it fails on plain values.
"""

import dis
from collections.abc import Iterable, Iterator
from itertools import islice
from types import FrameType
from typing import Any

import numpy as np

from lemmacheck.engine.traced import stack
from lemmacheck.engine.traced.runs import Runner
from lemmacheck.engine.traced.unknowns import Unknowns
from lemmacheck.engine.traced.watch import Code, Watch

_MOST_GUESSES = 100
_MOST_OPERANDS = 2000
_MOST_MEMBERS = 256
_OPERANDS = {"COMPARE_OP": 2, "CONTAINS_OP": 2, "BINARY_SUBSCR": 2, "LOAD_ATTR": 1, "LOAD_METHOD": 1}
_COLLECTIONS = (list, tuple, set, frozenset, dict, bytes, bytearray)


def guessed_counterexample(runner: Runner) -> dict[str, Any] | None:
    zeros = _Zeros(listener := _Listener())
    runner.on_plain(zeros, listener)
    operands = list(listener.operands.values())
    guesses = (
        (name, digits)
        for spell in (_bit_by_bit, _packed, _by_places)
        for name, length in zeros.lengths.items()
        for value in _with_members(operands)
        for digits in spell(value, length)
    )
    for name, digits in islice(dict.fromkeys(guesses), _MOST_GUESSES):
        values = {other: "0" * length for other, length in zeros.lengths.items()} | {name: digits}
        if runner.on_values(values, guards=False).fails:
            return values
    return None


class _Zeros(Unknowns):
    def __init__(self, watch: Watch) -> None:
        super().__init__({}, watch.on_unknown)
        self.lengths: dict[str, int] = {}

    def _bits(self, name: str, count: int) -> list[Any]:
        self.lengths[name] = max(count, self.lengths.get(name, 0))
        return super()._bits(name, count)


class _Listener(Watch):
    """Keeps what the user's code compares, looks into, or gets from an operation."""

    def __init__(self) -> None:
        super().__init__(guards=False)
        self.operands: dict[int, Any] = {}

    def _follower(self, frame: FrameType, code: Code) -> Any:
        follow = super()._follower(frame, code)
        if code.treatment != "user's" or not stack.IS_SUPPORTED:
            return follow
        operands, instructions = stack.Stack(frame), frame.f_code.co_code

        def listen(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "opcode" and len(self.operands) < _MOST_OPERANDS:
                step = code.steps[frame.f_lasti]
                operands.height = step.height
                name = dis.opname[instructions[frame.f_lasti]]
                for depth in range(_OPERANDS.get(name, 1 if step.follows_a_result else 0)):
                    self.operands[id(operands[depth + 1])] = operands[depth + 1]
            return follow(frame, event, argument)

        frame.f_trace = listen
        return listen


def _with_members(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if type(value) is np.ndarray and value.size <= _MOST_MEMBERS:
            value = value.tolist()
        yield value
        if type(value) in _COLLECTIONS:
            yield from islice(value, _MOST_MEMBERS)


def _ints_in(value: Any) -> list[int]:
    if type(value) not in _COLLECTIONS or len(value) > _MOST_MEMBERS:
        return []
    return list(map(int, value)) if all(isinstance(it, int | np.integer | np.bool_) for it in value) else []


def _bit_by_bit(value: Any, length: int) -> list[str]:
    """As "101", "[1, 0, 1]", (1, 0, 1) or their bytes."""
    digits = [int(it) for it in value if it in "01"] if type(value) is str else _ints_in(value)
    text = "".join(map(str, digits)) if set(digits) <= {0, 1} else ""
    return [text, text[::-1]] if len(text) == length else []


def _packed(value: Any, length: int) -> list[str]:
    """As one int or as full bytes, from either end."""
    if isinstance(value, int | np.integer) and 0 < value < 1 << length:
        text = f"{value:0{length}b}"
        return [text, text[::-1]] if value >= _MOST_MEMBERS else []  # a smaller one is an index or a count
    numbers = _ints_in(value)
    if len(numbers) != (length + 7) // 8 or not all(0 <= it < 256 for it in numbers):
        return []
    return ["".join(f"{it:08b}"[::step] for it in numbers)[:length] for step in (1, -1)]


def _by_places(value: Any, length: int) -> list[str]:
    """As the places of the ones, counted from 0 or from 1."""
    places = set(_ints_in(value))
    return ["".join("1" if first + at in places else "0" for at in range(length)) for first in (0, 1)]
