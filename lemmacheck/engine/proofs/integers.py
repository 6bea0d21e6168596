"""Python's ints as z3 terms: integers, or signed bit vectors that are wide enough never to overflow."""

import operator
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from lemmacheck.engine.proofs.path import Path
from lemmacheck.engine.proofs.smt import Formula, Model, Term

Bounds: TypeAlias = tuple[int, int] | None

WIDEST = 1024  # bits; past this an int counts as unbounded
_DEEPEST_CHOICE = 64
_NARROW = 20  # bits; up to here z3 multiplies vectors better than integers


class Whole(NamedTuple):
    term: Term | None  # None for a constant
    bounds: Bounds
    width: int = 0  # of the vector, or 0 for an integer
    addends: "tuple[Whole, Whole] | None" = None  # if it was made as a sum
    branches: "Branches | None" = None  # if it was made by merging the rounds of a loop


class Branches(NamedTuple):
    condition: Term
    then: Whole
    otherwise: Whole
    depth: int


def constant(value: int) -> Whole:
    return Whole(None, (value, value))


def value_of(whole: Whole) -> int | None:
    """The value, if the bounds leave only one."""
    return whole.bounds[0] if whole.bounds and whole.bounds[0] == whole.bounds[1] else None


def is_within(whole: Whole, low: int, high: int) -> bool:
    return whole.bounds is not None and low <= whole.bounds[0] and whole.bounds[1] <= high


def _width(*bounds: Bounds) -> int:
    return max((~end if end < 0 else end).bit_length() for pair in bounds if pair for end in pair) + 1


def _spanning(values: Iterable[int]) -> Bounds:
    ends = sorted(values)
    return (ends[0], ends[-1]) if _width((ends[0], ends[-1])) <= WIDEST else None


def _at_corners(operation: Callable[[int, int], int], these: Bounds, those: Bounds) -> Bounds:
    return _spanning(operation(a, b) for a in these for b in those) if these and those else None


