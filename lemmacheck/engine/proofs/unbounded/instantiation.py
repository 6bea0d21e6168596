"""Decides a formula that uses the symbols of `logic`, by adding their lemmas until z3 finds no model.

Each round asks z3 a question without quantifiers. If it has a model, the rules add the lemmas that bear on
that model. A term that a lemma brings in is one generation older than the terms that prompted the lemma, and
young terms go first; so the search ends, and ends the same way on every machine.

z3 can take very long over products of unknowns. So they are uninterpreted in these rounds, and the youngest
are made exact only when a generation has no more lemmas to give.

"No model" is a proof, since every lemma is true. A model is only a candidate: a lemma may be missing.

See Ge and de Moura, "Complete instantiation for quantified formulas in satisfiability modulo theories"
(2009).
"""

import time
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import z3

from lemmacheck.engine.proofs.refusals import SolverGaveUp
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.logic import Array, Item, Logic, Symbol
from lemmacheck.engine.proofs.unbounded.remainders import remainder_lemmas

_GENERATIONS = 4
_MOST_LEMMAS = 1500
_MOST_ROUNDS = 80
_STEPS_WITH_PRODUCTS = 3_000_000
_STEPS_WITHOUT_PRODUCTS = 3_000_000


class Rule(Symbol):
    def add_lemmas(self, application: Term, search: "Instantiation") -> None:
        """Adds facts that are true of this application, as far as the search has use for them."""
        raise NotImplementedError


def candidate_model(
    logic: Logic, formulas: Sequence[Formula], generations: int = _GENERATIONS
) -> Model | None:
    """None if no values meet the formulas. Else values that meet them as far as the lemmas go."""
    if any(it is False for it in formulas):
        return None
    search = Instantiation(logic)
    try:
        return search.run([it for it in formulas if isinstance(it, Term)], generations)
    finally:
        search.close()


