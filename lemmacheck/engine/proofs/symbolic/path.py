"""One path through the code: its path condition, and the paths that fork off it.

Method. A path is never copied. To follow the other side of a fork, the code runs again from the start, and a
*trace* tells it how each earlier branch went. So whatever asks z3 while the code runs must go through
`decide`, `implies` or `ask_once`, which write the answer into the trace.

A path keeps one model of its condition, the *witness*. A new branch goes the way that the witness takes it,
so z3 is asked only whether the other way is possible too.

A fork belongs to the innermost open `Region`, which runs just its own code again and merges the results
(see `merging`). With no region open it belongs to the search, which runs the whole check again.
"""

import copy
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, Protocol, TypeAlias, TypeVar, cast

from lemmacheck.engine.proofs.refusals import (
    KEEPS_STATE,
    Infeasible,
    PathStop,
    Refusal,
    Restart,
    SolverGaveUp,
    TooMuchWork,
)
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.locations import FramePosition, here
from lemmacheck.engine.proofs.symbolic.proof_state import ProofState
from lemmacheck.engine.state import active

T = TypeVar("T")

_MOST_PATHS_IN_A_REGION = 80
_DIVERGED = f"{KEEPS_STATE}: it now branches on something else"


class Decision(NamedTuple):
    condition: Term
    outcome: bool
    is_fork: bool  # whether other values may give the other outcome


class Answer(NamedTuple):
    """To a query that does not fork."""

    value: Any


class Merged(NamedTuple):
    """The paths through a region whose results became one."""

    region: int  # its serial number
    traces: "list[Trace]"
    is_exhaustive: bool  # whether all values that enter the region take one of them


Trace: TypeAlias = list[Decision | Answer | Merged]


class PendingPath(NamedTuple):
    """How a path begins, and values that take it so far, if any are known."""

    trace: Trace
    model: Model | None = None
    branched_at: str = ""


class Counters(NamedTuple):
    """What a path counts, and must count again from the same point when a region is run again."""

    regions: int
    fresh_names: int
    forks: int
    forks_over_values: int  # those that concretised a number


class Region:
    """A piece of code that can be undone, and so can be run once for each path through it.

    `trace`, `conditions` and `known` are how long the path's own were when it entered the region.
    """

    __slots__ = (
        "conditions",
        "counters",
        "done",
        "is_open",
        "is_rounds",
        "known",
        "pending",
        "saved",
        "site",
        "trace",
    )

    def __init__(self, path: "Path", site: object, is_rounds: bool = False) -> None:
        self.site, self.is_open, self.is_rounds = site, True, is_rounds
        self.trace, self.conditions, self.known = len(path.trace), len(path.conditions), len(path.known)
        self.counters = path.regions_entered, path.fresh_names, path.forks, path.forks_over_values
        self.pending: list[PendingPath] = []
        self.done: list[Any] = []  # the outcomes so far
        self.saved: dict[int, tuple[Any, Any]] = {}  # by id: each object that it changed, and its old state

    @property
    def serial(self) -> int:
        return self.counters[0]


