"""One path through the code: the conditions under which it is taken, and the paths that branch off it."""

from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.traced.refusals import Refusal, TooMany, here, users_frame
from lemmacheck.engine.traced.smt import Formula, Model, Smt, SolverGaveUp, Term

KEEPS_STATE = "the code keeps state from one run to the next"


class Impossible(BaseException):
    """No values take this path and meet what it assumes."""


class NeedsVectors(BaseException):
    """The proof must start again, with bounded ints as bit vectors."""


class Decision(NamedTuple):
    condition: Term
    outcome: bool
    is_fork: bool  # whether other values give the other outcome


class Route(NamedTuple):
    """How a path begins, and values that take it so far."""

    decisions: list[Decision]
    model: Model = None
    branched_at: str = ""
    instruction: int = 0  # on that line


@dataclass
class Theory:
    """What all paths of a proof share."""

    smt: Smt
    uses_vectors: bool
    might_use_vectors: bool = False  # worth a try, should z3 give up on integers
    wanted: Formula = True  # once there is a counterexample: that the values are smaller
    most_forks: int = field(default_factory=lambda: by_profile(300, 300, 3000))
    implied: dict[tuple[Formula, ...], bool] = field(default_factory=dict)


class Path:
    def __init__(self, theory: Theory, route: Route) -> None:
        self.theory, self.smt, self.route = theory, theory.smt, route
        self.decisions: list[Decision] = []
        self.conditions: list[Term] = []
        self.branches: list[Route] = []
        self.forks = 0
        self.forks_over_values = 0
        self.ended_by: BaseException | None = None  # it stands even if the code catches it
        self.is_open = True
        self.called_true: set[object] = set()  # such as `~a`, in `~a or b`, whatever its lowest bit
        self.witness = route.model  # values that take it, but for what is unchecked
        self._unchecked: list[Term] = []  # assumed since the model was found
        self._known: dict[Formula, bool] = {True: True, False: False}
        if isinstance(theory.wanted, Term):
            self.conditions.append(theory.wanted)
            self._unchecked.append(theory.wanted)

    def end(self, signal: BaseException) -> NoReturn:
        self.ended_by = self.ended_by or signal
        raise self.ended_by

    def refuse(self, what: str, kind: type[Refusal] = Refusal) -> NoReturn:
        self.end(kind(f"{what} ({here()})"))

    def need_vectors(self) -> None:
        if not self.theory.uses_vectors:
            self.end(NeedsVectors())

    def assume(self, condition: Formula) -> None:
        if not isinstance(condition, Term):
            if not condition:
                self.end(Impossible())
        elif self._known.get(condition) is not True:
            self._hold(condition)
            if len(self.decisions) >= len(self.route.decisions):
                self._unchecked.append(condition)

    def decide(self, condition: Formula) -> bool:
        """Whether the condition holds on this path. If it need not, the other outcome becomes a branch."""
        if self.ended_by:
            raise self.ended_by
        if condition in self._known:
            return self._known[condition]
        assert isinstance(condition, Term)
        if len(self.decisions) < len(self.route.decisions):
            decision = self.route.decisions[len(self.decisions)]
            if decision.condition is not condition:
                self.refuse(f"{KEEPS_STATE}: it now branches on something else")
        else:
            decision = self._new_decision(condition)
        self.decisions.append(decision)
        holds = condition if decision.outcome else self.smt.not_(condition)
        if decision.is_fork:
            self.forks += 1
            self._hold(holds)
        else:
            self._know(holds)
        return decision.outcome

    def _new_decision(self, condition: Term) -> Decision:
        if self.forks >= (most := self.theory.most_forks):
            self.refuse(f"a path branches over {most:,} times, as in a loop with no bound", TooMany)
        try:
            outcome = self.smt.is_true(self.model(), condition)
            other = self.smt.solve(self.conditions, self.smt.not_(condition) if outcome else condition)
        except SolverGaveUp as error:
            self.end(SolverGaveUp(f"{error}; {here()}"))
        if other is not None:
            turned = Decision(condition, not outcome, True)
            self.branches.append(Route([*self.decisions, turned], other, here(), users_frame().f_lasti))
        return Decision(condition, outcome, other is not None)

    def implies(self, condition: Formula) -> bool:
        """Whether all values that take this path meet the condition."""
        if (question := (condition, *self.conditions)) not in self.theory.implied:
            self.theory.implied[question] = self._solve(self.smt.not_(condition)) is None
        return self.theory.implied[question]

    def model(self) -> Model:
        """Values that take this path."""
        if self.witness is None or self._unchecked:
            self.witness, self._unchecked = self._solve(True), []
        if self.witness is None:
            self.end(Impossible())
        return self.witness

    def _solve(self, goal: Formula) -> Model:
        try:
            return self.smt.solve(self.conditions, goal)
        except SolverGaveUp as error:
            self.end(error)

    def _hold(self, condition: Formula) -> None:
        self.conditions.append(self.smt.term(condition))
        self._know(condition)

    def _know(self, condition: Formula) -> None:
        self._known[condition], self._known[self.smt.not_(condition)] = True, False
