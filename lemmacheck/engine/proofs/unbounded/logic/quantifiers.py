"""`for all low <= index < high: body`, and the indices at which it is worth instantiating.

Where it is false, a Skolem constant is an index at which the body fails. Where it is true, the body holds at
each index that its triggers match. A trigger is an argument in the body, such as the index of a read, that is
linear in the bound variable. Unlike in E-matching, `items[i + 1]` thus matches `items[j]`, with `i = j - 1`.
"""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import permutations
from typing import NamedTuple

import z3

from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.logic.algebra import Linear
from lemmacheck.engine.proofs.unbounded.logic.instantiation import Axiomatised, LemmaSearch
from lemmacheck.engine.proofs.unbounded.logic.symbols import Logic, TemplateSymbol

_MOST_WRITTEN_OUT = 16
_COMPARISONS = (z3.Z3_OP_EQ, z3.Z3_OP_LE, z3.Z3_OP_LT, z3.Z3_OP_GE, z3.Z3_OP_GT)


def for_all(logic: Logic, variable: Term, low: Term, high: Term, body: Formula) -> Formula:
    is_empty = logic.at_most(high, low)
    if not isinstance(body, Term) or is_empty is True or not logic.occurs_in(variable, body):
        return logic.or_(is_empty, body)
    if (count := logic.constant(logic.sub(high, low))) is not None and count <= _MOST_WRITTEN_OUT:
        return logic.and_(*(logic.substitute(body, [variable], [logic.add(low, at)]) for at in range(count)))
    return ForAll.apply(logic, variable, body, logic.bool, low, high)


def boundary_of(logic: Logic, term: Term, variable: Term) -> Term | None:
    """If the term compares the variable with an int, as `i + 1 <= n` does: where the two sides are equal."""
    operator, _, arguments = logic.node(term)
    if operator not in _COMPARISONS or logic.sort_of(arguments[0]) is not logic.int:
        return None
    gap = logic.linear(logic.sub(*arguments), variable)
    return logic.times(-gap.slope, gap.rest) if gap and abs(gap.slope) == 1 else None


class Trigger(NamedTuple):
    application: Term
    place: int  # of the argument
    argument: Linear


class Triggers:
    """Finds the indices at which a term in `logic.index` speaks of something that a search has met."""

    def __init__(self, logic: Logic, body: Term) -> None:
        self.logic = logic
        self.boundaries: list[Term] = []  # where the body changes from one case to another
        self.triggers: list[Trigger] = []
        for term in logic.subterms_with(logic.index, body):
            operator, _, arguments = logic.node(term)
            if (boundary := boundary_of(logic, term, logic.index)) is not None:
                offsets = (0,) if operator == z3.Z3_OP_EQ else (0, -1, 1)
                self.boundaries += [logic.add(boundary, it) for it in offsets]
            elif operator in (z3.Z3_OP_UNINTERPRETED, z3.Z3_OP_MOD):
                forms = [logic.linear(it, logic.index) for it in arguments]
                self.triggers += [Trigger(term, place, it) for place, it in enumerate(forms) if it]
        self.has_reads = any(logic.is_read(it.application) for it in self.triggers)

    def matches(self, search: LemmaSearch) -> Iterator[tuple[Term, int]]:
        """Each index, with the generation of the term that it came from."""
        logic = self.logic
        for application, place, (slope, rest) in self.triggers:
            first = logic.arguments(application)[0]
            has_fixed_array = logic.is_read(application) and not logic.occurs_in(logic.index, first)
            for other in search.reads_of(first) if has_fixed_array else search.siblings(application):
                if (generation := search.generation[other]) < search.limit:
                    gap = logic.sub(logic.arguments(other)[place], rest)
                    if abs(slope) == 1:
                        yield logic.times(slope, gap), generation
                    else:
                        yield logic.make("div", gap, logic.number(slope)), generation


