"""Looks for a small input on which a surviving mutant does something else than the code.

Each case of a claim runs twice, on the mutant and on the code. A tracer notes every call that enters the code
from outside: its arguments, what it returns or raises, and its arguments afterwards. A case whose notes
differ counts as a failure, so the claim's own search shrinks it.
"""

import dis
import inspect
import os
import re
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import cache
from types import FrameType
from typing import Any

from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.display import to_report_data
from lemmacheck.engine.exceptions import Refutation
from lemmacheck.engine.results import Evidence
from lemmacheck.strength.report import Finding
from lemmacheck.strength.trial import RunClaim, Stop, TimedWatcher, Witness

_CASES_TRIED = 120  # for one mutant, over all its claims
_CASES_TO_SHRINK = 60
_MOST_CHARACTERS = 50_000  # of arguments noted, for one claim
_DEEPEST_SHOWN = 6
_LARGE_CONSTANT = 20
_CHARACTERS_SHOWN = 90
_CHARACTERS_BEFORE = 30  # the first that differs
_NORMAL_EXITS = {code for name, code in dis.opmap.items() if name.startswith(("RETURN_", "YIELD_", "RESUME"))}
_CONTAINERS: dict[Any, str] = {list: "[{}]", tuple: "({})", set: "set([{}])", frozenset: "frozenset([{}])"}
_real_path = cache(os.path.realpath)


@dataclass
class _Call:
    """Values are as `shown` gives them."""

    function: str
    before: dict[str, str]  # its arguments
    ending: str = ""  # what it returns or raises
    after: dict[str, str] = field(default_factory=dict)
    as_data: dict[str, Any] = field(default_factory=dict, compare=False)  # only if it is to be reported

    @property
    def size(self) -> int:
        return sum(map(len, self.before.values()))

    def told_from(self, other: "_Call") -> str:
        """Just what it does differently."""
        words = _where_it_differs(self.ending, other.ending, keeps=len("returns "))
        for name, value in self.after.items():
            if value != (others := other.after.get(name, "")):
                words += f", and leaves {name} as {_where_it_differs(value, others)}"
        return words

    def __str__(self) -> str:
        values = (f"{name}={_cut(text)}" for name, text in self.before.items())
        return f"{self.function}({', '.join(values)})"


def _cut(text: str) -> str:
    return text if len(text) <= _CHARACTERS_SHOWN else f"{text[:_CHARACTERS_SHOWN]}…"


def _where_it_differs(text: str, other: str, keeps: int = 0) -> str:
    common = len(os.path.commonprefix([text, other]))  # noqa: RUF071 (they are no paths)
    if text != other and common > _CHARACTERS_SHOWN - _CHARACTERS_BEFORE:
        text = f"{text[:keeps]}…{text[common - _CHARACTERS_BEFORE :]}"
    return _cut(text)


