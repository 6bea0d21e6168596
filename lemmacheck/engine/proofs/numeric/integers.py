"""Python's ints as z3 terms.

Method. An int is one of z3's unbounded integers, until the proof needs an operation that z3 has only for bit
vectors, such as `^`. The proof then restarts, and each int with bounds becomes a signed bit vector. Interval
arithmetic gives bounds for every result, so each vector is made wide enough never to overflow. The bounds
also settle many comparisons without z3.

Limits. Bitwise operations need bounds, of at most `WIDEST` bits.
"""

import operator
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current

Bounds: TypeAlias = tuple[int, int] | None

WIDEST = 1024  # bits; past this an int counts as unbounded
_DEEPEST_ITE = 64
_NARROW = 20  # bits; up to here z3 multiplies vectors better than integers


class IntForm(NamedTuple):
    """The term of an int, and what is known of it without z3."""

    term: Term | None  # None for a constant
    bounds: Bounds
    width: int = 0  # of the bit vector, or 0 for an integer
    addends: "tuple[IntForm, IntForm] | None" = None  # if it was made as a sum
    ite: "_Ite | None" = None  # if it was made by merging the rounds of a loop
    values: frozenset[int] | None = None  # if it is one of two constants


class _Ite(NamedTuple):
    condition: Term
    then: IntForm
    otherwise: IntForm
    depth: int


def constant(value: int) -> IntForm:
    return IntForm(None, (value, value))


def only_value(a: IntForm) -> int | None:
    """The value, if the bounds leave only one."""
    return a.bounds[0] if a.bounds and a.bounds[0] == a.bounds[1] else None


def is_within(a: IntForm, low: int, high: int) -> bool:
    return a.bounds is not None and low <= a.bounds[0] and a.bounds[1] <= high


def _identity(a: IntForm) -> tuple[object, ...]:
    """Two forms with the same term, bounds and width are the same int, however they were made."""
    return a[:3]


def _width(*bounds: Bounds) -> int:
    """Of a signed vector that holds all of these."""
    return max((~end if end < 0 else end).bit_length() for pair in bounds if pair for end in pair) + 1


def _spanning(values: Iterable[int]) -> Bounds:
    ends = sorted(values)
    return (ends[0], ends[-1]) if _width((ends[0], ends[-1])) <= WIDEST else None


def _at_corners(operation: Callable[[int, int], int], these: Bounds, those: Bounds) -> Bounds:
    """The bounds of an operation that is monotone in each operand."""
    return _spanning(operation(a, b) for a in these for b in those) if these and those else None


def variable(name: str, low: int | None, high: int | None) -> IntForm:
    """An unknown int. Its bounds are added to the path condition."""
    path, smt = current.path, current.path.smt
    bounds = None if low is None or high is None else _spanning([low, high])
    width = _width(bounds) if bounds and path.proof.uses_bit_vectors else 0
    term = smt.variable(name, smt.sort("bv", width) if width else smt.sort("int"))
    free = IntForm(term, (-(1 << width - 1), (1 << width - 1) - 1) if width else None, width)
    if low is not None:
        path.assume(at_most(constant(low), free))
    if high is not None:
        path.assume(at_most(free, constant(high)))
    if bounds and width and term not in smt.extremes:
        extremes = bounds[1], bounds[1] - 1, bounds[1] - 2, bounds[0], bounds[0] + 1
        smt.extremes[term] = [as_vector(constant(it), width) for it in extremes]
    return IntForm(term, bounds, width)


def value_in(model: Model, a: IntForm) -> int:
    if a.term is None:
        return only_value(a) or 0
    value = int(Decimal(current.path.smt.numeral(model, a.term)))  # `int` of text has a limit on digits
    return value - (1 << a.width) if a.width and value >> a.width - 1 else value


