"""Short names for building formulas on the path that is running. Only `decide` forks it."""

from collections.abc import Iterable
from itertools import accumulate

from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current


def all_of(*formulas: Formula) -> Formula:
    return current.path.smt.all(formulas)


def any_of(*formulas: Formula) -> Formula:
    return current.path.smt.any(formulas)


def not_(formula: Formula) -> Formula:
    return current.path.smt.not_(formula)


def if_else(condition: Formula, then: Formula, otherwise: Formula) -> Formula:
    if not isinstance(condition, Term):
        return then if condition else otherwise
    return then if then is otherwise else current.path.smt.ite_formula(condition, then, otherwise)


def any_so_far(formulas: Iterable[Formula]) -> list[Formula]:
    """For each place: whether a formula holds there or before."""
    return list(accumulate(formulas, any_of))


def decide(formula: Formula) -> bool:
    return current.path.decide(formula)
