"""The functions of `math` that IEEE 754 defines exactly, and `sum`, on symbolic floats."""

import math
import operator
import sys
from collections.abc import Callable
from functools import reduce
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import truth
from lemmacheck.engine.proofs.numeric.floats import (
    OPERANDS,
    SymbolicFloat,
    fp,
    is_finite,
    is_infinite,
    is_nan,
    may_be_a_nan,
    merge_floats,
    nearest,
    operand_of,
    term_of,
)
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models_each
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.text.strings import unmodelled_message


def _square_root(value: Any) -> Any:
    if value < 0:
        raise ValueError(
            "math domain error" if sys.version_info < (3, 14) else unmodelled_message("math.sqrt")
        )
    return SymbolicFloat(
        lambda: fp("sqrt", nearest(), value.term), math.sqrt, value, may_be_nan=value.may_be_nan
    )


def _with_sign(size: Any, sign: Any) -> Any:
    if is_symbolic(sign) and is_nan(sign):
        sign.refuse("the sign of a NaN")  # z3 has only one
    is_negative = fp("is_negative", sign.term) if is_symbolic(sign) else math.copysign(1, sign) < 0
    term = current.path.smt.ite(is_negative, term_of(-abs(size)), term_of(abs(size)))
    return SymbolicFloat(lambda: term, math.copysign, size, sign, may_be_nan=may_be_a_nan(size))


def _is_close(a: Any, b: Any, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    if (rel_tol < 0) | (abs_tol < 0):
        math.isclose(0, 0, abs_tol=-1)  # it raises
    gap = abs(b - a)
    is_near = (gap <= abs(rel_tol * b)) | (gap <= abs(rel_tol * a)) | (gap <= abs_tol)
    return (a == b) | (is_near & ((is_infinite(a) | is_infinite(b)) ^ True))


_RULES: dict[Any, Callable[..., Any]] = {
    math.fabs: abs,
    math.sqrt: _square_root,
    math.copysign: _with_sign,
    math.isclose: _is_close,
}


@models_each(*_RULES)
def _on_floats(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """These functions turn their arguments into floats first."""
    given = [*arguments, *keywords.values()]
    if not any(map(is_symbolic, given)) or not all(kind_of(it) in OPERANDS for it in given):
        return NO_MODEL
    function(*[1.0] * len(arguments), **dict.fromkeys(keywords, 1.0))  # it raises if the call does not fit
    operands = list(map(operand_of, arguments))
    named = {key: operand_of(it) for key, it in keywords.items()}
    rule = _RULES[function] if any(map(is_symbolic, [*operands, *named.values()])) else function
    return rule(*operands, **named)


def sum_of_floats(total: Any, items: list[Any]) -> Any:
    """Since Python 3.12, `sum` carries its rounding errors along, by Neumaier's method."""
    kinds = set(map(kind_of, [total, *items]))
    if not kinds <= set(OPERANDS) or not any(map(is_symbolic, [total, *items])):
        return NO_MODEL
    if sys.version_info < (3, 12):
        return reduce(operator.add, items, total)
    if set(map(kind_of, items)) != {float} or (kind_of(total) is not float and (is_symbolic(total) or total)):
        return NO_MODEL  # how it takes in an int depends on the version, and on the int's size
    if kind_of(total) is not float:
        total, items = total + items[0], items[1:]
    error: Any = 0.0
    for item in items:
        rounded = total + item
        error += merge_floats(
            truth(abs(total) >= abs(item)), (total - rounded) + item, (item - rounded) + total
        )
        total = rounded
    return merge_floats(truth((error != 0) & is_finite(error)), total + error, total)
