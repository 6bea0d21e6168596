"""Products of unknowns, and quotients and remainders by them, over which z3 can take very long.

The search for lemmas therefore hides each behind an uninterpreted function. Where that proves nothing, it
tries the facts about remainders below, and at last asks z3 with some products made exact.
"""

import time
from collections.abc import Iterator, Sequence
from itertools import permutations

import z3

from lemmacheck.engine.proofs.refusals import SolverGaveUp
from lemmacheck.engine.proofs.smt.solver import Model, Solver
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.logic.symbols import Logic

_MOST_STEPS = 3_000_000
_MOST_REMAINDERS = 10  # that are taken two and three at a time


def definition(logic: Logic, product: Term) -> Term:
    """That the uninterpreted function which stands for the product has the product's value."""
    factors = list(map(logic.linearise, logic.arguments(product)))
    return logic.make("eq", logic.linearise(product), logic.with_arguments(product, factors))


def solve(logic: Logic, formulas: Sequence[Term]) -> Model | None:
    """Asks z3 about formulas with products. Its time limit is one of CPU time, as nearly as it can be."""
    seconds = logic.seconds_for_products
    while True:
        began, used = time.monotonic(), time.process_time()
        try:
            return _solve_within(logic.smt, formulas, seconds)
        except SolverGaveUp:
            if time.monotonic() - began < 0.9 * seconds:  # it ran out of steps
                raise
            if time.process_time() - used >= 0.7 * logic.seconds_for_products:
                logic.has_timed_out = True
                raise
        seconds *= 4  # the machine is busy, so z3 has not had its time


def _solve_within(smt: Solver, formulas: Sequence[Term], seconds: int) -> Model | None:
    solver = smt.configure(z3.Z3_mk_simple_solver(smt.context), _MOST_STEPS, seconds)
    try:
        for formula in formulas:
            z3.Z3_solver_assert(smt.context, solver, formula)
        return smt.model_of(solver, z3.Z3_solver_check(smt.context, solver), [])
    finally:
        z3.Z3_solver_dec_ref(smt.context, solver)


def remainder_lemmas(logic: Logic, products: Sequence[Term]) -> Iterator[tuple[Formula, Formula]]:
    """Premises and conclusions that z3 seldom finds by itself. Its remainders are never negative."""
    zero, equal, is_positive = logic.zero, logic.equal, logic.is_positive
    remainders = [(it, *logic.arguments(it)) for it in products if logic.node(it).operator == z3.Z3_OP_MOD]
    for rest, number, divisor in remainders:
        yield is_positive(divisor), logic.in_range(rest, divisor)
        yield logic.less(divisor, zero), logic.in_range(rest, logic.times(-1, divisor))
        yield logic.in_range(number, divisor), equal(rest, number)
        yield logic.and_(is_positive(divisor), equal(number, divisor)), equal(rest, zero)
    first = remainders[:_MOST_REMAINDERS]
    # If d divides m, then n % m % d == n % d.
    for (n_mod_m, n, m), (multiple_mod_d, multiple, d) in permutations(first, 2):
        if d is not m:
            divides = logic.and_(
                is_positive(m), is_positive(d), equal(multiple, m), equal(multiple_mod_d, zero)
            )
            yield divides, equal(logic.make("mod", n_mod_m, d), logic.make("mod", n, d))
    # If d divides m, then (a + m) % d == a % d.
    for (n_mod_d, n, d), (a_mod_d, a, second_d), (m_mod_d, m, third_d) in permutations(first, 3):
        if d is second_d is third_d:
            divides = logic.and_(is_positive(d), equal(m_mod_d, zero))
            yield logic.and_(divides, equal(n, logic.add(a, m))), equal(n_mod_d, a_mod_d)
