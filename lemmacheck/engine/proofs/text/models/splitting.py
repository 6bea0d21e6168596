"""Models of the methods that strip a string, cut it into pieces, and join those."""

from functools import cache, partial
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.comprehensions import comprehension_of
from lemmacheck.engine.proofs.numeric.arithmetic import truth
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models_each
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import Code, are_equal, is_one_of
from lemmacheck.engine.proofs.text.formulas import all_of, any_of, any_so_far, decide, not_
from lemmacheck.engine.proofs.text.methods import method, passes
from lemmacheck.engine.proofs.text.models.searching import limit_of, needle_of, occurrences
from lemmacheck.engine.proofs.text.rows import Row, UnaryCounter
from lemmacheck.engine.proofs.text.strings import STRINGS, concatenate, make_string, row_of
from lemmacheck.engine.proofs.text.unicode_tables import every_character


def _strip_stops(text: Any, characters: Any) -> tuple[Row, list[Formula]]:
    """The slots, and for each whether it is there and stops a `strip`."""
    row = row_of(text)

    def is_stripped(code: Code) -> Formula:
        if characters is None:
            return passes(text, "isspace", code)
        return row_of(characters).some(partial(are_equal, code))

    return row, [all_of(guard, not_(is_stripped(code))) for guard, code in row]


@method
def lstrip(text: Any, characters: Any = None) -> Row:
    row, stops = _strip_stops(text, characters)
    return row.where(any_so_far(stops))


@method
def rstrip(text: Any, characters: Any = None) -> Row:
    row, stops = _strip_stops(text, characters)
    return row.where(any_so_far(stops[::-1])[::-1], is_prefix=True)


@method
def strip(text: Any, characters: Any = None) -> Row:
    row, stops = _strip_stops(text, characters)
    return row.where(map(all_of, any_so_far(stops), any_so_far(stops[::-1])[::-1]))


def _separators(row: Row, separator: list[Code], most: Any) -> tuple[list[Formula], list[Formula]]:
    if not separator:
        raise ValueError("empty separator")
    return occurrences(row, separator, most)


def _partition(row: Row, separator: list[Code]) -> tuple[Row, ...]:
    starts, covered = _separators(row, separator, 1)
    seen = any_so_far(starts)
    after = map(all_of, seen, map(not_, covered))
    return row.where(map(not_, seen), is_prefix=True), row.where(covered), row.where(after)


@method
def partition(text: Any, separator: Any) -> Any:
    if kind_of(text) is not kind_of(separator):  # the middle part would have the separator's type
        return NO_MODEL
    return _partition(row_of(text), needle_of(separator))


@method
def rpartition(text: Any, separator: Any) -> Any:
    if kind_of(text) is not kind_of(separator):
        return NO_MODEL
    return tuple(it.reverse for it in reversed(_partition(row_of(text).reverse, needle_of(separator)[::-1])))


def _pieces(row: Row, starts: list[Formula], kept: list[Formula], first: int, last: int = -1) -> list[Row]:
    """Piece k has the kept slots with k starts up to them, and piece `last` has all the rest.

    Each number of pieces gets a path of its own.
    """
    counter, pieces, number = UnaryCounter(starts), list[Row](), first
    while decide(counter.at_least(number)[-1]):
        begun = counter.at_least(number)[1:]
        if number == last:
            return [*pieces, row.where(begun)]
        not_ended = map(not_, counter.at_least(number + 1)[1:])
        pieces.append(row.where(map(all_of, begun, not_ended, kept)))
        number += 1
    return pieces


def _split(text: Any, row: Row, separator: list[Code] | None, most: Any) -> list[Row]:
    if separator is not None:
        starts, covered = _separators(row, separator, most)
        return _pieces(row, starts, list(map(not_, covered)), 0)

    def is_in_a_word(code: Code) -> Formula:
        return not_(passes(text, "isspace", code))

    kept, most = [is_in_a_word(code) for _, code in row], limit_of(most, row)
    starts = list(map(all_of, (it.guard for it in row), kept, map(not_, row.after(is_in_a_word))))
    return _pieces(row, starts, kept, 1, most + 1 if most >= 0 else -1)


@method
def split(text: Any, sep: Any = None, maxsplit: Any = -1) -> list[Row]:
    return _split(text, row_of(text), None if sep is None else needle_of(sep), maxsplit)


@method
def rsplit(text: Any, sep: Any = None, maxsplit: Any = -1) -> list[Row]:
    pieces = _split(text, row_of(text).reverse, None if sep is None else needle_of(sep)[::-1], maxsplit)
    return [it.reverse for it in reversed(pieces)]


@cache
def _line_breaks() -> str:
    return "".join(line[-1] for line in every_character().splitlines(keepends=True)[:-1])


@method
def splitlines(text: Any, keepends: Any = False) -> list[Row]:
    row = row_of(text)
    is_break = partial(is_one_of, characters=_line_breaks() if kind_of(text) is str else "\n\r")
    after_break, after_return = row.after(is_break, at_first=True), row.after(lambda it: is_one_of(it, "\r"))
    starts = [
        all_of(guard, after_break[place], not_(all_of(after_return[place], is_one_of(code, "\n"))))
        for place, (guard, code) in enumerate(row)
    ]
    return _pieces(row, starts, [any_of(truth(keepends), not_(is_break(code))) for _, code in row], 1)


@models_each(str.join, bytes.join, bytearray.join, arguments=2)
def _join(function: Any, separator: Any, parts: Any) -> Any:
    kind = function.__objclass__
    if not issubclass(kind_of(separator), kind) or not hasattr(kind_of(parts), "__iter__"):
        return NO_MODEL
    can_merge = type(separator) in (str, bytes) and current.path.proof.merges
    if can_merge and (comprehension := comprehension_of(parts)):
        _, text = comprehension.fold((False, kind()), partial(_join_one_more, separator), lambda _: True)
        return text
    parts = list(operations.iterate(parts))
    if not any(map(is_symbolic, (separator, *parts))):
        return function(separator, parts)
    kind().join([it.sample() if is_symbolic(it) else it for it in parts])  # raises if a type is wrong
    if not all(issubclass(kind_of(it), STRINGS) for it in parts):
        return function(concretise(separator, "join()"), [concretise(it, "join()") for it in parts])
    return concatenate(kind, [it for part in parts for it in (separator, part)][1:])


def _join_one_more(separator: Any, before: tuple[Any, Any], part: Any) -> tuple[bool, Any]:
    """One step of a `join` over a comprehension, whose paths are merged after each."""
    has_begun, text = before
    if not issubclass(kind_of(part), kind := type(separator)):
        current.path.proof.merges = False  # Python first draws all the parts, and then looks at them
        current.path.end(Restart())
    if not any(map(is_symbolic, (has_begun, text, part))):
        return True, separator.join([text, part] if has_begun else [part])
    between = make_string(kind, row_of(separator).where([truth(has_begun)] * len(separator)))
    return True, concatenate(kind, [text, between, part])