def as_integer(a: IntForm) -> Term:
    smt = current.path.smt
    if a.term is None:
        return smt.number(only_value(a) or 0, smt.sort("int"))
    return smt.make("bv2int", a.term, True) if a.width else a.term


def as_vector(a: IntForm, width: int) -> Term:
    smt = current.path.smt
    if a.term is None:
        return smt.number((only_value(a) or 0) % (1 << width), smt.sort("bv", width))
    if not a.width:
        return smt.make("int2bv", width, a.term)
    if width > a.width:
        return smt.make("sign_ext", width - a.width, a.term)
    return a.term if width == a.width else smt.make("extract", width - 1, 0, a.term)


def bounded(a: IntForm, operation: str) -> IntForm:
    """The same int with bounds, which z3 finds if only the path condition gives them."""
    if a.bounds:
        return a
    for bits in (4, 8, 16, 32, 64):
        if current.path.implies(between(a, -(1 << bits), 1 << bits)):
            return a._replace(bounds=(-(1 << bits), 1 << bits))
    return current.path.refuse(f"{operation} needs an int with a low and a high bound")


def _are_vectors(*operands: IntForm) -> bool:
    return current.path.proof.uses_bit_vectors and all(
        it.width or (it.term is None and _width(it.bounds) <= WIDEST) for it in operands
    )


def _on_vectors(name: str, a: IntForm, b: IntForm, bounds: Bounds) -> IntForm:
    wide, narrow = _width(a.bounds, b.bounds, bounds), _width(bounds)
    term = current.path.smt.make(name, as_vector(a, wide), as_vector(b, wide))
    return IntForm(as_vector(IntForm(term, bounds, wide), narrow), bounds, narrow)


def _on_integers(name: str, a: IntForm, b: IntForm) -> Term:
    return current.path.smt.make(name, as_integer(a), as_integer(b))


def _ring_operation(name: str, a: IntForm, b: IntForm) -> IntForm:
    bounds = _at_corners(getattr(operator, name), a.bounds, b.bounds)
    if bounds and _are_vectors(a, b):
        return _on_vectors(f"bv{name}", a, b, bounds)
    return IntForm(_on_integers(name, a, b), bounds)


def _note_nonlinear(a: IntForm, b: IntForm) -> None:
    if a.bounds and b.bounds:
        current.path.proof.might_use_bit_vectors = True
        if _width(a.bounds) + _width(b.bounds) <= _NARROW:
            current.path.need_bit_vectors()


# The binary operations are named as in `operator`, and `exact_operators` looks them up by those names.


def add(a: IntForm, b: IntForm) -> IntForm:
    if a.term is None:
        a, b = b, a
    if b.term is None:
        if a.term is None:
            return constant((only_value(a) or 0) + (only_value(b) or 0))
        if only_value(b) == 0:
            return a
    total = _ring_operation("add", a, b)
    return IntForm(total.term, total.bounds, total.width, (a, b))


def sub(a: IntForm, b: IntForm) -> IntForm:
    if b.term is None:
        return add(a, constant(-(only_value(b) or 0)))
    return _ring_operation("sub", a, b)


def mul(a: IntForm, b: IntForm) -> IntForm:
    if a.term is not None and b.term is not None:
        _note_nonlinear(a, b)
    return _ring_operation("mul", a, b)


def neg(a: IntForm) -> IntForm:
    return sub(constant(0), a)


def absolute(a: IntForm) -> IntForm:
    either = ite(at_most(constant(0), a), a, neg(a))
    return either._replace(bounds=either.bounds and (max(either.bounds[0], 0), either.bounds[1]))


def mod(a: IntForm, b: IntForm) -> IntForm:
    """The divisor is not 0 on this path."""
    if b.term is not None:
        _note_nonlinear(a, b)
    bounds = b.bounds and (min(b.bounds[0] + 1, 0), max(b.bounds[1] - 1, 0))
    if _are_vectors(a, b):
        return _on_vectors("bvsmod", a, b, bounds)
    # z3's remainder is never negative, and Python's has the sign of the divisor.
    smt, rest, opposite = current.path.smt, _on_integers("mod", a, b), _on_integers("mod", neg(a), b)
    return IntForm(smt.ite(_is_positive(b), rest, smt.make("unary_minus", opposite)), bounds)


