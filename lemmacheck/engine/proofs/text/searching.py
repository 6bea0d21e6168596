"""Models of the methods that look for one string in another, and replace it."""

from collections.abc import Iterable, Sequence
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import boolean, convert_int, merge_numbers, truth
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text import tables
from lemmacheck.engine.proofs.text.codes import (
    Code,
    all_of,
    any_of,
    are_equal,
    chosen_code,
    if_else,
    is_in,
    narrowed,
    not_,
)
from lemmacheck.engine.proofs.text.methods import method
from lemmacheck.engine.proofs.text.rows import Counts, Row, Slot
from lemmacheck.engine.proofs.text.strings import (
    are_alike,
    as_size,
    clamped,
    is_int,
    row_of,
    string,
)


def byte_of(value: Any, complaint: str = "byte must be in range(0, 256)") -> Code:
    value = convert_int(value, int)
    if (value < 0) | (value > 255):
        raise ValueError(complaint)
    return narrowed(value, 0, 255)  # type: ignore[no-any-return]


def so_far(conditions: Iterable[Formula]) -> list[Formula]:
    """For each place: whether a condition holds there or before."""
    seen: list[Formula] = []
    for condition in conditions:
        seen.append(any_of(seen[-1], condition) if seen else condition)
    return seen


def of_previous(row: Row, conditions: Iterable[Formula], at_first: Formula = False) -> list[Formula]:
    """For each slot, and for the end: the condition of the character before it."""
    previous = [at_first]
    for (guard, _), condition in zip(row, conditions, strict=True):
        previous.append(if_else(guard, condition, previous[-1]))
    return previous


def needle_of(value: Any) -> list[Code]:
    return [byte_of(value)] if is_int(value) else row_of(value).codes()


def _starts(row: Row, needle: Sequence[Code]) -> list[Formula]:
    """For each slot: whether the needle, which is not empty, begins there."""
    rest_follows: list[Formula] = [*[False] * len(needle), True]  # by the place in the needle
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
    """From the left and with no overlap: the slots where one begins, and all the slots that they cover."""
    starts = _starts(row, needle)
    if (most := limit_of(most, row)) >= 0:
        starts = _apart(row, starts, len(needle))[0]
        enough = Counts(starts).at_least(most)
        starts = [all_of(start, not_(is_late)) for start, is_late in zip(starts, enough, strict=False)]
    return _apart(row, starts, len(needle))


def limit_of(most: Any, row: Row) -> int:
    """A `count` or a `maxsplit`. It is -1 if there is none."""
    return concretise(clamped(as_size(most), -1, len(row.slots) + 1), "a limit")  # type: ignore[no-any-return]


def _apart(row: Row, starts: list[Formula], length: int) -> tuple[list[Formula], list[Formula]]:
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
        merge_numbers(truth(it < 0), clamped(it + row.length, 0, len(row.slots)), it)
        for it in (0 if start is None else start, row.length if end is None else end)
    )
    is_open = all_of(truth(first <= last), truth(first <= row.length))
    return row.between(start, end), narrowed(first, 0, len(row.slots)), is_open


@models(str.__contains__, bytes.__contains__, bytearray.__contains__)
def contains(text: Any, part: Any) -> Any:
    if not (is_symbolic(text) or is_symbolic(part)):
        return NO_MODEL
    if not are_alike(text, part) and (issubclass(kind_of(text), str) or not is_int(part)):
        return NO_MODEL
    needle = needle_of(part)
    if len(needle) == 1 and not is_symbolic(text):
        return boolean(is_in(needle[0], tables.ranges_of(code for _, code in row_of(text))))  # type: ignore[misc]
    return not needle or boolean(any_of(*_starts(row_of(text), needle)))


def _found(text: Any, part: Any, start: Any, end: Any, *, is_last: bool) -> Any:
    needle = needle_of(part)
    row, first, is_open = _window(text, start, end)
    if not needle:
        return merge_numbers(is_open, first + row.length if is_last else first, -1)
    places = list(zip(_starts(row, needle), row.offsets, strict=False))
    index: Any = -1
    for is_there, offset in places if is_last else reversed(places):
        index = merge_numbers(is_there, first + offset, index)
    return index


