"""Reading and rewriting z3's terms: their parts, substitution, and linear forms."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import z3

from lemmacheck.engine.proofs.smt.solver import Solver
from lemmacheck.engine.proofs.smt.terms import Formula, Term, c_array

_DIVISIONS = (z3.Z3_OP_DIV, z3.Z3_OP_IDIV, z3.Z3_OP_MOD)


class Node(NamedTuple):
    operator: int  # one of z3's `Z3_OP_...`
    function: int  # the address of its function symbol
    arguments: tuple[Term, ...]


class Linear(NamedTuple):
    """`slope * variable + rest`."""

    slope: int
    rest: Term


class Algebra:
    def __init__(self, smt: Solver) -> None:
        self.smt, self.make, self.not_, self.ite = smt, smt.make, smt.not_, smt.ite
        self.int, self.bool, self.real = smt.sort("int"), smt.sort("bool"), smt.sort("real")
        self.zero, self.one = self.number(0), self.number(1)
        # Each of these is a call into z3.
        self.node, self.sort_of = cache(self._node), cache(smt.sort_of)
        self.constant, self.fresh_number = cache(self._constant), cache(self._fresh_number)
        self._variables: dict[Term, frozenset[Term]] = {}
        self._linearised: dict[Term, Term] = {}

    def _node(self, term: Term) -> Node:
        context = self.smt.context
        function = z3.Z3_get_app_decl(context, term)
        places = range(z3.Z3_get_app_num_args(context, term))
        arguments = tuple(self.smt.interned(z3.Z3_get_app_arg(context, term, at)) for at in places)
        return Node(z3.Z3_get_decl_kind(context, function), function.value, arguments)

    def simplify(self, term: Term) -> Term:
        return self.smt.interned(z3.Z3_simplify(self.smt.context, term))

    def _fresh_number(self, variable: Term) -> int:
        """Which of the variables from `Path.fresh` it is, counted from 1. It is 0 for any other."""
        what, _, number = z3.Z3_ast_to_string(self.smt.context, variable).strip("|").partition(" ")
        return int(number) if what == "fresh" and number.isdigit() else 0

    def arguments(self, term: Term) -> tuple[Term, ...]:
        return self.node(term).arguments

    def subterms(self, term: Term, enters: Callable[[Term], bool] = lambda _: True) -> Iterator[Term]:
        """Each once, outermost first, without those under a term that `enters` rejects."""
        seen, pending = set(), [term]
        while pending:
            if (top := pending.pop()) not in seen:
                seen.add(top)
                yield top
                if enters(top):
                    pending += reversed(self.arguments(top))

    def subterms_with(self, variable: Term, term: Term) -> list[Term]:
        has_variable = partial(self.occurs_in, variable)
        return list(filter(has_variable, self.subterms(term, has_variable)))

    def _fold(self, term: Term, done: dict[Term, Any], combine: Callable[[Term, list[Any]], Any]) -> Any:
        """Works from the leaves up, without recursion, since a term can be deeper than Python's stack."""
        pending = [term]
        while pending:
            if (top := pending[-1]) in done:
                pending.pop()
            elif missing := [it for it in self.arguments(top) if it not in done]:
                pending += missing
            else:
                done[top] = combine(top, [done[it] for it in self.arguments(top)])
        return done[term]

    def variables(self, term: Term) -> frozenset[Term]:
        if term not in self._variables:
            self._fold(term, self._variables, self._collect_variables)
        return self._variables[term]

    def _collect_variables(self, term: Term, of_arguments: list[frozenset[Term]]) -> frozenset[Term]:
        is_variable = self.node(term).operator == z3.Z3_OP_UNINTERPRETED and not of_arguments
        return frozenset([term]) if is_variable else frozenset().union(*of_arguments)

    def occurs_in(self, variable: Term, term: Term) -> bool:
        return variable in self.variables(term)

    def substitute(self, term: Term, old: Sequence[Term], new: Sequence[Term]) -> Term:
        return self.smt.interned(
            z3.Z3_substitute(self.smt.context, term, len(old), c_array(old), c_array(new))
        )

    def with_arguments(self, term: Term, arguments: Sequence[Term]) -> Term:
        """The same function, applied to other arguments."""
        return self.smt.interned(
            z3.Z3_update_term(self.smt.context, term, len(arguments), c_array(arguments))
        )

    def is_product(self, term: Term) -> bool:
        """Whether it multiplies two unknowns, or divides by one."""
        operator, _, arguments = self.node(term)
        if operator in _DIVISIONS:
            return bool(self.variables(arguments[1]))
        return operator == z3.Z3_OP_MUL and sum(bool(self.variables(it)) for it in arguments) > 1

    def linearise(self, term: Term) -> Term:
        """The term with an uninterpreted function in place of each product."""
        if term not in self._linearised:
            self._fold(term, self._linearised, self._hide_product)
        return self._linearised[term]

    def _hide_product(self, term: Term, arguments: list[Term]) -> Term:
        node = self.node(term)
        if self.is_product(term):
            return self.smt.apply(f"lemmacheck: operator {node.operator}", arguments, self.sort_of(term))
        return term if arguments == list(node.arguments) else self.with_arguments(term, arguments)

    def formula(self, term: Term) -> Formula:
        """A plain bool, if the term is a constant."""
        return {z3.Z3_OP_TRUE: True, z3.Z3_OP_FALSE: False}.get(self.node(term).operator, term)

    def conjuncts(self, formula: Formula) -> list[Formula]:
        if not isinstance(formula, Term):
            return [] if formula else [False]
        operator, _, arguments = self.node(formula)
        return (
            [part for it in arguments for part in self.conjuncts(it)]
            if operator == z3.Z3_OP_AND
            else [formula]
        )

    def without_not(self, formula: Term) -> tuple[Term, bool]:
        """The formula without a `not` in front, and whether it had one."""
        operator, _, arguments = self.node(formula)
        return (arguments[0], True) if operator == z3.Z3_OP_NOT else (formula, False)

    def and_(self, *formulas: Formula) -> Formula:
        return self.smt.all(formulas)

    def or_(self, *formulas: Formula) -> Formula:
        return self.smt.any(formulas)

    def implies(self, premise: Formula, conclusion: Formula) -> Formula:
        return self.or_(self.not_(premise), conclusion)

    def number(self, value: int) -> Term:
        return self.smt.number(value, self.int)

    def _constant(self, term: Term) -> int | None:
        """The value, if the term is an int's numeral."""
        if self.node(term).operator != z3.Z3_OP_ANUM or self.sort_of(term) is not self.int:
            return None
        return int(z3.Z3_get_numeral_string(self.smt.context, term))

    def add(self, *terms: Term | int) -> Term:
        return self._sum([(1, it) for it in terms])

    def sub(self, this: Term | int, that: Term | int) -> Term:
        return self._sum([(1, this), (-1, that)])

    def times(self, factor: int, term: Term) -> Term:
        return self._sum([(factor, term)])

    def _sum(self, parts: list[tuple[int, Term | int]]) -> Term:
        """The sum of ints times their factors, in a normal form, so that `i + 1 - 1` is the very term `i`."""
        factors, number = self._factors(parts)
        products = [
            term if factor == 1 else self.make("mul", self.number(factor), term)
            for term, factor in factors.items()
            if factor
        ]
        if number or not products:
            products.append(self.number(number))
        return products[0] if len(products) == 1 else self.make("add", *products)

    def _factors(self, parts: list[tuple[int, Any]]) -> tuple[dict[Term, int], int]:
        """Multiplies such a sum out, into a factor for each term that is no sum, and a constant."""
        factors: dict[Term, int] = {}
        number, pending = 0, parts[::-1]
        while pending:
            factor, term = pending.pop()
            if (value := term if isinstance(term, int) else self.constant(term)) is not None:
                number += factor * value
                continue
            operator, _, arguments = self.node(term)
            constants = list(map(self.constant, arguments)) if operator == z3.Z3_OP_MUL else []
            if operator == z3.Z3_OP_ADD:
                pending += [(factor, it) for it in reversed(arguments)]
            elif operator == z3.Z3_OP_SUB:
                pending += [*((-factor, it) for it in arguments[1:]), (factor, arguments[0])]
            elif operator == z3.Z3_OP_UMINUS:
                pending.append((-factor, arguments[0]))
            elif len(constants) == 2 and constants[0] is not None:
                pending.append((factor * constants[0], arguments[1]))
            elif len(constants) == 2 and constants[1] is not None:
                pending.append((factor * constants[1], arguments[0]))
            else:
                factors[term] = factors.get(term, 0) + factor
        return factors, number

    def linear(self, term: Term, variable: Term) -> Linear | None:
        """None unless the term is an int that is linear in the variable, and depends on it."""
        if self.sort_of(term) is not self.int:
            return None
        factors, number = self._factors([(1, term)])
        slope = factors.pop(variable, 0)
        if not slope or any(factor and self.occurs_in(variable, it) for it, factor in factors.items()):
            return None
        return Linear(slope, self._sum([*((factor, it) for it, factor in factors.items()), (1, number)]))

    def at_most(self, this: Term, that: Term) -> Formula:
        if self.sort_of(this) is self.int and (gap := self.constant(self.sub(that, this))) is not None:
            return gap >= 0
        return self.make("le", this, that)

    def less(self, this: Term, that: Term) -> Formula:
        return self.not_(self.at_most(that, this))

    def equal(self, this: Term, that: Term) -> Formula:
        if self.sort_of(this) is self.int and (gap := self.constant(self.sub(that, this))) is not None:
            return gap == 0
        return this is that or self.make("eq", this, that)

    def is_natural(self, term: Term) -> Formula:
        return self.at_most(self.zero, term)

    def is_positive(self, term: Term) -> Formula:
        return self.less(self.zero, term)

    def within(self, low: Term, index: Term, high: Term) -> Formula:
        """`low <= index < high`."""
        return self.and_(self.at_most(low, index), self.less(index, high))

    def in_range(self, index: Term, count: Term) -> Formula:
        return self.within(self.zero, index, count)

    def larger(self, this: Term, that: Term) -> Term:
        return self.ite(self.at_most(that, this), this, that)

    def smaller(self, this: Term, that: Term) -> Term:
        return self.ite(self.at_most(this, that), this, that)
