"""Models of `re`, for a plain pattern and symbolic text. `matching` finds the places."""

import inspect
import operator
import re
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from types import FunctionType, MethodType
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import Symbolic, concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.codes import are_equal, decide, is_in
from lemmacheck.engine.proofs.text.matching import UNSET, Matcher, Progress, UnsupportedPattern, tree_of
from lemmacheck.engine.proofs.text.rows import dense
from lemmacheck.engine.proofs.text.strings import joined, row_of, string
from lemmacheck.engine.proofs.text.tables import Ranges

_PLACEHOLDER = 0x10F000  # characters from here on stand for the groups in a template


class Subject:
    """A pattern and the text that it is run on."""

    def __init__(self, pattern: re.Pattern[Any], text: Any, pos: Any = 0, endpos: Any = None) -> None:
        try:
            tree_of(pattern)
        except UnsupportedPattern as feature:
            current.path.refuse(f"`re` with {feature} is not modelled on unknown text")
        self.pattern, self.text, self.codes = pattern, text, row_of(text).codes()
        bounds = (concretise(it, "a position") for it in (pos, len(self.codes) if endpos is None else endpos))
        self.pos, self.endpos = (min(max(it, 0), len(self.codes)) for it in bounds)
        if self.pos > self.endpos:
            current.path.refuse("`re` with `pos` after `endpos` is not modelled on unknown text")
        self.matcher = Matcher(pattern, self.endpos, self._is_in, self._are_equal)

    def _is_in(self, place: int, ranges: Ranges) -> bool:
        current.path.step()
        return decide(is_in(self.codes[place], ranges))

    def _are_equal(self, place: int, other: int) -> bool:
        return decide(are_equal(self.codes[place], self.codes[other]))

    def part(self, start: int, end: int | None) -> Any:
        return string(self.text.kind, dense(self.codes[start:end]))

    def matches(self, most: Any = 0) -> "list[Match]":
        found, most = self.matcher.matches(self.pos), operator.index(most)
        return [Match(self, it) for it in islice(found, max(most, 0) if most else None)]


class Match(Symbolic):
    """An `re.Match` whose places are plain on this path, and whose text is not."""

    kind = re.Match
    modelled = frozenset(
        {"group", "groups", "groupdict", "start", "end", "span", "expand", "lastindex", "lastgroup"}
        | {"string", "re", "pos", "endpos", "regs"}
    )
    __hash__ = object.__hash__

    def __init__(self, subject: Subject, found: Progress) -> None:
        self._subject, self.regs, self.lastindex = subject, found.groups, found.last_group
        self.string, self.re, self.pos, self.endpos = (
            subject.text,
            subject.pattern,
            subject.pos,
            subject.endpos,
        )
        self.lastgroup = next((name for name, it in self.re.groupindex.items() if it == self.lastindex), None)

    def sample(self) -> Any:
        return re.match("", "")

    def value_in(self, model: Model) -> Any:
        return self.re.match(self.string.value_in(model), self.start(), self.endpos)

    def truth(self) -> Formula:
        return True

    def __eq__(self, other: object) -> Any:
        return True if self is other else NotImplemented

    def __ne__(self, other: object) -> Any:
        return False if self is other else NotImplemented

    def span(self, group: Any = 0, /) -> tuple[int, int]:
        number = self.re.groupindex.get(group := concretise(group, "the name of a group"), group)
        if not hasattr(number, "__index__") or not 0 <= number < len(self.regs):
            raise IndexError("no such group")
        return self.regs[number]

    def start(self, group: Any = 0, /) -> int:
        return self.span(group)[0]

    def end(self, group: Any = 0, /) -> int:
        return self.span(group)[1]

    def __getitem__(self, group: Any, default: Any = None) -> Any:
        return default if (span := self.span(group)) == UNSET else self._subject.part(*span)

    def group(self, *groups: Any) -> Any:
        return tuple(self[it] for it in groups) if len(groups) > 1 else self[groups[0] if groups else 0]

    def groups(self, default: Any = None) -> tuple[Any, ...]:
        return tuple(self.__getitem__(number, default) for number in range(1, len(self.regs)))

    def groupdict(self, default: Any = None) -> dict[str, Any]:
        return heap.note_new({name: self.__getitem__(name, default) for name in self.re.groupindex})

    def expand(self, template: Any) -> Any:
        kind = self.string.kind
        if is_symbolic(template) and template.kind is kind and not _has_a_backslash(template):
            return template
        if type(template := concretise(template, "a template")) is not kind:
            self.refuse("a template of another type")
        parts = _template_parts(self.re, template)
        return joined(kind, [self.__getitem__(it, kind()) if type(it) is int else it for it in parts])


def _has_a_backslash(template: Any) -> bool:
    return bool(template.contains("\\" if template.kind is str else b"\\"))


@lru_cache(maxsize=64)
def _template_parts(pattern: re.Pattern[Any], template: Any) -> list[Any]:
    """Its text and the numbers of its groups, as `re` itself expands it on a stand-in for the match."""
    text = template if type(template) is str else template.decode("latin-1")
    if max(text, default="") >= chr(_PLACEHOLDER):
        current.path.refuse("a template with a character of the last private plane is not modelled")
    names = {number: f"?P<{name}>" for name, number in pattern.groupindex.items()}
    groups = "".join(f"({names.get(number, '')}.)" for number in range(1, pattern.groups + 1))
    stand_in = re.match(f".(?={groups})", "".join(chr(_PLACEHOLDER + it) for it in range(pattern.groups + 1)))
    assert stand_in
    return [
        ord(it) - _PLACEHOLDER
        if ord(it) >= _PLACEHOLDER
        else it
        if text is template
        else it.encode("latin-1")
        for it in stand_in.expand(text)
    ]


