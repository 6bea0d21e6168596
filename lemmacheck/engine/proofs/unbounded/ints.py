"""Python's ints as terms of the logic, and which of them count as being of any size."""

import sys
from typing import Any

from lemmacheck.engine.proofs.numeric import integers
from lemmacheck.engine.proofs.numeric.arithmetic import Number, int_form
from lemmacheck.engine.proofs.numeric.integers import WIDEST, IntForm
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.unbounded.context import (
    current_logic,
    is_for_all_sizes,
    path_context,
    switch_to_all_sizes,
)

_MOST_ITEMS_IN_MEMORY = 2**40


def is_int_or_bool(value: Any) -> bool:
    return kind_of(value) in (int, bool)


def int_term(value: Any) -> Term:
    return integers.as_integer(int_form(value))


def int_value(term: Term, bounds: tuple[int, int] | None = None) -> Any:
    constant = current_logic().constant(term)
    return Number(int, IntForm(term, bounds)) if constant is None else constant


def at_least_zero(term: Term) -> Term:
    """`max(term, 0)`, which is the term itself if the path allows."""
    logic = current_logic()
    return term if current.path.implies(logic.is_natural(term)) else logic.larger(term, logic.zero)


def has_few_values(value: Any) -> bool:
    """Whether an int can be given a path for each of its values."""
    return not is_symbolic(value) or current.path.implies(integers.between(int_form(value), -WIDEST, WIDEST))


def stays_symbolic(value: Any) -> bool:
    """Whether it is an int to keep symbolic, where the interpreter would try each of its values."""
    if not (is_symbolic(value) and is_int_or_bool(value)) or current.path.proof.small_size is not None:
        return False
    if not is_for_all_sizes() and has_few_values(value):
        return False
    switch_to_all_sizes()
    return True


def require_machine_word(term: Term, *, may_be_above: Formula = False) -> None:
    """Raises as Python does for a size or an index that C cannot hold, on inputs that fit in memory."""
    logic, context = current_logic(), path_context()
    is_above = logic.and_(logic.not_(may_be_above), logic.less(logic.number(sys.maxsize), term))
    is_outside = logic.or_(logic.less(term, logic.number(-sys.maxsize - 1)), is_above)
    fit_in_memory = [logic.less(it, logic.number(_MOST_ITEMS_IN_MEMORY)) for it in context.lengths]
    if not context.in_specification and current.path.decide(logic.and_(is_outside, *fit_in_memory)):
        raise OverflowError("Python int too large to convert to C ssize_t")