def floordiv(a: IntForm, b: IntForm) -> IntForm:
    """The divisor is not 0 on this path."""
    if b.term is not None:
        _note_nonlinear(a, b)
    if b.bounds and (b.bounds[0] > 0 or b.bounds[1] < 0):
        bounds = _at_corners(operator.floordiv, a.bounds, b.bounds)
    else:
        bounds = _at_corners(operator.mul, a.bounds, (-1, 1))
    if bounds and _are_vectors(a, b):
        if is_within(a, 0, 1 << WIDEST) and is_within(b, 0, 1 << WIDEST):
            return _on_vectors("bvudiv", a, b, bounds)
        if (multiple := sub(a, mod(a, b))).width:
            return _on_vectors("bvsdiv", multiple, b, bounds)
    quotient, flipped = _on_integers("div", a, b), _on_integers("div", neg(a), neg(b))
    return IntForm(current.path.smt.ite(_is_positive(b), quotient, flipped), bounds)


def _is_positive(divisor: IntForm) -> Formula:
    """A proof for all sizes has fewer lemmas to try if the other sign is left out."""
    formula = at_most(constant(0), divisor)
    return (current.path.proof.is_for_all_sizes and current.path.implies(formula)) or formula


def lshift(a: IntForm, b: IntForm) -> IntForm:
    """On this path, 0 ≤ b ≤ WIDEST."""
    if (places := only_value(b)) is not None:
        return mul(a, constant(1 << places))
    a = bounded(a, "<<")
    assert b.bounds
    if not (bounds := _at_corners(operator.lshift, a.bounds, (0, b.bounds[1]))):
        current.path.refuse(f"<< may give over {WIDEST:,} bits")
    current.path.need_bit_vectors()
    return _on_vectors("bvshl", a, b, bounds)


def rshift(a: IntForm, b: IntForm) -> IntForm:
    """On this path, 0 ≤ b ≤ WIDEST."""
    if (places := only_value(b)) is not None and not a.width:
        return floordiv(a, constant(1 << places))
    a = bounded(a, ">>")
    assert b.bounds
    current.path.need_bit_vectors()
    bounds = _at_corners(operator.rshift, a.bounds, (max(b.bounds[0], 0), b.bounds[1]))
    return _on_vectors("bvashr", a, b, bounds)


def and_(a: IntForm, b: IntForm) -> IntForm:
    if a.term is None:
        a, b = b, a
    if not a.bounds and (mask := only_value(b)) is not None and mask >= 0:
        a = mod(a, constant(1 << mask.bit_length()))  # the mask drops the higher bits
        if mask & mask + 1 == 0:
            return a
    return _bitwise("bvand", "&", a, b)


def or_(a: IntForm, b: IntForm) -> IntForm:
    return _bitwise("bvor", "|", a, b)


def xor(a: IntForm, b: IntForm) -> IntForm:
    return _bitwise("bvxor", "^", a, b)


def _bitwise(name: str, sign: str, a: IntForm, b: IntForm) -> IntForm:
    a, b = bounded(a, sign), bounded(b, sign)
    current.path.need_bit_vectors()
    top = 1 << _width(a.bounds, b.bounds) - 1
    naturals = [it.bounds[1] for it in (a, b) if it.bounds and it.bounds[0] >= 0]
    if sign == "&" and naturals:
        return _on_vectors(name, a, b, (0, min(naturals)))
    return _on_vectors(name, a, b, (0 if len(naturals) == 2 else -top, top - 1))


