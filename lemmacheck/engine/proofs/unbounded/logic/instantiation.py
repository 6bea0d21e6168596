"""Decides formulas that use the symbols of `Logic`, by adding lemmas about them until z3 finds no model.

Method. Each round asks z3 a question without quantifiers. If there is a model, each symbol adds those of its
lemmas that bear on that model. The terms of the question are of generation 0, and the terms that a lemma
brings in are of a later generation than those that prompted it. A generation gets its lemmas only once the
earlier ones have none left to give, and their `products` have been made exact. There are only a few
generations, so the search ends, and ends in the same way on every machine.

Limits. "No model" is a proof, since every lemma is true. A model is only a candidate: a lemma may be missing.

To add a symbol, subclass `Axiomatised`, and apply it with `Logic.apply`. `number_theory` has short examples.

Reference. Ge and de Moura, "Complete Instantiation for Quantified Formulas in Satisfiability Modulo
Theories", CAV 2009.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import z3

from lemmacheck.engine.proofs.refusals import SolverGaveUp
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.logic import products
from lemmacheck.engine.proofs.unbounded.logic.symbols import Logic, Symbol

_GENERATIONS = 4
_MOST_LEMMAS = 1500
_MOST_ROUNDS = 80
_MOST_STEPS = 3_000_000


class Axiomatised(Symbol):
    """A symbol that has lemmas."""

    def add_lemmas(self, application: Term, search: "LemmaSearch") -> None:
        """Called in each round. It adds true facts with `search.add`, each only if `search.wants` it."""
        raise NotImplementedError


def candidate_model(
    logic: Logic, formulas: Sequence[Formula], generations: int = _GENERATIONS
) -> Model | None:
    """None if no values meet the formulas. Else values that meet them as far as the lemmas go."""
    if any(it is False for it in formulas):
        return None
    context = logic.smt.context
    solver = logic.smt.configure(z3.Z3_mk_simple_solver(context), _MOST_STEPS)
    try:
        return LemmaSearch(logic, solver).run([it for it in formulas if isinstance(it, Term)], generations)
    finally:
        z3.Z3_solver_dec_ref(context, solver)


class TermIndex:
    """The terms that a search has met."""

    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self.generation: dict[Term, int] = {}
        self.occurrences: set[tuple[Term, bool]] = set()  # each term, and whether it stands negated
        self.int_variables: list[Term] = []
        self.products: list[Term] = []
        self.reads: list[Term] = []
        self.applications: list[Term] = []  # of all other symbols
        self._by_function: dict[int, list[Term]] = defaultdict(list)

    def siblings(self, application: Term) -> list[Term]:
        """The applications of the same function that have been met."""
        return list(self._by_function[self.logic.node(application).function])

    def note(self, formula: Term, generation: int) -> None:
        pending = [(formula, False)]
        while pending:
            if (occurrence := pending.pop()) in self.occurrences:
                continue
            self.occurrences.add(occurrence)
            term, is_negated = occurrence
            operator, _, arguments = self.logic.node(term)
            if term not in self.generation:
                self._note_term(term, generation)
            if operator == z3.Z3_OP_NOT:
                pending.append((arguments[0], not is_negated))
            elif operator in (z3.Z3_OP_AND, z3.Z3_OP_OR):
                pending += [(it, is_negated) for it in arguments]
            elif operator == z3.Z3_OP_ITE:
                pending += [(arguments[0], not is_negated), *((it, is_negated) for it in arguments)]
            else:
                pending += [(it, either) for it in arguments for either in (False, True)]

    def _note_term(self, term: Term, generation: int) -> None:
        logic = self.logic
        operator, function, arguments = logic.node(term)
        self.generation[term] = generation
        if logic.is_product(term):
            self.products.append(term)
        if operator not in (z3.Z3_OP_UNINTERPRETED, z3.Z3_OP_MOD):
            return
        self._by_function[function].append(term)
        if logic.symbol_of(term):
            (self.reads if logic.is_read(term) else self.applications).append(term)
        elif not arguments and logic.sort_of(term) is logic.int:
            self.int_variables.append(term)


class LemmaSearch(TermIndex):
    def __init__(self, logic: Logic, solver: Any) -> None:
        super().__init__(logic)
        self.limit = 1  # the latest generation that a lemma may have, for now
        self.model: Model | None = None  # z3's latest; the first lemmas are added without one
        self.instantiated_at: dict[Term, list[Term]] = defaultdict(list)  # the indices, by the quantifier
        self._smt, self._solver = logic.smt, solver
        self._asserted: list[Term] = []
        self._added: set[object] = set()  # the keys of the lemmas
        self._exact_products: dict[Term, None] = {}  # their definitions
        self._last_exact_question = 0, 0  # how many formulas and definitions it had
        self._values: dict[Term, Term] = {}  # in the model

    def run(self, formulas: Iterable[Term], generations: int) -> Model | None:
        for formula in formulas:
            self.note(formula, 0)
            self._assert(formula)
        self._add_lemmas()
        gave_up = None
        for _ in range(_MOST_ROUNDS):
            answer = z3.Z3_solver_check(self._smt.context, self._solver)
            self.model, self._values = self._smt.model_of(self._solver, answer, []), {}
            while self.model and not self._add_lemmas():
                try:
                    if self._correct_products():
                        continue
                except SolverGaveUp as error:
                    if self.logic.has_timed_out:
                        raise
                    gave_up = error
                if self.limit == generations or len(self._added) >= _MOST_LEMMAS:
                    if gave_up:
                        raise gave_up
                    return self.model
                self.limit += 1
            if not self.model:
                return None
        raise SolverGaveUp("its rounds are used up")

    def _early_products(self) -> list[Term]:
        return [it for it in self.products if self.generation[it] < self.limit]

    def _correct_products(self) -> bool:
        """If the model gets a product wrong, asks again with those of the earliest such generation exact."""
        logic, define = self.logic, partial(products.definition, self.logic)
        wrong = [it for it in self._early_products() if logic.formula(self._value_of(define(it))) is False]
        if not wrong:
            return False
        earliest = min(self.generation[it] for it in wrong)
        self._exact_products |= {define(it): None for it in self.products if self.generation[it] <= earliest}
        question = len(self._asserted), len(self._exact_products)
        if question == self._last_exact_question:
            raise SolverGaveUp("it has no method for these products")
        self._last_exact_question = question
        self.model, self._values = products.solve(logic, [*self._asserted, *self._exact_products]), {}
        return True

    def _add_lemmas(self) -> bool:
        """Whether there were any to add."""
        logic, before = self.logic, len(self._asserted)
        logic.work_left -= before
        if logic.work_left < 0:
            raise SolverGaveUp("its steps are used up")
        for application in self.applications:  # which grows meanwhile
            if isinstance(symbol := logic.symbol_of(application), Axiomatised):
                symbol.add_lemmas(application, self)
            else:
                self._define_items(application)
        for lemma in products.remainder_lemmas(logic, self._early_products()) if self.model else ():
            if self.wants(lemma, self.limit) and self.may_hold(lemma[0]):
                self.add(lemma, self.limit, *lemma)
        return len(self._asserted) > before

    def _define_items(self, array: Term) -> None:
        """For a `DefinedArray` that the model makes equal to an array that is read."""
        logic = self.logic
        for read in self.reads_of(array):
            index = logic.arguments(read)[1]
            if self.wants(key := (array, index), generation := self.generation[read]):
                self.add(
                    key, generation, True, logic.equal(logic.read(array, index), logic.item(array, index))
                )

    def wants(self, key: object, generation: int) -> bool:
        """Whether the lemma that the key names is new, and its generation has come."""
        return generation <= self.limit and key not in self._added and len(self._added) < _MOST_LEMMAS

    def add(self, key: object, generation: int, premise: Formula, conclusion: Formula) -> None:
        """Only the conclusion's terms prompt further lemmas."""
        self._added.add(key)
        if isinstance(conclusion, Term):
            self.note(conclusion, generation)
        if (lemma := self.logic.implies(premise, conclusion)) is not True:
            self._assert(self._smt.term(lemma))

    def _assert(self, formula: Term) -> None:
        self._asserted.append(linear := self.logic.linearise(formula))
        z3.Z3_solver_assert(self._smt.context, self._solver, linear)

    def _value_of(self, term: Term) -> Term:
        assert self.model
        return self._smt.interned(self._smt.value_node(self.model, term))

    def value(self, term: Term) -> Term:
        """The term's value in the model, or with no model the term itself."""
        if self.model and term not in self._values:
            self._values[term] = self._value_of(self.logic.linearise(term))
        return self._values.get(term, term)

    def may_hold(self, formula: Formula) -> bool:
        """False if the model makes it false."""
        return self.logic.formula(self.value(formula)) is not False if isinstance(formula, Term) else formula

    def may_fail(self, formula: Formula) -> bool:
        """False if the model makes it true."""
        return (
            self.logic.formula(self.value(formula)) is not True if isinstance(formula, Term) else not formula
        )

    def reads_of(self, array: Term) -> list[Term]:
        """The reads of this array, and of those that equal it in the model."""
        value = self.value(array)
        return [it for it in self.reads if self.value(self.logic.arguments(it)[0]) is value]
