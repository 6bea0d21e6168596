"""The state of a proof for all sizes: what all its paths share, and what each has of its own."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from lemmacheck.engine.proofs.refusals import Refusal, Restart, SolverGaveUp
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import Path, current
from lemmacheck.engine.proofs.unbounded.logic.instantiation import candidate_model
from lemmacheck.engine.proofs.unbounded.logic.symbols import Logic

Obstacle: TypeAlias = Model | SolverGaveUp | None  # to a proof: a candidate model, or why z3 stopped


class Unproved(Refusal):
    """An invariant, a contract or a conclusion could not be proved. The code may yet be right."""


@dataclass
class ProofContext:
    """Kept for the whole proof, also when it restarts."""

    logic: Logic
    obstacles: dict[tuple[Formula, ...], Obstacle] = field(default_factory=dict)  # by the question
    contract_proofs: dict[object, list[Any]] = field(default_factory=dict)  # by function and environment
    running_proofs: list[Any] = field(default_factory=list)  # of contracts, innermost last
    serials: Iterator[int] = field(default_factory=lambda: itertools.count(1))
    kept_objects: dict[int, Any] = field(default_factory=dict)  # so that no other object gets their ids


@dataclass
class PathContext:
    in_summary: bool = False  # whether all paths through some code are becoming one term
    in_specification: bool = False  # whether that code is an invariant or a contract
    outer_paths: list[Path] = field(default_factory=list)  # which wait for the contract that this one proves
    has_invariants: bool = False
    frozen_lists: list[Any] = field(default_factory=list)  # one entry for each time that a list was frozen
    lengths: list[Term] = field(default_factory=list)  # of the unknown sequences
    # For the label "all sizes":
    extents: list[Term] = field(default_factory=list)  # what bounds each range, loop and recursion
    has_unrolled: bool = False  # a loop whose number of rounds is unknown, but small
    # For messages:
    last_loop: tuple[str, dict[str, Any]] = "", {}  # the last that was cut, and the variables after it


def proof_context() -> ProofContext:
    proof = current.path.proof
    if ProofContext not in proof.notes:
        proof.notes[ProofContext] = ProofContext(Logic(proof.smt))
    return proof.notes[ProofContext]  # type: ignore[no-any-return]


def path_context() -> PathContext:
    notes = current.path.notes
    if PathContext not in notes:
        notes[PathContext] = PathContext()
    return notes[PathContext]  # type: ignore[no-any-return]


def current_logic() -> Logic:
    return proof_context().logic


def is_for_all_sizes() -> bool:
    """If so, an unknown size stays symbolic, and does not get a path for each of its values."""
    return current.path.proof.is_for_all_sizes and current.path.has_unknowns


def switch_to_all_sizes() -> None:
    """Call it on meeting something of any size. The proof restarts, so that all its paths are run alike."""
    path = current.path
    if not (path.proof.small_size or path.proof.is_for_all_sizes):
        path.proof.is_for_all_sizes = True
        path.smt.abstraction = current_logic().linearise  # products can wait until something must be proved
        path.end(Restart())


def find_obstacle(*formulas: Formula) -> Obstacle:
    """None if the lemmas show that no values take this path and meet the formulas."""
    question, obstacles = (*current.path.conditions, *formulas), proof_context().obstacles
    if question not in obstacles:
        try:
            obstacles[question] = candidate_model(current_logic(), question)
        except SolverGaveUp as error:
            obstacles[question] = error
    return obstacles[question]


def is_impossible(*formulas: Formula) -> bool:
    return current.path.ask_once(lambda: find_obstacle(*formulas) is None)


def error_text(error: BaseException) -> str:
    is_plain = error.args and all(type(it) in (str, int) for it in error.args)
    return f"{type(error).__name__}: {error}" if is_plain else type(error).__name__
