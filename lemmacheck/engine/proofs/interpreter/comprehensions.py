"""A comprehension that has been evaluated, but has not begun.

`[x for …]` is run as `list(x for …)`. Drawing the items from a generator would fork the path at each `if`,
and the paths through a generator are not merged. So where a comprehension is written as the argument of a
built-in, its model can ask for the parts with `comprehension_of`, and run them as a loop.
"""

import ast
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import BuiltinFunctionType, MethodType
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations, rounds
from lemmacheck.engine.proofs.interpreter.errors import CarryStopIteration
from lemmacheck.engine.proofs.interpreter.frames import Assign, Evaluate, Frame, Test
from lemmacheck.engine.proofs.interpreter.generators import Steps, make_generator
from lemmacheck.engine.proofs.interpreter.rounds import LoopSource
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import heap, merging
from lemmacheck.engine.proofs.symbolic.classes import MISSING, is_written_in_python
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL
from lemmacheck.engine.proofs.symbolic.values import is_symbolic
from lemmacheck.engine.proofs.unknowns import Unknowns


@dataclass
class Clause:
    """One `for`, with the `if`s that follow it."""

    node: ast.comprehension
    source: Callable[[Frame], LoopSource]  # that of the first clause is evaluated once, in the outer frame
    assign: Assign
    conditions: list[Test]

    def iterable(self, frame: Frame) -> Any:
        return self.source(frame).iterable

    def takes(self, frame: Frame, item: Any) -> bool:
        """Assigns the item, and says whether it passes each `if`. That may fork the path."""
        self.assign(frame, item)
        for condition in self.conditions:  # noqa: SIM110 (a StopIteration must get out)
            if not frame.path.decide(condition(frame)):
                return False
        return True


class Comprehension:
    def __init__(self, node: Any, clauses: list[Clause], element: Evaluate, outer: Frame) -> None:
        self.node, self.clauses, self.element = node, clauses, element
        self._source = clauses[0].source(outer)
        self.iterable, self.is_inert, _ = self._source
        self.iterator = None if is_symbolic(self.iterable) else operations.iterator_of(self.iterable)
        self.frame = outer.inner(outer.scope.children[node], outer.name)
        is_generator = isinstance(node, ast.GeneratorExp)
        self.generator = make_generator(self.frame, self._elements(0), keeps_carrying=not is_generator)

    def pass_to(self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Calls the function with the generator, and then the arguments."""
        notes = current.path.notes
        outer, notes[Comprehension] = (
            notes.get(Comprehension),
            self if _shares_no_argument(function) else None,
        )
        try:
            return operations.apply(function, (self.generator, *arguments), keywords)
        finally:
            notes[Comprehension] = outer

    def open(self, level: int) -> tuple[Any, bool]:
        """An iterator over the items of a clause, and whether it is inert."""
        if level == 0 and self.iterator is not None:
            return self.iterator, self.is_inert
        source = self.clauses[level].source(self.frame) if level else self._source
        return operations.iterator_of(source.iterable), source.is_inert

    def _elements(self, level: int) -> Steps:
        frame, clause = self.frame, self.clauses[level]
        with CarryStopIteration():
            for item in operations.draw_lazily(self.open(level)[0]):
                frame.path.step()
                if not clause.takes(frame, item):
                    continue
                if level + 1 < len(self.clauses):
                    yield from self._elements(level + 1)
                else:
                    yield self.element(frame)

    def filtered_list(self) -> Any:
        """For `[… for … if …]`, with a path for each length of the list. For any other, `NO_MODEL`."""
        frame, clause = self.frame, self.clauses[0]
        is_a_filter = isinstance(self.node, ast.ListComp) and len(self.clauses) == 1 and clause.conditions
        if not is_a_filter or (items := self._source.indexed()) is None:
            return NO_MODEL
        result: list[Any] = heap.note_new([])

        def run_round(item: Any) -> None:
            if clause.takes(frame, item):
                operations.call(list.append, result, self.element(frame))

        frame.run(rounds.run_for_each, self.node, frame, items, run_round)
        return result

    def fold(self, total: Any, step: Callable[[Any, Any], Any], goes_on: Callable[[Any], Formula]) -> Any:
        """`total = step(total, element)` while `goes_on(total)`, with the paths merged at each item."""
        self.generator.close()
        try:
            return self.frame.run(_Fold(self, step, goes_on).over_clause, 0, total)
        except StopIteration as error:
            raise RuntimeError("generator raised StopIteration") from error


@dataclass
class _Fold:
    parts: Comprehension
    step: Callable[[Any, Any], Any]
    goes_on: Callable[[Any], Formula]

    def over_clause(self, level: int, total: Any) -> Any:
        path, iterable = current.path, self.parts.iterable
        if level == 0 and is_symbolic(iterable) and (guarded := iterable.guarded_items()) is not None:
            for guard, item in guarded:
                total = self._with_item(level, total, item, guard)
            return total
        iterator, is_inert = self.parts.open(level)
        items = operations.draw_lazily(iterator)
        # An inert iterator is drawn on to its end, which needs no fork on where Python would stop.
        while self.goes_on(total) is not False and (is_inert or path.decide(self.goes_on(total))):
            try:
                item = next(items, MISSING)
            except Exception:
                if path.decide(self.goes_on(total)):
                    raise
                break
            if item is MISSING:
                break
            total = self._with_item(level, total, item, True)
        return total

    def _with_item(self, level: int, total: Any, item: Any, guard: Formula) -> Any:
        frame, clause = self.parts.frame, self.parts.clauses[level]

        def run() -> Any:
            clause.assign(frame, item)
            return self._from_condition(level, 0, total)

        frame.path.step()
        is_run = frame.path.smt.all([self.goes_on(total), guard])
        return merging.run_if(clause.node, is_run, run, lambda: total, frame)

    def _from_condition(self, level: int, place: int, total: Any) -> Any:
        frame, clause = self.parts.frame, self.parts.clauses[level]

        def run_rest() -> Any:
            return self._from_condition(level, place + 1, total)

        if place < len(clause.conditions):
            passes = clause.conditions[place](frame)
            return merging.run_if(clause.node.ifs[place], passes, run_rest, lambda: total, frame)
        if level + 1 < len(self.parts.clauses):
            return self.over_clause(level + 1, total)
        return self.step(total, self.parts.element(frame))


def comprehension_of(value: Any) -> Comprehension | None:
    """The parts of a comprehension that has not begun, if only the function that is being called has it."""
    found: Comprehension | None = current.path.notes.get(Comprehension)
    if (
        found is None
        or found.generator is not value
        or inspect.getgeneratorstate(value) != inspect.GEN_CREATED
    ):
        return None
    heap.before_lasting_write(value)
    return found


def _shares_no_argument(function: Any) -> bool:
    """Whether it is compiled, or a method of `unknown`, so that no code of the user's gets the generator."""
    if type(function) is MethodType:
        return isinstance(function.__self__, Unknowns)
    return type(function) is BuiltinFunctionType or (
        type(function) is type and not is_written_in_python(function)
    )
