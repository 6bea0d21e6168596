"""`bisect` on any number of items. Sorted or not, it ends between one that is before and one that is not."""

import bisect
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import truth
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import kind_of
from lemmacheck.engine.proofs.unbounded.context import mode, the_logic
from lemmacheck.engine.proofs.unbounded.layouts import int_value, scalar
from lemmacheck.engine.proofs.unbounded.sequences import CODES, AnyLength


def _model_of(function: Callable[..., Any], is_before: Callable[[Any, Any], Any]) -> None:
    @models(function, arguments=2, first=True)
    def model(values: Any, target: Any) -> Any:
        if not isinstance(values, AnyLength):
            return NO_MODEL
        logic, path, items = the_logic(), current.path, values.items
        if items.layout is None:
            return 0
        are_numbers = items.layout in (scalar(int), scalar(Fraction)) and kind_of(target) in (int, Fraction)
        if values.kind in CODES or not are_numbers or mode().is_summarising:
            values.refuse("bisect, but of numbers and outside a quantifier,")
        place = path.fresh(logic.int)
        last, first = (truth(is_before(items.at(it), target)) for it in (logic.sub(place, 1), place))
        path.assume(logic.within(logic.zero, place, logic.add(items.count, 1)))
        path.assume(logic.implies(logic.less(logic.zero, place), last))
        path.assume(logic.implies(logic.less(place, items.count), path.smt.not_(first)))
        return int_value(place)


_model_of(bisect.bisect_left, lambda item, target: item < target)
_model_of(bisect.bisect_right, lambda item, target: item <= target)
