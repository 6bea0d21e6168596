"""What `unknown` does for a sequence with no length, an invariant, a contract, and a mapping of sequences."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.functions import Routine, routine_of
from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.proof_state import SmallSize
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import kind_of
from lemmacheck.engine.proofs.unbounded.context import Unproved, begin, mode, the_logic
from lemmacheck.engine.proofs.unbounded.contracts import Contract
from lemmacheck.engine.proofs.unbounded.functions import Function
from lemmacheck.engine.proofs.unbounded.items import Items, SequenceOf, flattened, freeze, layout_of
from lemmacheck.engine.proofs.unbounded.layouts import Scalar, int_term, scalar
from lemmacheck.engine.proofs.unbounded.loops import Invariant
from lemmacheck.engine.proofs.unbounded.quantifiers import for_all
from lemmacheck.engine.proofs.unbounded.sequences import AnyLength, any_length, sequence
from lemmacheck.engine.proofs.unknowns import Sequences
from lemmacheck.engine.roles import Role
from lemmacheck.engine.state import active


def unknown_sequence(name: str, what: Sequences, length: Any) -> AnyLength:
    """`length` is None, or an unknown int."""
    logic, path, item = the_logic(), current.path, scalar(what.item)
    begin()
    count = path.smt.variable(f"{name}, its length", logic.int)
    array = path.smt.variable(f"{name}, its items", logic.array_sort(item.sort))
    value, bounds = logic.item(array, logic.index), []
    if what.low is not None:
        bounds.append(logic.at_most(logic.number(what.low), value))
    if what.high is not None:
        bounds.append(logic.at_most(value, logic.number(what.high)))
    mode().lengths.append(count)
    path.assume(logic.at_most(logic.zero, count))
    if length is not None:
        path.assume(logic.equal(count, logic.larger(int_term(length), logic.zero)))
    path.assume(for_all(logic, logic.index, logic.zero, count, path.smt.all(bounds)))
    return sequence(what.kind, Items(item, count, [array]))


def small_length(name: str, small: SmallSize) -> int:
    """Each length has a path of its own, the longest first."""
    smt, most = current.path.smt, small.length
    if small.lengths:
        return small.lengths.get(name, 0)
    is_length = (smt.variable(f"{name}, of length {it}", smt.sort("bool")) for it in range(most, 0, -1))
    return next((most - at for at, it in enumerate(is_length) if current.path.decide(it, asks_z3=False)), 0)


def _routine(function: Any, what: str) -> Routine:
    """Of the function, of the implementation of a role, or of what a decorator wraps."""
    if isinstance(function, Role):
        function = active.implementations.get(function.name, function.builtin)
    if not callable(function):
        raise_misuse(f"{what} is for a function, not for {function!r:.60}")
    while not inspect.isfunction(function := inspect.unwrap(function)):
        inner = next(
            (getattr(function, it) for it in ("__func__", "func", "py_func") if hasattr(function, it)), None
        )
        if inner is None:
            break
        function = inner
    if (routine := routine_of(function)) is None or routine.suspends:
        name = getattr(function, "__name__", type(function).__name__)
        current.path.end(
            Unproved(
                f"{what} is for a Python function that has its source and does not yield, not for {name}"
            )
        )
    return routine


def _declaring(what: str) -> None:
    if mode().is_summarising or mode().is_in_contract:
        raise_misuse(f"{what} is stated in the check itself")
    current.path.cannot_undo()
    begin()


def invariant(
    function: Any, holds: Callable[..., Any], decreases: Callable[..., Any] | None, loop: int
) -> None:
    _declaring("an invariant")
    routine = _routine(function, "an invariant")
    if loop >= len(routine.loops):
        name = getattr(routine.node, "name", "the lambda")
        current.path.end(
            Unproved(f"{name} has no loop {loop}: it has {len(routine.loops)}, and the first is 0")
        )
    mode().has_invariants = True
    current.path.loop_hooks[routine.loops[loop]] = Invariant(holds, decreases)


def contract(function: Any, *parts: Callable[..., Any] | None) -> Routine:
    _declaring("a contract")
    routine = _routine(function, "a contract")
    current.path.call_hooks[routine] = Contract(routine, *parts)
    return routine


def mapping_at(name: str, sort: Term, arguments: Sequence[Any]) -> Term:
    """Lists and tuples with equal items are one argument, as they are on plain values."""
    logic, layouts, terms = the_logic(), [], []
    begin()
    current.path.is_abstract = True
    for value in arguments:
        if kind_of(value) in (list, tuple):
            value = any_length(value).items
        layout = layout_of(value)
        if isinstance(layout, SequenceOf) and layout.item is None:
            layout = SequenceOf(layout.kind, scalar(int))
        if not isinstance(layout.item if isinstance(layout, SequenceOf) else layout, Scalar):
            raise_misuse("an unknown mapping takes numbers, members of sorts, and sequences of one such type")
        layouts.append(layout)
        terms += flattened(layout, value)
    kinds = " ".join(getattr(it, "kind", object).__name__ for it in layouts)
    return Function(logic, f"{name}, of {kinds}", layouts, Scalar(object, sort)).applied(terms)[0]


def items_in(values: Any) -> list[Any]:
    """Of a sequence of a fixed length. Those of text are their codes."""
    return [operations.call(ord, it) if kind_of(values) is str else it for it in operations.iterate(values)]


def require_room_for_a_premise() -> None:
    if mode().is_summarising or mode().is_in_contract:
        raise_misuse("`unknown.assume` belongs in the check, not in a quantifier, an invariant or a lemma")


@models(type(functools.cache(min)).__call__, first=True)
def _cached_call(cached: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """A function with a contract gives what its cache would, if it reads nothing that could change."""
    path, function = current.path, cached.__wrapped__
    if not isinstance(path.call_hooks.get(routine := routine_of(function)), Contract):
        return NO_MODEL
    assert routine
    cells = [heap.state_of(it).items[0] for it in function.__closure__ or ()]
    values = [*cells, *(function.__globals__.get(name, len) for name in routine.scope.needed)]
    reads_only_itself = all(it is cached or inspect.isbuiltin(it) for it in values)
    if not reads_only_itself or {*map(kind_of, (*arguments, *keywords.values()))} - {int, str}:
        path.refuse(
            f"{function.__name__} is cached, so with a contract it takes ints or text and reads nothing else"
        )
    return freeze(operations.apply(function, arguments, keywords))
