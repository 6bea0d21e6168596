"""Builds z3's terms. Equal terms are one object, so `is` compares them and they can be keys."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import z3

from lemmacheck.engine.proofs.refusals import KEEPS_STATE, Refusal

_TAKE_A_LIST = frozenset({"and", "or", "add", "sub", "mul"})


class Term(z3.Ast):  # type: ignore[misc]
    """A node of z3's, or a sort."""

    owner: "TermBuilder"
    __init__ = z3.Ast.__base__.__init__  # z3's own leaves `value` empty
    __hash__ = object.__hash__


Formula: TypeAlias = Term | bool  # a bool where the truth is known without z3


class TermBuilder:
    """The terms of one proof. They have no reference counts, and are all freed with their context."""

    def __init__(self) -> None:
        settings = z3.Z3_mk_config()
        self.context = z3.Z3_mk_context(settings)
        z3.Z3_del_config(settings)
        self._handler = z3.Z3_set_error_handler(self.context, z3.z3_error_handler)
        self._requests = 0  # calls of `make`
        self._made: dict[tuple[Any, ...], Term] = {}
        self._by_address: dict[int, Term] = {}
        self._opposites: dict[Term, Term] = {}

    def make(self, *call: Any) -> Term:
        """`make("bvadd", a, b)` is `Z3_mk_bvadd(context, a, b)`."""
        self._requests += 1
        if (term := self._made.get(call)) is None:
            name, *arguments = call
            for argument in arguments:
                if type(argument) is Term and argument.owner is not self:
                    raise Refusal(f"{KEEPS_STATE}: it uses an unknown of an earlier proof")
            if name in _TAKE_A_LIST:
                arguments = [len(arguments), c_array(arguments)]
            made = getattr(z3, f"Z3_mk_{name}")(self.context, *arguments)
            term = self._made[call] = self.interned(made)
        return term

    def interned(self, made: Any) -> Term:
        """The one `Term` for a node that a function of z3's has returned."""
        if (term := self._by_address.get(made.value)) is None:
            term = self._by_address[made.value] = Term(made.value)
            term.owner = self
        return term

    def sort(self, name: str, *size: int | Term) -> Term:
        return self.make(f"{name}_sort", *size)

    def sort_of(self, term: Term) -> Term:
        return self.interned(z3.Z3_get_sort(self.context, term))

    def symbol(self, name: str) -> Term:
        return self.make("string_symbol", ascii(name)[1:-1])

    def variable(self, name: str, sort: Term) -> Term:
        return self.make("const", self.symbol(name), sort)

    def apply(self, name: str, arguments: Sequence[Term], result: Term) -> Term:
        """The value of an uninterpreted function."""
        if (call := ("apply", name, result, *arguments)) not in self._made:
            sorts = c_array([self.sort_of(argument) for argument in arguments], z3.Sort)
            function = z3.Z3_mk_func_decl(self.context, self.symbol(name), len(sorts), sorts, result)
            made = z3.Z3_mk_app(self.context, function, len(arguments), c_array(arguments))
            self._made[call] = self.interned(made)
        return self._made[call]

    def number(self, value: int | Fraction, sort: Term) -> Term:
        digits = str(Decimal(value) if type(value) is int else value)  # `str` of an int limits its length
        return self.make("numeral", digits, sort)

    def term(self, formula: Formula) -> Term:
        return formula if isinstance(formula, Term) else self.make("true" if formula else "false")

    def not_(self, formula: Formula) -> Formula:
        if not isinstance(formula, Term):
            return not formula
        if formula not in self._opposites:
            opposite = self.make("not", formula)
            self._opposites[formula], self._opposites[opposite] = opposite, formula
        return self._opposites[formula]

    def all(self, formulas: Iterable[Formula]) -> Formula:
        return self._join("and", True, formulas)

    def any(self, formulas: Iterable[Formula]) -> Formula:
        return self._join("or", False, formulas)

    def _join(self, name: str, neutral: bool, formulas: Iterable[Formula]) -> Formula:
        parts = [formula for formula in formulas if formula is not neutral]
        if (not neutral) in parts:
            return not neutral
        if len(parts) > 1:
            return self.make(name, *parts)
        return parts[0] if parts else neutral

    def xor(self, this: Formula, that: Formula) -> Formula:
        if not isinstance(this, Term):
            return self.not_(that) if this else that
        if not isinstance(that, Term):
            return self.not_(this) if that else this
        return False if this is that else self.make("xor", this, that)

    def ite(self, condition: Formula, then: Term, otherwise: Term) -> Term:
        """If-then-else."""
        if isinstance(condition, Term) and then is not otherwise:
            return self.make("ite", condition, then, otherwise)
        return otherwise if condition is False else then

    def ite_formula(self, condition: Formula, then: Formula, otherwise: Formula) -> Formula:
        """If-then-else on truth values, simplified where a side is constant or repeats the condition."""
        opposite = self.not_(condition)
        then = True if then is condition else False if then is opposite else then
        otherwise = False if otherwise is condition else True if otherwise is opposite else otherwise
        if not isinstance(then, Term):
            return self.any((condition, otherwise)) if then else self.all((opposite, otherwise))
        if not isinstance(otherwise, Term):
            return self.any((opposite, then)) if otherwise else self.all((condition, then))
        return self.ite(condition, then, otherwise)


def c_array(terms: Sequence[Any], of: Any = z3.Ast) -> Any:
    return (of * len(terms))(*[term.value for term in terms])
