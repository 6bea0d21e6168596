"""What the methods of `unknown` do in a proof for all sizes."""

import inspect
from collections.abc import Sequence
from typing import Any

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.functions import Routine, routine_of
from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.symbolic.path import Path, current
from lemmacheck.engine.proofs.symbolic.proof_state import SmallSize
from lemmacheck.engine.proofs.symbolic.values import kind_of
from lemmacheck.engine.proofs.unbounded.context import (
    Unproved,
    current_logic,
    find_obstacle,
    path_context,
    switch_to_all_sizes,
)
from lemmacheck.engine.proofs.unbounded.induction.call_symbols import FunctionSymbol
from lemmacheck.engine.proofs.unbounded.induction.contracts import Contract
from lemmacheck.engine.proofs.unbounded.induction.invariants import Invariant, run_without_invariant
from lemmacheck.engine.proofs.unbounded.ints import int_term
from lemmacheck.engine.proofs.unbounded.layouts import (
    NOTHING,
    Encoded,
    Product,
    Scalar,
    SequenceOf,
    product_of,
    scalar,
    terms_as,
)
from lemmacheck.engine.proofs.unbounded.logic.quantifiers import for_all
from lemmacheck.engine.proofs.unbounded.sequences.any_length import (
    AnyLength,
    as_any_length,
    encode,
    new_sequence,
)
from lemmacheck.engine.proofs.unbounded.sequences.items import Items
from lemmacheck.engine.proofs.unknowns import Sequences
from lemmacheck.engine.roles import Role
from lemmacheck.engine.state import active


def prepare(path: Path) -> None:
    """Call it before the check is run on the path."""
    if path.proof.is_for_all_sizes:
        path.is_abstract = True
        path.is_ruled_out = lambda: find_obstacle() is None
        path.loop_hooks[None] = run_without_invariant


def unknown_sequence(name: str, what: Sequences, length: Any) -> AnyLength:
    """`length` is None, or a symbolic int."""
    logic, path, item = current_logic(), current.path, scalar(what.item)
    switch_to_all_sizes()
    count = path.smt.variable(f"{name}, its length", logic.int)
    array = path.smt.variable(f"{name}, its items", logic.array_sort(item.sort))
    path_context().lengths.append(count)
    path.assume(logic.is_natural(count))
    if length is not None:
        path.assume(logic.equal(count, logic.larger(int_term(length), logic.zero)))
    value = logic.item(array, logic.index)
    is_within_bounds = logic.and_(
        what.low is None or logic.at_most(logic.number(what.low), value),
        what.high is None or logic.at_most(value, logic.number(what.high)),
    )
    path.assume(for_all(logic, logic.index, logic.zero, count, is_within_bounds))
    return new_sequence(what.kind, Items(item, count, [array]))


def small_length(name: str, small: SmallSize) -> int:
    """The length of a sequence in a run at a small size. Each gets a path of its own, the longest first."""
    if small.lengths:
        return small.lengths.get(name, 0)
    smt = current.path.smt
    for length in range(small.length, 0, -1):
        if current.path.decide(smt.variable(f"{name}, of length {length}", smt.sort("bool")), asks_z3=False):
            return length
    return 0


def require_in_the_check(what: str) -> None:
    context = path_context()
    if context.in_summary or context.outer_paths:
        raise_misuse(f"{what} belongs in the check, not in a quantifier, an invariant or a lemma")


def declare_invariant(function: Any, holds: Any, decreases: Any, loop: int) -> None:
    routine = _routine_to_specify(function, "an invariant")
    if loop >= len(routine.loops):
        name = getattr(routine.node, "name", "the lambda")
        current.path.end(
            Unproved(f"{name} has no loop {loop}: it has {len(routine.loops)}, and the first is 0")
        )
    path_context().has_invariants = True
    current.path.loop_hooks[routine.loops[loop]] = Invariant(holds, decreases)


def declare_contract(function: Any, requires: Any, ensures: Any, decreases: Any) -> None:
    current.path.call_hooks[_routine_to_specify(function, "a contract")] = Contract(
        requires, ensures, decreases
    )


def _routine_to_specify(function: Any, what: str) -> Routine:
    """Of the function, of the implementation of a role, or of what a decorator wraps."""
    require_in_the_check(what)
    current.path.cannot_undo()
    switch_to_all_sizes()
    if isinstance(function, Role):
        function = active.implementations.get(function.name, function.builtin)
    if not callable(function):
        raise_misuse(f"{what} is for a function, not for {function!r:.60}")
    while not inspect.isfunction(function := inspect.unwrap(function)):
        inner = [getattr(function, it) for it in ("__func__", "func", "py_func") if hasattr(function, it)]
        if not inner:
            break
        function = inner[0]
    if (routine := routine_of(function)) is None or routine.suspends:
        name = getattr(function, "__name__", type(function).__name__)
        complaint = f"{what} is for a Python function that has its source and does not yield, not for {name}"
        current.path.end(Unproved(complaint))
    return routine


def mapping_at(name: str, sort: Term, arguments: Sequence[Any]) -> Term:
    """The value of an unknown mapping, where some argument is a sequence."""
    switch_to_all_sizes()
    layout, terms = product_of(map(_mapping_argument, arguments))
    assert isinstance(layout, Product)
    kinds = " ".join(getattr(it, "kind", object).__name__ for it in layout.fields)
    return FunctionSymbol(current_logic(), f"{name}, of {kinds}", layout, Scalar(object, sort)).apply(terms)[
        0
    ]


def items_in(values: Any) -> list[Any]:
    """Of a sequence of a fixed length. Those of text are their codes."""
    return [operations.call(ord, it) if kind_of(values) is str else it for it in operations.iterate(values)]


def _mapping_argument(value: Any) -> Encoded:
    """A list and a tuple with equal items are one argument, as they are on plain values."""
    argument = as_any_length(value).items.encoded(tuple) if kind_of(value) in (list, tuple) else encode(value)
    if argument.layout == SequenceOf(tuple, NOTHING):
        layout = SequenceOf(tuple, scalar(int))
        return Encoded(layout, terms_as(layout, argument))
    if not isinstance(
        argument.layout.item if isinstance(argument.layout, SequenceOf) else argument.layout, Scalar
    ):
        raise_misuse("an unknown mapping takes numbers, members of sorts, and sequences of one such type")
    return argument
