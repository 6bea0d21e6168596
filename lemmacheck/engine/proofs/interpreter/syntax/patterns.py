"""`match` and its patterns, as PEP 634 defines them."""

import ast
from collections.abc import Callable
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations, tables
from lemmacheck.engine.proofs.interpreter.frames import Execute, Frame, Signal
from lemmacheck.engine.proofs.interpreter.operations import binary, is_identical, is_true
from lemmacheck.engine.proofs.interpreter.scopes import Scope
from lemmacheck.engine.proofs.interpreter.syntax.displays import compile_items
from lemmacheck.engine.proofs.interpreter.syntax.expressions import compile_expression, compile_test
from lemmacheck.engine.proofs.interpreter.syntax.statements import compile_block, compile_statement
from lemmacheck.engine.proofs.symbolic import heap, merging
from lemmacheck.engine.proofs.symbolic.classes import MISSING
from lemmacheck.engine.proofs.symbolic.values import kind_of

# It says whether the subject matches, and adds to the names that are bound if the whole pattern does.
Matcher = Callable[[Frame, Any, dict[str, Any]], bool]

_IS_SEQUENCE, _IS_MAPPING = 1 << 5, 1 << 6  # in `type.__flags__`
_MATCH_THEMSELVES = (bool, bytearray, bytes, dict, float, frozenset, int, list, set, str, tuple)


@compile_statement.register
def _match(node: ast.Match, scope: Scope) -> Execute:
    choose, bodies = compile_cases(node, scope), [compile_block(case.body, scope) for case in node.cases]

    def run(frame: Frame) -> Signal:
        place = choose(frame)
        return None if place is None else bodies[place](frame)

    return lambda frame: merging.run_merged(node, lambda: run(frame), frame)


def compile_cases(node: ast.Match, scope: Scope) -> Callable[[Frame], int | None]:
    """The closure gives the place of the first case that matches, and binds its names."""
    evaluate = compile_expression(node.subject, scope)
    cases = [
        (_compile_pattern(it.pattern, scope), it.guard and compile_test(it.guard, scope)) for it in node.cases
    ]

    def choose(frame: Frame) -> int | None:
        subject = evaluate(frame)
        for place, (matches, guard) in enumerate(cases):
            if matches(frame, subject, bound := dict[str, Any]()):
                for name, value in bound.items():
                    frame.write(name, value)
                if not guard or frame.path.decide(guard(frame)):
                    return place
        return None

    return choose


def _compile_pattern(node: ast.pattern, scope: Scope) -> Matcher:
    match node:
        case ast.MatchValue():
            value = compile_expression(node.value, scope)
            return lambda frame, subject, bound: is_true(binary("eq", subject, value(frame)))
        case ast.MatchSingleton():
            return lambda frame, subject, bound: is_true(is_identical(subject, node.value))
        case ast.MatchOr():
            choices = [_compile_pattern(it, scope) for it in node.patterns]
            return lambda frame, subject, bound: any(matches(frame, subject, bound) for matches in choices)
        case ast.MatchSequence():
            return _sequence(node, scope)
        case ast.MatchMapping():
            return _mapping(node, scope)
        case ast.MatchClass():
            return _instance(node, scope)
    assert isinstance(node, ast.MatchAs | ast.MatchStar)
    inner = _compile_pattern(node.pattern, scope) if isinstance(node, ast.MatchAs) and node.pattern else None

    def capture(frame: Frame, subject: Any, bound: dict[str, Any]) -> bool:
        if node.name:
            bound[node.name] = subject
        return inner is None or inner(frame, subject, bound)

    return capture


def _all_match(frame: Frame, matchers: list[Matcher], values: list[Any], bound: dict[str, Any]) -> bool:
    return all(matches(frame, value, bound) for matches, value in zip(matchers, values, strict=True))


def _is_wildcard(node: ast.pattern) -> bool:
    return isinstance(node, ast.MatchAs | ast.MatchStar) and node.name is None


def _sequence(node: ast.MatchSequence, scope: Scope) -> Matcher:
    parts = [_compile_pattern(it, scope) for it in node.patterns]
    star = next((place for place, it in enumerate(node.patterns) if isinstance(it, ast.MatchStar)), None)
    skips_the_middle = star is not None and _is_wildcard(node.patterns[star])

    def matches(frame: Frame, subject: Any, bound: dict[str, Any]) -> bool:
        if not kind_of(subject).__flags__ & _IS_SEQUENCE:
            return False
        if skips_the_middle and len(parts) == 1:
            return True
        length = operations.call(len, subject)
        if not (length == len(parts) if star is None else length >= len(parts) - 1):
            return False
        if not skips_the_middle and not all(map(_is_wildcard, node.patterns)):
            return _all_match(frame, parts, operations.unpack(subject, len(parts), star), bound)
        # Python reads only the items that are wanted, and by their places.
        for at, pattern in enumerate(node.patterns):
            index = at if at < (star or 0) else length - len(parts) + at
            if not _is_wildcard(pattern) and not parts[at](frame, operations.get_item(subject, index), bound):
                return False
        return True

    return matches


def _mapping(node: ast.MatchMapping, scope: Scope) -> Matcher:
    keys, parts = compile_items(node.keys, scope), [_compile_pattern(it, scope) for it in node.patterns]

    def matches(frame: Frame, subject: Any, bound: dict[str, Any]) -> bool:
        if not kind_of(subject).__flags__ & _IS_MAPPING:
            return False
        if parts and operations.call(len, subject) < len(parts):
            return False
        wanted, values = keys(frame), []
        for place, key in enumerate(wanted):
            if is_true(operations.contains(wanted[:place], key)):
                raise ValueError("mapping pattern checks a key twice")
            if (value := operations.call_attribute(subject, "get", key, MISSING)) is MISSING:
                return False
            values.append(value)
        if node.rest:
            rest = bound[node.rest] = heap.note_new(dict[Any, Any]())
            for entry in tables.entries(subject):
                tables.store(rest, *entry)
            for key in wanted:
                operations.delete_item(rest, key)
        return _all_match(frame, parts, values, bound)

    return matches


def _instance(node: ast.MatchClass, scope: Scope) -> Matcher:
    evaluate, count = compile_expression(node.cls, scope), len(node.patterns)
    parts = [_compile_pattern(it, scope) for it in (*node.patterns, *node.kwd_patterns)]

    def matches(frame: Frame, subject: Any, bound: dict[str, Any]) -> bool:
        if not isinstance(kind := evaluate(frame), type):
            raise TypeError("called match pattern must be a class")
        if not is_true(operations.call(isinstance, subject, kind)):
            return False
        # The empty name stands for the subject itself, as in `int(x)`.
        names = getattr(kind, "__match_args__", ("",) if issubclass(kind, _MATCH_THEMSELVES) else ())
        if count and (type(names) is not tuple or not all(type(it) is str for it in names[:count])):
            raise TypeError(f"{kind.__name__}.__match_args__ must be a tuple of strings")
        wanted = [*names[:count], *node.kwd_attrs]
        if len(names) < count or len(set(wanted)) < len(wanted):
            raise TypeError(f"{kind.__name__}() does not accept these sub-patterns")
        try:
            values = [operations.get_attribute(subject, name) if name else subject for name in wanted]
        except AttributeError:
            return False
        return _all_match(frame, parts, values, bound)

    return matches
