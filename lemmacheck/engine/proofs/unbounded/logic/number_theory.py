"""Symbols for a power with an unknown exponent, and for the greatest common divisor."""

from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.logic.instantiation import Axiomatised, LemmaSearch
from lemmacheck.engine.proofs.unbounded.logic.symbols import Logic


def power(logic: Logic, base: Term, exponent: Term) -> Term:
    """The base is an int or a real. The result means something only where the exponent is at least 0."""
    return logic.apply("power", [base, exponent], logic.sort_of(base), Power(logic))


class Power(Axiomatised):
    def add_lemmas(self, application: Term, search: LemmaSearch) -> None:
        logic, generation = self.logic, search.generation[application]
        base, exponent = logic.arguments(application)
        zero, one = (logic.smt.number(it, logic.sort_of(base)) for it in (0, 1))
        if search.wants(application, generation):
            facts = [
                logic.implies(logic.equal(exponent, logic.zero), logic.equal(application, one)),
                logic.implies(logic.less(zero, base), logic.less(zero, application)),
                logic.implies(logic.at_most(one, base), logic.at_most(one, application)),
            ]
            if (logic.constant(base) or 0) >= 2:
                facts.append(logic.less(exponent, application))
            search.add(application, generation, logic.is_natural(exponent), logic.and_(*facts))
        if search.wants(key := ("step", application), generation + 1):
            step = logic.make("mul", base, power(logic, base, logic.sub(exponent, 1)))
            search.add(key, generation + 1, logic.is_positive(exponent), logic.equal(application, step))
        for other in search.siblings(application) if search.model else []:
            if other is not application:
                later = max(generation, search.generation[other]) + 1
                self._add_growth(application, other, later, search)
                self._add_square(application, other, later, search)

    def _add_growth(self, this: Term, that: Term, generation: int, search: LemmaSearch) -> None:
        """With a base of at least 1, a higher power is at least the base times a lower one."""
        logic = self.logic
        (base, exponent), (other_base, higher) = logic.arguments(this), logic.arguments(that)
        if other_base is base and search.wants(key := (this, that), generation):
            one = logic.smt.number(1, logic.sort_of(base))
            grows = logic.and_(logic.at_most(one, base), logic.in_range(exponent, higher))
            is_larger = logic.at_most(logic.make("mul", base, this), that)
            if search.may_hold(grows) and search.may_fail(is_larger):
                search.add(key, generation, grows, is_larger)

    def _add_square(self, this: Term, that: Term, generation: int, search: LemmaSearch) -> None:
        """`b ** (2 * k)` is `(b ** k) ** 2` and `(b * b) ** k`, as repeated squaring needs."""
        logic = self.logic
        (base, exponent), (other_base, half) = logic.arguments(this), logic.arguments(that)
        is_twice = logic.and_(logic.is_positive(half), logic.equal(exponent, logic.times(2, half)))
        if search.wants(key := ("square", this, that), generation) and search.may_hold(is_twice):
            facts = logic.and_(
                logic.implies(
                    logic.equal(other_base, base), logic.equal(this, logic.make("mul", that, that))
                ),
                logic.implies(
                    logic.equal(other_base, logic.make("mul", base, base)), logic.equal(this, that)
                ),
            )
            search.add(key, generation - 1, is_twice, facts)


def gcd(logic: Logic, a: Term, b: Term) -> Term:
    """The result means something only where both are at least 0."""
    return logic.apply("gcd", [a, b], logic.int, GreatestCommonDivisor(logic))


class GreatestCommonDivisor(Axiomatised):
    def add_lemmas(self, application: Term, search: LemmaSearch) -> None:
        """It is symmetric and divides both, and a step of either form of Euclid's algorithm keeps it."""
        logic, generation = self.logic, search.generation[application] + 1
        a, b = logic.arguments(application)
        if not search.wants(application, generation) or generation > 2:
            return

        def is_gcd_of(this: Term, that: Term) -> Formula:
            return logic.equal(application, gcd(logic, this, that))

        facts = [is_gcd_of(b, a)]
        for this, that in (a, b), (b, a):
            if_positive = logic.and_(
                logic.is_positive(application),
                logic.at_most(application, that),
                logic.equal(logic.make("mod", this, application), logic.zero),
                is_gcd_of(that, logic.make("mod", this, that)),
            )
            facts += [
                logic.implies(logic.equal(that, logic.zero), logic.equal(application, this)),
                logic.implies(logic.is_positive(that), if_positive),
                logic.implies(logic.at_most(that, this), is_gcd_of(logic.sub(this, that), that)),
            ]
        search.add(
            application, generation, logic.and_(logic.is_natural(a), logic.is_natural(b)), logic.and_(*facts)
        )
