"""The sum of a term over `low <= index < high`, and the lemmas that would otherwise each need an induction.

A sum is the difference of two prefix sums, so sums over neighbouring ranges add up by arithmetic alone. A
term with cases, as the items of a list have after `append` or a store, is split into one sum for each case.
The lemmas give one more term of a prefix sum, linearity, bounds on a sum from bounds on its terms, and the
order of two sums from the order of their terms.
"""

import itertools
from functools import cached_property, partial
from itertools import combinations

import z3

from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.logic.instantiation import Axiomatised, LemmaSearch
from lemmacheck.engine.proofs.unbounded.logic.quantifiers import Triggers, boundary_of
from lemmacheck.engine.proofs.unbounded.logic.symbols import Logic, TemplateSymbol

_MOST_SPLITS = 6


def sum_over(
    logic: Logic, variable: Term, low: Term, high: Term, body: Term, splits: int = _MOST_SPLITS
) -> Term:
    """The body is an int or a real. The result means something only where `low <= high`."""
    sort = logic.sort_of(body)
    zero = logic.smt.number(0, sort)
    if low is high or body is zero:
        return zero
    if not logic.occurs_in(variable, body):
        return logic.make("mul", body, _as_sort(logic, logic.sub(high, low), sort))
    for term in logic.subterms_with(variable, body) if splits else []:
        if boundary_of(logic, term, variable) is not None:
            return _sum_by_cases(logic, variable, low, high, body, term, splits - 1)
    body, shift = _shift_to_the_array(logic, variable, body)
    return Sum.apply(logic, variable, body, sort, logic.add(low, shift), logic.add(high, shift))


def count_where(logic: Logic, variable: Term, count: Term, condition: Formula) -> Term:
    """How many of the indices below the count meet the condition."""
    return sum_over(logic, variable, logic.zero, count, logic.ite(condition, logic.one, logic.zero))


def _as_sort(logic: Logic, number: Term, sort: Term) -> Term:
    return number if logic.sort_of(number) is sort else logic.make("int2real", number)


def _sum_by_cases(
    logic: Logic, variable: Term, low: Term, high: Term, body: Term, comparison: Term, splits: int
) -> Term:
    """The comparison has one truth value below its boundary, one at it, and one above."""
    boundary = boundary_of(logic, comparison, variable)
    assert boundary is not None
    near = (logic.substitute(comparison, [variable], [logic.add(boundary, it)]) for it in (-1, 0, 1))
    below, at, above = (logic.formula(logic.simplify(it)) for it in near)
    if any(isinstance(it, Term) for it in (below, at, above)):
        return sum_over(logic, variable, low, high, body, 0)

    def part(start: Term, end: Term, truth: Formula) -> Term:
        return sum_over(logic, variable, start, end, _assuming(logic, body, comparison, truth), splits)

    if below is above:  # only the term at the boundary differs
        usual = _assuming(logic, body, comparison, below)
        extra = logic.make("sub", *(logic.substitute(it, [variable], [boundary]) for it in (body, usual)))
        extra = logic.ite(logic.within(low, boundary, high), extra, logic.smt.number(0, logic.sort_of(body)))
        return logic.make("add", part(low, high, below), extra)
    cut = logic.larger(low, logic.smaller(logic.add(boundary, int(at is below)), high))
    return logic.make("add", part(low, cut, below), part(cut, high, above))


def _assuming(logic: Logic, body: Term, comparison: Term, truth: Formula) -> Term:
    """The body where the comparison has that truth value, without the branches that this rules out."""
    outcomes = {comparison: truth, logic.not_(comparison): not truth}
    while True:
        branches = {
            it: node.arguments[1 if outcomes[node.arguments[0]] else 2]
            for it in logic.subterms(body)
            if (node := logic.node(it)).operator == z3.Z3_OP_ITE and node.arguments[0] in outcomes
        }
        if not branches:
            return logic.substitute(body, [comparison], [logic.smt.term(truth)])
        body = logic.substitute(body, list(branches), list(branches.values()))


def _shift_to_the_array(logic: Logic, variable: Term, body: Term) -> tuple[Term, Term]:
    """Turns `items[i + k]` into `items[i]`, and gives k, so that the sums of all slices share a symbol."""
    terms = logic.subterms_with(variable, body)
    indices = [logic.arguments(it)[1] for it in terms if logic.is_read(it)]
    forms = [(it, form) for it in (*indices, *terms) if (form := logic.linear(it, variable))]
    if not forms or forms[0][1].slope != 1:
        return body, logic.zero
    shift = forms[0][1].rest
    moved = logic.sub(variable, shift)
    new = {it: logic.add(logic.times(slope, moved), rest) for it, (slope, rest) in forms}
    return logic.substitute(body, list(new), list(new.values())), shift


class PrefixSum(TemplateSymbol, Axiomatised):
    """`prefix_sum(index + 1) == prefix_sum(index) + term(index)`, for every int."""

    def between(self, arguments: list[Term], low: Term, high: Term) -> Term:
        logic = self.logic
        name, sort = logic.name_of(PrefixSum, self.template), logic.sort_of(self.template.body)
        return logic.make("sub", *(logic.apply(name, [*arguments, end], sort, self) for end in (high, low)))

    def add_lemmas(self, application: Term, search: LemmaSearch) -> None:
        *arguments, end = self.logic.arguments(application)
        for index in (self.logic.sub(end, 1), end):
            self.add_step(arguments, index, search.generation[application] + 1, search)

    def add_step(self, arguments: list[Term], index: Term, generation: int, search: LemmaSearch) -> None:
        logic = self.logic
        if search.wants(key := (self, index, *arguments), generation):
            step = self.between(arguments, index, logic.add(index, 1))
            search.add(key, generation, True, logic.equal(step, self.at(arguments, index)))