def difference(
    witnesses: Sequence[Witness],
    run_claim: RunClaim,
    files: Collection[str],
    unmutated: Callable[[], AbstractContextManager[None]],
    on_each: Callable[[Finding], None],
) -> None:
    """`on_each` hears of ever smaller ones. Inside `unmutated()` the code runs as it is written."""
    cases_left = _CASES_TRIED
    for place, witness in enumerate(witnesses):
        share = max(cases_left // min(len(witnesses) - place, 3), 1)
        watcher = _Comparer(witness, files, unmutated, on_each, share)
        with suppress(Stop):
            # Evenly spread, and still the cheapest first.
            run_claim(witness.claim, watcher, "kept", witness.cases[:: len(witness.cases) // share + 1])
            if witness.has_a_rest and not watcher.has_found:
                run_claim(witness.claim, watcher, "rest")
        cases_left -= watcher.cases
        if watcher.has_found or cases_left <= 0:
            return


class _Comparer(TimedWatcher):
    def __init__(
        self,
        witness: Witness,
        files: Collection[str],
        unmutated: Callable[[], AbstractContextManager[None]],
        on_each: Callable[[Finding], None],
        most_cases: int,
    ) -> None:
        super().__init__(witness)
        self._files, self._unmutated, self._on_each, self._most_cases = files, unmutated, on_each, most_cases
        self.cases, self.has_found, self._smallest = 0, False, 0
        self._characters = 0

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        if case.check.kind.name not in ("search", "exhaustive"):
            return Judgement()
        self.cases += 1
        if self.cases > self._most_cases or self._characters > _MOST_CHARACTERS:
            raise Stop
        judgement, mutants = self._observed(case, so_far)
        if judgement.status != "passed":  # an input outside the premise tells the user nothing
            return judgement
        self._characters += sum(call.size for call in mutants)
        with self._unmutated():
            codes = self._observed(case.again(), so_far)[1]
            place = _first_difference(codes, mutants)
            if place is None:
                return judgement
            again = self._observed(case.again(), so_far, with_arguments=True)[1]
        if again != codes:  # as with a clock
            return judgement
        code, mutant = again[place], mutants[place]
        if not self.has_found:
            self._most_cases = self.cases + _CASES_TO_SHRINK
        if not self.has_found or code.size <= self._smallest:
            self.has_found, self._smallest = True, code.size
            self._on_each(
                {
                    "differs_on": code.as_data,
                    "call": str(code),
                    "code_does": code.told_from(mutant),
                    "mutant_does": mutant.told_from(code),
                    "returns_the_same": code.ending == mutant.ending,
                }
            )
        return Judgement("refuted", error=Refutation("the mutant differs"))

    def _observed(
        self, case: CaseRun, so_far: Evidence, *, with_arguments: bool = False
    ) -> tuple[Judgement, list[_Call]]:
        log = _CallLog(self._files, case, with_arguments)
        case.is_fast = False  # both runs must get the same random numbers
        sys.settrace(log.on_call)
        try:
            return super().judge(case, so_far), log.calls
        finally:
            sys.settrace(None)


def _first_difference(codes: list[_Call], mutants: list[_Call]) -> int | None:
    for place, (code, mutant) in enumerate(zip(codes, mutants, strict=False)):
        if (code.function, code.before) != (mutant.function, mutant.before):
            return None
        if code != mutant:
            return place
    return None


class _CallLog:
    def __init__(self, files: Collection[str], case: CaseRun, with_arguments: bool) -> None:
        self._files, self._with_arguments = files, with_arguments
        self._check = getattr(inspect.unwrap(case.check.function), "__qualname__", "")
        self._is_inside = False
        self.calls: list[_Call] = []

    def on_call(self, frame: FrameType, event: str, _: object) -> Any:
        code = frame.f_code
        if self._is_inside or _real_path(code.co_filename) not in self._files:
            return None
        if code.co_qualname.partition(".<locals>")[0] == self._check:  # the claim is in the code's own file
            return None
        self._is_inside, frame.f_trace_lines = True, False
        signature = inspect.getargs(code)
        names = [*signature.args, *filter(None, [signature.varargs, signature.varkw])]
        values = frame.f_locals
        arguments = {name: values[name] for name in names if name in values}
        call = _Call(code.co_qualname, {name: shown(value) for name, value in arguments.items()})
        if self._with_arguments:
            call.as_data = {name: to_report_data(value) for name, value in arguments.items()}
        self.calls.append(call)
        raised = ""

        def on_event(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal raised
            if event == "exception":
                raised = value[0].__name__
            elif event == "return":
                has_raised = raised and code.co_code[frame.f_lasti] not in _NORMAL_EXITS
                call.ending = f"raises {raised}" if has_raised else f"returns {shown(value)}"
                call.after = {name: shown(argument) for name, argument in arguments.items()}
                self._is_inside = False
            return on_event

        return on_event


def shown(value: Any, depth: int = _DEEPEST_SHOWN, seen: set[int] | None = None) -> str:
    """Like `repr`, but with no address, and an object by its attributes: its own `repr` may be the mutant."""
    kind = type(value)
    if kind in (int, float, str, bytes, bool) or value is None:
        return hex(value) if kind is int and value.bit_length() > 10_000 else repr(value)
    seen = set() if seen is None else seen  # the objects, which may refer to one another
    if not depth or id(value) in seen:
        return "…"
    if kind is frozenset and len(value) > _LARGE_CONSTANT:  # such as a default value, met at every call
        return f"frozenset({len(value)} items, hash {hash(value)})"
    if isinstance(value, dict):
        items = (
            f"{shown(key, depth - 1, seen)}: {shown(item, depth - 1, seen)}"
            for key, item in dict.items(value)
        )
        return f"{{{', '.join(items)}}}"
    for container, form in _CONTAINERS.items():
        if isinstance(value, container):
            parts = [shown(item, depth - 1, seen) for item in container.__iter__(value)]
            inside = ", ".join(sorted(parts) if container in (set, frozenset) else parts)
            return form.format(f"{inside}," if container is tuple and len(parts) == 1 else inside)
    if isinstance(value, type) or inspect.isroutine(value) or inspect.ismodule(value):
        return str(getattr(value, "__name__", kind.__name__))
    with suppress(Exception):
        state = object.__getstate__(value)
        fields = {**(state[0] or {}), **state[1]} if isinstance(state, tuple) else state
        if isinstance(fields, dict) and kind.__module__.partition(".")[0] not in sys.stdlib_module_names:
            seen.add(id(value))
            inside = ", ".join(f"{name}={shown(part, depth - 1, seen)}" for name, part in fields.items())
            return f"{kind.__name__}({inside})"
    with suppress(Exception):
        return re.sub(r" at 0x\w+", "", repr(value))
    return kind.__name__
