"""Comprehensions. `[…]` is `list` of a generator expression, so a model can take it whole."""

import ast
import inspect
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from types import BuiltinFunctionType, MethodType
from typing import Any

from lemmacheck.engine.proofs.interpreter import expressions, generators, operations, rounds
from lemmacheck.engine.proofs.interpreter.frames import Assign, Evaluate, Frame
from lemmacheck.engine.proofs.interpreter.scopes import Scope
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic import classes, heap, merging
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL
from lemmacheck.engine.proofs.symbolic.values import VIEWS, is_symbolic
from lemmacheck.engine.proofs.unknowns import Unknowns

_COLLECTORS = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}
_CONTAINERS = (list, tuple, range, str, bytes, dict, set, frozenset, *VIEWS)
_PAIR_UP = ("enumerate", "pairwise", "reversed", "zip")


@dataclass
class Clause:
    """One `for`, with the `if`s that follow it."""

    node: ast.comprehension
    iterable: Evaluate  # that of the first clause is evaluated outside, and is not asked again
    assign: Assign
    conditions: list[Callable[[Frame], Formula]]


@dataclass
class Comprehension:
    node: Any
    clauses: list[Clause]
    element: Evaluate
    frame: Frame
    iterable: Any  # the value of the first clause's
    iterator: Any  # over it, unless it is symbolic
    is_inert: bool  # whether to draw on it further than Python would has no effect
    rows: rounds.Rows | None
    generator: Any = None

    def items(self, level: int = 0) -> Iterator[Any]:
        frame, clause = self.frame, self.clauses[level]
        path, is_last = frame.path, level == len(self.clauses) - 1
        with generators.carrying:
            for item in generators.drawing_on(self._iterator(level)[0]):
                path.step()
                clause.assign(frame, item)
                for condition in clause.conditions:
                    if not path.decide(condition(frame)):
                        break
                else:
                    if is_last:
                        yield self.element(frame)
                    else:
                        yield from self.items(level + 1)

    def _iterator(self, level: int) -> tuple[Any, bool]:
        if level == 0:
            return self.iterator or operations.iterator_of(self.iterable), self.is_inert
        clause = self.clauses[level]
        iterable, is_inert, _ = evaluated(clause.node.iter, clause.iterable, self.frame)
        return operations.iterator_of(iterable), is_inert

    def fold(self, total: Any, step: Callable[[Any, Any], Any], goes_on: Callable[[Any], Formula]) -> Any:
        """`total = step(total, element)` while `goes_on(total)`, with the paths merged at each item."""
        frame, path = self.frame, self.frame.path
        self.generator.close()
        frame.caller, path.position = path.position, frame
        try:
            return self._folded(0, total, step, goes_on)
        except StopIteration as error:
            raise RuntimeError("generator raised StopIteration") from error
        finally:
            path.position = frame.caller

    def collected(self) -> Any:
        """A list with a filter, with its paths merged after each item. `NO_MODEL` if that does not apply."""
        frame, path, clause = self.frame, self.frame.path, self.clauses[0]
        if self.clauses[1:] or not clause.conditions or not isinstance(self.node, ast.ListComp):
            return NO_MODEL
        if (rows := rounds.rows_of(frame, self.iterable, self.rows)) is None:
            return NO_MODEL
        result: list[Any] = heap.note_new([])

        def run(item: Any) -> None:
            clause.assign(frame, item)
            for condition in clause.conditions:
                if not path.decide(condition(frame)):
                    return
            operations.call(list.append, result, self.element(frame))

        frame.caller, path.position = path.position, frame
        try:
            rounds.each_row(self.node, frame, rows, run)
        finally:
            path.position = frame.caller
        return result

    def _folded(self, level: int, total: Any, step: Any, goes_on: Any) -> Any:
        frame, path, clause = self.frame, self.frame.path, self.clauses[level]
        guarded = self.iterable.guarded_items() if level == 0 and is_symbolic(self.iterable) else None

        def filtered(total: Any, place: int) -> Any:
            if place < len(clause.conditions):
                site, passes = clause.node.ifs[place], clause.conditions[place](frame)
                return merging.either(site, passes, lambda: filtered(total, place + 1), lambda: total, frame)
            if level + 1 < len(self.clauses):
                return self._folded(level + 1, total, step, goes_on)
            return step(total, self.element(frame))

        def with_item(total: Any, item: Any, guard: Formula = True) -> Any:
            def run() -> Any:
                clause.assign(frame, item)
                return filtered(total, 0)

            is_run = path.smt.all([goes_on(total), guard])
            return merging.either(clause.node, is_run, run, lambda: total, frame)

        if guarded is not None:
            for guard, item in guarded:
                path.step()
                total = with_item(total, item, guard)
            return total
        iterator, is_inert = self._iterator(level)
        items = generators.drawing_on(iterator)
        while goes_on(total) is not False and (is_inert or path.decide(goes_on(total))):
            try:
                item = next(items, operations.MISSING)
            except Exception:
                if path.decide(goes_on(total)):
                    raise
                break
            if item is operations.MISSING:
                break
            path.step()
            total = with_item(total, item)
        return total


