"""Models of the methods that strip a string, cut it into pieces, and join those."""

from functools import cache, partial
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.comprehensions import comprehension_of
from lemmacheck.engine.proofs.numeric.arithmetic import truth
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text import tables
from lemmacheck.engine.proofs.text.codes import (
    Code,
    all_of,
    any_of,
    are_equal,
    decide,
    is_in,
    is_one_of,
    not_,
)
from lemmacheck.engine.proofs.text.methods import method
from lemmacheck.engine.proofs.text.rows import Counts, Row
from lemmacheck.engine.proofs.text.searching import limit_of, needle_of, occurrences, of_previous, so_far
from lemmacheck.engine.proofs.text.strings import (
    STRINGS,
    joined,
    row_of,
    string,
)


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
    starts, covered = occurrences(row, separator, 1)
    seen = so_far(starts)
    after = map(all_of, seen, map(not_, covered))
    return [row.where(map(not_, seen), is_prefix=True), row.where(covered), row.where(after)]


@method
def partition(text: Any, separator: Any) -> Any:
    if kind_of(text) is not kind_of(separator):
        return NO_MODEL
    return tuple(string(kind_of(text), it) for it in _partition(row_of(text), needle_of(separator)))


@method
def rpartition(text: Any, separator: Any) -> Any:
    if kind_of(text) is not kind_of(separator):
        return NO_MODEL
    parts = _partition(row_of(text).reverse, needle_of(separator)[::-1])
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
        most = limit_of(most, row)
        return _pieces(row, starts, is_word, 1, most + 1 if most >= 0 else -1)
    if not separator:
        raise ValueError("empty separator")
    starts, covered = occurrences(row, separator, most)
    return _pieces(row, starts, list(map(not_, covered)), 0)


@method
def split(text: Any, sep: Any = None, maxsplit: Any = -1) -> Any:
    pieces = _split(text, row_of(text), None if sep is None else needle_of(sep), maxsplit)
    return heap.note_new([string(kind_of(text), it) for it in pieces])


@method
def rsplit(text: Any, sep: Any = None, maxsplit: Any = -1) -> Any:
    pieces = _split(text, row_of(text).reverse, None if sep is None else needle_of(sep)[::-1], maxsplit)
    return heap.note_new([string(kind_of(text), it.reverse) for it in reversed(pieces)])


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
    return heap.note_new([string(kind_of(text), it) for it in _pieces(row, starts, kept, 1)])


def _with_part(separator: Any, before: tuple[Any, Any], part: Any) -> tuple[bool, Any]:
    """One step of a `join` over a comprehension, whose paths are merged after each."""
    has_begun, text = before
    if not issubclass(kind_of(part), kind := type(separator)):
        current.path.proof.merges = False  # Python first draws all the parts, and then looks at them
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
    proof = current.path.proof
    if type(separator) in (str, bytes) and proof.merges and (comprehension := comprehension_of(parts)):
        return comprehension.fold((False, kind()), partial(_with_part, separator), lambda _: True)[1]
    parts = list(operations.iterate(parts))
    if not any(map(is_symbolic, (separator, *parts))):
        return kind.join(separator, parts)
    kind().join([it.sample() if is_symbolic(it) else it for it in parts])  # raises if a type is wrong
    if not all(issubclass(kind_of(it), STRINGS) for it in parts):
        return kind.join(concretise(separator, "join()"), [concretise(it, "join()") for it in parts])
    return joined(kind, [it for part in parts for it in (separator, part)][1:])