class Sum(TemplateSymbol, Axiomatised):
    """Its last arguments are `low` and `high`."""

    @cached_property
    def prefix_sum(self) -> PrefixSum:
        return PrefixSum(self.logic, self.template)

    def add_lemmas(self, application: Term, search: LemmaSearch) -> None:
        logic, generation = self.logic, search.generation[application]
        *arguments, low, high = logic.arguments(application)
        if search.wants(application, generation):
            difference = self.prefix_sum.between(arguments, low, high)
            search.add(application, generation, True, logic.equal(application, difference))
        if search.limit < generation + 2:
            return
        # This also splits the sum, if an array with cases has been substituted for one of its arguments.
        if search.wants(key := ("linearity", application), generation + 1):
            parts = self._distribute(low, high, self.at(arguments, logic.index))
            search.add(key, generation + 1, logic.at_most(low, high), logic.equal(application, parts))
        self._add_bounds(application, search)
        for other in list(search.applications):
            if isinstance(symbol := logic.symbol_of(other), Sum):
                self._add_order(application, other, symbol, search)

    def _distribute(self, low: Term, high: Term, body: Term) -> Term:
        """The sum of the body, with its additions and constant factors taken out."""
        logic, distribute = self.logic, partial(self._distribute, low, high)
        operator, _, parts = logic.node(body)
        if operator in (z3.Z3_OP_ADD, z3.Z3_OP_SUB, z3.Z3_OP_UMINUS, z3.Z3_OP_TO_REAL):
            return logic.with_arguments(body, list(map(distribute, parts)))
        varying = [it for it in parts if logic.occurs_in(logic.index, it)]
        if len(varying) == 1 and (
            operator == z3.Z3_OP_MUL or (operator == z3.Z3_OP_DIV and varying[0] is parts[0])
        ):
            return logic.with_arguments(body, [distribute(it) if it in varying else it for it in parts])
        return sum_over(logic, logic.index, low, high, body)

    def _add_bounds(self, application: Term, search: LemmaSearch) -> None:
        """Between any two ends of sums of this term, and later on each side of an item that is spoken of."""
        logic, generation = self.logic, search.generation[application]
        *arguments, low, high = logic.arguments(application)
        ends = [low, high]
        for other in search.siblings(application):
            *others, other_low, other_high = logic.arguments(other)
            if others == arguments and search.generation[other] <= generation:
                ends += [other_low, other_high]
        ranges = [(this, that, generation + 2) for this, that in combinations(dict.fromkeys(ends), 2)]
        if search.limit >= generation + 3:
            for index, born in Triggers(logic, self.at(arguments, logic.index)).matches(search):
                if born == 0 and search.may_hold(logic.within(low, index, high)):
                    self.prefix_sum.add_step(arguments, index, generation + 3, search)
                    ranges += [(low, index, generation + 3), (logic.add(index, 1), high, generation + 3)]
        for this, that, its_generation in ranges:
            self._add_bounds_between(arguments, this, that, its_generation, search)
            self._add_bounds_between(arguments, that, this, its_generation, search)

    def _add_bounds_between(
        self, arguments: list[Term], low: Term, high: Term, generation: int, search: LemmaSearch
    ) -> None:
        """For b of 0 or 1, a sum of n terms is at least n * b unless some term is less. Likewise at most."""
        logic = self.logic
        if not search.may_hold(logic.less(low, high)):
            return
        whole = self.prefix_sum.between(arguments, low, high)
        sort = logic.sort_of(whole)
        for bound, order in itertools.product((0, 1), ("ge", "le")):
            if not search.wants(key := ("bound", whole, bound, order), generation):
                continue
            is_bounded = logic.make(
                order, whole, _as_sort(logic, logic.times(bound, logic.sub(high, low)), sort)
            )
            if search.may_fail(is_bounded):
                witness = logic.witness(key)
                is_term_bounded = logic.make(
                    order, self.at(arguments, witness), logic.smt.number(bound, sort)
                )
                premise = logic.and_(logic.at_most(low, high), logic.not_(is_bounded))
                conclusion = logic.and_(logic.within(low, witness, high), logic.not_(is_term_bounded))
                search.add(key, generation - 1, premise, conclusion)

    def _add_order(self, application: Term, other: Term, symbol: "Sum", search: LemmaSearch) -> None:
        """Over as many terms as both have, this sum is at most the other, unless some term is larger."""
        logic, generation = self.logic, max(search.generation[application], search.generation[other]) + 2
        *arguments, low, high = logic.arguments(application)
        *others, other_low, other_high = logic.arguments(other)
        key = "order", application, other
        if (symbol is self and others == arguments) or not search.wants(key, generation):
            return
        sort = logic.int if logic.sort_of(application) is logic.sort_of(other) is logic.int else logic.real

        def exceeds(this: Term, that: Term) -> Formula:
            return logic.less(_as_sort(logic, that, sort), _as_sort(logic, this, sort))

        count = logic.smaller(logic.sub(high, low), logic.sub(other_high, other_low))
        this = self.prefix_sum.between(arguments, low, logic.add(low, count))
        that = symbol.prefix_sum.between(others, other_low, logic.add(other_low, count))
        premise = logic.and_(logic.is_natural(count), exceeds(this, that))
        if search.may_hold(premise):
            witness = logic.witness(key)
            this, that = (
                self.at(arguments, logic.add(low, witness)),
                symbol.at(others, logic.add(other_low, witness)),
            )
            search.add(
                key, generation - 1, premise, logic.and_(logic.in_range(witness, count), exceeds(this, that))
            )
