"""`for all low <= index < high: body`, and the indices at which it is worth knowing.

Where it is false, a Skolem constant is an index at which the body fails. Where it is true, the body holds at
each index that its triggers match. A trigger is an index or an argument in the body that is linear in the
bound variable. Unlike in E-matching, `items[i + 1]` thus matches `items[j]`, with `i = j - 1`.
"""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import z3

from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.instantiation import Instantiation, Rule
from lemmacheck.engine.proofs.unbounded.logic import Item, Logic, Template
from lemmacheck.engine.proofs.unbounded.terms import Linear

_MOST_WRITTEN_OUT = 16
_COMPARISONS = (z3.Z3_OP_EQ, z3.Z3_OP_LE, z3.Z3_OP_LT, z3.Z3_OP_GE, z3.Z3_OP_GT)


def for_all(logic: Logic, variable: Term, low: Term, high: Term, body: Formula) -> Formula:
    is_empty = logic.at_most(high, low)
    if not isinstance(body, Term) or is_empty is True or variable not in logic.variables(body):
        return logic.smt.any([is_empty, body])
    if (count := logic.constant(logic.sub(high, low))) is not None and count <= _MOST_WRITTEN_OUT:
        return logic.smt.all(logic.substituted(body, [variable], [logic.add(low, at)]) for at in range(count))
    template, arguments = logic.template(body, variable)
    name = logic.name_of("all", template)
    return logic.apply(name, [*arguments, low, high], logic.bool, lambda: ForAll(logic, template))


def exists(logic: Logic, variable: Term, low: Term, high: Term, body: Formula) -> Formula:
    return logic.smt.not_(for_all(logic, variable, low, high, logic.smt.not_(body)))


def compared_with(logic: Logic, term: Term, variable: Term) -> Term | None:
    """If the term compares the variable with an int, such as `i + 1 <= n`, where the two sides meet."""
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
    """The indices at which a term in `logic.index` speaks of something that the search has met."""

    def __init__(self, logic: Logic, body: Term) -> None:
        self.logic = logic
        self.edges: list[Term] = []  # where the body changes from one case to another
        self.triggers: list[Trigger] = []
        for term in logic.mentioning(body, logic.index):
            operator, _, arguments = logic.node(term)
            if (edge := compared_with(logic, term, logic.index)) is not None:
                self.edges += (
                    [edge] if operator == z3.Z3_OP_EQ else [logic.add(edge, by) for by in (0, -1, 1)]
                )
            elif operator in (z3.Z3_OP_UNINTERPRETED, z3.Z3_OP_MOD):
                forms = [logic.linear(it, logic.index) for it in arguments]
                self.triggers += [Trigger(term, place, it) for place, it in enumerate(forms) if it]
        self.reads_items = any(isinstance(logic.rule_of(it.application), Item) for it in self.triggers)

    def matches(self, search: Instantiation) -> Iterator[tuple[Term, int]]:
        """Each index, with the generation of the term that it came from."""
        logic = self.logic
        for application, place, (slope, rest) in self.triggers:
            _, function, arguments = logic.node(application)
            is_read = isinstance(logic.rule_of(application), Item)
            if is_read and logic.index not in logic.variables(arguments[0]):
                others = search.reads_of(arguments[0])
            else:
                others = search.applications(function)
            # Where the body reads a list, the bounds of an inner quantifier are a poorer guide.
            penalty = int(self.reads_items and not is_read)
            for other in others:
                if (generation := search.generation(other) + penalty) < search.limit:
                    gap = logic.sub(logic.node(other).arguments[place], rest)
                    if abs(slope) == 1:
                        yield logic.times(slope, gap), generation
                    else:
                        yield logic.smt.make("div", gap, logic.number(slope)), generation


