"""Judges the paths of a proof for all sizes, and sets up the runs at small sizes that go with it.

If something stays unproved, those runs look for a real counterexample. If all is proved, they look for one
run that meets the premise, since z3 cannot tell whether a premise with quantifiers can be met.
"""

from collections.abc import Iterator
from contextlib import suppress

from lemmacheck.engine.proofs.exploration.symbolic_unknowns import SymbolicUnknowns
from lemmacheck.engine.proofs.refusals import Refusal, SolverGaveUp
from lemmacheck.engine.proofs.smt.solver import Solver
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.proof_state import ProofState, SmallSize
from lemmacheck.engine.proofs.unbounded.context import ProofContext, Unproved, current_logic, path_context
from lemmacheck.engine.proofs.unbounded.ints import int_term
from lemmacheck.engine.proofs.unbounded.logic.instantiation import candidate_model
from lemmacheck.engine.proofs.unbounded.obligations import describe_obstacle

Z3_STEPS_AT_A_SMALL_SIZE = 10**6
_SECONDS_TO_REFUTE = 3  # for one question; it matters only on products
_SECONDS_AT_MOST = 30
_PAST_ANY_CAP = 2**8192
# Each has the length of a sequence, the largest int, and a limit on paths.
_TO_REFUTE = [
    SmallSize(0, 0, 10),
    SmallSize(1, 1, 30),
    SmallSize(2, 4, 60),
    SmallSize(3, 8, 100),
    SmallSize(4, None, 100),
    SmallSize(6, None, 40),
]
_TO_MEET_THE_PREMISE = [
    SmallSize(2, 1, 20, stops_at_a_pass=True),
    SmallSize(3, 4, 40, stops_at_a_pass=True),
    SmallSize(4, None, 60, stops_at_a_pass=True),
    SmallSize(8, None, 100, stops_at_a_pass=True),
]


def why_unproved(unknowns: SymbolicUnknowns, breaks: Formula, failure: str) -> Refusal | None:
    """Why the end of an abstract path is not proved. `failure` is the error that it ends with, if any."""
    where, variables = path_context().last_loop
    if not (ending := describe_obstacle([breaks], lambda: unknowns.named | variables)):
        return None
    what = f"it raises {failure}" if failure else f"the conclusion is false ({unknowns.path.here()})"
    return Unproved(where + what + ending)


class SizeCoverage:
    """The paths cover all sizes if some size has no cap, no sequence has one, and no loop is unrolled."""

    def __init__(self) -> None:
        self._is_limited = False
        self._sequences: set[str] = set()
        self._without_a_cap: set[str] = set()

    @property
    def are_all_covered(self) -> bool:
        return not self._is_limited and bool(self._without_a_cap) and self._sequences <= self._without_a_cap

    def add(self, unknowns: SymbolicUnknowns) -> None:
        """Of a path that has reached its end."""
        is_abstract = unknowns.path.is_abstract
        self._is_limited |= unknowns.has_fixed_sizes or (is_abstract and path_context().has_unrolled)
        if self._is_limited or not is_abstract:
            return
        self._sequences |= unknowns.sequences.keys()
        sizes = {name: it.length() for name, it in unknowns.sequences.items()}
        if not sizes and not self._without_a_cap and _has_an_uncapped_extent(unknowns):
            sizes = {name: abs(it) for name, it in unknowns.ints.items()}
        for name, size in sizes.items():
            if name not in self._without_a_cap and _can_be_large(unknowns, int_term(size)):
                self._without_a_cap.add(name)


def _has_an_uncapped_extent(unknowns: SymbolicUnknowns) -> bool:
    """An int with no cap is no size, unless some range, loop or recursion has none either."""
    logic = current_logic()
    extents = (it for it in dict.fromkeys(path_context().extents) if logic.sort_of(it) is logic.int)
    return any(_can_be_large(unknowns, it) for it in extents)


def _can_be_large(unknowns: SymbolicUnknowns, size: Term) -> bool:
    logic, path = current_logic(), unknowns.path
    is_large = logic.less(logic.number(_PAST_ANY_CAP), size)
    with suppress(SolverGaveUp):
        if candidate_model(logic, [*unknowns.premises, is_large], generations=3) is None:
            return False
    with suppress(SolverGaveUp):
        return path.smt.solve(path.conditions, is_large, "glance") is not None
    return True


def allow_more_time(proof: ProofState) -> bool:
    """If z3 ran out of time it now gets more, and the proof is worth another try."""
    shared = proof.notes.get(ProofContext)
    if not shared or not shared.logic.has_timed_out or shared.logic.seconds_for_products == _SECONDS_AT_MOST:
        return False
    shared.logic.seconds_for_products, shared.logic.has_timed_out = _SECONDS_AT_MOST, False
    shared.obstacles = {question: found for question, found in shared.obstacles.items() if found is None}
    return True


def small_proofs(is_proved: bool, likely_sizes: list[SmallSize]) -> Iterator[ProofState]:
    for small in [*_TO_MEET_THE_PREMISE, *likely_sizes] if is_proved else _TO_REFUTE:
        forks = 20 + 10 * small.length
        (smt := Solver()).limit_time(_SECONDS_AT_MOST if is_proved else _SECONDS_TO_REFUTE)
        yield ProofState(
            smt, merges=False, trusts_circuits=False, small_size=small, most_forks=forks, most_steps=5_000
        )


def sizes_for_the_premise(unknowns: SymbolicUnknowns) -> list[SmallSize]:
    """Lengths that z3 finds for the premise, in case it asks for long sequences."""
    logic, counts = current_logic(), {name: it.items.count for name, it in unknowns.sequences.items()}
    for most in (16, 64, 256, 2048) if counts else ():
        are_short = logic.smt.all(logic.at_most(it, logic.number(most)) for it in counts.values())
        with suppress(SolverGaveUp):
            if model := logic.smt.solve(unknowns.premises, are_short, "glance"):
                lengths = {name: int(logic.smt.numeral(model, it)) for name, it in counts.items()}
                return [SmallSize(0, None, 200, stops_at_a_pass=True, lengths=lengths)]
    return []