class Integers:
    def __init__(self, path: Path) -> None:
        self.path, self.smt = path, path.smt

    @property
    def _sort(self) -> Term:
        return self.smt.sort("int")

    def variable(self, name: str, low: int | None, high: int | None) -> Whole:
        bounds = None if low is None or high is None else _spanning([low, high])
        width = _width(bounds) if bounds and self.path.theory.uses_vectors else 0
        term = self.smt.variable(name, self.smt.sort("bv", width) if width else self._sort)
        free = Whole(term, (-(1 << width - 1), (1 << width - 1) - 1) if width else None, width)
        if low is not None:
            self.path.assume(self.at_most(constant(low), free))
        if high is not None:
            self.path.assume(self.at_most(free, constant(high)))
        if bounds and width and term not in self.smt.ends:
            ends = bounds[1], bounds[1] - 1, bounds[1] - 2, bounds[0], bounds[0] + 1
            self.smt.ends[term] = [self.vector(constant(it), width) for it in ends]
        return Whole(term, bounds, width)

    def read(self, model: Model, whole: Whole) -> int:
        if whole.term is None:
            return value_of(whole) or 0
        value = int(Decimal(self.smt.numeral(model, whole.term)))  # `int` of text has a limit on digits
        return value - (1 << whole.width) if whole.width and value >> whole.width - 1 else value

    def integer(self, whole: Whole) -> Term:
        if whole.term is None:
            return self.smt.number(value_of(whole) or 0, self._sort)
        return self.smt.make("bv2int", whole.term, True) if whole.width else whole.term

    def vector(self, whole: Whole, width: int) -> Term:
        if whole.term is None:
            return self.smt.number((value_of(whole) or 0) % (1 << width), self.smt.sort("bv", width))
        if not whole.width:
            return self.smt.make("int2bv", width, whole.term)
        if width > whole.width:
            return self.smt.make("sign_ext", width - whole.width, whole.term)
        return whole.term if width == whole.width else self.smt.make("extract", width - 1, 0, whole.term)

    def _are_vectors(self, *wholes: Whole) -> bool:
        return self.path.theory.uses_vectors and all(
            it.width or (it.term is None and _width(it.bounds) <= WIDEST) for it in wholes
        )

    def _on_vectors(self, name: str, a: Whole, b: Whole, bounds: Bounds) -> Whole:
        wide, narrow = _width(a.bounds, b.bounds, bounds), _width(bounds)
        term = self.smt.make(name, self.vector(a, wide), self.vector(b, wide))
        return Whole(self.vector(Whole(term, bounds, wide), narrow), bounds, narrow)

    def _ring(self, name: str, a: Whole, b: Whole) -> Whole:
        bounds = _at_corners(getattr(operator, name), a.bounds, b.bounds)
        if bounds and self._are_vectors(a, b):
            return self._on_vectors(f"bv{name}", a, b, bounds)
        return Whole(self.smt.make(name, self.integer(a), self.integer(b)), bounds)

    def _note_nonlinear(self, a: Whole, b: Whole) -> None:
        if a.bounds and b.bounds:
            self.path.theory.might_use_vectors = True
            if _width(a.bounds) + _width(b.bounds) <= _NARROW:
                self.path.need_vectors()

    def add(self, a: Whole, b: Whole) -> Whole:
        if a.term is None:
            a, b = b, a
        if b.term is None:
            if a.term is None:
                return constant((value_of(a) or 0) + (value_of(b) or 0))
            if value_of(b) == 0:
                return a
        total = self._ring("add", a, b)
        return Whole(total.term, total.bounds, total.width, (a, b))

    def sub(self, a: Whole, b: Whole) -> Whole:
        if b.term is None:
            return self.add(a, constant(-(value_of(b) or 0)))
        return self._ring("sub", a, b)

    def mul(self, a: Whole, b: Whole) -> Whole:
        if a.term is not None and b.term is not None:
            self._note_nonlinear(a, b)
        return self._ring("mul", a, b)

    def neg(self, a: Whole) -> Whole:
        return self.sub(constant(0), a)

    def abs(self, a: Whole) -> Whole:
        either = self.choose(self.at_most(constant(0), a), a, self.neg(a))
        return either._replace(bounds=either.bounds and (max(either.bounds[0], 0), either.bounds[1]))

    def mod(self, a: Whole, b: Whole) -> Whole:
        """The divisor is not 0 on this path."""
        if b.term is not None:
            self._note_nonlinear(a, b)
        bounds = b.bounds and (min(b.bounds[0] + 1, 0), max(b.bounds[1] - 1, 0))
        if self._are_vectors(a, b):
            return self._on_vectors("bvsmod", a, b, bounds)
        # z3's remainder is never negative, and Python's has the sign of the divisor.
        rest = self.smt.make("mod", self.integer(a), self.integer(b))
        opposite = self.smt.make("mod", self.integer(self.neg(a)), self.integer(b))
        is_positive = self._is_positive(b)
        return Whole(self.smt.choose(is_positive, rest, self.smt.make("unary_minus", opposite)), bounds)

    def floordiv(self, a: Whole, b: Whole) -> Whole:
        """The divisor is not 0 on this path."""
        if b.term is not None:
            self._note_nonlinear(a, b)
        if b.bounds and (b.bounds[0] > 0 or b.bounds[1] < 0):
            bounds = _at_corners(operator.floordiv, a.bounds, b.bounds)
        else:
            bounds = _at_corners(operator.mul, a.bounds, (-1, 1))
        if bounds and self._are_vectors(a, b):
            if is_within(a, 0, 1 << WIDEST) and is_within(b, 0, 1 << WIDEST):
                return self._on_vectors("bvudiv", a, b, bounds)
            if (multiple := self.sub(a, self.mod(a, b))).width:
                return self._on_vectors("bvsdiv", multiple, b, bounds)
        quotient = self.smt.make("div", self.integer(a), self.integer(b))
        flipped = self.smt.make("div", self.integer(self.neg(a)), self.integer(self.neg(b)))
        return Whole(self.smt.choose(self._is_positive(b), quotient, flipped), bounds)

    def _is_positive(self, divisor: Whole) -> Formula:
        """A proof for all sizes has fewer lemmas to try if the other sign is left out."""
        formula = self.at_most(constant(0), divisor)
        return (self.path.theory.is_for_all_sizes and self.path.implies(formula)) or formula

    def lshift(self, a: Whole, b: Whole) -> Whole:
        """On this path, 0 ≤ b ≤ WIDEST."""
        if (places := value_of(b)) is not None:
            return self.mul(a, constant(1 << places))
        a = self.bounded(a, "<<")
        assert b.bounds
        if not (bounds := _at_corners(operator.lshift, a.bounds, (0, b.bounds[1]))):
            self.path.refuse(f"<< may give over {WIDEST:,} bits")
        self.path.need_vectors()
        return self._on_vectors("bvshl", a, b, bounds)

    def rshift(self, a: Whole, b: Whole) -> Whole:
        """On this path, 0 ≤ b ≤ WIDEST."""
        if (places := value_of(b)) is not None and not a.width:
            return self.floordiv(a, constant(1 << places))
        a = self.bounded(a, ">>")
        assert b.bounds
        self.path.need_vectors()
        bounds = _at_corners(operator.rshift, a.bounds, (max(b.bounds[0], 0), b.bounds[1]))
        return self._on_vectors("bvashr", a, b, bounds)

    def and_(self, a: Whole, b: Whole) -> Whole:
        if a.term is None:
            a, b = b, a
        if not a.bounds and (mask := value_of(b)) is not None and mask >= 0:
            a = self.mod(a, constant(1 << mask.bit_length()))
            if mask & mask + 1 == 0:
                return a
        return self._bitwise("bvand", "&", a, b)

    def or_(self, a: Whole, b: Whole) -> Whole:
        return self._bitwise("bvor", "|", a, b)

    def xor(self, a: Whole, b: Whole) -> Whole:
        return self._bitwise("bvxor", "^", a, b)

    def _bitwise(self, name: str, sign: str, a: Whole, b: Whole) -> Whole:
        a, b = self.bounded(a, sign), self.bounded(b, sign)
        self.path.need_vectors()
        top = 1 << _width(a.bounds, b.bounds) - 1
        naturals = [it.bounds[1] for it in (a, b) if it.bounds and it.bounds[0] >= 0]
        if sign == "&" and naturals:
            return self._on_vectors(name, a, b, (0, min(naturals)))
        return self._on_vectors(name, a, b, (0 if len(naturals) == 2 else -top, top - 1))

    def bounded(self, a: Whole, operation: str) -> Whole:
        """With bounds, which z3 finds if only the path's conditions give them."""
        if a.bounds:
            return a
        for bits in (4, 8, 16, 32, 64):
            if self.path.implies(self.between(a, -(1 << bits), 1 << bits)):
                return a._replace(bounds=(-(1 << bits), 1 << bits))
        return self.path.refuse(f"{operation} needs an int with a low and a high bound")

    def choose(self, condition: Formula, then: Whole, otherwise: Whole) -> Whole:
        if not isinstance(condition, Term):
            return then if condition else otherwise
        # A count under an `if` becomes a sum of 0s and 1s, which z3 can compare with another such sum.
        for this in (then.addends, (then, constant(0))):
            for that in (otherwise.addends, (otherwise, constant(0))):
                if this and that and this[0].term is not None and this[0][:3] == that[0][:3]:
                    return self.add(this[0], self._either(condition, this[1], that[1]))
        if then.term is None and otherwise.term is None:
            least = constant(min(value_of(then) or 0, value_of(otherwise) or 0))
            return self.add(self._either(condition, self.sub(then, least), self.sub(otherwise, least)), least)
        return self._either(condition, then, otherwise)

    def _either(self, condition: Term, then: Whole, otherwise: Whole) -> Whole:
        if then[:3] == otherwise[:3]:
            return then
        bounds = _spanning([*then.bounds, *otherwise.bounds]) if then.bounds and otherwise.bounds else None
        width = _width(bounds) if bounds and self._are_vectors(then, otherwise) else 0
        terms = [self.vector(it, width) if width else self.integer(it) for it in (then, otherwise)]
        if not self.path.is_merging_rounds:
            return Whole(self.smt.choose(condition, *terms), bounds, width)
        depth = 1 + max(it.branches.depth if it.branches else 0 for it in (then, otherwise))
        branches = Branches(condition, then, otherwise, min(depth, _DEEPEST_CHOICE))
        return Whole(self.smt.choose(condition, *terms), bounds, width, None, branches)

    def _in_each_branch(
        self, compare: Callable[[Whole, Whole], Formula], a: Whole, b: Whole
    ) -> Formula | None:
        """`ite(c, x, y) <= z` as `ite(c, x <= z, y <= z)`.

        z3 learns only about comparisons that it is given. Without these, it tries each way through a nest of
        choices, and there may be exponentially many.
        """
        branches = a.branches or b.branches
        if not branches or (a.branches and b.branches) or branches.depth >= _DEEPEST_CHOICE:
            return None
        key, known = (compare.__name__, id(branches), a[:3], b[:3]), self.path.notes
        if key not in known:
            sides = (compare(it, b) if a.branches else compare(a, it) for it in branches[1:3])
            known[key] = self.smt.choose_formula(branches.condition, *sides), branches
        return known[key][0]  # type: ignore[no-any-return]

    def at_most(self, a: Whole, b: Whole) -> Formula:
        if a.bounds and b.bounds and (a.bounds[1] <= b.bounds[0] or a.bounds[0] > b.bounds[1]):
            return a.bounds[1] <= b.bounds[0]
        formula = self._in_each_branch(self.at_most, a, b)
        return self._compared("bvsle", "le", a, b) if formula is None else formula

    def equal(self, a: Whole, b: Whole) -> Formula:
        if a.bounds and b.bounds and (a.bounds[1] < b.bounds[0] or a.bounds[0] > b.bounds[1]):
            return False
        if a[:3] == b[:3]:
            return True
        formula = self._in_each_branch(self.equal, a, b)
        return self._compared("eq", "eq", a, b) if formula is None else formula

    def between(self, a: Whole, low: int, high: int) -> Formula:
        return self.smt.all([self.at_most(constant(low), a), self.at_most(a, constant(high))])

    def _compared(self, on_vectors: str, on_integers: str, a: Whole, b: Whole) -> Term:
        if self._are_vectors(a, b):
            width = _width(a.bounds, b.bounds)
            return self.smt.make(on_vectors, self.vector(a, width), self.vector(b, width))
        return self.smt.make(on_integers, self.integer(a), self.integer(b))
