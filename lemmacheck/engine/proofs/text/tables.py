"""What Python says of every code point, as ranges.

Each table is made by asking the running Python, so it is right for that Python's version of Unicode.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np

Ranges: TypeAlias = tuple[tuple[int, int], ...]  # inclusive, in order and apart

CAPITAL_SIGMA, FINAL_SIGMA = 0x3A3, 0x3C2
_BLOCK = 256


@cache
def every_character() -> str:
    return np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


def ranges_of(codes: Iterable[int]) -> Ranges:
    ranges: list[tuple[int, int]] = []
    for code in sorted(set(codes)):
        if ranges and ranges[-1][1] == code - 1:
            ranges[-1] = ranges[-1][0], code
        else:
            ranges.append((code, code))
    return tuple(ranges)


def runs_of(pattern: re.Pattern[str] | re.Pattern[bytes], subject: str | bytes) -> Ranges:
    """The places in the subject that the pattern's matches cover."""
    return tuple((run.start(), run.end() - 1) for run in pattern.finditer(subject))  # type: ignore[arg-type]


@cache
def where(test: Callable[..., bool], is_text: bool = True) -> Ranges:
    """The characters, or the single bytes, that pass a test such as `str.isalpha`."""
    units = every_character() if is_text else [bytes([byte]) for byte in range(256)]
    return runs_of(re.compile(b"\x01+"), bytes(map(test, units)))


@cache
def by_value(function: Callable[[str], Any]) -> dict[Any, Ranges]:
    """For each value of a function such as `unicodedata.category`, the characters that have it."""
    ranges, start = defaultdict(list), 0
    for value, run in groupby(map(function, every_character())):
        end = start + len(list(run))
        ranges[value].append((start, end - 1))
        start = end
    return {value: tuple(it) for value, it in ranges.items()}


@cache
def changed_by(method: Callable[[str], str]) -> dict[int, str]:
    """What a change of case, such as `str.upper`, makes of each lone character that it changes."""
    everything, changes = every_character(), dict[int, str]()
    for start in range(0, len(everything), _BLOCK):
        block = "\0".join(everything[start : start + _BLOCK])
        if method(block) != block:
            changes |= {ord(it): method(it) for it in block if method(it) != it}
    return changes


@cache
def sigma_neighbours() -> tuple[Ranges, Ranges]:
    """What `lower` looks past to tell whether Σ ends a word, and the letters that it stops at."""
    everything = every_character().replace("İ", "I")  # the one character that `lower` makes longer

    def is_final_before(ending: str) -> Any:
        lowered = ("AΣ" + f"{ending} AΣ".join(everything) + ending).lower()
        return np.frombuffer(lowered[1 :: 4 + len(ending)].encode("utf-16-le"), "<u2") == FINAL_SIGMA

    at_the_end, before_a_letter = is_final_before(""), is_final_before("A")
    ones = re.compile(b"\x01+")
    return runs_of(ones, (at_the_end & ~before_a_letter).tobytes()), runs_of(ones, (~at_the_end).tobytes())