def evaluated(node: ast.expr, evaluate: Evaluate, frame: Frame) -> tuple[Any, bool, rounds.Rows | None]:
    """The iterable of a `for`, whether it is inert, and the rows of a `zip` that nothing else holds."""
    path = frame.path
    path.notes.pop(_PAIR_UP, None)
    steps, iterable = path.steps, evaluate(frame)
    if is_container(iterable):
        return iterable, True, None
    latest, rows = path.notes.get(_PAIR_UP, (None, None))
    is_private = isinstance(node, ast.Call) and path.steps == steps and latest is iterable
    return iterable, is_private, rows if is_private else None


def is_container(value: Any) -> bool:
    return type(value) in _CONTAINERS or is_symbolic(value)


def note_inert(iterator: Any, rows: rounds.Rows | None) -> Any:
    """For one that has just been made, and only pairs up the items of containers."""
    current.path.notes[_PAIR_UP] = iterator, rows
    return iterator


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


def handed_over(generator: Any, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """A call whose first argument is written as a generator expression."""
    notes = current.path.notes
    parts = notes.pop((Comprehension, id(generator)))
    outer, notes[Comprehension] = notes.get(Comprehension), parts if _keeps_it_private(function) else None
    try:
        return operations.apply(function, arguments, keywords)
    finally:
        notes[Comprehension] = outer


def _keeps_it_private(function: Any) -> bool:
    if type(function) is MethodType:
        return isinstance(function.__self__, Unknowns)
    return type(function) is BuiltinFunctionType or (
        type(function) is type and not classes.is_written_in_python(function)
    )


def compiled(node: Any, scope: Scope) -> Evaluate:
    inner, collector = scope.children[node], _COLLECTORS.get(type(node))
    if any(it.is_async for it in node.generators) or any(isinstance(it, ast.Await) for it in inner.nodes):
        return expressions.refusing("an asynchronous comprehension is not modelled")
    clauses = [
        Clause(
            it,
            expressions.compiled(it.iter, inner if place else scope),
            expressions.target(it.target, inner),
            [expressions.test(condition, inner) for condition in it.ifs],
        )
        for place, it in enumerate(node.generators)
    ]
    result = ast.Tuple([node.key, node.value], ast.Load()) if collector is dict else node.elt
    element = expressions.compiled(result, inner)

    def run(outer: Frame) -> Any:
        iterable, is_inert, rows = evaluated(clauses[0].node.iter, clauses[0].iterable, outer)
        iterator = None if is_symbolic(iterable) else operations.iterator_of(iterable)
        frame = outer.inner(inner, outer.name)
        parts = Comprehension(node, clauses, element, frame, iterable, iterator, is_inert, rows)
        items: Generator[Any, Any, Any] = parts.items()  # type: ignore[assignment]
        generator = parts.generator = generators.driven(frame, items, carries=collector is not None)
        outer.path.notes[Comprehension, id(generator)] = parts
        if collector is None:
            return generator
        try:
            return handed_over(generator, collector, (generator,), {})
        except generators.Carried as carried:
            error = carried.error
        raise error

    return run