def _sub_in_plain_text(pattern: Any, repl: Any, string: Any, count: Any = 0) -> Any:
    """What takes the place of a match may still be symbolic."""
    parts: list[Any] = []

    def replacement(found: re.Match[Any]) -> Any:
        new = operations.call(repl, found) if callable(repl) else repl
        parts.append((found.span(), string[:0] if new is None else new))

    is_literal = is_symbolic(repl) and repl.kind is type(string) and not _has_a_backslash(repl)
    if not (is_literal or type(repl) in (FunctionType, MethodType)):
        return NO_MODEL
    pattern.sub(replacement, string, count=operator.index(count))
    pieces, done = [], 0
    for (start, end), new in parts:
        pieces += [string[done:start], new]
        done = end
    return operations.call(type(string).join, string[:0], [*pieces, string[done:]])


def _model(model: Callable[..., Any]) -> Callable[..., Any]:
    """Registers the model of a pattern's method, and of the function of that name in `re`."""
    name = model.__name__
    place = 1 if name.startswith("sub") else 0  # of the text among the arguments

    def on_a_pattern(pattern: Any, /, *arguments: Any, **keywords: Any) -> Any:
        text = arguments[place] if len(arguments) > place else keywords.get("string")
        if kind_of(text) is not type(pattern.pattern):
            return NO_MODEL
        if is_symbolic(text):
            return model(pattern, *arguments, **keywords)
        return _sub_in_plain_text(pattern, *arguments, **keywords) if name == "sub" else NO_MODEL

    def in_the_module(*arguments: Any, **keywords: Any) -> Any:
        if not any(is_symbolic(it) or callable(it) for it in (*arguments, *keywords.values())):
            return NO_MODEL
        given = dict(zip(parameters, arguments, strict=False), **keywords)
        if len(given) < len(arguments) + len(keywords) or not {*parameters[: place + 2]} <= given.keys():
            return NO_MODEL
        pattern, flags = (concretise(given.pop(it, 0), "a pattern") for it in ("pattern", "flags"))
        return on_a_pattern(re.compile(pattern, flags), **given)

    # Since Python 3.13, a count or flags in these three cause a warning unless they are named.
    parameters = [it for it in inspect.signature(getattr(re, name)).parameters if it != "args"]
    if sys.version_info >= (3, 13) and name in ("split", "sub", "subn"):
        parameters = parameters[: place + 2]
    models(getattr(re.Pattern, name))(on_a_pattern)
    models(getattr(re, name))(in_the_module)
    return model


@models(re.escape, arguments=1)
def escape(text: Any) -> Any:
    if not is_symbolic(text) or text.kind is not str:
        return NO_MODEL
    return operations.call(str.translate, text, {code: re.escape(chr(code)) for code in range(128)})


@_model
def match(pattern: Any, string: Any, pos: Any = 0, endpos: Any = None) -> Any:
    subject = Subject(pattern, string, pos, endpos)
    return (found := subject.matcher.match(subject.pos)) and Match(subject, found)


@_model
def fullmatch(pattern: Any, string: Any, pos: Any = 0, endpos: Any = None) -> Any:
    subject = Subject(pattern, string, pos, endpos)
    return (found := subject.matcher.match(subject.pos, to_the_end=True)) and Match(subject, found)


@_model
def search(pattern: Any, string: Any, pos: Any = 0, endpos: Any = None) -> Any:
    return next(iter(Subject(pattern, string, pos, endpos).matches(1)), None)


@_model
def finditer(pattern: Any, string: Any, pos: Any = 0, endpos: Any = None) -> Iterator[Match]:
    return heap.note_new(heap.note_stand_in(iter(Subject(pattern, string, pos, endpos).matches())))


@_model
def findall(pattern: Any, string: Any, pos: Any = 0, endpos: Any = None) -> Any:
    matches, empty = Subject(pattern, string, pos, endpos).matches(), string.kind()
    found = [it.groups(empty) or (it[0],) for it in matches]
    return heap.note_new([groups if len(groups) > 1 else groups[0] for groups in found])


@_model
def split(pattern: Any, string: Any, maxsplit: Any = 0) -> Any:
    subject, pieces, done = Subject(pattern, string), [], 0
    for found in subject.matches(maxsplit):
        pieces += [subject.part(done, found.start()), *found.groups()]
        done = found.end()
    return heap.note_new([*pieces, subject.part(done, None)])


@_model
def subn(pattern: Any, repl: Any, string: Any, count: Any = 0) -> Any:
    if is_symbolic(repl) and repl.kind is string.kind and _has_a_backslash(repl):
        repl = repl.concretise("a template")
    if not callable(repl):
        pattern.sub(repl.sample() if is_symbolic(repl) else repl, string.kind())  # raises if it is faulty
    subject, pieces, done = Subject(pattern, string), [], 0
    matches = subject.matches(count)
    for found in matches:
        new = operations.call(repl, found) if callable(repl) else found.expand(repl)
        pieces += [subject.part(done, found.start()), string.kind() if new is None else new]
        done = found.end()
    return operations.call(string.kind.join, string.kind(), [*pieces, subject.part(done, None)]), len(matches)


@_model
def sub(pattern: Any, repl: Any, string: Any, count: Any = 0) -> Any:
    return subn(pattern, repl, string, count)[0]
