"""Queries to z3, and the models that it answers with.

Method. One incremental solver holds the path condition, a level for each conjunct, so a query pops and pushes
only what differs from the last. It gets few steps. A query that it cannot settle goes to a fresh solver, for
which z3 picks the method that suits the whole formula.

All limits count z3's steps (`rlimit`) and not seconds, so a busy machine gives the same answers.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal, TypeAlias

import z3

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.proofs.refusals import SolverGaveUp
from lemmacheck.engine.proofs.smt.budget import PER_KNOWN_TERM, PER_NEW_TERM, PER_QUERY, Budget
from lemmacheck.engine.proofs.smt.terms import Formula, Term, TermBuilder, c_array

_QUICK_STEPS = 300_000

# A glance asks only the incremental solver. Branches share one limit on steps. Each conclusion has its own.
Effort: TypeAlias = Literal["glance", "branch", "conclusion"]


class Model:
    """Values for the variables, and the formulas whose truth under them is known already."""

    def __init__(self, values: Any, truths: Iterable[Formula]) -> None:
        self.values = values
        self.truths: dict[Formula, bool] = dict.fromkeys(truths, True)


class Solver(TermBuilder):
    """z3, for one proof. `close` frees all its terms and models."""

    def __init__(self, budget: Budget | None = None) -> None:
        super().__init__()
        self.budget = budget or Budget()
        self.price_of_a_step = 1  # more, once the proof has floats
        self.extremes: dict[Term, list[Term]] = {}  # for each number with bounds: five values at or near them
        self.abstraction: Callable[[Term], Term] = lambda term: term  # what z3 is told in place of a formula
        self._queries = self._charged = 0
        self._most_steps = by_profile(10**8, 10**9, 4 * 10**9)  # for one conclusion
        self._most_seconds = 0
        self._limit_for_branches = self._limit_for_paths = 0  # on z3's running count of steps
        self._asserted: list[Term] = []
        self._incremental = self.configure(z3.Z3_mk_simple_solver(self.context), _QUICK_STEPS)
        self._set_options(self._incremental, relevancy=0)  # it then looks at all parts of a merged state

    def close(self) -> None:
        self._charge_budget()
        z3.Z3_del_context(self.context)

    def reset_limits(self, steps: int | None = None) -> None:
        """For a new try at the proof, in the profile's number of steps unless one is given."""
        self._most_steps, taken = steps or self._most_steps, self._steps_taken()
        self._limit_for_branches = taken + (steps or by_profile(5 * 10**7, 5 * 10**7, 4 * 10**9))
        self._limit_for_paths = taken + (steps or by_profile(10**8, 15 * 10**7, 4 * 10**9))

    def limit_time(self, seconds: int) -> None:
        """For each query from now on. On products of reals, z3 does not keep to its steps."""
        self._most_seconds = seconds
        self._set_options(self._incremental, timeout=1000 * seconds)

    def configure(self, solver: Any, steps: int, seconds: int = 0) -> Any:
        """Keeps a new solver of z3's alive, and limits each of its queries."""
        z3.Z3_solver_inc_ref(self.context, solver)
        self._set_options(solver, rlimit=steps, ctrl_c=False)
        if seconds := seconds or self._most_seconds:
            self._set_options(solver, timeout=1000 * seconds)
        return solver

    def _set_options(self, solver: Any, **options: int) -> None:
        context = self.context
        z3.Z3_params_inc_ref(context, settings := z3.Z3_mk_params(context))
        for name, value in options.items():
            set_option = z3.Z3_params_set_bool if type(value) is bool else z3.Z3_params_set_uint
            set_option(context, settings, z3.Z3_mk_string_symbol(context, name), value)
        z3.Z3_solver_set_params(context, solver, settings)

    def solve(
        self, conditions: Sequence[Term], goal: Formula = True, effort: Effort = "branch"
    ) -> Model | None:
        """Values that meet the conditions and the goal, or None if there are none."""
        if goal is False:
            return None
        self._assert_only(conditions)
        solver, goals = self._incremental, c_array([self.abstraction(self.term(goal))])
        answer = z3.Z3_solver_check_assumptions(self.context, solver, 1, goals)
        self._queries += 1
        if effort == "conclusion":  # z3 has one count for all queries, so make room for this one
            self._limit_for_branches = min(self._limit_for_branches + _QUICK_STEPS, self._limit_for_paths)
        # To read z3's count takes as long as an easy query, so it is read only now and then.
        if effort != "glance" and (answer == z3.Z3_L_UNDEF or self._queries % 32 == 0):
            self._charge_budget()
            steps_left = self._limit_for_branches - self._steps_taken()
            if (effort == "branch" and steps_left <= 0) or self.budget.left <= 0:
                raise SolverGaveUp("its steps are used up")
            if answer == z3.Z3_L_UNDEF:
                steps = steps_left if effort == "branch" else None
                return self._try_extremes(conditions, goal) or self.solve_afresh(conditions, goal, steps)
        return self.model_of(solver, answer, [*conditions, goal])

    def _assert_only(self, conditions: Sequence[Term]) -> None:
        asserted, shared = self._asserted, 0
        for old, new in zip(asserted, conditions, strict=False):
            if old is not new:
                break
            shared += 1
        if shared < len(asserted):
            z3.Z3_solver_pop(self.context, self._incremental, len(asserted) - shared)
        for condition in conditions[shared:]:
            z3.Z3_solver_push(self.context, self._incremental)
            z3.Z3_solver_assert(self.context, self._incremental, self.abstraction(condition))
        asserted[shared:] = conditions[shared:]

    def _try_extremes(self, conditions: Sequence[Term], goal: Formula) -> Model | None:
        """Large numbers often show a rounding error that z3 takes minutes to find in a circuit for floats."""
        if self.price_of_a_step == 1:
            return None
        for values in zip(*self.extremes.values(), strict=True):
            pins = (self.make("eq", it, value) for it, value in zip(self.extremes, values, strict=True))
            with suppress(SolverGaveUp):
                if found := self.solve_afresh([*conditions, *pins], goal, _QUICK_STEPS):
                    return found
        return None

    def solve_afresh(
        self, conditions: Sequence[Term], goal: Formula, steps: int | None = None
    ) -> Model | None:
        """As `solve`, but slower to start, and better at a hard query."""
        # Half of the budget is kept for another way to the proof.
        steps = int(min(steps or self._most_steps, max(self.budget.left / 2 / self.price_of_a_step, 1)))
        solver = self.configure(z3.Z3_mk_solver(self.context), steps)
        try:
            for formula in (*conditions, goal):
                z3.Z3_solver_assert(self.context, solver, self.abstraction(self.term(formula)))
            return self.model_of(solver, z3.Z3_solver_check(self.context, solver), [*conditions, goal])
        finally:
            z3.Z3_solver_dec_ref(self.context, solver)

    def _charge_budget(self) -> None:
        work = self._steps_taken() * self.price_of_a_step + self._queries * PER_QUERY
        work += len(self._made) * PER_NEW_TERM + self._requests * PER_KNOWN_TERM
        self.budget.spent += work - self._charged
        self._charged = work

    def _steps_taken(self) -> int:
        if not self._queries:
            return 0
        context = self.context
        figures = z3.Z3_solver_get_statistics(context, self._incremental)
        z3.Z3_stats_inc_ref(context, figures)
        keys = [z3.Z3_stats_get_key(context, figures, at) for at in range(z3.Z3_stats_size(context, figures))]
        at = keys.index("rlimit count")
        if z3.Z3_stats_is_uint(context, figures, at):
            return int(z3.Z3_stats_get_uint_value(context, figures, at))
        return int(z3.Z3_stats_get_double_value(context, figures, at))

    def model_of(self, solver: Any, answer: int, truths: list[Formula]) -> Model | None:
        """What a solver of z3's has just answered. `truths` are the formulas that it was to meet."""
        if answer == z3.Z3_L_UNDEF:
            raise SolverGaveUp(z3.Z3_solver_get_reason_unknown(self.context, solver))
        if answer == z3.Z3_L_FALSE:
            return None
        z3.Z3_model_inc_ref(self.context, model := z3.Z3_solver_get_model(self.context, solver))
        return Model(model, truths)

    def value_node(self, model: Model, term: Term) -> Any:
        """The term's value in the model, as a node of z3's."""
        value = (z3.Ast * 1)()
        z3.Z3_model_eval(self.context, model.values, term, True, value)
        return value[0]

    def evaluate(self, model: Model, formula: Formula) -> bool | None:
        """None if the model leaves it open, as it may a formula with a quantifier."""
        if not isinstance(formula, Term):
            return formula
        if formula not in model.truths:
            value = z3.Z3_get_bool_value(self.context, self.value_node(model, self.abstraction(formula)))
            if value == z3.Z3_L_UNDEF:
                return None
            model.truths[formula] = value == z3.Z3_L_TRUE
        return model.truths[formula]

    def is_true(self, model: Model, formula: Formula) -> bool:
        if (truth := self.evaluate(model, formula)) is None:
            raise SolverGaveUp("its model leaves a condition open")
        return truth

    def is_rational(self, model: Model, term: Term) -> bool:
        return not z3.Z3_is_algebraic_number(self.context, self.value_node(model, term))

    def numeral(self, model: Model, term: Term) -> str:
        """As "-3" or "1/3". An irrational number is rounded."""
        value = self.value_node(model, term)
        if z3.Z3_is_algebraic_number(self.context, value):
            value = z3.Z3_get_algebraic_number_lower(self.context, value, 30)
        return str(z3.Z3_get_numeral_string(self.context, value))

    def text(self, model: Model, term: Term) -> str:
        return str(z3.Z3_ast_to_string(self.context, self.value_node(model, term)))