class ForAll(Rule):
    def __init__(self, logic: Logic, template: Template) -> None:
        self.logic, self.template = logic, template
        self._triggers: dict[Term, Triggers] = {}

    def add_lemmas(self, application: Term, search: Instantiation) -> None:
        if search.occurs(application, negated=True) and search.may_be(application, False):
            self._skolemise(application, search)
        if (
            search.occurs(application, negated=False)
            and search.has_begun
            and search.may_be(application, True)
        ):
            self._instantiate(application, search)
            self._add_chain(application, search)

    def _add_chain(self, application: Term, search: Instantiation) -> None:
        """If each item is in order with the next, it is with all later ones."""
        logic, smt, generation = self.logic, self.logic.smt, search.generation(application) + 1
        if search.limit <= generation or not search.wants(key := ("chain", application), generation):
            return
        *arguments, low, high = logic.node(application).arguments
        body = logic.instance(self.template, arguments, logic.index)
        is_negated = logic.node(body).operator == z3.Z3_OP_NOT
        operator, _, sides = logic.node(order := logic.node(body).arguments[0] if is_negated else body)
        is_transitive = operator == z3.Z3_OP_LE or (operator == z3.Z3_OP_EQ and not is_negated)
        arrays = {logic.node(it).arguments[0] if isinstance(logic.rule_of(it), Item) else it for it in sides}
        if (
            not is_transitive
            or len(arrays) > 1
            or not all(logic.index in logic.variables(it) for it in sides)
        ):
            return
        if sides[0] is sides[1]:
            return
        other, facts = smt.variable("the later index", logic.int), []
        for first, second in permutations(sides):
            follows = logic.equal(
                second, logic.substituted(first, [logic.index], [logic.add(logic.index, 1)])
            )
            moved = [logic.substituted(it, [logic.index], [other]) if it is second else it for it in sides]
            later = smt.not_(logic.rebuilt(order, moved)) if is_negated else logic.rebuilt(order, moved)
            are_in_order = for_all(logic, logic.index, low, logic.add(other, 1), later)
            is_chain = for_all(logic, logic.index, low, logic.sub(high, 1), follows)
            facts.append(logic.implies(is_chain, for_all(logic, other, low, high, are_in_order)))
        search.add(key, generation - 1, application, smt.all(facts))

    def _skolemise(self, application: Term, search: Instantiation) -> None:
        logic, smt = self.logic, self.logic.smt
        if search.wants(application, generation := search.generation(application)):
            *arguments, low, high = logic.node(application).arguments
            witness = logic.witness(application)
            fails = smt.not_(logic.instance(self.template, arguments, witness))
            is_witness = smt.all([logic.within(low, witness, high), fails])
            search.add(application, generation, smt.not_(application), is_witness)

    def _instantiate(self, application: Term, search: Instantiation) -> None:
        logic, own = self.logic, search.generation(application)
        *arguments, low, high = logic.node(application).arguments
        first, end = search.value(low), search.value(high)
        if first is not None and end is not None and first >= end:
            return
        taken = search.indices_taken.setdefault(application, [])
        covered = {search.value(index) for index in taken}
        for index, born in sorted(self._candidates(application, search), key=lambda it: it[1]):
            # An inner quantifier is as old as the instance that made it, and must not wait a further turn.
            generation = max(own, born + 1)
            if not search.wants((application, index), generation):
                continue
            value = search.value(index)
            if (
                value is None
                or first is None
                or end is None
                or (first <= value < end and value not in covered)
            ):
                taken.append(index)
                covered.add(value)
                premise = logic.smt.all([application, logic.within(low, index, high)])
                instance = logic.instance(self.template, arguments, index)
                search.add((application, index), generation, premise, instance)

    def _candidates(self, application: Term, search: Instantiation) -> Iterator[tuple[Term, int]]:
        logic, own = self.logic, search.generation(application)
        *arguments, low, high = logic.node(application).arguments
        if application not in self._triggers:
            self._triggers[application] = Triggers(
                logic, logic.instance(self.template, arguments, logic.index)
            )
        triggers = self._triggers[application]
        yield from triggers.matches(search)
        for edge in (logic.sub(high, 1), low, *triggers.edges):
            yield edge, own + 1
        for variable in search.int_variables:
            yield variable, search.generation(variable) + int(triggers.reads_items)
