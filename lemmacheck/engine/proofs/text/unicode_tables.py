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
_TRUE_BYTES = re.compile(b"\x01+")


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


def ranges_matched(pattern: re.Pattern[Any], subject: str | bytes) -> Ranges:
    """The places in the subject that the pattern's matches cover."""
    return tuple((run.start(), run.end() - 1) for run in pattern.finditer(subject))


@cache
def ranges_where(test: Callable[..., bool]) -> Ranges:
    """The characters that pass a test such as `str.isalpha`, or the bytes that pass a method of `bytes`."""
    is_of_bytes = getattr(test, "__objclass__", str) is bytes
    units = [bytes([byte]) for byte in range(256)] if is_of_bytes else every_character()
    return ranges_matched(_TRUE_BYTES, bytes(map(test, units)))


@cache
def ranges_by_value(function: Callable[[str], Any]) -> dict[Any, Ranges]:
    """For each value of a function such as `unicodedata.category`, the characters that have it."""
    ranges, start = defaultdict(list), 0
    for value, run in groupby(map(function, every_character())):
        end = start + len(list(run))
        ranges[value].append((start, end - 1))
        start = end
    return {value: tuple(it) for value, it in ranges.items()}


@cache
def case_changes(name: str) -> dict[int, str]:
    """What a method such as "upper" makes of each lone character that it changes."""
    everything, changes, method = every_character(), dict[int, str](), getattr(str, name)
    for start in range(0, len(everything), _BLOCK):
        block = "\0".join(everything[start : start + _BLOCK])
        if method(block) != block:
            changes |= {ord(it): method(it) for it in block if method(it) != it}
    return changes


@cache
def sigma_neighbours() -> tuple[Ranges, Ranges]:
    """What `lower` looks past to tell whether Σ ends a word, and the letters that it stops at."""
    everything = every_character().replace("İ", "I")  # the one character that `lower` makes longer

    def makes_it_final(ending: str) -> Any:
        """For each character c: whether the Σ in "AΣ" + c + ending becomes ς."""
        lowered = ("AΣ" + f"{ending} AΣ".join(everything) + ending).lower()
        return np.frombuffer(lowered[1 :: 4 + len(ending)].encode("utf-16-le"), "<u2") == FINAL_SIGMA

    at_the_end, before_a_letter = makes_it_final(""), makes_it_final("A")
    ignored, letters = at_the_end & ~before_a_letter, ~at_the_end
    return ranges_matched(_TRUE_BYTES, ignored.tobytes()), ranges_matched(_TRUE_BYTES, letters.tobytes())
