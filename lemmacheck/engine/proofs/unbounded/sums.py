"""The sum of a term over `low <= index < high`, and the lemmas that would otherwise each need an induction.

A sum is the difference of two running totals, so sums over neighbouring ranges add up by arithmetic alone. A
term with cases, as the items of a list have after `append` or a store, is split into one sum for each case.
The lemmas give one more term of a total, linearity, bounds on a sum from bounds on its terms, and the order
of two sums from the order of their terms.
"""

from itertools import combinations

import z3

from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.unbounded.instantiation import Instantiation, Rule
from lemmacheck.engine.proofs.unbounded.logic import Item, Logic, Template
from lemmacheck.engine.proofs.unbounded.quantifiers import Triggers, compared_with

_MOST_SPLITS = 6


def total(
    logic: Logic, variable: Term, low: Term, high: Term, body: Term, splits: int = _MOST_SPLITS
) -> Term:
    """The sum of an int or a real. It is meant only where `low <= high`."""
    smt = logic.smt
    if low is high or body is smt.number(0, logic.sort_of(body)):
        return smt.number(0, logic.sort_of(body))
    if variable not in logic.variables(body):
        return smt.make("mul", body, _as_sort(logic, logic.sub(high, low), logic.sort_of(body)))
    for term in logic.mentioning(body, variable) if splits else []:
        if (edge := compared_with(logic, term, variable)) is not None:
            return _split(logic, variable, (low, high), body, (term, edge), splits - 1)
    body, shift = _shifted(logic, variable, body)
    template, arguments = logic.template(body, variable)
    name, ends = logic.name_of("sum", template), [logic.add(low, shift), logic.add(high, shift)]
    return logic.apply(name, [*arguments, *ends], logic.sort_of(body), lambda: Sum(logic, template))


def _as_sort(logic: Logic, number: Term, sort: Term) -> Term:
    return number if logic.sort_of(number) is sort else logic.smt.make("int2real", number)


def _split(
    logic: Logic, variable: Term, ends: tuple[Term, Term], body: Term, case: tuple[Term, Term], splits: int
) -> Term:
    """The comparison has one truth value below its edge, one at it, and one above."""
    smt, (low, high), (comparison, edge) = logic.smt, ends, case
    below, at, above = (
        logic.simplified(logic.substituted(comparison, [variable], [logic.add(edge, by)]))
        for by in (-1, 0, 1)
    )
    if any(isinstance(logic.formula(it), Term) for it in (below, at, above)):
        return total(logic, variable, low, high, body, 0)

    def part(start: Term, end: Term, truth: Term) -> Term:
        return total(logic, variable, start, end, _decided(logic, body, comparison, truth), splits)

    if below is above:
        usual = _decided(logic, body, comparison, below)
        extra = smt.make("sub", *(logic.substituted(it, [variable], [edge]) for it in (body, usual)))
        nothing = smt.number(0, logic.sort_of(body))
        return smt.make(
            "add", part(low, high, below), logic.choose(logic.within(low, edge, high), extra, nothing)
        )
    cut = logic.larger(low, logic.smaller(logic.add(edge, int(at is below)), high))
    return smt.make("add", part(low, cut, below), part(cut, high, above))


def _decided(logic: Logic, body: Term, comparison: Term, truth: Term) -> Term:
    """The body without the branches that the comparison rules out."""
    holds = logic.formula(truth) is True
    while True:
        outcomes = {comparison: holds, logic.smt.not_(comparison): not holds}
        choices = {
            it: node.arguments[1 if outcomes[node.arguments[0]] else 2]
            for it in logic.walk(body, lambda _: True)
            if (node := logic.node(it)).operator == z3.Z3_OP_ITE and node.arguments[0] in outcomes
        }
        if not choices:
            return logic.substituted(body, [comparison], [truth])
        body = logic.substituted(body, list(choices), list(choices.values()))


