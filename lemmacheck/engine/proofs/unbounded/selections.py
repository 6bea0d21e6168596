"""Symbols for a place among any number of items: of the largest, and of the nth that a filter keeps."""

from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.unbounded.instantiation import Instantiation, Rule
from lemmacheck.engine.proofs.unbounded.logic import Logic, Template
from lemmacheck.engine.proofs.unbounded.quantifiers import Triggers, for_all
from lemmacheck.engine.proofs.unbounded.sums import total


def place_of_largest(logic: Logic, variable: Term, body: Term, count: Term) -> Term:
    """It is meant only where there are items."""
    template, arguments = logic.template(body, variable)
    name = logic.name_of("place of the largest", template)
    return logic.apply(name, [*arguments, count], logic.int, lambda: Largest(logic, template))


class Largest(Rule):
    def __init__(self, logic: Logic, template: Template) -> None:
        self.logic, self.template = logic, template

    def add_lemmas(self, application: Term, search: Instantiation) -> None:
        logic, generation = self.logic, search.generation(application)
        *arguments, count = logic.node(application).arguments
        if search.wants(application, generation):
            item, largest = (
                logic.instance(self.template, arguments, it) for it in (logic.index, application)
            )
            is_largest = for_all(logic, logic.index, logic.zero, count, logic.at_most(item, largest))
            facts = logic.smt.all([logic.within(logic.zero, application, count), is_largest])
            search.add(application, generation, logic.less(logic.zero, count), facts)


def kept(logic: Logic, variable: Term, condition: Term, count: Term) -> Term:
    """How many of the indices below the count meet the condition."""
    return total(logic, variable, logic.zero, count, logic.choose(condition, logic.one, logic.zero))


def position(logic: Logic, variable: Term, condition: Term, count: Term, rank: Term) -> Term:
    """The index below the count that meets the condition, and has `rank` such indices before it."""
    template, arguments = logic.template(condition, variable)
    name = logic.name_of("position", template)
    return logic.apply(name, [*arguments, count, rank], logic.int, lambda: Position(logic, template))


class Position(Rule):
    def __init__(self, logic: Logic, template: Template) -> None:
        self.logic, self.template = logic, template

    def _kept(self, arguments: list[Term], count: Term) -> Term:
        return kept(
            self.logic,
            self.logic.index,
            self.logic.instance(self.template, arguments, self.logic.index),
            count,
        )

    def _exists(self, application: Term) -> Term:
        logic = self.logic
        *arguments, count, rank = logic.node(application).arguments
        parts = logic.at_most(logic.zero, count), logic.within(logic.zero, rank, self._kept(arguments, count))
        return logic.smt.term(logic.smt.all(parts))

    def add_lemmas(self, application: Term, search: Instantiation) -> None:
        logic, smt, generation = self.logic, self.logic.smt, search.generation(application)
        *arguments, count, _ = logic.node(application).arguments
        if search.wants(application, generation):
            is_kept = logic.instance(self.template, arguments, application)
            facts = smt.all([logic.within(logic.zero, application, count), is_kept])
            search.add(application, generation, True, logic.implies(self._exists(application), facts))
        if not search.has_begun:
            return
        for other in search.applications(logic.node(application).function):
            self._add_order(application, other, search)
        triggers = Triggers(logic, logic.instance(self.template, arguments, logic.index))
        for index, born in [(logic.sub(count, 1), 0), *triggers.matches(search)]:
            key, is_in_range = (self, index, count, *arguments), logic.within(logic.zero, index, count)
            is_own = isinstance(logic.rule_of(index), Position)
            if not is_own and search.wants(key, born + 1) and search.may_be(is_in_range, True):
                own = logic.rebuilt(application, [*arguments, count, self._kept(arguments, index)])
                premise = smt.all([is_in_range, logic.instance(self.template, arguments, index)])
                search.add(key, born + 1, premise, smt.all([self._exists(own), logic.equal(own, index)]))

    def _add_order(self, this: Term, that: Term, search: Instantiation) -> None:
        """Positions are in the order of their ranks, whatever the counts."""
        logic, smt = self.logic, self.logic.smt
        (*arguments, _, rank), (*others, _, other_rank) = (logic.node(it).arguments for it in (this, that))
        generation = max(search.generation(this), search.generation(that))
        if this is not that and search.wants((this, that), generation):
            are_alike = smt.all(
                [*map(logic.equal, arguments, others), self._exists(this), self._exists(that)]
            )
            in_order = smt.not_(smt.xor(logic.less(rank, other_rank), logic.less(this, that)))
            if search.may_be(in_order, False):
                search.add((this, that), generation, are_alike, in_order)
