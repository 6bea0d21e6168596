"""Models of the methods that look for one string, the needle, in another, and replace it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import boolean, convert_int, merge_numbers, truth
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import (
    Code,
    are_equal,
    as_number,
    choose_code,
    clamp,
    is_in,
    with_bounds,
)
from lemmacheck.engine.proofs.text.formulas import all_of, any_of, if_else, not_
from lemmacheck.engine.proofs.text.methods import method
from lemmacheck.engine.proofs.text.rows import Row, Slot, UnaryCounter
from lemmacheck.engine.proofs.text.strings import are_alike, as_byte, as_size, is_int, row_of
from lemmacheck.engine.proofs.text.unicode_tables import ranges_of


def needle_of(value: Any) -> list[Code]:
    return [as_byte(value)] if is_int(value) else row_of(value).codes()


def limit_of(most: Any, row: Row) -> int:
    """A `count` or a `maxsplit`. It is -1 if there is none."""
    return concretise(clamp(as_size(most), -1, len(row.slots) + 1), "a limit")  # type: ignore[no-any-return]


def _starts(row: Row, needle: Sequence[Code]) -> list[Formula]:
    """For each slot: whether the needle, which is not empty, begins there."""
    rest_follows: list[Formula] = [*[False] * len(needle), True]  # whether needle[k:] follows the slot
    starts = []
    for guard, code in row.reverse:
        here = [
            follows is not False and all_of(are_equal(code, wanted), follows)
            for wanted, follows in zip(needle, rest_follows[1:], strict=True)
        ]
        starts.append(all_of(guard, here[0]))
        later = (if_else(guard, here[place], rest_follows[place]) for place in range(1, len(needle)))
        rest_follows = [False, *later, True]
    return starts[::-1]


def occurrences(row: Row, needle: Sequence[Code], most: Any = -1) -> tuple[list[Formula], list[Formula]]:
    """From the left, with no overlap. For each slot: whether one begins there, and whether one covers it."""
    starts = _starts(row, needle)
    if (most := limit_of(most, row)) >= 0:
        starts, _ = _without_overlap(row, starts, len(needle))
        starts = list(map(all_of, starts, map(not_, UnaryCounter(starts).at_least(most))))
    return _without_overlap(row, starts, len(needle))


def _without_overlap(row: Row, starts: list[Formula], length: int) -> tuple[list[Formula], list[Formula]]:
    to_cover: list[Formula] = [False] * (length - 1)  # whether 1, 2, ... more characters belong to the last
    taken, covered = [], []
    for (guard, _), start in zip(row, starts, strict=True):
        is_inside = any_of(*to_cover)
        taken.append(all_of(start, not_(is_inside)))
        covered.append(any_of(taken[-1], all_of(guard, is_inside)))
        moved = [*to_cover[1:], taken[-1]]
        to_cover = [if_else(guard, new, old) for new, old in zip(moved, to_cover, strict=False)]
    return taken, covered


def _window(text: Any, start: Any, end: Any) -> tuple[Row, Any, Formula]:
    """The slice that a search looks at, its index in the text, and whether even "" can be found there."""
    row = row_of(text)
    if start is None and end is None:
        return row, 0, True
    start, end = (None if it is None else convert_int(it, int) for it in (start, end))
    first, last = (
        merge_numbers(truth(it < 0), clamp(it + row.length, 0, len(row.slots)), it)
        for it in (0 if start is None else start, row.length if end is None else end)
    )
    is_valid = all_of(truth(first <= last), truth(first <= row.length))
    return row.between(start, end), with_bounds(first, 0, len(row.slots)), is_valid


@models(str.__contains__, bytes.__contains__, bytearray.__contains__, arguments=2)
def _contains(text: Any, part: Any) -> Any:
    is_a_byte = is_int(part) and not issubclass(kind_of(text), str)
    if not (is_symbolic(text) or is_symbolic(part)) or not (are_alike(text, part) or is_a_byte):
        return NO_MODEL
    needle = needle_of(part)
    if len(needle) == 1 and not is_symbolic(text):
        return boolean(is_in(needle[0], ranges_of(as_number(code) for _, code in row_of(text))))
    return not needle or boolean(any_of(*_starts(row_of(text), needle)))


def _find(text: Any, part: Any, start: Any = None, end: Any = None, *, is_last: bool) -> Any:
    needle = needle_of(part)
    row, first, is_valid = _window(text, start, end)
    if not needle:
        return merge_numbers(is_valid, first + row.length if is_last else first, -1)
    places = list(zip(_starts(row, needle), row.offsets, strict=True))
    index: Any = -1
    for is_there, offset in places if is_last else reversed(places):
        index = merge_numbers(is_there, first + offset, index)
    return index


def _index(text: Any, *arguments: Any, is_last: bool) -> Any:
    if (index := _find(text, *arguments, is_last=is_last)) < 0:
        raise ValueError("substring not found" if kind_of(text) is str else "subsection not found")
    return with_bounds(index, 0, len(row_of(text).slots))


method(partial(_find, is_last=False), "find")
method(partial(_find, is_last=True), "rfind")
method(partial(_index, is_last=False), "index")
method(partial(_index, is_last=True), "rindex")


@method
def count(text: Any, part: Any, start: Any = None, end: Any = None) -> Any:
    needle = needle_of(part)
    row, _, is_valid = _window(text, start, end)
    if not needle:
        return merge_numbers(is_valid, row.length + 1, 0)
    starts, _ = occurrences(row, needle)
    return sum(map(boolean, starts))


def _rows_of(options: Any) -> list[Row]:
    return list(map(row_of, options if type(options) is tuple else [options]))


@method
def startswith(text: Any, prefix: Any, start: Any = None, end: Any = None) -> Formula:
    row, _, is_valid = _window(text, start, end)
    return all_of(is_valid, any_of(*map(row.starts_with, _rows_of(prefix))))


@method
def endswith(text: Any, suffix: Any, start: Any = None, end: Any = None) -> Formula:
    row, _, is_valid = _window(text, start, end)
    return all_of(is_valid, any_of(*(row.reverse.starts_with(it.reverse) for it in _rows_of(suffix))))


def _without_prefix(row: Row, prefix: Row) -> Row:
    is_absent = not_(row.starts_with(prefix))
    return row.where(any_of(is_absent, is_later) for is_later in row.from_index(len(prefix.codes())))


@method
def removeprefix(text: Any, prefix: Any) -> Row:
    return _without_prefix(row_of(text), row_of(prefix))


@method
def removesuffix(text: Any, suffix: Any) -> Row:
    return _without_prefix(row_of(text).reverse, row_of(suffix).reverse).reverse


@method
def replace(text: Any, old: Any, new: Any, count: Any = -1) -> Row:
    row, needle, inserted = row_of(text), needle_of(old), row_of(new)
    if needle:
        starts, covered = occurrences(row, needle, count)
    else:  # "" is found before each character, and before one more that is then left out
        row = Row([*row, Slot(True, 0)])
        most = limit_of(count, row)
        is_late = row.from_index(max(most, 0))
        starts = [all_of(slot.guard, most < 0 or not_(it)) for slot, it in zip(row, is_late, strict=True)]
        covered = [*[False] * (len(starts) - 1), True]
    if len(needle) == 1 and [it.guard for it in inserted] == [True]:  # no character moves
        hits = zip(row, starts, strict=True)
        swapped = (Slot(guard, choose_code(hit, inserted.at(0).code, code)) for (guard, code), hit in hits)
        return Row(swapped, is_packed=row.is_packed)
    slots: list[Slot] = []
    for (guard, code), start, is_covered in zip(row, starts, covered, strict=True):
        slots += [Slot(all_of(start, is_there), it) for is_there, it in inserted]
        slots.append(Slot(all_of(guard, not_(is_covered)), code))
    return Row(slots)
