"""Models of the methods that look for one string in another, and cut or replace there."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Any

from lemmacheck.engine.proofs import heap
from lemmacheck.engine.proofs.arithmetic import boolean, chosen, converted, truth
from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.comprehensions import comprehension_of
from lemmacheck.engine.proofs.path import current
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.registry import NO_MODEL, models
from lemmacheck.engine.proofs.smt import Formula
from lemmacheck.engine.proofs.text import tables
from lemmacheck.engine.proofs.text.codes import (
    Code,
    all_of,
    any_of,
    are_equal,
    choice,
    decide,
    if_else,
    is_in,
    is_one_of,
    narrowed,
    not_,
)
from lemmacheck.engine.proofs.text.methods import method
from lemmacheck.engine.proofs.text.strings import (
    STRINGS,
    Counts,
    Row,
    Slot,
    are_alike,
    as_size,
    clamped,
    is_int,
    joined,
    row_of,
    string,
)
from lemmacheck.engine.proofs.values import concrete, is_symbolic, kind_of


def byte_of(value: Any, complaint: str = "byte must be in range(0, 256)") -> Code:
    value = converted(value, int)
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


def _needle(value: Any) -> list[Code]:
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


def _occurrences(row: Row, needle: Sequence[Code], most: Any = -1) -> tuple[list[Formula], list[Formula]]:
    """From the left and with no overlap: the slots where one begins, and all the slots that they cover."""
    starts = _starts(row, needle)
    if (most := _limit(most, row)) >= 0:
        starts = _apart(row, starts, len(needle))[0]
        enough = Counts(starts).at_least(most)
        starts = [all_of(start, not_(is_late)) for start, is_late in zip(starts, enough, strict=False)]
    return _apart(row, starts, len(needle))


def _limit(most: Any, row: Row) -> int:
    """A `count` or a `maxsplit`. It is -1 if there is none."""
    return concrete(clamped(as_size(most), -1, len(row.slots) + 1), "a limit")  # type: ignore[no-any-return]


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
    start, end = (None if it is None else converted(it, int) for it in (start, end))
    first, last = (
        chosen(truth(it < 0), clamped(it + row.length, 0, len(row.slots)), it)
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
    needle = _needle(part)
    if len(needle) == 1 and not is_symbolic(text):
        return boolean(is_in(needle[0], tables.ranges_of(code for _, code in row_of(text))))  # type: ignore[misc]
    return not needle or boolean(any_of(*_starts(row_of(text), needle)))


def _found(text: Any, part: Any, start: Any, end: Any, *, is_last: bool) -> Any:
    needle = _needle(part)
    row, first, is_open = _window(text, start, end)
    if not needle:
        return chosen(is_open, first + row.length if is_last else first, -1)
    places = list(zip(_starts(row, needle), row.offsets, strict=False))
    index: Any = -1
    for is_there, offset in places if is_last else reversed(places):
        index = chosen(is_there, first + offset, index)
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
    needle = _needle(part)
    row, _, is_open = _window(text, start, end)
    if not needle:
        return chosen(is_open, row.length + 1, 0)
    return sum(map(boolean, _occurrences(row, needle)[0]))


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
    row, needle, inserted = row_of(text), _needle(old), row_of(new)
    if not needle:
        row = Row([*row, Slot(True, 0)])  # "" is also found at the end
        most = _limit(count, row)
        starts = [
            all_of(it.guard, most < 0 or not_(is_late))
            for it, is_late in zip(row, row.from_index(max(most, 0)), strict=True)
        ]
        covered: list[Formula] = [*[False] * (len(starts) - 1), True]
    else:
        starts, covered = _occurrences(row, needle, count)
    if len(needle) == 1 and [it.guard for it in inserted] == [True]:
        swapped = (
            Slot(it.guard, choice(hit, inserted.at(0).code, it.code))
            for it, hit in zip(row, starts, strict=True)
        )
        return string(kind_of(text), Row(swapped, is_packed=row.is_packed))
    slots: list[Slot] = []
    for (guard, code), start, is_covered in zip(row, starts, covered, strict=True):
        slots += [Slot(all_of(start, is_there), it) for is_there, it in inserted]
        slots.append(Slot(all_of(guard, not_(is_covered)), code))
    return string(kind_of(text), Row(slots))


def _is_space(text: Any, code: Code) -> Formula:
    return is_in(
        code, tables.where(str.isspace) if kind_of(text) is str else tables.where(bytes.isspace, False)
    )


def _to_keep(text: Any, characters: Any) -> tuple[Row, list[Formula]]:
    """The slots, and for each whether it is there and stops a `strip`."""
    row = row_of(text)

    def is_stripped(code: Code) -> Formula:
        if characters is None:
            return _is_space(text, code)
        return any_of(*(all_of(guard, are_equal(code, it)) for guard, it in row_of(characters)))

    return row, [all_of(guard, not_(is_stripped(code))) for guard, code in row]


@method
def lstrip(text: Any, characters: Any = None) -> Any:
    row, stops = _to_keep(text, characters)
    return string(kind_of(text), row.where(so_far(stops)))


@method
def rstrip(text: Any, characters: Any = None) -> Any:
    row, stops = _to_keep(text, characters)
    return string(kind_of(text), row.where(so_far(stops[::-1])[::-1], is_prefix=True))


@method
def strip(text: Any, characters: Any = None) -> Any:
    row, stops = _to_keep(text, characters)
    return string(kind_of(text), row.where(map(all_of, so_far(stops), so_far(stops[::-1])[::-1])))


def _partition(row: Row, separator: list[Code]) -> list[Row]:
    if not separator:
        raise ValueError("empty separator")
    starts, covered = _occurrences(row, separator, 1)
    seen = so_far(starts)
    after = map(all_of, seen, map(not_, covered))
    return [row.where(map(not_, seen), is_prefix=True), row.where(covered), row.where(after)]


@method
def partition(text: Any, separator: Any) -> Any:
    if kind_of(text) is not kind_of(separator):
        return NO_MODEL
    return tuple(string(kind_of(text), it) for it in _partition(row_of(text), _needle(separator)))


@method
def rpartition(text: Any, separator: Any) -> Any:
    if kind_of(text) is not kind_of(separator):
        return NO_MODEL
    parts = _partition(row_of(text).reverse, _needle(separator)[::-1])
    return tuple(string(kind_of(text), it.reverse) for it in reversed(parts))


def _pieces(row: Row, starts: list[Formula], kept: list[Formula], first: int, last: int = -1) -> list[Row]:
    """Piece k has the kept slots with k starts up to them, and piece `last` has all the rest.

    Each number of pieces gets a path of its own.
    """
    counts, pieces = Counts(starts), list[Row]()
    number = first
    while decide(counts.at_least(number)[-1]):
        begun = counts.at_least(number)[1:]
        if number == last:
            return [*pieces, row.where(begun)]
        ended = map(not_, counts.at_least(number + 1)[1:])
        pieces.append(row.where(map(all_of, begun, ended, kept)))
        number += 1
    return pieces


def _split(text: Any, row: Row, separator: list[Code] | None, most: Any) -> list[Row]:
    if separator is None:
        is_word = [not_(_is_space(text, code)) for _, code in row]
        starts = list(map(all_of, (it.guard for it in row), is_word, map(not_, of_previous(row, is_word))))
        most = _limit(most, row)
        return _pieces(row, starts, is_word, 1, most + 1 if most >= 0 else -1)
    if not separator:
        raise ValueError("empty separator")
    starts, covered = _occurrences(row, separator, most)
    return _pieces(row, starts, list(map(not_, covered)), 0)


@method
def split(text: Any, sep: Any = None, maxsplit: Any = -1) -> Any:
    pieces = _split(text, row_of(text), None if sep is None else _needle(sep), maxsplit)
    return heap.made([string(kind_of(text), it) for it in pieces])


@method
def rsplit(text: Any, sep: Any = None, maxsplit: Any = -1) -> Any:
    pieces = _split(text, row_of(text).reverse, None if sep is None else _needle(sep)[::-1], maxsplit)
    return heap.made([string(kind_of(text), it.reverse) for it in reversed(pieces)])


@cache
def _line_breaks() -> str:
    return "".join(line[-1] for line in tables.every_character().splitlines(keepends=True)[:-1])


@method
def splitlines(text: Any, keepends: Any = False) -> Any:
    row, breaks = row_of(text), _line_breaks() if kind_of(text) is str else "\n\r"
    is_break = [is_one_of(code, breaks) for _, code in row]
    after_break = of_previous(row, is_break, at_first=True)
    after_return = of_previous(row, (is_one_of(code, "\r") for _, code in row))
    starts = [
        all_of(guard, after_break[place], not_(all_of(after_return[place], is_one_of(code, "\n"))))
        for place, (guard, code) in enumerate(row)
    ]
    kept = [any_of(truth(keepends), not_(it)) for it in is_break]
    return heap.made([string(kind_of(text), it) for it in _pieces(row, starts, kept, 1)])


def _with_part(separator: Any, before: tuple[Any, Any], part: Any) -> tuple[bool, Any]:
    """One step of a `join` over a comprehension, whose paths are merged after each."""
    has_begun, text = before
    if not issubclass(kind_of(part), kind := type(separator)):
        current.path.theory.merges = False  # Python first draws all the parts, and then looks at them
        current.path.end(Restart())
    if not any(map(is_symbolic, (has_begun, text, part))):
        return True, separator.join([text, part] if has_begun else [part])
    between = string(kind, row_of(separator).where([truth(has_begun)] * len(separator)))
    return True, joined(kind, [text, between, part])


@models(str.join, bytes.join, bytearray.join, arguments=2)
def join(separator: Any, parts: Any) -> Any:
    kind = next(it for it in (str, bytes, bytearray) if issubclass(kind_of(separator), it))
    if not hasattr(kind_of(parts), "__iter__"):
        return NO_MODEL
    theory = current.path.theory
    if type(separator) in (str, bytes) and theory.merges and (comprehension := comprehension_of(parts)):
        return comprehension.fold((False, kind()), partial(_with_part, separator), lambda _: True)[1]
    parts = list(operations.iterate(parts))
    if not any(map(is_symbolic, (separator, *parts))):
        return kind.join(separator, parts)
    kind().join([it.sample() if is_symbolic(it) else it for it in parts])  # raises if a type is wrong
    if not all(issubclass(kind_of(it), STRINGS) for it in parts):
        return kind.join(concrete(separator, "join()"), [concrete(it, "join()") for it in parts])
    return joined(kind, [it for part in parts for it in (separator, part)][1:])
