"""Facts about a remainder by an unknown divisor, which z3 seldom finds by itself."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import z3

from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.terms import Terms

_MOST_REMAINDERS = 10  # that are taken two and three at a time


def remainder_lemmas(terms: Terms, products: Sequence[Term]) -> Iterator[tuple[Formula, Formula]]:
    """Premises and their conclusions. z3's remainder is never negative."""
    smt, zero = terms.smt, terms.zero
    remainders = [
        (it, *terms.node(it).arguments) for it in products if terms.node(it).operator == z3.Z3_OP_MOD
    ]
    for rest, number, divisor in remainders:
        yield terms.less(zero, divisor), terms.within(zero, rest, divisor)
        yield terms.less(divisor, zero), terms.within(zero, rest, terms.times(-1, divisor))
        yield terms.within(zero, number, divisor), terms.equal(rest, number)
        yield smt.all([terms.less(zero, divisor), terms.equal(number, divisor)]), terms.equal(rest, zero)
    first = remainders[:_MOST_REMAINDERS]
    for (rest, number, divisor), (other_rest, multiple, other) in permutations(first, 2):
        if other is not divisor:  # a remainder by a multiple of a divisor leaves that by the divisor as it is
            are_positive = terms.less(zero, divisor), terms.less(zero, other)
            divides = smt.all([*are_positive, terms.equal(multiple, divisor), terms.equal(other_rest, zero)])
            yield divides, terms.equal(smt.make("mod", rest, other), smt.make("mod", number, other))
    for (rest, number, divisor), (other_rest, other, same), (no_rest, multiple, too) in permutations(
        first, 3
    ):
        if divisor is same is too:
            divides = smt.all([terms.less(zero, divisor), terms.equal(no_rest, zero)])
            yield (
                smt.all([divides, terms.equal(number, terms.add(other, multiple))]),
                terms.equal(rest, other_rest),
            )
