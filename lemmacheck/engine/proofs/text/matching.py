"""Matches a regular expression against text whose characters are unknown.

This is a backtracking matcher over the tree from Python's own parser. It tries alternatives in the order
of `re`, and asks about a character only when it must; each such question is a branch of the proof. Which
characters a class or a literal accepts is found by running `re` itself on every code point.

It refuses the few forms in which `re` departs from the textbook: see `_require_plain`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from re import _compiler, _constants, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple, TypeAlias

from lemmacheck.engine.proofs.text.tables import Ranges, every_character, runs_of

Span: TypeAlias = tuple[int, int]
Node: TypeAlias = tuple[Any, ...]  # the name of an operation, and its operands

UNSET = (-1, -1)
_NEWLINE = ((10, 10),)
_ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "ANY", "IN")


class UnsupportedPattern(Exception):
    """The message names the feature."""


class Progress(NamedTuple):
    """How far a match has come."""

    position: int
    groups: tuple[Span, ...]  # by number; that of the whole match is filled in at the end
    last_group: int | None = None


@dataclass
class Matcher:
    pattern: re.Pattern[Any]
    length: int
    is_in: Callable[[int, Ranges], bool]  # whether the character at a place is in the ranges
    are_equal: Callable[[int, int], bool]  # whether those at two places are

    def match(self, start: int, *, to_the_end: bool = False, must_advance: bool = False) -> Progress | None:
        begun = Progress(start, (UNSET,) * (self.pattern.groups + 1))
        for found in self._sequence(tree_of(self.pattern), begun):
            if (to_the_end and found.position < self.length) or (must_advance and found.position == start):
                continue
            return found._replace(groups=((start, found.position), *found.groups[1:]))
        return None

    def matches(self, start: int) -> Iterator[Progress]:
        """As `finditer` gives them. The first is that of `search`."""
        was_empty = False
        while start <= self.length:
            if found := self.match(start, must_advance=was_empty):
                yield found
                start, was_empty = found.position, found.position == start
            else:
                start, was_empty = start + 1, False

    def _sequence(self, nodes: Sequence[Node], so_far: Progress) -> Iterator[Progress]:
        if not nodes:
            yield so_far
            return
        for further in self._node(nodes[0], so_far):
            yield from self._sequence(nodes[1:], further)

    def _node(self, node: Node, so_far: Progress) -> Iterator[Progress]:
        """Each way in which the node matches here, the preferred one first."""
        position = so_far.position
        match node:
            case "character", ranges:
                if self._has(position, ranges):
                    yield so_far._replace(position=position + 1)
            case "either", options:
                for option in options:
                    yield from self._sequence(option, so_far)
            case "group", None, body:
                yield from self._sequence(body, so_far)
            case "group", number, body:
                for end, groups, _ in self._sequence(body, so_far):
                    yield Progress(end, (*groups[:number], (position, end), *groups[number + 1 :]), number)
            case "repeat", *_:
                yield from self._repeat(node, so_far, 0, None)
            case "atomic", body:
                if first := next(self._sequence(body, so_far), None):
                    yield first
            case "look", back, is_wanted, body:
                ways = self._sequence(body, so_far._replace(position=position - back))
                found = next(ways, None) if back <= position else None
                if bool(found) == is_wanted:
                    yield (found or so_far)._replace(position=position)
            case "again", number:
                start, end = so_far.groups[number]
                fits = start >= 0 and position + end - start <= self.length
                if fits and all(self.are_equal(start + it, position + it) for it in range(end - start)):
                    yield so_far._replace(position=position + end - start)
            case "at", *anchor:
                if self._is_at(position, *anchor):
                    yield so_far

    def _repeat(self, node: Node, so_far: Progress, done: int, last_start: int | None) -> Iterator[Progress]:
        _, least, most, is_greedy, body = node
        if done >= least and not is_greedy:
            yield so_far
        # Past the least number, a round that matched nothing is the last.
        if done < least or (done < most and so_far.position != last_start):
            for further in self._sequence(body, so_far):
                yield from self._repeat(node, further, done + 1, None if done < least else so_far.position)
        if done >= least and is_greedy:
            yield so_far

    def _has(self, position: int, ranges: Ranges) -> bool:
        return 0 <= position < self.length and self.is_in(position, ranges)

    def _is_at(self, position: int, anchor: str, flags: int) -> bool:
        is_multiline = bool(flags & re.MULTILINE)
        match anchor:
            case "AT_BEGINNING_STRING":
                return position == 0
            case "AT_END_STRING":
                return position == self.length
            case "AT_BEGINNING":
                return position == 0 or (is_multiline and self._has(position - 1, _NEWLINE))
            case "AT_END":
                may_end_a_line = is_multiline or position == self.length - 1
                return position == self.length or (may_end_a_line and self._has(position, _NEWLINE))
        if not self.length:  # here the versions of Python differ
            return anchor == "AT_NON_BOUNDARY" and bool(re.match(r"\B", ""))
        [(operation, operands)] = _parser.parse(r"\w")
        word = _accepted(operation, operands, flags, isinstance(self.pattern.pattern, str))
        return (self._has(position - 1, word) != self._has(position, word)) == (anchor == "AT_BOUNDARY")


@cache
def tree_of(pattern: re.Pattern[Any]) -> tuple[Node, ...]:
    is_text = isinstance(pattern.pattern, str)

    def nodes(parsed: Any, flags: int) -> tuple[Node, ...]:
        return tuple(node(operation, operands, flags) for operation, operands in parsed)

    def node(operation: Any, operands: Any, flags: int) -> Node:
        _require_plain(name := operation.name, operands, flags)
        if name in _ONE_CHARACTER:
            return "character", _accepted(operation, operands, flags, is_text)
        match name:
            case "BRANCH":
                return "either", [nodes(option, flags) for option in operands[1]]
            case "FAILURE":
                return "either", []
            case "SUBPATTERN":
                number, added, removed, body = operands
                return "group", number, nodes(body, (flags | added) & ~removed)
            case "MAX_REPEAT" | "MIN_REPEAT":
                return "repeat", *operands[:2], name == "MAX_REPEAT", nodes(operands[2], flags)
            case "POSSESSIVE_REPEAT":
                return "atomic", (node(_constants.MAX_REPEAT, operands, flags),)
            case "ATOMIC_GROUP":
                return "atomic", nodes(operands, flags)
            case "ASSERT" | "ASSERT_NOT":
                direction, body = operands
                return "look", body.getwidth()[0] * (direction < 0), name == "ASSERT", nodes(body, flags)
            case "GROUPREF":
                return "again", operands
            case "AT":
                return "at", operands.name, flags
        raise UnsupportedPattern("a conditional group" if name == "GROUPREF_EXISTS" else name.lower())

    return nodes(_parser.parse(pattern.pattern, pattern.flags), pattern.flags)


def _require_plain(name: str, operands: Any, flags: int) -> None:
    if flags & re.LOCALE:
        raise UnsupportedPattern("re.LOCALE")
    if name == "SUBPATTERN" and operands[1] & (re.ASCII | re.UNICODE):
        raise UnsupportedPattern("a flag (?a:) or (?u:) on a part")
    if name == "GROUPREF" and flags & re.IGNORECASE:
        raise UnsupportedPattern("a back reference that ignores case")
    if name == "POSSESSIVE_REPEAT" and [it.name in _ONE_CHARACTER for it, _ in operands[2]] != [True]:
        raise UnsupportedPattern("a possessive repeat of a group")


def _accepted(operation: Any, operands: Any, flags: int, is_text: bool) -> Ranges:
    """The characters that a node for one character matches."""
    if operation is _constants.LITERAL and not flags & re.IGNORECASE:
        return ((operands, operands),)
    return _found_by_re(operation, tuple(operands) if type(operands) is list else operands, flags, is_text)


@cache
def _found_by_re(operation: Any, operands: Any, flags: int, is_text: bool) -> Ranges:
    state = _parser.State()
    state.flags = flags
    one = _parser.SubPattern(state, [(operation, operands)])
    run = _parser.SubPattern(state, [(_constants.MAX_REPEAT, (1, _constants.MAXREPEAT, one))])
    return runs_of(_compiler.compile(run, flags), every_character() if is_text else bytes(range(256)))