def ite(condition: Formula, then: IntForm, otherwise: IntForm) -> IntForm:
    """`then if condition else otherwise`, with no fork."""
    if not isinstance(condition, Term):
        return then if condition else otherwise
    # `ite(c, n + 1, n)` becomes `n + ite(c, 1, 0)`. So a count under an `if` is a sum of 0s and 1s, which z3
    # can compare with another such sum.
    for this in (then.addends, (then, constant(0))):
        for that in (otherwise.addends, (otherwise, constant(0))):
            if this and that and this[0].term is not None and _identity(this[0]) == _identity(that[0]):
                return add(this[0], _plain_ite(condition, this[1], that[1]))
    if then.term is None and otherwise.term is None:
        values = frozenset(only_value(it) or 0 for it in (then, otherwise))
        least = constant(min(values))
        above_least = _plain_ite(condition, sub(then, least), sub(otherwise, least))
        return add(above_least, least)._replace(values=values)
    return _plain_ite(condition, then, otherwise)


def _plain_ite(condition: Term, then: IntForm, otherwise: IntForm) -> IntForm:
    if _identity(then) == _identity(otherwise):
        return then
    bounds = _spanning([*then.bounds, *otherwise.bounds]) if then.bounds and otherwise.bounds else None
    width = _width(bounds) if bounds and _are_vectors(then, otherwise) else 0
    sides = [as_vector(it, width) if width else as_integer(it) for it in (then, otherwise)]
    term = current.path.smt.ite(condition, *sides)
    if not current.path.is_merging_rounds:
        return IntForm(term, bounds, width)
    depth = 1 + max(it.ite.depth if it.ite else 0 for it in (then, otherwise))
    return IntForm(term, bounds, width, None, _Ite(condition, then, otherwise, min(depth, _DEEPEST_ITE)))


def _in_each_branch(compare: Callable[[IntForm, IntForm], Formula], a: IntForm, b: IntForm) -> Formula | None:
    """`ite(c, x, y) <= z` as `ite(c, x <= z, y <= z)`.

    z3 learns only about comparisons that it is given. Without these, it tries each way through a nest of
    choices, and there may be exponentially many.
    """
    choice = a.ite or b.ite
    if not choice or (a.ite and b.ite) or choice.depth >= _DEEPEST_ITE:
        return None
    key, known = (compare, id(choice), _identity(a), _identity(b)), current.path.notes
    if key not in known:
        sides = (compare(it, b) if a.ite else compare(a, it) for it in (choice.then, choice.otherwise))
        known[key] = current.path.smt.ite_formula(choice.condition, *sides), choice  # it keeps its id
    return known[key][0]  # type: ignore[no-any-return]


def at_most(a: IntForm, b: IntForm) -> Formula:
    if a.bounds and b.bounds and (a.bounds[1] <= b.bounds[0] or a.bounds[0] > b.bounds[1]):
        return a.bounds[1] <= b.bounds[0]
    formula = _in_each_branch(at_most, a, b)
    return _compare("bvsle", "le", a, b) if formula is None else formula


def equal(a: IntForm, b: IntForm) -> Formula:
    if a.bounds and b.bounds and (a.bounds[1] < b.bounds[0] or a.bounds[0] > b.bounds[1]):
        return False
    if _identity(a) == _identity(b):
        return True
    if a.values and b.values and a.values.isdisjoint(b.values):  # as of the literals in a set
        return False
    formula = _in_each_branch(equal, a, b)
    return _compare("eq", "eq", a, b) if formula is None else formula


def between(a: IntForm, low: int, high: int) -> Formula:
    return current.path.smt.all([at_most(constant(low), a), at_most(a, constant(high))])


def _compare(on_vectors: str, on_integers: str, a: IntForm, b: IntForm) -> Term:
    if _are_vectors(a, b):
        width = _width(a.bounds, b.bounds)
        return current.path.smt.make(on_vectors, as_vector(a, width), as_vector(b, width))
    return _on_integers(on_integers, a, b)
