"""Boolean building blocks on wires: anything with `&`, `|`, `^` and `~`.

A wire is a signed array, a z3 term, a gate being recorded, or an `int`. An `int` is a known bit, of which
only the lowest bit counts. Numbers are lists of wires with the most significant first.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any, TypeAlias

Wire: TypeAlias = Any
Wires: TypeAlias = Sequence[Wire]

FALSE, TRUE = 0, ~0


def constant(number: int, width: int) -> list[Wire]:
    return [-(number >> place & 1) for place in reversed(range(width))]


def lowest_bits(wires: Iterable[Wire]) -> list[Wire]:
    """Each as 0 or 1, which is how a proof takes a condition."""
    return [wire & 1 for wire in wires]


def width_for(count: int) -> int:
    """The bits that tell `count` things apart; at least one."""
    return max(count - 1, 1).bit_length()


def split(wires: Wires, width: int) -> list[Wires]:
    """Consecutive numbers of `width` wires. A shorter rest is dropped."""
    return [wires[end - width : end] for end in range(width, len(wires) + 1, width)]


def all_of(wires: Iterable[Wire]) -> Wire:
    return reduce(and_, wires, TRUE)


def any_of(wires: Iterable[Wire]) -> Wire:
    return reduce(or_, wires, FALSE)


def equal(left: Wires, right: Wires) -> Wire:
    return ~any_of(a ^ b for a, b in zip(left, right, strict=True))


def at_most(left: Wires, right: Wires) -> Wire:
    """left ≤ right: the first bit in which they differ decides."""
    holds = TRUE
    for a, b in zip(reversed(left), reversed(right), strict=True):
        holds = (~a & b) | ((~a | b) & holds)
    return holds


def choose(bit: Wire, if_zero: Wire, if_one: Wire) -> Wire:
    return (~bit & if_zero) | (bit & if_one)


def select(index: Wires, options: Wires, start: int = 0) -> Wire:
    """options[start + index], or FALSE past the end. A known bit of the index halves the work."""
    for place, bit in enumerate(index, 1):
        if start >= len(options):
            break
        half = 1 << (len(index) - place)
        if not isinstance(bit, int):
            rest = index[place:]
            return choose(bit, select(rest, options, start), select(rest, options, start + half))
        start += half * (bit & 1)
    return options[start] if start < len(options) else FALSE
