"""The smallest values that take a path and break its conclusion."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.exploration.symbolic_unknowns import SymbolicUnknowns
from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.arithmetic import INT_TYPES, int_form, truth
from lemmacheck.engine.proofs.refusals import SolverGaveUp
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.values import is_symbolic

_MOST_NUMBERS = 128
_MOST_GIVEN_UP = 4  # questions that were too hard for z3; after these the values stay as they are
_SIMPLE_REALS = [sign * Fraction(size) for size in ("0", "1", "2", "1/2", "3", "1/4") for sign in (1, -1)]


class Size(NamedTuple):
    """How large a model's ints are."""

    total: float = math.inf  # of their absolute values
    negatives: int = 0
    is_beaten: Formula = True  # the condition under which other values are smaller


def smallest(symbols: SymbolicUnknowns, breaks: Formula, model: Model) -> tuple[Model, Size]:
    path, smt = symbols.path, symbols.path.smt
    numbers = list(filter(is_symbolic, symbols.numbers))
    if len(numbers) > _MOST_NUMBERS:
        return model, Size(0, 0, False)
    conditions = [*path.conditions, smt.term(breaks)]
    given_up = 0

    def can_add(wish: Any, *, if_rational: bool = False) -> bool:
        nonlocal model, given_up
        formula = truth(wish)
        try:
            found: Model | None = model
            if not smt.is_true(model, formula):
                found = smt.solve(conditions, formula, "glance") if given_up < _MOST_GIVEN_UP else None
            if found is not None and (not if_rational or symbols.is_rational(found)):
                model = found
                conditions.append(smt.term(formula))
                return True
        except SolverGaveUp:
            given_up += 1
        return False

    def least(total: Any) -> int:
        def now() -> int:
            return integers.value_in(model, int_form(total))

        low = 0
        while low < now():
            middle = min((low + now()) // 2, 2 * low + 1)  # the least is usually small
            if not can_add(total <= middle):
                low = middle + 1
        can_add(total <= now())
        return now()

    wholes = [it for it in numbers if it.kind in INT_TYPES]
    total, negatives = sum(abs(it) for it in wholes), sum(it < 0 for it in wholes)
    least_total, fewest = least(total), least(negatives)
    is_beaten = (total < least_total) | ((total == least_total) & (negatives < fewest))
    for real in numbers:
        if real.kind not in INT_TYPES:
            any(can_add(real == simple, if_rational=True) for simple in _SIMPLE_REALS)
    return model, Size(least_total, fewest, truth(is_beaten))