@method
def find(text: Any, part: Any, start: Any = None, end: Any = None) -> Any:
    return _found(text, part, start, end, is_last=False)


@method
def rfind(text: Any, part: Any, start: Any = None, end: Any = None) -> Any:
    return _found(text, part, start, end, is_last=True)


@method
def index(text: Any, *arguments: Any) -> Any:
    return _required(text, find(text, *arguments))


@method
def rindex(text: Any, *arguments: Any) -> Any:
    return _required(text, rfind(text, *arguments))


def _required(text: Any, place: Any) -> Any:
    if place < 0:
        raise ValueError("substring not found" if kind_of(text) is str else "subsection not found")
    return narrowed(place, 0, len(row_of(text).slots))


@method
def count(text: Any, part: Any, start: Any = None, end: Any = None) -> Any:
    needle = needle_of(part)
    row, _, is_open = _window(text, start, end)
    if not needle:
        return merge_numbers(is_open, row.length + 1, 0)
    return sum(map(boolean, occurrences(row, needle)[0]))


def _begins(row: Row, prefix: Row) -> Formula:
    conditions = []
    for place in range(min(len(prefix.slots), len(row.slots) + 1)):
        (is_wanted, wanted), (is_there, code) = prefix.at(place), row.at(place)
        conditions.append(any_of(not_(is_wanted), all_of(is_there, are_equal(code, wanted))))
    return all_of(*conditions)


def _options(text: Any, given: Any) -> list[Row] | None:
    options = given if type(given) is tuple else [given]
    return list(map(row_of, options)) if all(are_alike(text, it) for it in options) else None


@method
def startswith(text: Any, prefix: Any, start: Any = None, end: Any = None) -> Any:
    if (options := _options(text, prefix)) is None:
        return NO_MODEL
    row, _, is_open = _window(text, start, end)
    return boolean(all_of(is_open, any_of(*(_begins(row, it) for it in options))))


@method
def endswith(text: Any, suffix: Any, start: Any = None, end: Any = None) -> Any:
    if (options := _options(text, suffix)) is None:
        return NO_MODEL
    row, _, is_open = _window(text, start, end)
    return boolean(all_of(is_open, any_of(*(_begins(row.reverse, it.reverse) for it in options))))


def _without_prefix(row: Row, prefix: Row) -> Row:
    is_absent = not_(_begins(row, prefix))
    return row.where(any_of(is_absent, is_later) for is_later in row.from_index(len(prefix.codes())))


@method
def removeprefix(text: Any, prefix: Any) -> Any:
    return string(kind_of(text), _without_prefix(row_of(text), row_of(prefix)))


@method
def removesuffix(text: Any, suffix: Any) -> Any:
    return string(kind_of(text), _without_prefix(row_of(text).reverse, row_of(suffix).reverse).reverse)


@method
def replace(text: Any, old: Any, new: Any, count: Any = -1) -> Any:
    row, needle, inserted = row_of(text), needle_of(old), row_of(new)
    if not needle:
        row = Row([*row, Slot(True, 0)])  # "" is also found at the end
        most = limit_of(count, row)
        starts = [
            all_of(it.guard, most < 0 or not_(is_late))
            for it, is_late in zip(row, row.from_index(max(most, 0)), strict=True)
        ]
        covered: list[Formula] = [*[False] * (len(starts) - 1), True]
    else:
        starts, covered = occurrences(row, needle, count)
    if len(needle) == 1 and [it.guard for it in inserted] == [True]:
        swapped = (
            Slot(it.guard, chosen_code(hit, inserted.at(0).code, it.code))
            for it, hit in zip(row, starts, strict=True)
        )
        return string(kind_of(text), Row(swapped, is_packed=row.is_packed))
    slots: list[Slot] = []
    for (guard, code), start, is_covered in zip(row, starts, covered, strict=True):
        slots += [Slot(all_of(start, is_there), it) for is_there, it in inserted]
        slots.append(Slot(all_of(guard, not_(is_covered)), code))
    return string(kind_of(text), Row(slots))
