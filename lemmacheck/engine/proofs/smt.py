"""z3 behind its C interface, which builds terms some ten times as fast as its Python classes."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, TypeAlias

import z3

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.proofs.budget import PER_KNOWN_TERM, PER_NEW_TERM, PER_QUESTION, Budget
from lemmacheck.engine.proofs.refusals import KEEPS_STATE, Refusal, SolverGaveUp

_TAKE_A_LIST = frozenset({"and", "or", "add", "sub", "mul"})
_QUICK_STEPS = 300_000


class Term(z3.Ast):  # type: ignore[misc]
    """A node of z3's, or a sort. Equal terms are one object."""

    owner: "Smt"
    __init__ = z3.Ast.__base__.__init__  # z3's own leaves `value` empty
    __hash__ = object.__hash__


Formula: TypeAlias = Term | bool
# The questions about branches share one limit on steps, and each conclusion has its own.
Effort: TypeAlias = Literal["glance", "branch", "conclusion"]


class Model:
    """Values for the variables, and the formulas whose truth under them is known already."""

    def __init__(self, values: Any, truths: Iterable[Formula]) -> None:
        self.values = values
        self.truths: dict[Formula, bool] = dict.fromkeys(truths, True)


class Smt:
    """The terms and the solver of one proof. All are freed at once, by `close`."""

    def __init__(self, budget: Budget | None = None) -> None:
        self.budget = budget or Budget()
        self._uses = self._charged = 0
        self.price_of_a_step = 1
        self.ends: dict[Term, list[Term]] = {}  # for each number with bounds: five values at and near them
        settings = z3.Z3_mk_config()
        self.context = z3.Z3_mk_context(settings)
        z3.Z3_del_config(settings)
        self._handler = z3.Z3_set_error_handler(self.context, z3.z3_error_handler)
        self._made: dict[tuple[Any, ...], Term] = {}
        self._by_address: dict[int, Term] = {}
        self._opposites: dict[Term, Term] = {}
        self._asserted: list[Term] = []
        self._most_steps = by_profile(10**8, 10**9, 4 * 10**9)
        self._steps_for_branches = self._steps_for_paths = 0
        self._questions = 0
        self.weakened: Callable[[Term], Term] = lambda term: term  # what z3 is told of a path's conditions
        self._most_seconds = 0
        self._incremental = self.limited(z3.Z3_mk_simple_solver(self.context), _QUICK_STEPS, is_eager=True)

    def reset_limits(self, steps: int | None = None) -> None:
        """For a new try at the proof, in the profile's number of steps unless one is given."""
        self._most_steps = steps or self._most_steps
        taken = self._steps_taken() if self._questions else 0
        self._steps_for_branches = taken + (steps or by_profile(5 * 10**7, 5 * 10**7, 4 * 10**9))
        self._steps_for_paths = taken + (steps or by_profile(10**8, 15 * 10**7, 4 * 10**9))

    def charge(self) -> None:
        """Brings the budget up to date."""
        work = (
            self._steps_taken() * self.price_of_a_step + self._questions * PER_QUESTION
            if self._questions
            else 0
        )
        work += len(self._made) * PER_NEW_TERM + self._uses * PER_KNOWN_TERM
        self.budget.spent += work - self._charged
        self._charged = work

    def close(self) -> None:
        self.charge()
        z3.Z3_del_context(self.context)

    def make(self, *call: Any) -> Term:
        """`make("bvadd", a, b)` is `Z3_mk_bvadd(context, a, b)`."""
        self._uses += 1
        if (term := self._made.get(call)) is None:
            name, *arguments = call
            for argument in arguments:
                if type(argument) is Term and argument.owner is not self:
                    raise Refusal(f"{KEEPS_STATE}: it uses an unknown of an earlier proof")
            if name in _TAKE_A_LIST:
                arguments = [len(arguments), _array(arguments)]
            made = getattr(z3, f"Z3_mk_{name}")(self.context, *arguments)
            term = self._made[call] = self.interned(made)
        return term

    def interned(self, made: Any) -> Term:
        if (term := self._by_address.get(made.value)) is None:
            term = self._by_address[made.value] = Term(made.value)
            term.owner = self
        return term

    def sort(self, name: str, *size: int | Term) -> Term:
        return self.make(f"{name}_sort", *size)

    def sort_of(self, term: Term) -> Term:
        return self.interned(z3.Z3_get_sort(self.context, term))

    def symbol(self, name: str) -> Term:
        return self.make("string_symbol", ascii(name)[1:-1])

    def variable(self, name: str, sort: Term) -> Term:
        return self.make("const", self.symbol(name), sort)

    def apply(self, name: str, arguments: Sequence[Term], result: Term) -> Term:
        """An unknown function's value."""
        if (call := ("apply", name, result, *arguments)) not in self._made:
            sorts = _array([self.sort_of(argument) for argument in arguments], z3.Sort)
            function = z3.Z3_mk_func_decl(self.context, self.symbol(name), len(sorts), sorts, result)
            made = z3.Z3_mk_app(self.context, function, len(arguments), _array(arguments))
            self._made[call] = self.interned(made)
        return self._made[call]

    def number(self, value: int | Fraction, sort: Term) -> Term:
        return self.make(
            "numeral", str(Decimal(value) if type(value) is int else value), sort
        )  # of any length

    def term(self, formula: Formula) -> Term:
        return formula if isinstance(formula, Term) else self.make("true" if formula else "false")

    def not_(self, formula: Formula) -> Formula:
        if not isinstance(formula, Term):
            return not formula
        if formula not in self._opposites:
            opposite = self.make("not", formula)
            self._opposites[formula], self._opposites[opposite] = opposite, formula
        return self._opposites[formula]

    def all(self, formulas: Iterable[Formula]) -> Formula:
        return self._joined("and", True, formulas)

    def any(self, formulas: Iterable[Formula]) -> Formula:
        return self._joined("or", False, formulas)

    def _joined(self, name: str, neutral: bool, formulas: Iterable[Formula]) -> Formula:
        parts = [formula for formula in formulas if formula is not neutral]
        if (not neutral) in parts:
            return not neutral
        if len(parts) > 1:
            return self.make(name, *parts)
        return parts[0] if parts else neutral

    def xor(self, this: Formula, that: Formula) -> Formula:
        if not isinstance(this, Term):
            return self.not_(that) if this else that
        if not isinstance(that, Term):
            return self.not_(this) if that else this
        return False if this is that else self.make("xor", this, that)

    def choose(self, condition: Formula, then: Term, otherwise: Term) -> Term:
        if isinstance(condition, Term) and then is not otherwise:
            return self.make("ite", condition, then, otherwise)
        return otherwise if condition is False else then

    def choose_formula(self, condition: Formula, then: Formula, otherwise: Formula) -> Formula:
        opposite = self.not_(condition)
        then = True if then is condition else False if then is opposite else then
        otherwise = False if otherwise is condition else True if otherwise is opposite else otherwise
        if not isinstance(then, Term):
            return self.any((condition, otherwise)) if then else self.all((self.not_(condition), otherwise))
        if not isinstance(otherwise, Term):
            return self.any((self.not_(condition), then)) if otherwise else self.all((condition, then))
        return self.choose(condition, then, otherwise)

    def solve(
        self, conditions: Sequence[Term], goal: Formula = True, effort: Effort = "branch"
    ) -> Model | None:
        """Values that meet the conditions and the goal, or None if there are none."""
        if goal is False:
            return None
        self._assert_only(conditions)
        solver, goals = self._incremental, _array([self.weakened(self.term(goal))])
        answer = z3.Z3_solver_check_assumptions(self.context, solver, 1, goals)
        self._questions += 1
        if effort == "conclusion":  # z3 has one count for all questions, so make room for this one
            self._steps_for_branches = min(self._steps_for_branches + _QUICK_STEPS, self._steps_for_paths)
        if effort == "glance":
            return self.model_of(solver, answer, [*conditions, goal])
        # To read z3's count takes as long as an easy question.
        if answer == z3.Z3_L_UNDEF or self._questions % 32 == 0:
            self.charge()
            steps_left = self._steps_for_branches - self._steps_taken()
            if (effort == "branch" and steps_left <= 0) or self.budget.left <= 0:
                raise SolverGaveUp("its steps are used up")
            if answer == z3.Z3_L_UNDEF:
                if self.price_of_a_step > 1 and (found := self._at_the_bounds(conditions, goal)):
                    return found
                return self.solve_afresh(conditions, goal, steps_left if effort == "branch" else None)
        return self.model_of(solver, answer, [*conditions, goal])

    def _at_the_bounds(self, conditions: Sequence[Term], goal: Formula) -> Model | None:
        """Large numbers often show a rounding error that z3 takes minutes to find in a circuit for floats."""
        for ends in zip(*self.ends.values(), strict=True):
            pins = (self.make("eq", it, end) for it, end in zip(self.ends, ends, strict=True))
            with suppress(SolverGaveUp):
                if found := self.solve_afresh([*conditions, *pins], goal, _QUICK_STEPS):
                    return found
        return None

    def _steps_taken(self) -> int:
        context = self.context
        figures = z3.Z3_solver_get_statistics(context, self._incremental)
        z3.Z3_stats_inc_ref(context, figures)
        keys = [z3.Z3_stats_get_key(context, figures, at) for at in range(z3.Z3_stats_size(context, figures))]
        at = keys.index("rlimit count")
        read = (
            z3.Z3_stats_get_uint_value
            if z3.Z3_stats_is_uint(context, figures, at)
            else z3.Z3_stats_get_double_value
        )
        return int(read(context, figures, at))

    def solve_afresh(
        self, conditions: Sequence[Term], goal: Formula, steps: int | None = None
    ) -> Model | None:
        """Slower to start, but z3 then picks the method that suits the whole question."""
        # Half of the budget is kept for another way to the proof.
        steps = int(min(steps or self._most_steps, max(self.budget.left / 2 / self.price_of_a_step, 1)))
        solver = self.limited(z3.Z3_mk_solver(self.context), steps)
        try:
            for formula in (*conditions, goal):
                z3.Z3_solver_assert(self.context, solver, self.weakened(self.term(formula)))
            return self.model_of(solver, z3.Z3_solver_check(self.context, solver), [*conditions, goal])
        finally:
            z3.Z3_solver_dec_ref(self.context, solver)

    def limited(self, solver: Any, steps: int, seconds: int = 0, *, is_eager: bool = False) -> Any:
        """A limit on steps, unlike one on seconds, gives the same answer on a busy machine."""
        context = self.context
        z3.Z3_solver_inc_ref(context, solver)
        z3.Z3_params_inc_ref(context, settings := z3.Z3_mk_params(context))
        z3.Z3_params_set_uint(context, settings, z3.Z3_mk_string_symbol(context, "rlimit"), steps)
        z3.Z3_params_set_bool(context, settings, z3.Z3_mk_string_symbol(context, "ctrl_c"), False)
        if seconds := seconds or self._most_seconds:
            z3.Z3_params_set_uint(context, settings, self.symbol("timeout"), 1000 * seconds)
        if is_eager:  # it reasons about all parts of a formula at once, which suits merged states
            z3.Z3_params_set_uint(context, settings, z3.Z3_mk_string_symbol(context, "relevancy"), 0)
        z3.Z3_solver_set_params(context, solver, settings)
        return solver

    def limit_time(self, seconds: int) -> None:
        """For each question from now on. On products of reals, z3 does not keep to its steps."""
        self._most_seconds = seconds
        self.limited(self._incremental, _QUICK_STEPS)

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
            z3.Z3_solver_assert(self.context, self._incremental, self.weakened(condition))
        asserted[shared:] = conditions[shared:]

    def model_of(self, solver: Any, answer: int, truths: list[Formula]) -> Model | None:
        if answer == z3.Z3_L_UNDEF:
            raise SolverGaveUp(z3.Z3_solver_get_reason_unknown(self.context, solver))
        if answer == z3.Z3_L_FALSE:
            return None
        z3.Z3_model_inc_ref(self.context, model := z3.Z3_solver_get_model(self.context, solver))
        return Model(model, truths)

    def evaluated(self, model: Model, term: Term) -> Any:
        value = (z3.Ast * 1)()
        z3.Z3_model_eval(self.context, model.values, term, True, value)
        return value[0]

    def is_true(self, model: Model, formula: Formula) -> bool:
        if (truth := self.evaluate(model, formula)) is None:
            raise SolverGaveUp("its model leaves a condition open")
        return truth

    def evaluate(self, model: Model, formula: Formula) -> bool | None:
        """None if the model leaves it open, as it may a formula with a quantifier."""
        if not isinstance(formula, Term):
            return formula
        if formula not in model.truths:
            value = z3.Z3_get_bool_value(self.context, self.evaluated(model, self.weakened(formula)))
            if value == z3.Z3_L_UNDEF:
                return None
            model.truths[formula] = value == z3.Z3_L_TRUE
        return model.truths[formula]

    def is_rational(self, model: Model, term: Term) -> bool:
        return not z3.Z3_is_algebraic_number(self.context, self.evaluated(model, term))

    def numeral(self, model: Model, term: Term) -> str:
        """As "-3" or "1/3". An irrational number is rounded."""
        value = self.evaluated(model, term)
        if z3.Z3_is_algebraic_number(self.context, value):
            value = z3.Z3_get_algebraic_number_lower(self.context, value, 30)
        return str(z3.Z3_get_numeral_string(self.context, value))

    def text(self, model: Model, term: Term) -> str:
        return str(z3.Z3_ast_to_string(self.context, self.evaluated(model, term)))


def _array(terms: Sequence[Any], of: Any = z3.Ast) -> Any:
    return (of * len(terms))(*[term.value for term in terms])
