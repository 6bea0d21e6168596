"""Parses the cells of a table, and tells names from labels."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache


class Cell(IntEnum):
    """The label that a cell holds. The values that mean 1 are odd, so `& 1` gives the bit."""

    ZERO = 0
    ONE = 1
    NO = 2
    YES = 3
    MINUS_ONE = 4
    OTHER = 6


_NUMBER = re.compile(r"([-−+]?)([01])(?:[.,]0*)?(?:e[-+]?0+)?")
_WORDS = {
    "false": Cell.ZERO,
    "true": Cell.ONE,
    **dict.fromkeys(["no", "n", "f"], Cell.NO),
    **dict.fromkeys(["yes", "y", "t"], Cell.YES),
}
_MISSING = re.compile(r"n\.?/?a\.?|<na>|nan|null|none|nil|missing|unknown|\\n|#n/a|#\S+[!?]|[-–—?.*_]*")


@lru_cache(maxsize=256)
def parse_cell(cell: str) -> Cell:
    if not (number := _NUMBER.fullmatch(cell.lower())):
        return _WORDS.get(cell.lower(), Cell.OTHER)
    if number[2] == "0":
        return Cell.ZERO
    return Cell.ONE if number[1] in ("", "+") else Cell.MINUS_ONE


def is_label(cell: str) -> bool:
    return parse_cell(cell) != Cell.OTHER


def is_word_label(cell: str) -> bool:
    """Such as `y` or `no`, which could as well be a name."""
    return parse_cell(cell) in (Cell.NO, Cell.YES)


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.lower()))


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[-−+]?[.,]?[0-9][0-9.,]*(e[-+]?[0-9]+)?", cell.lower()))


def are_consecutive(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2, … or 1, 2, 3, …."""
    return any(all(cell == str(number) for number, cell in enumerate(cells, start)) for start in (0, 1))


def are_names(cells: Sequence[str]) -> bool:
    """Whether they are names, and not labels among which some are missing or mistyped."""
    if len(cells) > 2 and are_consecutive(cells):
        return True
    labels = [cell for cell in cells if is_label(cell)]
    if not labels:
        return not all(map(is_missing, cells))
    if len(set(cells)) < len(cells) or any(map(is_missing, cells)):
        return False
    if all(len(label) == 1 and is_word_label(label) for label in labels):  # x, y or f, g
        return 2 * len(labels) <= len(cells) or len(set(map(str.lower, labels))) > 2
    return 2 * len(labels) < len(cells)
