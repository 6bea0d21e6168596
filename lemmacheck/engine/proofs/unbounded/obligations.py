"""What must be proved along a path that stands for all sizes, and what the paths of such a proof share."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import z3

from lemmacheck.engine.proofs.arithmetic import whole_of
from lemmacheck.engine.proofs.integers import WIDEST, Integers
from lemmacheck.engine.proofs.path import Path, current
from lemmacheck.engine.proofs.refusals import Refusal, SolverGaveUp
from lemmacheck.engine.proofs.smt import Formula, Model, Term
from lemmacheck.engine.proofs.unbounded.instantiation import candidate_model
from lemmacheck.engine.proofs.unbounded.logic import Logic
from lemmacheck.engine.proofs.values import is_symbolic


class Unproved(Refusal):
    """An invariant, a contract or a conclusion could not be proved. The code may yet be right."""


@dataclass
class Shared:
    """Kept for the whole proof, also when it restarts."""

    logic: Logic
    answers: dict[tuple[Formula, ...], Model | SolverGaveUp | None] = field(default_factory=dict)
    contracts: dict[object, list[Any]] = field(default_factory=dict)  # the proofs of each
    open_contracts: list[Any] = field(default_factory=list)  # the proofs that are under way, innermost last
    contracts_used: set[object] = field(default_factory=set)
    serials: Iterator[int] = field(default_factory=lambda: itertools.count(1))
    objects: dict[int, Any] = field(default_factory=dict)  # kept, so that their ids stay theirs


@dataclass
class Mode:
    """How the code on this path is being read."""

    is_for_all_sizes: bool = False  # whether the check has used anything that asks for this
    is_summarising: bool = (
        False  # whether all paths are becoming one term, which leaves no room for a premise
    )
    is_specification: bool = False  # whether it is an invariant or a contract, which need not be safe to run
    is_in_contract: bool = False
    has_invariants: bool = False
    has_unrolled: bool = False  # a loop whose number of rounds is unknown, but small
    last_cut: str = ""
    last_error: str = ""  # of a specification that raised on every path
    outer_paths: list[Path] = field(default_factory=list)  # which wait for the contract that this one proves


def shared() -> Shared:
    theory = current.path.theory
    if Shared not in theory.notes:
        theory.notes[Shared] = Shared(Logic(theory.smt))
    return theory.notes[Shared]  # type: ignore[no-any-return]


def the_logic() -> Logic:
    return shared().logic


def mode() -> Mode:
    notes = current.path.notes
    if Mode not in notes:
        notes[Mode] = Mode()
    return notes[Mode]  # type: ignore[no-any-return]


def begin() -> None:
    """The path meets something of any size. From here on, loops and quantifiers are not unrolled."""
    path = current.path
    if path.theory.small is None and not mode().is_for_all_sizes:
        from lemmacheck.engine.proofs.unbounded.loops import without_invariant

        mode().is_for_all_sizes = True
        path.loop_hooks[None], path.is_ruled_out = without_invariant, lambda: obstacle() is None


def has_few_values(value: Any) -> bool:
    """Whether an int can be given a path for each of its values."""
    if not is_symbolic(value):
        return True
    integers = Integers(current.path)
    return current.path.implies(integers.between(whole_of(integers, value), -WIDEST, WIDEST))


@contextmanager
def reading(*, is_specification: bool) -> Iterator[None]:
    """While code is being summarised."""
    now = mode()
    before = now.is_summarising, now.is_specification
    now.is_summarising, now.is_specification = True, is_specification or now.is_specification
    try:
        yield
    finally:
        now.is_summarising, now.is_specification = before


def obstacle(*formulas: Formula) -> Model | SolverGaveUp | None:
    """None if no values take this path and meet the formulas. Else values that may, or why z3 stopped."""
    question, answers = (*current.path.conditions, *formulas), shared().answers
    if question not in answers:
        try:
            answers[question] = candidate_model(the_logic(), question)
        except SolverGaveUp as error:
            answers[question] = error
    return answers[question]


def is_impossible(*formulas: Formula) -> bool:
    return current.path.remembered(lambda: obstacle(*formulas) is None)


def require(
    goal: Formula,
    complaint: str,
    state: Callable[[Model], Mapping[str, Any]],
    given: Sequence[Formula] = (),
) -> None:
    """Ends the proof, with the complaint and a state that may break the goal, unless the goal is proved."""
    path = current.path

    def prove() -> None:
        for part in conjuncts(goal):
            if (found := obstacle(*given, path.smt.not_(part))) is not None:
                path.end(Unproved(complaint + described(found, state)))

    path.remembered(prove)


def conjuncts(formula: Formula) -> list[Formula]:
    if not isinstance(formula, Term):
        return [] if formula else [False]
    operator, _, arguments = the_logic().node(formula)
    return [part for it in arguments for part in conjuncts(it)] if operator == z3.Z3_OP_AND else [formula]


def described(found: Model | SolverGaveUp, state: Callable[[Model], Mapping[str, Any]]) -> str:
    from lemmacheck.engine.proofs.unbounded.showing import shown

    if isinstance(found, SolverGaveUp):
        return f", or z3 could not prove otherwise ({found})"
    values = [f"{name}={text}" for name, value in state(found).items() if (text := shown(value, found))]
    return f", as far as z3 can tell, with {', '.join(values)}" if values else ", as far as z3 can tell"
