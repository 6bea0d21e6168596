"""What the paths of a proof for all sizes share, and how one of them is being read."""

import itertools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.arithmetic import int_form
from lemmacheck.engine.proofs.numeric.integers import WIDEST
from lemmacheck.engine.proofs.refusals import Refusal, Restart, SolverGaveUp
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import Path, current
from lemmacheck.engine.proofs.symbolic.registry import try_models
from lemmacheck.engine.proofs.symbolic.values import is_symbolic
from lemmacheck.engine.proofs.unbounded.instantiation import candidate_model
from lemmacheck.engine.proofs.unbounded.logic import Logic

_MOST_ITEMS_IN_MEMORY = 2**40
A_LOOP_WITHOUT_INVARIANT = object()  # its model is the hook for such a loop


class Unproved(Refusal):
    """An invariant, a contract or a conclusion could not be proved. The code may yet be right."""


@dataclass
class Shared:
    """Kept for the whole proof, also when it restarts."""

    logic: Logic
    answers: dict[tuple[Formula, ...], Model | SolverGaveUp | None] = field(default_factory=dict)
    contracts: dict[object, list[Any]] = field(default_factory=dict)  # the proofs of each
    open_contracts: list[Any] = field(default_factory=list)  # the proofs that are under way, innermost last
    serials: Iterator[int] = field(default_factory=lambda: itertools.count(1))
    objects: dict[int, Any] = field(default_factory=dict)  # kept, so that their ids stay theirs


@dataclass
class Mode:
    """How the code on this path is being read."""

    is_summarising: bool = (
        False  # whether all paths are becoming one term, which leaves no room for a premise
    )
    is_specification: bool = False  # whether it is an invariant or a contract, which need not be safe to run
    is_in_contract: bool = False
    has_invariants: bool = False
    has_unrolled: bool = False  # a loop whose number of rounds is unknown, but small
    extents: list[Term] = field(default_factory=list)  # what bounds each range, loop and recursion
    lengths: list[Term] = field(default_factory=list)  # of the unknown sequences
    last_cut: tuple[str, dict[str, Any]] = "", {}  # for a message: the loop, and its variables after it
    last_error: str = ""  # of a specification that raised on every path
    outer_paths: list[Path] = field(default_factory=list)  # which wait for the contract that this one proves


def shared() -> Shared:
    proof = current.path.proof
    if Shared not in proof.notes:
        proof.notes[Shared] = Shared(Logic(proof.smt))
    return proof.notes[Shared]  # type: ignore[no-any-return]


def the_logic() -> Logic:
    return shared().logic


def mode() -> Mode:
    notes = current.path.notes
    if Mode not in notes:
        notes[Mode] = Mode()
    return notes[Mode]  # type: ignore[no-any-return]


def is_for_all_sizes() -> bool:
    """If so, an unknown size is not given a path for each of its values."""
    return current.path.proof.is_for_all_sizes and current.path.has_unknowns


def begin() -> None:
    """Call it on meeting something of any size. Every path must then be read in the same way."""
    path = current.path
    if not (path.proof.small_size or path.proof.is_for_all_sizes):
        path.proof.is_for_all_sizes = True
        path.smt.abstraction = the_logic().linearised  # products can wait until something must be proved
        path.end(Restart())


def prepare(path: Path) -> None:
    if path.proof.is_for_all_sizes:
        path.loop_hooks[None] = partial(try_models, A_LOOP_WITHOUT_INVARIANT)
        path.is_ruled_out, path.is_abstract = lambda: obstacle() is None, True


def has_few_values(value: Any) -> bool:
    """Whether an int can be given a path for each of its values."""
    if not is_symbolic(value):
        return True
    return current.path.implies(integers.between(int_form(value), -WIDEST, WIDEST))


def require_a_machine_word(term: Term, *, may_be_above: Formula = False) -> None:
    """Python's sizes and places fit in one. It is not asked of inputs that no memory holds."""
    logic, smt = the_logic(), current.path.smt
    is_above = smt.all([smt.not_(may_be_above), logic.less(logic.number(sys.maxsize), term)])
    is_outside = smt.any([logic.less(term, logic.number(-sys.maxsize - 1)), is_above])
    fit_in_memory = [logic.less(it, logic.number(_MOST_ITEMS_IN_MEMORY)) for it in mode().lengths]
    if not mode().is_specification and current.path.decide(smt.all([is_outside, *fit_in_memory])):
        raise OverflowError("Python int too large to convert to C ssize_t")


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
    return current.path.ask_once(lambda: obstacle(*formulas) is None)


def error_text(error: BaseException) -> str:
    is_plain = error.args and all(type(it) in (str, int) for it in error.args)
    return f"{type(error).__name__}: {error}" if is_plain else type(error).__name__
