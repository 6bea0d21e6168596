"""The smallest values that take a path and break its conclusion.

Method. Wishes are added to the query one at a time, and each is kept if z3 can still meet it. Bisection finds
the least sum of the ints' absolute values, and then the fewest negative ints. Each real then gets the first
of a few simple fractions that fits.
"""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from lemmacheck.engine.proofs.exploration.symbolic_unknowns import SymbolicUnknowns
from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.arithmetic import INT_TYPES, int_form, truth
from lemmacheck.engine.proofs.refusals import SolverGaveUp
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.values import is_symbolic

_MOST_NUMBERS = 128
_LARGE = 2**16
_MOST_GIVEN_UP = 4  # queries that were too hard for z3; after these the values stay as they are
_SIMPLE_REALS = [sign * Fraction(size) for size in ("0", "1", "2", "1/2", "3", "1/4") for sign in (1, -1)]


@dataclass(order=True, frozen=True)
class ModelSize:
    total: float  # of the absolute values of its ints
    negatives: int
    is_beaten: Formula = field(compare=False)  # the condition under which other values are smaller


SMALLEST = ModelSize(0, 0, False)
UNMEASURED = ModelSize(math.inf, 0, True)


def minimise(unknowns: SymbolicUnknowns, breaks: Formula, model: Model) -> tuple[Model, ModelSize]:
    numbers = list(filter(is_symbolic, unknowns.numbers))
    if len(numbers) > _MOST_NUMBERS:
        return model, SMALLEST  # too many to try, here or on another path
    query = _Query(unknowns, breaks, model)
    ints = [it for it in numbers if it.kind in INT_TYPES]
    total, negatives = sum(abs(it) for it in ints), sum(it < 0 for it in ints)
    least, fewest = query.lower(total), query.lower(negatives)
    is_beaten = (total < least) | ((total == least) & (negatives < fewest))
    for real in numbers:
        if real.kind not in INT_TYPES:
            any(query.add(real == simple, only_if_rational=True) for simple in _SIMPLE_REALS)
    return query.model, ModelSize(least, fewest, truth(is_beaten))


class _Query:
    """Conditions that grow, and a model that meets them all."""

    def __init__(self, unknowns: SymbolicUnknowns, breaks: Formula, model: Model) -> None:
        self._unknowns, self._smt, self.model = unknowns, unknowns.path.smt, model
        self._conditions = [*unknowns.path.conditions, self._smt.term(breaks)]
        self._given_up = 0

    def add(self, wish: Any, *, only_if_rational: bool = False) -> bool:
        """Whether the wish can be met too. If so, it is now one of the conditions."""
        model = self._model_with(formula := truth(wish))
        if model is None or (only_if_rational and not self._unknowns.is_rational(model)):
            return False
        self.model = model
        self._conditions.append(self._smt.term(formula))
        return True

    def _model_with(self, formula: Formula) -> Model | None:
        try:
            if self._smt.is_true(self.model, formula):
                return self.model
            if self._given_up < _MOST_GIVEN_UP:
                return self._smt.solve(self._conditions, formula, "glance")
        except SolverGaveUp:
            self._given_up += 1
        return None

    def lower(self, total: Any) -> int:
        """Holds an int that is never negative to its least value, and gives that."""
        low, form, tried, stepped = 0, int_form(total), None, False
        while low < (high := integers.value_in(self.model, form)):
            # z3's values often lie on the boundary already, but two such steps in a row could become 2^512.
            stepped = low > _LARGE and high != tried and not stepped
            if stepped:
                middle, tried = high - 1, high
            else:
                middle = min((low + high) // 2, 2 * low + 1)  # the least is usually small
            if not self.add(total <= middle):
                low = middle + 1
        self.add(total <= high)
        return high
