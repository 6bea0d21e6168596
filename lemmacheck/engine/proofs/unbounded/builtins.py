"""Other built-in functions and operators, where they meet something of any size."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric.arithmetic import (
    Bit,
    Number,
    boolean,
    is_symbolic_number,
    number,
    real_term,
    truth,
)
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import A_STARRED_ITEM, NO_MODEL, ON_INTS_OF_ANY_SIZE, models
from lemmacheck.engine.proofs.symbolic.values import kind_of
from lemmacheck.engine.proofs.unbounded.changes import let_grow
from lemmacheck.engine.proofs.unbounded.context import (
    begin,
    has_few_values,
    is_for_all_sizes,
    is_impossible,
    mode,
    the_logic,
)
from lemmacheck.engine.proofs.unbounded.functions import greatest_common_divisor, power
from lemmacheck.engine.proofs.unbounded.items import SEQUENCES, Items, SequenceOf
from lemmacheck.engine.proofs.unbounded.layouts import int_term, int_value, scalar
from lemmacheck.engine.proofs.unbounded.quantifiers import for_all
from lemmacheck.engine.proofs.unbounded.reductions import items_from, source_of
from lemmacheck.engine.proofs.unbounded.selections import place_of_largest
from lemmacheck.engine.proofs.unbounded.sequences import AnyLength, any_length, each, is_int, sequence
from lemmacheck.engine.proofs.unbounded.views import is_unbounded


def stands_for_any(value: Any) -> bool:
    """Whether an int is to be kept unknown, where the interpreter would try each of its values."""
    if not (is_symbolic_number(value) and is_int(value)) or current.path.proof.small_size is not None:
        return False
    if not is_for_all_sizes() and has_few_values(value):
        return False
    begin()
    return True


@models(*(kind.__getitem__ for kind in SEQUENCES), arguments=2, first=True)
def _sliced(values: Any, part: Any) -> Any:
    is_mine = type(values) in SEQUENCES and type(part) is slice and is_for_all_sizes()
    return (
        any_length(values)[part]
        if is_mine and any(map(is_symbolic_number, (part.start, part.stop)))
        else NO_MODEL
    )


@models(operator.mul, arguments=2, first=True)
def _repeated(a: Any, b: Any) -> Any:
    values, times = (a, b) if type(a) in SEQUENCES else (b, a)
    return any_length(values) * times if type(values) in SEQUENCES and stands_for_any(times) else NO_MODEL


@models(str.__contains__, arguments=2, first=True)
def _contains(text: Any, part: Any) -> Any:
    return any_length(text).contains(part) if isinstance(part, AnyLength) else NO_MODEL


@models(A_STARRED_ITEM)
def _starred(before: Any, values: Any) -> Any:
    return before + operations.call(list, values) if is_unbounded(values) else NO_MODEL


@models(list.extend, list.__iadd__, arguments=2, first=True)
def _extended(values: Any, more: Any) -> Any:
    return let_grow(values) if type(values) is list and is_unbounded(more) else NO_MODEL


@models(ord, arguments=1, first=True)
def _ord(text: Any) -> Any:
    if not isinstance(text, AnyLength) or text.kind is not str:
        return NO_MODEL
    if not text.length() == 1:
        raise TypeError("ord() expected a character")
    return operations.call(ord, text[0])


@models(str.join, arguments=2, first=True)
def _joined(separator: Any, values: Any) -> Any:
    if type(separator) is not str or separator or not (source := source_of(values)):
        return NO_MODEL
    logic, path, items = the_logic(), current.path, items_from(source)
    if items.layout is None:
        return ""
    if items.layout == SequenceOf(str, scalar(int)):
        length, codes = items.terms_at(logic.index)
        are_characters = for_all(logic, logic.index, logic.zero, items.count, logic.equal(length, logic.one))
        if mode().is_specification or is_impossible(path.smt.not_(are_characters)):
            return sequence(str, Items.made_of(scalar(int), items.count, [logic.item(codes, logic.zero)]))
    return path.refuse("any number of strings are joined, and each must be known to be one character")


@models(bytes, arguments=1, first=True)
def _bytes(values: Any) -> Any:
    if kind_of(values) is str or not (source := source_of(values)):
        return NO_MODEL
    logic, items = the_logic(), items_from(source)
    if items.layout not in (None, scalar(int)):
        current.path.refuse("bytes of any number of items takes ints")
    are_bytes = [logic.within(logic.zero, it, logic.number(256)) for it in items.terms_at(logic.index)]
    if not current.path.decide(
        for_all(logic, logic.index, logic.zero, items.count, logic.smt.all(are_bytes))
    ):
        raise ValueError("bytes must be in range(0, 256)")
    return sequence(bytes, items)


def _of_each_character(method: Callable[..., Any]) -> None:
    @models(method, arguments=1, first=True)
    def model(text: Any) -> Any:
        if not isinstance(text, AnyLength):
            return NO_MODEL
        holds = each(text.items.count, lambda at: operations.truth_of(operations.call(method, text.at(at))))
        return boolean(current.path.smt.all([holds, method is str.isascii or text.truth()]))


for _name in ("alnum", "alpha", "ascii", "decimal", "digit", "numeric", "space"):
    _of_each_character(getattr(str, f"is{_name}"))


@models(str, arguments=1, first=True)
def _str(value: Any) -> Any:
    return value if isinstance(value, AnyLength) and value.kind is str else NO_MODEL


@models(list.sort, arguments=1, first=True)
def _sort(values: Any) -> Any:
    return values.__setitem__(slice(None), _sorted(values)) if isinstance(values, AnyLength) else NO_MODEL


def _numbers(values: Any, name: str) -> Items | None:
    if not (source := source_of(values)):
        return None
    items = items_from(source)
    if items.layout not in (None, scalar(int), scalar(Fraction)):
        current.path.refuse(f"{name} of any number of items takes ints, or Fractions")
    return items


def _extreme(function: Callable[..., Any]) -> None:
    @models(function, first=True)
    def model(*given: Any, **default: Any) -> Any:
        if (
            len(given) != 1
            or default.keys() - {"default"}
            or (items := _numbers(given[0], function.__name__)) is None
        ):
            return NO_MODEL
        logic = the_logic()
        if not current.path.decide(logic.less(logic.zero, items.count)):
            return function((), **default)
        (item,) = items.terms_at(logic.index)
        order = item if function is max else logic.smt.make("unary_minus", item)
        return items.at(place_of_largest(logic, logic.index, order, items.count))


_extreme(min)
_extreme(max)


@models(sorted, arguments=1, first=True)
def _sorted(values: Any) -> Any:
    """The items in the order of an unknown permutation, which has an inverse."""
    if (items := _numbers(values, "sorted")) is None:
        return NO_MODEL
    logic, path = the_logic(), current.path
    if mode().is_summarising:
        path.refuse("sorted is not modelled in an invariant, a contract or a quantifier")
    forth, back, other = (
        path.fresh(logic.array_sort(logic.int)),
        path.fresh(logic.array_sort(logic.int)),
        path.fresh(logic.int),
    )
    for first, second in (forth, back), (back, forth):
        moved = logic.item(first, logic.index)
        returns = path.smt.all(
            [
                logic.within(logic.zero, moved, items.count),
                logic.equal(logic.item(second, moved), logic.index),
            ]
        )
        path.assume(for_all(logic, logic.index, logic.zero, items.count, returns))
    ordered = items.moved(items.count, lambda index: logic.item(forth, index))
    # This follows from the above, but has the items as its triggers.
    is_among = items.layout is None or items.layout.same(
        items.terms_at(logic.index), ordered.terms_at(logic.item(back, logic.index))
    )
    is_in_range = logic.within(logic.zero, logic.item(back, logic.index), items.count)
    path.assume(for_all(logic, logic.index, logic.zero, items.count, path.smt.all([is_in_range, is_among])))
    for earlier, later in zip(ordered.terms_at(other), ordered.terms_at(logic.index), strict=True):
        is_in_order = for_all(logic, other, logic.zero, logic.index, logic.at_most(earlier, later))
        path.assume(for_all(logic, logic.index, logic.zero, items.count, is_in_order))
    return sequence(list, ordered)


@models(ON_INTS_OF_ANY_SIZE)
def _on_ints_of_any_size(name: str, a: Any, b: Any) -> Any:
    """Powers, shifts and gates, where bounds on the operands are not at hand. Else `NO_MODEL`."""
    if name in ("and_", "or_", "xor"):
        return _gate(name, a, b) if is_for_all_sizes() and is_int(a) and is_int(b) else NO_MODEL
    if kind_of(a) not in ((int, Fraction) if name == "pow" else (int, bool)) or not stands_for_any(b):
        return NO_MODEL
    logic, path = the_logic(), current.path
    if b < 0:
        if name != "pow":
            raise ValueError("negative shift count")
        if mode().is_specification:
            raise ValueError("a negative exponent")  # so the specification is false here
        path.refuse("** may have a negative exponent, and that of any size is not modelled")
    path.is_abstract = True
    if kind_of(a) is Fraction:
        return Number(Fraction, power(logic, real_term(a), int_term(b)))
    factor = int_value(power(logic, int_term(a if name == "pow" else 2), int_term(b)))
    if name == "pow" or (name == "lshift" and type(a) is int and a == 1):
        return factor
    return a * factor if name == "lshift" else int_value(logic.smt.make("div", int_term(a), int_term(factor)))


@models(math.gcd, arguments=2, first=True)
def _gcd(a: Any, b: Any) -> Any:
    if not (is_int(a) and is_int(b) and (stands_for_any(a) or stands_for_any(b))):
        return NO_MODEL
    return int_value(greatest_common_divisor(the_logic(), int_term(abs(a)), int_term(abs(b))))


def _as_bit(value: Any) -> Any:
    """The value as a gate takes it, if it is 0 or 1, or the complement of such."""
    if not is_symbolic_number(value):
        return value if -2 <= value <= 1 else None
    if isinstance(value.form, Bit):
        return value
    logic, term = the_logic(), int_term(value)
    for high in (0, -1):
        is_within = logic.within(logic.number(2 * high), term, logic.number(2 * high + 2))
        if current.path.implies(is_within) or is_impossible(logic.smt.not_(is_within)):
            return number(int, Bit(logic.equal(term, logic.number(2 * high + 1)), high))
    return None


def _gate(name: str, a: Any, b: Any) -> Any:
    if not any(
        is_symbolic_number(it) and not isinstance(it.form, Bit) and not it.form.bounds for it in (a, b)
    ):
        return NO_MODEL
    this, that = _as_bit(a), _as_bit(b)
    if this is not None and that is not None:
        return getattr(operator, name)(this, that)
    whole, bit = (a, that) if this is None else (b, this)
    if bit is None or (bit.form.high if is_symbolic_number(bit) else bit >> 1):
        return NO_MODEL
    low: Any = number(int, Bit(truth(whole % 2 == 1)))  # only the lowest bit of the other can change
    gated = getattr(operator, name)(low, bit)
    return gated if name == "and_" else whole - low + gated
