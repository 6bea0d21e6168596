"""What a regular expression's backtracking costs.

Method. Before the real call, a plain backtracking matcher runs over the tree of Python's own parser, at a
step for each try. It only counts, and the meter can stop it. Any part of a pattern that has a fixed width is
left to `re` itself, so this knows nothing of character classes, anchors or flags.

Limits. It does not keep groups, so a pattern with a backreference is not counted.

Reference. Cox, "Regular Expression Matching: the Virtual Machine Approach", on backtracking.
"""

import copy
import re
from collections.abc import Iterator
from functools import lru_cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, TypeAlias

from lemmacheck.engine.growth.counting.meter import meter

BACKREFERENCES = "the backtracking of a regular expression with backreferences"
_FEW_REPEATS = 64
_PARAMETERS = {
    "sub": ("repl", "string", "count"),
    "subn": ("repl", "string", "count"),
    "split": ("string", "maxsplit"),
}

# A program is a linked list (operation, operands, rest), which ends in None.
Program: TypeAlias = tuple[str, Any, Any] | None


def charge_backtracking(
    method: str, pattern: re.Pattern[Any], given: tuple[Any, ...], named: dict[str, Any]
) -> None:
    """For a call of this method of the pattern. A wrong call is left to raise its own error."""
    arguments = dict(zip(_PARAMETERS.get(method, ("string", "pos", "endpos")), given, strict=False)) | named
    try:
        program = meter.run_uncounted(lambda: _program_of(pattern))
    except NotImplementedError:
        meter.functions.reached.uncounted.add(BACKREFERENCES)
        return
    text = arguments.get("string")
    is_text = isinstance(text, str if isinstance(pattern.pattern, str) else bytes | bytearray)
    if not program or text is None or not is_text:
        return
    position = max(arguments.get("pos", 0), 0)
    end = min(arguments.get("endpos", len(text)), len(text))
    if method in ("match", "fullmatch"):
        _match(program, text, position, end, to_the_end=method == "fullmatch")
        return
    matches_left = 1 if method == "search" else arguments.get("count") or arguments.get("maxsplit") or -1
    while position <= end and matches_left:
        matched_to = _match(program, text, position, end)
        matches_left -= matched_to is not None
        position = max(matched_to or 0, position + 1)


@lru_cache(256)
def _program_of(pattern: re.Pattern[Any]) -> Program:
    """None if it repeats nothing many times, so that a try at one position takes a constant time."""
    tree = _parser.parse(pattern.pattern, pattern.flags & ~re.DEBUG)
    if not _has_a_loop(tree):
        return None
    if any(name.startswith("GROUPREF") for name, _ in _walk(tree)):
        raise NotImplementedError
    return _compile(tree, tree.state, None)


def _walk(tree: Any) -> Iterator[tuple[str, Any]]:
    """The name and the operands of each node."""
    if isinstance(tree, _parser.SubPattern):
        for operation, operands in tree:
            yield str(operation), operands
            yield from _walk(operands)
    elif isinstance(tree, tuple | list):
        for part in tree:
            yield from _walk(part)


def _has_a_loop(tree: Any) -> bool:
    return any(name.endswith("REPEAT") and operands[1] > _FEW_REPEATS for name, operands in _walk(tree))


def _compile(nodes: Any, state: Any, rest: Program) -> Program:
    for node in reversed(list(nodes)):
        name, operands, alone = str(node[0]), node[1], _parser.SubPattern(state, [node])
        shortest, longest = alone.getwidth()
        if shortest == longest and not _has_a_loop(alone):
            rest = "fixed", _compiler.compile(alone).match, rest
        elif name == "SUBPATTERN":
            inner = copy.copy(state)
            inner.flags = _compiler._combine_flags(state.flags, *operands[1:3])
            rest = _compile(operands[3], inner, rest)
        elif name == "BRANCH":
            rest = "branch", [_compile(it, state, rest) for it in reversed(operands[1])], None
        elif name in ("ASSERT", "ASSERT_NOT"):
            rest = "ahead", (_compile(operands[1], state, None), name == "ASSERT"), rest
        elif name == "ATOMIC_GROUP":
            rest = "atomic", _compile(operands, state, None), rest
        elif name == "POSSESSIVE_REPEAT":
            rest = "atomic", _compile([(_parser.MAX_REPEAT, operands)], state, None), rest
        elif name == "MAX_REPEAT" and operands[2].getwidth() == (1, 1) and not _has_a_loop(operands[2]):
            rest = "run", (_compiler.compile(alone).match, operands[0]), rest
        else:
            least, most, body = operands
            rest = "repeat", (_compile(body, state, None), least, most, name == "MAX_REPEAT", -1), rest
    return rest


def _match(program: Program, text: Any, position: int, end: int, *, to_the_end: bool = False) -> int | None:
    """Where the match ends, if there is one."""
    # Each choice that is left has a program, the programs to return to after it, and a range of positions.
    choices: list[tuple[Program, Any, int, int]] = [(program, None, position, position)]
    while choices:
        program, after, lowest, position = choices.pop()
        if lowest < position:
            choices.append((program, after, lowest, position - 1))
        while next(meter.ticks):
            if not program and after:
                program, after = after
            if not program:
                if position == end or not to_the_end:
                    return position
                break
            operation, operands, program = program
            if operation == "fixed":
                if not (found := operands(text, position, end)):
                    break
                position = found.end()
            elif operation == "run":  # of single characters, greedily
                if found := operands[0](text, position, end):
                    meter.charge(found.end() - position)
                    choices.append((program, after, position + operands[1], found.end()))
                break
            elif operation == "branch":
                choices += [(it, after, position, position) for it in operands]
                break
            elif operation == "ahead":
                if (_match(operands[0], text, position, end) is not None) != operands[1]:
                    break
            elif operation == "atomic":
                if (matched_to := _match(operands, text, position, end)) is None:
                    break
                position = matched_to
            else:
                choices += _choices_of_a_repeat(operands, program, after, position)
                break
    return None


def _choices_of_a_repeat(repeat: Any, rest: Program, after: Any, position: int) -> list[Any]:
    """To go round once more, or to leave. The one to try first comes last."""
    body, least, most, is_greedy, last_position = repeat
    next_round = "repeat", (body, least - 1, most - 1, is_greedy, position), rest
    again, leave = (body, (next_round, after), position, position), (rest, after, position, position)
    if least > 0:
        return [again]
    if most <= 0 or position == last_position:  # a round that matched nothing is the last
        return [leave]
    return [leave, again] if is_greedy else [again, leave]
