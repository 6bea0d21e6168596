"""Matches a regular expression against a string of a known length, whose characters are symbolic.

Method. This is a backtracking matcher over the tree from Python's own parser. It tries alternatives in the
order of `re`, and asks about a character only when it must; each such question forks the path. Which
characters a class or a literal accepts is found by running `re` itself on every code point.

Limits. It refuses the few forms in which `re` departs from the textbook: see `_unsupported_feature`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from re import _compiler, _constants, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple, TypeAlias

from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.text.codes import Code, are_equal, is_in
from lemmacheck.engine.proofs.text.formulas import decide
from lemmacheck.engine.proofs.text.unicode_tables import Ranges, every_character, ranges_matched

Span: TypeAlias = tuple[int, int]
PatternNode: TypeAlias = tuple[Any, ...]  # the name of an operation, and its operands

UNSET = (-1, -1)
_NEWLINE = ((10, 10),)
_ONE_CHARACTER = ("LITERAL", "NOT_LITERAL", "ANY", "IN")


class MatchState(NamedTuple):
    """How far a match has come."""

    position: int
    groups: tuple[Span, ...]  # by number; that of the whole match is filled in at the end
    last_group: int | None = None


class Matcher:
    def __init__(self, pattern: re.Pattern[Any], codes: Sequence[Code]) -> None:
        self.pattern, self.tree, self.codes, self.length = pattern, _tree_of(pattern), codes, len(codes)

    def match(self, start: int, *, to_the_end: bool = False, must_advance: bool = False) -> MatchState | None:
        for found in self._sequence(self.tree, MatchState(start, (UNSET,) * (self.pattern.groups + 1))):
            if (to_the_end and found.position < self.length) or (must_advance and found.position == start):
                continue
            return found._replace(groups=((start, found.position), *found.groups[1:]))
        return None

    def matches(self, start: int) -> Iterator[MatchState]:
        """As `finditer` gives them. The first is that of `search`."""
        was_empty = False
        while start <= self.length:
            if found := self.match(start, must_advance=was_empty):
                yield found
                start, was_empty = found.position, found.position == start
            else:
                start, was_empty = start + 1, False

    def _sequence(self, nodes: Sequence[PatternNode], state: MatchState) -> Iterator[MatchState]:
        if not nodes:
            yield state
            return
        for further in self._node(nodes[0], state):
            yield from self._sequence(nodes[1:], further)

    def _node(self, node: PatternNode, state: MatchState) -> Iterator[MatchState]:
        """Each way in which the node matches here, the preferred one first."""
        position = state.position
        match node:
            case "character", ranges:
                if self._has(position, ranges):
                    yield state._replace(position=position + 1)
            case "alternatives", options:
                for option in options:
                    yield from self._sequence(option, state)
            case "group", number, body:
                for end, groups, _ in self._sequence(body, state):
                    yield MatchState(end, (*groups[:number], (position, end), *groups[number + 1 :]), number)
            case "repeat", *_:
                yield from self._repeat(node, state, 0, None)
            case "atomic", body:
                yield from islice(self._sequence(body, state), 1)
            case "lookaround", back, is_positive, body:
                ways = self._sequence(body, state._replace(position=position - back))
                found = next(ways, None) if back <= position else None
                if bool(found) == is_positive:
                    yield (found or state)._replace(position=position)
            case "backreference", number:
                start, end = state.groups[number]
                group, rest = self.codes[start:end], self.codes[position:]
                if start >= 0 and len(group) <= len(rest) and all(map(decide, map(are_equal, group, rest))):
                    yield state._replace(position=position + len(group))
            case "anchor", name, flags:
                if self._is_at(position, name, flags):
                    yield state

    def _repeat(
        self, node: PatternNode, state: MatchState, done: int, last_start: int | None
    ) -> Iterator[MatchState]:
        _, least, most, is_greedy, body = node
        if done >= least and not is_greedy:
            yield state
        # Past the least number, a round that matched nothing is the last.
        if done < least or (done < most and state.position != last_start):
            for further in self._sequence(body, state):
                yield from self._repeat(node, further, done + 1, None if done < least else state.position)
        if done >= least and is_greedy:
            yield state

    def _has(self, position: int, ranges: Ranges) -> bool:
        if not 0 <= position < self.length:
            return False
        current.path.step()
        return decide(is_in(self.codes[position], ranges))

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
def _tree_of(pattern: re.Pattern[Any]) -> list[PatternNode]:
    def nodes(parsed: Any, flags: int) -> list[PatternNode]:
        return [node(operation, operands, flags) for operation, operands in parsed]

    def node(operation: Any, operands: Any, flags: int) -> PatternNode:
        feature = _unsupported_feature(name := operation.name, operands, flags)
        match None if feature else name:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                return "character", _accepted(operation, operands, flags, isinstance(pattern.pattern, str))
            case "BRANCH":
                return "alternatives", [nodes(option, flags) for option in operands[1]]
            case "FAILURE":
                return "alternatives", []
            case "SUBPATTERN":
                number, added, removed, body = operands
                body = nodes(body, (flags | added) & ~removed)
                return ("alternatives", [body]) if number is None else ("group", number, body)
            case "MAX_REPEAT" | "MIN_REPEAT":
                return "repeat", *operands[:2], name == "MAX_REPEAT", nodes(operands[2], flags)
            case "POSSESSIVE_REPEAT":
                return "atomic", [node(_constants.MAX_REPEAT, operands, flags)]
            case "ATOMIC_GROUP":
                return "atomic", nodes(operands, flags)
            case "ASSERT" | "ASSERT_NOT":
                direction, body = operands
                back = body.getwidth()[0] if direction < 0 else 0
                return "lookaround", back, name == "ASSERT", nodes(body, flags)
            case "GROUPREF":
                return "backreference", operands
            case "AT":
                return "anchor", operands.name, flags
        return current.path.refuse(f"`re` with {feature or name.lower()} is not modelled on unknown text")

    return nodes(_parser.parse(pattern.pattern, pattern.flags), pattern.flags)


def _unsupported_feature(name: str, operands: Any, flags: int) -> str | None:
    if flags & re.LOCALE:
        return "re.LOCALE"
    if name == "SUBPATTERN" and operands[1] & (re.ASCII | re.UNICODE):
        return "a flag (?a:) or (?u:) on a part"
    if name == "GROUPREF" and flags & re.IGNORECASE:
        return "a back reference that ignores case"
    if name == "POSSESSIVE_REPEAT" and [it.name in _ONE_CHARACTER for it, _ in operands[2]] != [True]:
        return "a possessive repeat of a group"
    return "a conditional group" if name == "GROUPREF_EXISTS" else None


def _accepted(operation: Any, operands: Any, flags: int, is_text: bool) -> Ranges:
    """The characters that a node for one character matches."""
    if operation is _constants.LITERAL and not flags & re.IGNORECASE:
        return ((operands, operands),)
    return _ask_re(operation, tuple(operands) if type(operands) is list else operands, flags, is_text)


@cache
def _ask_re(operation: Any, operands: Any, flags: int, is_text: bool) -> Ranges:
    state = _parser.State()
    state.flags = flags
    one = _parser.SubPattern(state, [(operation, operands)])
    run = _parser.SubPattern(state, [(_constants.MAX_REPEAT, (1, _constants.MAXREPEAT, one))])
    return ranges_matched(_compiler.compile(run, flags), every_character() if is_text else bytes(range(256)))
