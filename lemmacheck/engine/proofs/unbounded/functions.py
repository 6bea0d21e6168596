"""Symbols for functions of which only some facts are known: mappings, contracts, powers and gcd."""

from collections.abc import Sequence

from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.instantiation import Instantiation, Rule
from lemmacheck.engine.proofs.unbounded.layouts import Layout, split
from lemmacheck.engine.proofs.unbounded.logic import Logic


class Function(Rule):
    """It has a symbol for each term of its result. More arguments may follow those of its parameters."""

    def __init__(self, logic: Logic, name: str, parameters: Sequence[Layout], result: Layout) -> None:
        self.logic, self.name, self.parameters, self.result = logic, name, parameters, result

    def applied(self, arguments: Sequence[Term]) -> list[Term]:
        sorts = enumerate(self.result.sorts())
        return [
            self.logic.apply(f"{self.name}, term {at}", arguments, sort, lambda: self) for at, sort in sorts
        ]

    def marker(self, arguments: Sequence[Term]) -> Term:
        """Always true. It shows the search a call whose result is not used, as that of a lemma is not."""
        return self.logic.apply(f"{self.name} is called", arguments, self.logic.bool, lambda: Call(self))

    def add_facts(self, arguments: Sequence[Term], generation: int, search: Instantiation) -> None:
        pass

    def add_lemmas(self, application: Term, search: Instantiation) -> None:
        logic = self.logic
        _, symbol, arguments = logic.node(application)
        self.add_facts(arguments, search.generation(application), search)
        if not search.has_begun or not any(map(logic.is_array, arguments)):
            return
        for other in search.applications(symbol):
            if other is application:
                return
            others, key = logic.node(other).arguments, (self, "same", arguments, logic.node(other).arguments)
            generation = max(search.generation(application), search.generation(other)) + 1
            if search.wants(key, generation) and search.may_be(logic.equal(application, other), False):
                pairs = [it for it in zip(arguments, others, strict=True) if not logic.is_array(it[0])]
                if all(search.may_be(logic.equal(*pair), True) for pair in pairs):
                    results = self.result.same(self.applied(arguments), self.applied(others))
                    search.add(
                        key, generation, True, logic.implies(self._are_same(arguments, others), results)
                    )

    def _are_same(self, these: Sequence[Term], those: Sequence[Term]) -> Formula:
        """Lists are the same argument if their items are."""
        parts = zip(
            self.parameters, split(self.parameters, these), split(self.parameters, those), strict=True
        )
        start = sum(len(it.sorts()) for it in self.parameters)
        rest = map(self.logic.equal, these[start:], those[start:])
        return self.logic.smt.all([*(layout.same(this, that) for layout, this, that in parts), *rest])


class Call(Rule):
    def __init__(self, function: Function) -> None:
        self.function = function

    def add_lemmas(self, application: Term, search: Instantiation) -> None:
        self.function.add_facts(
            self.function.logic.node(application).arguments, search.generation(application), search
        )


def power(logic: Logic, base: Term, exponent: Term) -> Term:
    """Of an int or a real. It is meant only where the exponent is at least 0."""
    return logic.apply("power", [base, exponent], logic.sort_of(base), lambda: Power(logic))


class Power(Rule):
    def __init__(self, logic: Logic) -> None:
        self.logic = logic

    def add_lemmas(self, application: Term, search: Instantiation) -> None:
        logic, smt, generation = self.logic, self.logic.smt, search.generation(application)
        _, symbol, (base, exponent) = logic.node(application)
        zero, one = (smt.number(it, logic.sort_of(base)) for it in (0, 1))
        if search.wants(application, generation):
            facts = [
                logic.implies(logic.equal(exponent, logic.zero), logic.equal(application, one)),
                logic.implies(logic.less(zero, base), logic.less(zero, application)),
                logic.implies(logic.at_most(one, base), logic.at_most(one, application)),
            ]
            if (logic.constant(base) or 0) >= 2:
                facts.append(logic.less(exponent, application))
            search.add(application, generation, logic.at_most(logic.zero, exponent), smt.all(facts))
        if search.wants(key := ("step", application), generation + 1):
            step = smt.make("mul", base, power(logic, base, logic.sub(exponent, 1)))
            search.add(key, generation + 1, logic.less(logic.zero, exponent), logic.equal(application, step))
        for other in search.applications(symbol) if search.has_begun else []:
            other_base, higher = logic.node(other).arguments
            age = max(generation, search.generation(other)) + 1
            if other_base is base and other is not application and search.wants((application, other), age):
                grows = smt.all([logic.at_most(one, base), logic.within(logic.zero, exponent, higher)])
                is_larger = logic.at_most(smt.make("mul", base, application), other)
                if search.may_be(grows, True) and search.may_be(is_larger, False):
                    search.add((application, other), age, grows, is_larger)
            self._add_square(application, other, age, search)

    def _add_square(self, application: Term, other: Term, generation: int, search: Instantiation) -> None:
        """For twice the exponent, as in powers by repeated squaring."""
        logic, smt = self.logic, self.logic.smt
        (base, exponent), (other_base, half) = (logic.node(it).arguments for it in (application, other))
        if other is application or logic.sort_of(base) is not logic.sort_of(other_base):
            return
        is_twice = smt.all([logic.less(logic.zero, half), logic.equal(exponent, logic.times(2, half))])
        if search.wants(key := ("square", application, other), generation) and search.may_be(is_twice, True):
            facts = [
                logic.implies(
                    logic.equal(other_base, base), logic.equal(application, smt.make("mul", other, other))
                ),
                logic.implies(
                    logic.equal(other_base, smt.make("mul", base, base)), logic.equal(application, other)
                ),
            ]
            search.add(key, generation - 1, is_twice, smt.all(facts))


def greatest_common_divisor(logic: Logic, a: Term, b: Term) -> Term:
    """It is meant only where both are at least 0."""
    return logic.apply("gcd", [a, b], logic.int, lambda: GreatestCommonDivisor(logic))


class GreatestCommonDivisor(Rule):
    def __init__(self, logic: Logic) -> None:
        self.logic = logic

    def add_lemmas(self, application: Term, search: Instantiation) -> None:
        logic, smt, generation = self.logic, self.logic.smt, search.generation(application) + 1
        a, b = logic.node(application).arguments
        if not search.wants(application, generation) or generation > 2:
            return

        def equals(this: Term, that: Term) -> Formula:
            return logic.equal(application, greatest_common_divisor(logic, this, that))

        facts = [equals(b, a)]
        for this, that in (a, b), (b, a):
            divides = logic.equal(smt.make("mod", this, application), logic.zero)
            steps = [logic.less(logic.zero, application), logic.at_most(application, that), divides]
            steps.append(equals(that, smt.make("mod", this, that)))
            facts += [
                logic.implies(logic.equal(that, logic.zero), logic.equal(application, this)),
                logic.implies(logic.less(logic.zero, that), smt.all(steps)),
                logic.implies(logic.at_most(that, this), equals(logic.sub(this, that), that)),
            ]
        are_natural = smt.all(logic.at_most(logic.zero, it) for it in (a, b))
        search.add(application, generation, are_natural, smt.all(facts))