class Path:
    def __init__(self, proof: ProofState, pending: PendingPath) -> None:
        self.proof, self.smt = proof, proof.smt
        self._start(pending)
        self.has_unknowns = False  # until then, the check is setting its case up
        self.is_abstract = False  # whether a loop or a call was cut, so that no plain values need take it
        self.has_copied_an_array = False  # whether the code has got a read-only copy of a symbolic array
        self.notes: dict[Any, Any] = {}  # what a model keeps during one run, under a key of its own

        # Objects, each by its id.
        self.births: dict[int, tuple[int, Any]] = {}  # after how many regions it was made
        self.list_sites: dict[int, tuple[Any, int]] = {}  # the frame and the line that made a list
        self.frozen: dict[int, str] = {}  # why it may not change
        self.stand_in_iterators: dict[int, Any] = {}  # those of another type than Python's own
        self.symbolic_tables: dict[int, Any] = {}  # the dicts and sets that have had a symbolic key
        self.merged_objects: dict[int, Any] = {}  # those that stand for either of two, for all but `is`

        # The interpreter.
        self.position: FramePosition | None = None  # its innermost frame
        self.suspended_frames: list[Any] = []
        self.recursion_limit = sys.getrecursionlimit()  # as the code would see it
        self.terminal = sys.stdout, sys.stderr
        self.loop_hooks: dict[Any, Callable[..., Any]] = {}  # by the loop's node
        self.call_hooks: dict[Any, Callable[..., Any]] = {}  # by the function's definition
        self.hooks: Any = None  # the functions that compiled code may call back; see `native.callbacks`

    def _start(self, pending: PendingPath) -> None:
        """Sets all that a side path does not share."""
        self.trace: Trace = []
        self.to_replay: Trace = pending.trace[::-1]
        self.conditions: list[Term] = [self.proof.wanted] if isinstance(self.proof.wanted, Term) else []
        self.known: dict[Formula, bool] = {True: True, False: False}  # what needs no query
        self.witness = pending.model  # values that took the path when it was last asked
        self.regions_entered = self.fresh_names = self.forks = self.forks_over_values = self.assumptions = 0
        self.steps = 0  # calls, and rounds of loops
        self.regions = [Region(self, None)]  # the first is the whole run

        self.is_running = True
        self.ended_by: PathStop | None = None  # it stands even if compiled code catches it
        self.raised: tuple[BaseException, str] | None = None  # the latest error, and where it began
        self.last_position: FramePosition | None = None  # where the check returned
        self.is_ruled_out: Callable[[], bool] = lambda: False  # by lemmas that z3 is not told of
        self.is_circuit = False  # whether a built-in check on bits is running, without the interpreter
        self.is_merging_rounds = False
        self.callbacks_are_concretised = False  # whether compiled code that needs plain values is running

    def side_path(self) -> "Path":
        """A path with no conditions and no trace, which goes on from here with the same objects."""
        path = copy.copy(self)
        path._start(PendingPath([]))
        path.regions_entered, path.notes = self.regions_entered, dict(self.notes)
        return path

    def end(self, signal: PathStop) -> NoReturn:
        self.ended_by = self.ended_by or signal
        raise self.ended_by

    def here(self) -> str:
        return here(None if self.is_circuit else self.position or self.last_position)

    def note_error(self, error: BaseException) -> None:
        if not self.raised or self.raised[0] is not error:
            self.raised = error, self.here()

    def refuse(self, what: str, kind: type[Refusal] = Refusal) -> NoReturn:
        """Ends the path with no verdict. The reason names the line."""
        if self.is_abstract and not self.ended_by and self.is_ruled_out():
            self.end(Infeasible())
        self.end(kind(f"{what} ({where})" if (where := self.here()) else what))

    def step(self) -> None:
        """Counts a call, or a round of a loop."""
        self.steps += 1
        if self.steps > self.proof.most_steps and self.has_unknowns:
            self.refuse(f"one path takes over {self.proof.most_steps:,} calls and rounds of loops")

    def need_bit_vectors(self) -> None:
        if not self.proof.uses_bit_vectors:
            self.proof.uses_bit_vectors = True
            self.end(Restart())

    def fresh(self, sort: Term) -> Term:
        """A variable that no formula of this path has used."""
        self.fresh_names += 1
        return self.smt.variable(f"fresh {self.fresh_names}", sort)

    def assume(self, condition: Formula) -> None:
        """Leaves out the values that do not meet the condition. z3 is not asked whether any are left."""
        if (known := self.known.get(condition)) is False:
            self.end(Infeasible())
        if known is None:
            self.assumptions += 1
            self.add_condition(condition)

    def decide(self, condition: Formula, *, asks_z3: bool = True) -> bool:
        """Whether the condition holds on this path. If it need not, the path forks.

        Without `asks_z3` it forks at once, and either side may turn out to be infeasible.
        """
        if self.ended_by:
            raise self.ended_by
        if (known := self.known.get(condition)) is not None:
            return known
        assert isinstance(condition, Term)
        if self.to_replay:
            decision = self.to_replay.pop()
            if type(decision) is not Decision or decision.condition is not condition:
                self.refuse(_DIVERGED)
        else:
            decision = self._new_decision(condition, asks_z3)
        self.trace.append(decision)
        holds = condition if decision.outcome else self.smt.not_(condition)
        if decision.is_fork:
            self.forks += 1
            self.add_condition(holds)
        else:
            self._know(holds)
        return decision.outcome

    def _new_decision(self, condition: Term, asks_z3: bool) -> Decision:
        if self.forks >= (most := self.proof.most_forks):
            cause = "a recursion with no contract" if self.proof.is_for_all_sizes else "a loop with no bound"
            self.refuse(f"a path branches over {most:,} times, as in {cause}", TooMuchWork)
        outcome, other = True, None
        if asks_z3:
            if (value := self.smt.evaluate(self.model(), condition)) is None:
                value = self.solve(condition) is not None
            outcome = value
            if (other := self.solve(self.smt.not_(condition) if outcome else condition)) is None:
                return Decision(condition, outcome, False)
        self.fork([Decision(condition, not outcome, True)], len(self.trace), other)
        return Decision(condition, outcome, True)

    def fork(self, trace: Trace, start: int, model: Model | None) -> None:
        """Leaves for later the path that is this one up to `start` in its trace, and then follows `trace`."""
        owner = next(region for region in reversed(self.regions) if region.is_open)
        is_whole_run = owner is self.regions[0]
        prefix = self.trace[owner.trace : start]
        owner.pending.append(PendingPath(prefix + trace, model, self.here() if is_whole_run else ""))
        if owner.site is not None and len(owner.pending) + len(owner.done) > _MOST_PATHS_IN_A_REGION:
            self.proof.merge_scores[owner.site] -= 100
            self.close(owner)

    def close(self, region: Region) -> None:
        """Gives up merging the region: its other paths become forks of the code around it."""
        if not region.is_open:
            return
        if region.site is None:
            self.refuse("a change to a set, an iterator or the like is not modelled for any number of rounds")
        others = [*(PendingPath(it.trace, it.model) for it in region.done), *region.pending]
        region.is_open, region.done, region.pending = False, [], []
        if others:
            self.proof.merge_scores[region.site] -= 1
        for other in others:
            self.fork(other.trace, region.trace, other.model)

    def cannot_undo(self, birth: int = 0) -> None:
        """Call it before a lasting change to something that was made after `birth` regions were entered."""
        for region in reversed(self.regions):
            if region.serial <= birth:
                break
            self.close(region)

    def ask_once(self, ask: Callable[[], T]) -> T:
        """An answer that depends on z3, and must be the same when the path is run again. It may not fork."""
        entry = self.to_replay.pop() if self.to_replay else Answer(ask())
        if type(entry) is not Answer:
            self.refuse(_DIVERGED)
        self.trace.append(entry)
        return entry.value  # type: ignore[no-any-return]

    def implies(self, condition: Formula) -> bool:
        """Whether all values that take this path meet the condition."""
        if self.known.get(condition):
            return True
        return self.ask_once(lambda: self.solve(self.smt.not_(condition)) is None)

    def model(self) -> Model:
        """Values that take this path. If there are none, the path ends."""
        if not self.is_feasible():
            self.end(Infeasible())
        assert self.witness
        return self.witness

    def is_feasible(self) -> bool:
        if witness := self.witness:
            truths, evaluate = witness.truths, self.smt.evaluate
            if all(truths.get(it) or evaluate(witness, it) for it in reversed(self.conditions)):
                return True
        found = self.solve(True)
        self.witness = found or witness
        return found is not None

    def solve(self, goal: Formula) -> Model | None:
        try:
            return self.smt.solve(self.conditions, goal)
        except SolverGaveUp as error:
            self.end(SolverGaveUp(f"{error}; {self.here()}"))

    def add_condition(self, condition: Formula) -> None:
        self.conditions.append(self.smt.term(condition))
        self._know(condition)

    def _know(self, condition: Formula) -> None:
        if condition not in self.known:  # `rewind` can only take back what was added
            self.known[condition], self.known[self.smt.not_(condition)] = True, False

    def counters(self) -> Counters:
        return Counters(self.regions_entered, self.fresh_names, self.forks, self.forks_over_values)

    def set_counters(self, counters: tuple[int, ...]) -> None:
        self.regions_entered, self.fresh_names, self.forks, self.forks_over_values = counters

    def rewind(self, region: Region) -> None:
        """Forgets all that was decided since the region was entered."""
        del self.trace[region.trace :], self.conditions[region.conditions :]
        for _ in range(len(self.known) - region.known):
            self.known.popitem()
        self.set_counters(region.counters)


class _HasPath(Protocol):
    path: Path


current = cast(_HasPath, active)  # `current.path` is the running path, by which symbolic values reach z3