class ForAll(TemplateSymbol, Axiomatised):
    """Its last arguments are `low` and `high`."""

    @cached_property
    def _triggers(self) -> Callable[..., Triggers]:
        return cache(lambda *arguments: Triggers(self.logic, self.at(arguments, self.logic.index)))

    def add_lemmas(self, application: Term, search: LemmaSearch) -> None:
        if (application, True) in search.occurrences and search.may_fail(application):
            self._skolemise(application, search)
        if (application, False) in search.occurrences and search.model and search.may_hold(application):
            self._instantiate(application, search)
            self._add_transitivity(application, search)

    def _skolemise(self, application: Term, search: LemmaSearch) -> None:
        logic = self.logic
        if search.wants(application, generation := search.generation[application]):
            *arguments, low, high = logic.arguments(application)
            witness = logic.witness(application)
            fails = logic.and_(logic.within(low, witness, high), logic.not_(self.at(arguments, witness)))
            search.add(application, generation, logic.not_(application), fails)

    def _instantiate(self, application: Term, search: LemmaSearch) -> None:
        """At one candidate for each value that the model has in the range."""
        logic = self.logic
        *arguments, low, high = logic.arguments(application)
        first, end = (logic.constant(search.value(it)) for it in (low, high))
        if first is not None and end is not None and first >= end:
            return
        taken = search.instantiated_at[application]
        covered = set(map(search.value, taken))
        for index, born in sorted(self._candidates(application, search), key=lambda it: it[1]):
            # An inner quantifier has the generation of the instance that made it, and need not wait longer.
            generation = max(search.generation[application], born + 1)
            if not search.wants(key := (application, index), generation):
                continue
            place = logic.constant(value := search.value(index))
            if (
                place is None
                or first is None
                or end is None
                or (first <= place < end and value not in covered)
            ):
                taken.append(index)
                covered.add(value)
                premise = logic.and_(application, logic.within(low, index, high))
                search.add(key, generation, premise, self.at(arguments, index))

    def _candidates(self, application: Term, search: LemmaSearch) -> Iterator[tuple[Term, int]]:
        """Indices, each with the generation of the term that it came from."""
        *arguments, low, high = self.logic.arguments(application)
        triggers = self._triggers(*arguments)
        yield from triggers.matches(search)
        for boundary in (self.logic.sub(high, 1), low, *triggers.boundaries):
            yield boundary, search.generation[application] + 1
        for variable in search.int_variables:
            yield variable, search.generation[variable] + int(triggers.has_reads)

    def _add_transitivity(self, application: Term, search: LemmaSearch) -> None:
        """If each item is in order with the next, it is in order with all later ones."""
        logic, index, generation = self.logic, self.logic.index, search.generation[application]
        if not search.wants(key := ("transitivity", application), generation + 2):
            return
        *arguments, low, high = logic.arguments(application)
        order, is_negated = logic.without_not(self.at(arguments, index))
        operator, _, sides = logic.node(order)
        is_transitive = operator == z3.Z3_OP_LE or (operator == z3.Z3_OP_EQ and not is_negated)
        if not is_transitive or not self._are_two_items_of_one_array(*sides):
            return
        later, facts = logic.new_index([order, low, high]), []
        for this, following in permutations(sides):
            is_next = logic.equal(following, logic.substitute(this, [index], [logic.add(index, 1)]))
            moved = [logic.substitute(it, [index], [later]) if it is following else it for it in sides]
            comparison = logic.with_arguments(order, moved)
            in_order = logic.not_(comparison) if is_negated else comparison
            follows_all = for_all(logic, index, low, logic.add(later, 1), in_order)
            is_chain = for_all(logic, index, low, logic.sub(high, 1), is_next)
            facts.append(logic.implies(is_chain, for_all(logic, later, low, high, follows_all)))
        search.add(key, generation, application, logic.and_(*facts))

    def _are_two_items_of_one_array(self, *sides: Term) -> bool:
        logic = self.logic
        if sides[0] is sides[1] or not all(
            logic.is_read(it) and logic.occurs_in(logic.index, it) for it in sides
        ):
            return False
        return logic.arguments(sides[0])[0] is logic.arguments(sides[1])[0]
