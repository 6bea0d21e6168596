"""Symbols for an index among any number of items: of a largest one, and of the nth that a filter keeps."""

from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.logic.instantiation import Axiomatised, LemmaSearch
from lemmacheck.engine.proofs.unbounded.logic.quantifiers import Triggers, for_all
from lemmacheck.engine.proofs.unbounded.logic.sums import count_where
from lemmacheck.engine.proofs.unbounded.logic.symbols import Logic, TemplateSymbol


def argmax(logic: Logic, variable: Term, count: Term, body: Term) -> Term:
    """An index below the count at which the body is largest. It means something only if there is one."""
    return ArgMax.apply(logic, variable, body, logic.int, count)


class ArgMax(TemplateSymbol, Axiomatised):
    def add_lemmas(self, application: Term, search: LemmaSearch) -> None:
        logic, generation = self.logic, search.generation[application]
        *arguments, count = logic.arguments(application)
        if search.wants(application, generation):
            is_no_larger = logic.at_most(self.at(arguments, logic.index), self.at(arguments, application))
            is_largest = for_all(logic, logic.index, logic.zero, count, is_no_larger)
            facts = logic.and_(logic.in_range(application, count), is_largest)
            search.add(application, generation, logic.is_positive(count), facts)


def select(logic: Logic, variable: Term, count: Term, condition: Term, rank: Term) -> Term:
    """The index below the count that meets the condition, and has `rank` such indices before it."""
    return Select.apply(logic, variable, condition, logic.int, count, rank)


class Select(TemplateSymbol, Axiomatised):
    def _rank(self, arguments: list[Term], index: Term) -> Term:
        """How many indices below this one meet the condition."""
        return count_where(self.logic, self.logic.index, index, self.at(arguments, self.logic.index))

    def _exists(self, application: Term) -> Formula:
        logic = self.logic
        *arguments, count, rank = logic.arguments(application)
        return logic.and_(logic.is_natural(count), logic.in_range(rank, self._rank(arguments, count)))

    def add_lemmas(self, application: Term, search: LemmaSearch) -> None:
        logic, generation = self.logic, search.generation[application]
        *arguments, count, _ = logic.arguments(application)
        if search.wants(application, generation):
            facts = logic.and_(logic.in_range(application, count), self.at(arguments, application))
            search.add(application, generation, True, logic.implies(self._exists(application), facts))
        if search.model:
            for other in search.siblings(application):
                self._add_order(application, other, search)
            self._add_inverse(application, search)

    def _add_order(self, this: Term, that: Term, search: LemmaSearch) -> None:
        """The indices are in the order of their ranks, whatever the counts."""
        logic, generation = self.logic, max(search.generation[this], search.generation[that])
        (*arguments, _, rank), (*others, _, other_rank) = logic.arguments(this), logic.arguments(that)
        if this is not that and search.wants(key := (this, that), generation):
            premise = logic.and_(*map(logic.equal, arguments, others), self._exists(this), self._exists(that))
            in_order = logic.not_(logic.smt.xor(logic.less(rank, other_rank), logic.less(this, that)))
            if search.may_fail(in_order):
                search.add(key, generation, premise, in_order)

    def _add_inverse(self, application: Term, search: LemmaSearch) -> None:
        """Each index that meets the condition is the one that its own rank selects."""
        logic = self.logic
        *arguments, count, _ = logic.arguments(application)
        triggers = Triggers(logic, self.at(arguments, logic.index))
        for index, born in [(logic.sub(count, 1), 0), *triggers.matches(search)]:
            key, in_range = (self, index, count, *arguments), logic.in_range(index, count)
            is_selected = isinstance(logic.symbol_of(index), Select)
            if not is_selected and search.wants(key, born + 1) and search.may_hold(in_range):
                selected = logic.with_arguments(
                    application, [*arguments, count, self._rank(arguments, index)]
                )
                premise = logic.and_(in_range, self.at(arguments, index))
                search.add(
                    key, born + 1, premise, logic.and_(self._exists(selected), logic.equal(selected, index))
                )