class Instantiation:
    def __init__(self, logic: Logic) -> None:
        self.logic, self._smt = logic, logic.smt
        self.limit = 1  # the oldest generation that a lemma may have, for now
        self.has_begun = False  # whether z3 has been asked yet
        self.int_variables: list[Term] = []
        self.indices_taken: dict[Term, list[Term]] = {}
        self._solver = self._smt.configure(z3.Z3_mk_simple_solver(self._smt.context), _STEPS_WITHOUT_PRODUCTS)
        self._asserted: list[Term] = []
        self._products: list[Term] = []
        self._exact: dict[Term, None] = {}
        self._asked_exactly = 0, 0
        self._model: Model | None = None
        self._values: dict[Term, Term] = {}
        self._numbers: dict[Term, int | Fraction | None] = {}
        self._generations: dict[Term, int] = {}
        self._occurrences: set[tuple[Term, bool]] = set()
        self._applications: dict[int, list[Term]] = {}
        self._ruled: list[Term] = []
        self._reads: list[Term] = []
        self._done: set[object] = set()

    def close(self) -> None:
        z3.Z3_solver_dec_ref(self._smt.context, self._solver)

    def run(self, formulas: Iterable[Term], generations: int) -> Model | None:
        for formula in formulas:
            self._note(formula, 0)
            self._assert(formula)
        self._add_lemmas()
        self.has_begun, doubt = True, None
        for _ in range(_MOST_ROUNDS):
            answer = z3.Z3_solver_check(self._smt.context, self._solver)
            if not self._use(self._smt.model_of(self._solver, answer, [])):
                return None
            while not self._add_lemmas():
                if wrong := self._wrong_products():
                    try:
                        if not self._use(self._model_with(wrong)):
                            return None
                        continue
                    except SolverGaveUp as error:
                        if self.logic.has_timed_out:
                            raise
                        doubt = error
                if self.limit == generations or len(self._done) >= _MOST_LEMMAS:
                    if doubt:
                        raise doubt
                    return self._model
                self.limit += 1
        raise SolverGaveUp("its rounds are used up")

    def _use(self, model: Model | None) -> bool:
        self._model, self._values, self._numbers = model, {}, {}
        return model is not None

    def _wrong_products(self) -> list[Term]:
        """The youngest of the products that the last model gets wrong."""
        wrong = [
            it
            for it in self._products
            if self._generations[it] < self.limit and not self._is_true(self.logic.exactly(it))
        ]
        youngest = min((self._generations[it] for it in wrong), default=0)
        return [it for it in self._products if self._generations[it] <= youngest] if wrong else []

    def _is_true(self, formula: Term) -> bool:
        assert self._model
        return self.logic.formula(self._smt.interned(self._smt.value_node(self._model, formula))) is not False

    def _model_with(self, products: list[Term]) -> Model | None:
        """In which these products, and those of earlier such questions, are exact."""
        self._exact |= dict.fromkeys(map(self.logic.exactly, products))
        if self._asked_exactly == (asked := (len(self._asserted), len(self._exact))):
            raise SolverGaveUp("it has no method for these products")
        self._asked_exactly = asked
        seconds = self.logic.patience
        while True:
            began, used = time.monotonic(), time.process_time()
            try:
                return self._exact_model(seconds)
            except SolverGaveUp:
                if time.monotonic() - began < 0.9 * seconds:  # it ran out of steps
                    raise
                if time.process_time() - used >= 0.7 * self.logic.patience:
                    self.logic.has_timed_out = True
                    raise
            seconds *= 4  # the machine is busy, so z3 has not had its time

    def _exact_model(self, seconds: int) -> Model | None:
        smt = self._smt
        solver = smt.configure(z3.Z3_mk_simple_solver(smt.context), _STEPS_WITH_PRODUCTS, seconds)
        try:
            for formula in (*self._asserted, *self._exact):
                z3.Z3_solver_assert(smt.context, solver, formula)
            return smt.model_of(solver, z3.Z3_solver_check(smt.context, solver), [])
        finally:
            z3.Z3_solver_dec_ref(smt.context, solver)

    def _add_lemmas(self) -> bool:
        before = len(self._asserted)
        self.logic.work_left -= before
        if self.logic.work_left < 0:
            raise SolverGaveUp("its steps are used up")
        for application in self._ruled:  # which grows meanwhile
            if isinstance(rule := self.logic.rule_of(application), Rule):
                rule.add_lemmas(application, self)
            elif isinstance(rule, Array):
                self._add_items(application)
        young = [it for it in self._products if self._generations[it] < self.limit]
        for premise, conclusion in remainder_lemmas(self.logic, young) if self.has_begun else ():
            if self.wants((premise, conclusion), self.limit) and self.may_be(premise, True):
                self.add((premise, conclusion), self.limit, premise, conclusion)
        return len(self._asserted) > before

    def _add_items(self, array: Term) -> None:
        logic = self.logic
        for read in self.reads_of(array):
            index = logic.node(read).arguments[1]
            if self.wants(key := (array, index), generation := self.generation(read)):
                self.add(
                    key, generation, True, logic.equal(logic.read(array, index), logic.item(array, index))
                )

    def wants(self, key: object, generation: int) -> bool:
        """Whether the lemma that the key names is new, and young enough."""
        return generation <= self.limit and key not in self._done and len(self._done) < _MOST_LEMMAS

    def add(self, key: object, generation: int, premise: Formula, conclusion: Formula) -> None:
        """Only the conclusion's terms prompt further lemmas."""
        self._done.add(key)
        if isinstance(conclusion, Term):
            self._note(conclusion, generation)
        if (lemma := self.logic.implies(premise, conclusion)) is not True:
            self._assert(self._smt.term(lemma))

    def _assert(self, formula: Term) -> None:
        self._asserted.append(linear := self.logic.linearised(formula))
        z3.Z3_solver_assert(self._smt.context, self._solver, linear)

    def _note(self, formula: Term, generation: int) -> None:
        """Records the formula's terms, and whether each occurs as it is, negated, or both."""
        pending = [(formula, False)]
        while pending:
            if (occurrence := pending.pop()) in self._occurrences:
                continue
            self._occurrences.add(occurrence)
            term, negated = occurrence
            operator, _, arguments = self.logic.node(term)
            if term not in self._generations:
                self._note_term(term, generation)
            if operator == z3.Z3_OP_NOT:
                pending.append((arguments[0], not negated))
            elif operator in (z3.Z3_OP_AND, z3.Z3_OP_OR):
                pending += [(it, negated) for it in arguments]
            elif operator == z3.Z3_OP_ITE:
                pending += [(arguments[0], not negated), *((it, negated) for it in arguments)]
            else:
                pending += [(it, either) for it in arguments for either in (False, True)]

    def _note_term(self, term: Term, generation: int) -> None:
        logic = self.logic
        operator, function, arguments = logic.node(term)
        self._generations[term] = generation
        if logic.is_product(term):
            self._products.append(term)
        if operator not in (z3.Z3_OP_UNINTERPRETED, z3.Z3_OP_MOD):
            return
        self._applications.setdefault(function, []).append(term)
        if rule := logic.rule_of(term):
            (self._reads if isinstance(rule, Item) else self._ruled).append(term)
        elif not arguments and logic.sort_of(term) is logic.int:
            self.int_variables.append(term)

    def generation(self, term: Term) -> int:
        return self._generations[term]

    def occurs(self, formula: Term, *, negated: bool) -> bool:
        return (formula, negated) in self._occurrences

    def applications(self, function: int) -> list[Term]:
        return list(self._applications.get(function, []))

    def like(self, rule: type[Any]) -> list[Term]:
        """The applications of every symbol that has such a rule."""
        return [it for it in self._ruled if isinstance(self.logic.rule_of(it), rule)]

    def reads_of(self, array: Term) -> list[Term]:
        """The items of this array that the search has met."""
        value = self.evaluated(array)
        return [it for it in self._reads if self.evaluated(self.logic.node(it).arguments[0]) is value]

    def evaluated(self, term: Term) -> Term:
        """The term's value in the last model, or with no model the term itself."""
        if self._model is None:
            return term
        if term not in self._values:
            asked = self.logic.linearised(term)
            self._values[term] = self._smt.interned(self._smt.value_node(self._model, asked))
        return self._values[term]

    def value(self, term: Term) -> int | Fraction | None:
        """A number's value in the last model, if there is one."""
        if self._model is None:
            return None
        if term not in self._numbers:
            value = self.evaluated(term)
            is_numeral = self.logic.node(value).operator == z3.Z3_OP_ANUM
            text = z3.Z3_get_numeral_string(self._smt.context, value) if is_numeral else ""
            self._numbers[term] = (Fraction if "/" in text else int)(text) if text else None
        return self._numbers[term]

    def may_be(self, formula: Formula, truth: bool) -> bool:
        """False if the last model gives the formula the other truth value."""
        known = self.logic.formula(self.evaluated(formula)) if isinstance(formula, Term) else formula
        return known is not (not truth)

    def has_atoms(self, formula: Formula) -> bool:
        """Whether it applies a symbol that the search has not met, so that the model says little of it."""
        terms = (
            self.logic.walk(formula, lambda it: it not in self._generations)
            if isinstance(formula, Term)
            else []
        )
        return any(it not in self._generations and self.logic.rule_of(it) for it in terms)
