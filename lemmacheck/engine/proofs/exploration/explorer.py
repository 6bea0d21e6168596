"""Proves or refutes a proof's function, by one method after another until one gives an answer.

1. Symbolic execution, with paths merged where they meet.
2. The same with IEEE floats, if floats were taken for real numbers.
3. The same without merging. Its formulas are simpler, though there are more of them.
4. Each input in turn, if there are few.

A proof for all sizes cuts loops and calls at their invariants and contracts, so its paths are abstract: no
real run need take one. In place of 3 and 4 it runs the uncut code at small sizes (see `all_sizes`).
"""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from lemmacheck.engine.proofs.exploration import all_sizes
from lemmacheck.engine.proofs.exploration.endings import Exploration
from lemmacheck.engine.proofs.exploration.enumeration import try_every_input
from lemmacheck.engine.proofs.exploration.path_search import PathSearch
from lemmacheck.engine.proofs.exploration.runner import Runner
from lemmacheck.engine.proofs.interpreter.native.policy import is_built_in
from lemmacheck.engine.proofs.refusals import (
    Refusal,
    Restart,
    SolverGaveUp,
    TooMuchWork,
    Unclear,
    Unconfirmed,
)
from lemmacheck.engine.proofs.smt.budget import Budget
from lemmacheck.engine.proofs.smt.solver import Solver
from lemmacheck.engine.proofs.symbolic.proof_state import ProofState, SmallSize
from lemmacheck.engine.proofs.unknowns import Unknowns
from lemmacheck.engine.state import active


def explore(check: Callable[[Unknowns], Any], budget: Budget | None = None) -> Exploration:
    runner = Runner(check)
    is_all_built_in = all(map(is_built_in, active.implementations.values()))
    proof = ProofState(Solver(budget), trusts_circuits=is_all_built_in)
    try:
        return _try_each_method(runner, proof)
    finally:
        runner.restore_random_states()
        proof.smt.close()


def _try_each_method(runner: Runner, proof: ProofState) -> Exploration:
    search = _search_paths(runner, proof)
    if search.found.is_undecided and proof.has_floats_as_reals and not proof.floats:
        proof.floats = "ieee"  # z3's values may lie between two floats
        search = _search_paths(runner, proof)

    first = search.found
    may_unmerge = proof.has_merged and not proof.is_abstract and not isinstance(first.refusal, Unclear)
    if first.is_undecided and may_unmerge:
        proof.merges = False
        search = _search_paths(runner, proof)

    if proof.is_abstract and search.found.counterexample is None:
        found = _with_small_sizes(runner, search.found, search.likely_sizes)
        if found.is_undecided and all_sizes.allow_more_time(proof):
            search = _search_paths(runner, proof)
            return _with_small_sizes(runner, search.found, search.likely_sizes)
        return found

    found = search.found
    if found.is_undecided and search.has_few_inputs:
        found = try_every_input(runner, proof)
    if found.is_undecided and isinstance(found.refusal, TooMuchWork | Unconfirmed):
        found = first  # its reason says more
    found.first_refusal = first.refusal
    return found


def _search_paths(runner: Runner, proof: ProofState) -> PathSearch:
    """Starts again whenever a path changes a setting of the proof."""
    while True:
        search = PathSearch(runner, proof)
        try:
            search.follow_all()
        except Restart:
            continue
        except SolverGaveUp as error:
            if search.found.counterexample is None:
                if proof.might_use_bit_vectors and not proof.uses_bit_vectors:
                    proof.uses_bit_vectors = True
                    continue
                search.found.refusal = TooMuchWork(f"z3 answered unknown ({error})")
        return search


def _with_small_sizes(runner: Runner, found: Exploration, likely_sizes: list[SmallSize]) -> Exploration:
    """After abstract paths: a real counterexample if they left something unproved, or else one real pass."""
    if not found.refusal and not found.meets_the_premise:
        return found
    for proof in all_sizes.small_proofs(not found.refusal, likely_sizes):
        with closing(proof.smt):
            small = _search_paths(runner, proof).found
        if small.counterexample is not None:
            return small
        if not found.refusal and small.meets_the_premise:
            found.record = small.record
            return found
    found.refusal = found.refusal or Refusal("no small values meet the premise, so it may be that none do")
    return found