def _shifted(logic: Logic, variable: Term, body: Term) -> tuple[Term, Term]:
    """Counts from the start of the list that the body reads, so that sums over its slices share a symbol."""
    terms = logic.mentioning(body, variable)
    indices = [logic.node(it).arguments[1] for it in terms if isinstance(logic.rule_of(it), Item)]
    forms = [(it, form) for it in (*indices, *terms) if (form := logic.linear(it, variable))]
    if not forms or forms[0][1].slope != 1:
        return body, logic.zero
    shift = forms[0][1].rest
    moved = logic.sub(variable, shift)
    new = {it: logic.add(logic.times(slope, moved), rest) for it, (slope, rest) in forms}
    return logic.substituted(body, list(new), list(new.values())), shift


class RunningTotal(Rule):
    """`total(index + 1) == total(index) + term(index)`, for every int."""

    def __init__(self, owner: "Sum") -> None:
        self.owner = owner

    def add_lemmas(self, application: Term, search: Instantiation) -> None:
        *arguments, end = self.owner.logic.node(application).arguments
        for index in (self.owner.logic.sub(end, 1), end):
            self.owner.add_step(arguments, index, search.generation(application) + 1, search)


class Sum(Rule):
    def __init__(self, logic: Logic, template: Template) -> None:
        self.logic, self.template = logic, template
        self._sort = logic.sort_of(template.body)

    def up_to(self, arguments: list[Term], end: Term) -> Term:
        name = self.logic.name_of("running total", self.template)
        return self.logic.apply(name, [*arguments, end], self._sort, lambda: RunningTotal(self))

    def between(self, arguments: list[Term], low: Term, high: Term) -> Term:
        return self.logic.smt.make("sub", self.up_to(arguments, high), self.up_to(arguments, low))

    def term(self, arguments: list[Term], index: Term) -> Term:
        return self.logic.instance(self.template, arguments, index)

    def add_step(self, arguments: list[Term], index: Term, generation: int, search: Instantiation) -> None:
        logic = self.logic
        if search.wants(key := ("step", self, index, *arguments), generation):
            step = self.between(arguments, index, logic.add(index, 1))
            search.add(key, generation, True, logic.equal(step, self.term(arguments, index)))

    def add_lemmas(self, application: Term, search: Instantiation) -> None:
        logic, generation = self.logic, search.generation(application)
        *arguments, low, high = logic.node(application).arguments
        if search.wants(application, generation):
            search.add(
                application, generation, True, logic.equal(application, self.between(arguments, low, high))
            )
        if any(map(logic.is_derived, arguments)) and search.wants(key := ("cases", application), generation):
            # The arguments were substituted, so the term may now have cases.
            split = total(logic, logic.index, low, high, self.term(arguments, logic.index))
            search.add(key, generation, logic.at_most(low, high), logic.equal(application, split))
        if search.limit < generation + 2:
            return
        self._add_linearity(application, search)
        self._add_bounds(application, search)
        for other in search.like(Sum):
            self._add_order(application, other, search)

    def _add_linearity(self, application: Term, search: Instantiation) -> None:
        logic, generation = self.logic, search.generation(application) + 1
        if not search.wants(key := ("linear", application), generation):
            return
        *arguments, low, high = logic.node(application).arguments
        body = self.term(arguments, logic.index)
        search.add(
            key,
            generation,
            logic.at_most(low, high),
            logic.equal(application, self._expanded(body, low, high)),
        )

    def _expanded(self, body: Term, low: Term, high: Term) -> Term:
        logic = self.logic
        operator, _, parts = logic.node(body)
        varying = [it for it in parts if logic.index in logic.variables(it)]
        if operator in (z3.Z3_OP_ADD, z3.Z3_OP_SUB, z3.Z3_OP_UMINUS, z3.Z3_OP_TO_REAL):
            return logic.rebuilt(body, [self._expanded(it, low, high) for it in parts])
        if len(varying) == 1 and (
            operator == z3.Z3_OP_MUL or (operator == z3.Z3_OP_DIV and varying[0] is parts[0])
        ):
            return logic.rebuilt(
                body, [self._expanded(it, low, high) if it in varying else it for it in parts]
            )
        return total(logic, logic.index, low, high, body)

    def _add_bounds(self, application: Term, search: Instantiation) -> None:
        """Between any two ends of sums of this term, and then on each side of an item that is spoken of."""
        logic, generation = self.logic, search.generation(application)
        *arguments, low, high = logic.node(application).arguments
        ends = {low: generation, high: generation}
        for other in search.applications(logic.node(application).function):
            *others, other_low, other_high = logic.node(other).arguments
            if others == arguments and search.generation(other) <= generation:
                ends |= {other_low: generation, other_high: generation}
        pairs = [(this, that, generation + 2) for this, that in combinations(ends, 2)]
        if search.limit >= generation + 3:
            for index, born in Triggers(logic, self.term(arguments, logic.index)).matches(search):
                if born == 0 and search.may_be(logic.within(low, index, high), True):
                    self.add_step(arguments, index, generation + 3, search)
                    pairs += [(low, index, generation + 3), (logic.add(index, 1), high, generation + 3)]
        for this, that, age in pairs:
            self._add_bounds_between(arguments, this, that, age, search)
            self._add_bounds_between(arguments, that, this, age, search)

    def _add_bounds_between(
        self, arguments: list[Term], low: Term, high: Term, generation: int, search: Instantiation
    ) -> None:
        """A sum of n terms that are each at least 0 is at least 0, and likewise for at most, and for 1."""
        logic, smt = self.logic, self.logic.smt
        if not search.may_be(logic.less(low, high), True):
            return
        whole = self.between(arguments, low, high)
        for bound, order in ((0, "ge"), (0, "le"), (1, "ge"), (1, "le")):
            key = ("bound", whole, bound, order)
            if search.wants(key, generation):
                is_bounded = smt.make(
                    order, whole, _as_sort(logic, logic.times(bound, logic.sub(high, low)), self._sort)
                )
                if search.may_be(is_bounded, False):
                    witness = logic.witness(key)
                    fails = smt.not_(
                        smt.make(order, self.term(arguments, witness), smt.number(bound, self._sort))
                    )
                    is_witness = smt.all([logic.within(low, witness, high), fails])
                    premise = smt.all([logic.at_most(low, high), smt.not_(is_bounded)])
                    search.add(key, generation - 1, premise, is_witness)

    def _add_order(self, application: Term, other: Term, search: Instantiation) -> None:
        """Over as many terms as both have, this sum is at most the other, unless a term is larger."""
        logic, smt, rule = self.logic, self.logic.smt, self.logic.rule_of(other)
        assert isinstance(rule, Sum)
        generation = max(search.generation(application), search.generation(other)) + 2
        *arguments, low, high = logic.node(application).arguments
        *others, other_low, other_high = logic.node(other).arguments
        key = ("order", application, other)
        if (rule is self and others == arguments) or not search.wants(key, generation):
            return
        sort = self._sort if self._sort is rule._sort else logic.real
        count = logic.smaller(logic.sub(high, low), logic.sub(other_high, other_low))
        this = _as_sort(logic, self.between(arguments, low, logic.add(low, count)), sort)
        that = _as_sort(logic, rule.between(others, other_low, logic.add(other_low, count)), sort)
        premise = smt.all([logic.at_most(logic.zero, count), logic.less(that, this)])
        if search.may_be(premise, True):
            witness = logic.witness(key)
            mine = _as_sort(logic, self.term(arguments, logic.add(low, witness)), sort)
            theirs = _as_sort(logic, rule.term(others, logic.add(other_low, witness)), sort)
            is_witness = smt.all([logic.within(logic.zero, witness, count), logic.less(theirs, mine)])
            search.add(key, generation - 1, premise, is_witness)
