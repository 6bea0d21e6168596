"""Models of `re`, for a plain pattern and symbolic text. `backtracking` finds the places."""

import operator
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from types import FunctionType, MethodType
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each, try_models
from lemmacheck.engine.proofs.symbolic.values import Symbolic, concretise, is_symbolic, kind_of
from lemmacheck.engine.proofs.text.models.backtracking import UNSET, Matcher, MatchState
from lemmacheck.engine.proofs.text.rows import Row
from lemmacheck.engine.proofs.text.strings import as_size, concatenate, make_string, row_of

_PLACEHOLDER = 0x10F000  # characters from here on stand for the groups in a template


class _Subject:
    """A pattern and the text that it is run on. Each length of the text gets a path of its own."""

    def __init__(
        self, pattern: re.Pattern[Any], string: Any, pos: Any = 0, endpos: Any = sys.maxsize
    ) -> None:
        self.pattern, self.string, self.codes = pattern, string, row_of(string).codes()
        self.pos, self.endpos = (
            min(max(as_size(operator.index(it)), 0), len(self.codes)) for it in (pos, endpos)
        )
        if self.pos > self.endpos:
            current.path.refuse("`re` with `pos` after `endpos` is not modelled on unknown text")
        self.matcher = Matcher(pattern, self.codes[: self.endpos])

    def part(self, start: int, end: int | None = None) -> Any:
        return make_string(kind_of(self.string), Row.of(self.codes[start:end]))

    def match(self, *, to_the_end: bool = False) -> "SymbolicMatch | None":
        found = self.matcher.match(self.pos, to_the_end=to_the_end)
        return found and SymbolicMatch(self, found)

    def matches(self, most: Any = 0) -> "list[SymbolicMatch]":
        return [SymbolicMatch(self, it) for it in _at_most(most, self.matcher.matches(self.pos))]


def _at_most(most: Any, matches: Iterator[Any]) -> Iterator[Any]:
    """As `re` reads a count: 0 is no limit."""
    return islice(matches, max(most, 0)) if (most := as_size(operator.index(most))) else matches


class SymbolicMatch(Symbolic):
    """An `re.Match` whose places are plain on this path, and whose text is not."""

    kind = re.Match
    modelled = frozenset(
        {"group", "groups", "groupdict", "start", "end", "span", "expand", "lastindex", "lastgroup"}
        | {"string", "re", "pos", "endpos", "regs"}
    )
    __hash__ = object.__hash__

    def __init__(self, subject: _Subject, found: MatchState) -> None:
        self._subject, self.regs, self.lastindex = subject, found.groups, found.last_group
        self.string, self.re = subject.string, subject.pattern
        self.pos, self.endpos = subject.pos, subject.endpos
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
        if _is_symbolic_literal(template, kind):
            return template
        if type(template := concretise(template, "a template")) is not kind:
            self.refuse("a template of another type")
        parts = _template_parts(self.re, template)
        return concatenate(kind, [self.__getitem__(it, kind()) if type(it) is int else it for it in parts])


def _is_symbolic_literal(template: Any, kind: type) -> bool:
    """Whether it is a symbolic template with no backslash, which stands for itself."""
    return (
        is_symbolic(template) and template.kind is kind and ("\\" if kind is str else b"\\") not in template
    )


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
    as_text = chr if type(template) is str else int.to_bytes
    return [
        it - _PLACEHOLDER if it >= _PLACEHOLDER else as_text(it) for it in map(ord, stand_in.expand(text))
    ]


@models_each(
    re.Pattern.match, re.Pattern.fullmatch, re.Pattern.search, re.Pattern.finditer, re.Pattern.findall
)
def _find(function: Any, pattern: Any, /, string: Any, pos: Any = 0, endpos: Any = sys.maxsize) -> Any:
    if not is_symbolic(string) or string.kind is not type(pattern.pattern):
        return NO_MODEL
    subject = _Subject(pattern, string, pos, endpos)
    match function.__name__:
        case "search":
            return next(iter(subject.matches(1)), None)
        case "finditer":
            return heap.note_new(heap.note_stand_in(iter(subject.matches())))
        case "findall":
            found = [it.groups(string.kind()) or (it[0],) for it in subject.matches()]
            return heap.note_new([groups if len(groups) > 1 else groups[0] for groups in found])
    return subject.match(to_the_end=function is re.Pattern.fullmatch)


@models(re.Pattern.split)
def _split(pattern: Any, /, string: Any, maxsplit: Any = 0) -> Any:
    if not is_symbolic(string) or string.kind is not type(pattern.pattern):
        return NO_MODEL
    subject, pieces, done = _Subject(pattern, string), [], 0
    for found in subject.matches(maxsplit):
        pieces += [subject.part(done, found.start()), *found.groups()]
        done = found.end()
    return heap.note_new([*pieces, subject.part(done)])


@models_each(re.Pattern.sub, re.Pattern.subn)
def _substitute(function: Any, pattern: Any, /, repl: Any, string: Any, count: Any = 0) -> Any:
    """In plain text too, if what takes the place of a match may be symbolic."""
    if (kind := kind_of(string)) is not type(pattern.pattern):
        return NO_MODEL
    is_literal = _is_symbolic_literal(repl, kind)
    if is_symbolic(string):
        if not is_literal and not callable(repl := concretise(repl, "a template")):
            pattern.sub(repl, kind())  # raises if the template is faulty
        subject = _Subject(pattern, string)
        matches, part = subject.matches(count), subject.part
    elif is_literal or type(repl) in (FunctionType, MethodType):
        matches, part = (
            list(_at_most(count, pattern.finditer(string))),
            lambda start, end=None: string[start:end],
        )
    else:
        return NO_MODEL
    pieces, done = [], 0
    for found in matches:
        new = repl if is_literal else operations.call(repl, found) if callable(repl) else found.expand(repl)
        pieces += [part(done, found.start()), kind() if new is None else new]
        done = found.end()
    result = operations.call(kind.join, kind(), [*pieces, part(done)])
    return result if function is re.Pattern.sub else (result, len(matches))


@models_each(re.match, re.fullmatch, re.search, re.finditer, re.findall, re.split, re.sub, re.subn)
def _in_the_module(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Compiles the pattern, and calls the model of its method."""
    if not any(is_symbolic(it) or callable(it) for it in (*arguments, *keywords.values())):
        return NO_MODEL
    # From Python 3.13 on, this leaves out a count and flags, which cause a warning unless they are named.
    parameters = function.__code__.co_varnames[: function.__code__.co_argcount]
    given = dict(zip(parameters, arguments, strict=False), **keywords)
    if (
        len(given) < len(arguments) + len(keywords)
        or "pattern" not in given
        or given.keys() & {"pos", "endpos"}
    ):
        return NO_MODEL
    pattern, flags = (concretise(given.pop(it, 0), "a pattern") for it in ("pattern", "flags"))
    method = getattr(re.Pattern, "match" if function is re.match else function.__name__)
    return try_models(method, re.compile(pattern, flags), **given)


@models(re.escape, arguments=1)
def _escape(text: Any) -> Any:
    if not is_symbolic(text) or text.kind is not str:
        return NO_MODEL
    return operations.call(str.translate, text, {code: re.escape(chr(code)) for code in range(128)})
