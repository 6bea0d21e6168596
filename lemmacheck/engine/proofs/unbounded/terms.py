"""Reading and rewriting z3's terms: their parts, substitution, and linear forms."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import z3

from lemmacheck.engine.proofs.smt.solver import Solver
from lemmacheck.engine.proofs.smt.terms import Formula, Term

_DIVISIONS = (z3.Z3_OP_DIV, z3.Z3_OP_IDIV, z3.Z3_OP_MOD)


class Node(NamedTuple):
    operator: int  # one of z3's `Z3_OP_...`
    function: int  # the address of its function symbol
    arguments: tuple[Term, ...]


class Linear(NamedTuple):
    """`slope * variable + rest`."""

    slope: int
    rest: Term


class Terms:
    def __init__(self, smt: Solver) -> None:
        self.smt = smt
        self.int, self.bool, self.real = smt.sort("int"), smt.sort("bool"), smt.sort("real")
        self.zero, self.one = self.number(0), self.number(1)
        self._nodes: dict[Term, Node] = {}
        self._variables: dict[Term, frozenset[Term]] = {}
        self._sorts: dict[Term, Term] = {}
        self._fresh_numbers: dict[Term, int] = {}
        self._linearised: dict[Term, Term] = {}
        self._simplified: dict[Term, Term] = {}

    def node(self, term: Term) -> Node:
        if (node := self._nodes.get(term)) is None:
            context = self.smt.context
            function = z3.Z3_get_app_decl(context, term)
            places = range(z3.Z3_get_app_num_args(context, term))
            arguments = tuple(self.smt.interned(z3.Z3_get_app_arg(context, term, at)) for at in places)
            node = self._nodes[term] = Node(z3.Z3_get_decl_kind(context, function), function.value, arguments)
        return node

    def sort_of(self, term: Term) -> Term:
        if term not in self._sorts:
            self._sorts[term] = self.smt.sort_of(term)
        return self._sorts[term]

    def variables(self, term: Term) -> frozenset[Term]:
        pending = [term]
        while pending:  # terms can be deeper than Python's stack
            if (top := pending[-1]) in self._variables:
                pending.pop()
                continue
            operator, _, arguments = self.node(top)
            if missing := [it for it in arguments if it not in self._variables]:
                pending += missing
            elif operator == z3.Z3_OP_UNINTERPRETED and not arguments:
                self._variables[top] = frozenset([top])
            else:
                self._variables[top] = frozenset().union(*(self._variables[it] for it in arguments))
        return self._variables[term]

    def fresh_number(self, variable: Term) -> int:
        """Which of a path's fresh variables it is, or 0 for any other."""
        if variable not in self._fresh_numbers:
            what, _, number = z3.Z3_ast_to_string(self.smt.context, variable).strip("|").partition(" ")
            self._fresh_numbers[variable] = int(number) if what == "fresh" and number.isdigit() else 0
        return self._fresh_numbers[variable]

    def walk(self, term: Term, enters: Callable[[Term], bool]) -> Iterator[Term]:
        """Each subterm once, outermost first, without those under a term that it does not enter."""
        seen, pending = set(), [term]
        while pending:
            if (top := pending.pop()) not in seen:
                seen.add(top)
                yield top
                if enters(top):
                    pending += reversed(self.node(top).arguments)

    def mentioning(self, term: Term, variable: Term) -> list[Term]:
        """The subterms in which the variable occurs."""

        def mentions(it: Term) -> bool:
            return variable in self.variables(it)

        return list(filter(mentions, self.walk(term, mentions)))

    def substituted(self, term: Term, old: Sequence[Term], new: Sequence[Term]) -> Term:
        if not old:
            return term
        these, those = ((z3.Ast * len(old))(*[it.value for it in terms]) for terms in (old, new))
        return self.smt.interned(z3.Z3_substitute(self.smt.context, term, len(old), these, those))

    def rebuilt(self, term: Term, arguments: Sequence[Term]) -> Term:
        """The same function, applied to other arguments."""
        given = (z3.Ast * len(arguments))(*[it.value for it in arguments])
        return self.smt.interned(z3.Z3_update_term(self.smt.context, term, len(given), given))

    def is_product(self, term: Term) -> bool:
        """Whether it multiplies two unknowns, or divides by one."""
        operator, _, arguments = self.node(term)
        if operator in _DIVISIONS:
            return bool(self.variables(arguments[1]))
        return operator == z3.Z3_OP_MUL and sum(bool(self.variables(it)) for it in arguments) > 1

    def exactly(self, product: Term) -> Term:
        """That what `linearised` makes of the product is the product."""
        factors = list(map(self.linearised, self.node(product).arguments))
        return self.smt.make("eq", self.linearised(product), self.rebuilt(product, factors))

    def linearised(self, term: Term) -> Term:
        """With an uninterpreted function for each product of unknowns, and each division by one."""
        pending, done = [term], self._linearised
        while pending:
            if (top := pending[-1]) in done:
                pending.pop()
                continue
            operator, _, arguments = self.node(top)
            if missing := [it for it in arguments if it not in done]:
                pending += missing
                continue
            parts = [done[it] for it in arguments]
            if self.is_product(top):
                done[top] = self.smt.apply(f"lemmacheck: operator {operator}", parts, self.sort_of(top))
            else:
                done[top] = top if parts == list(arguments) else self.rebuilt(top, parts)
        return done[term]

    def simplified(self, term: Term) -> Term:
        if term not in self._simplified:
            self._simplified[term] = self.smt.interned(z3.Z3_simplify(self.smt.context, term))
        return self._simplified[term]

    def formula(self, term: Term) -> Formula:
        """A plain bool, if the term is a constant."""
        return {z3.Z3_OP_TRUE: True, z3.Z3_OP_FALSE: False}.get(self.node(term).operator, term)

    def number(self, value: int) -> Term:
        return self.smt.number(value, self.int)

    def constant(self, term: Term) -> int | None:
        """The value of an int's numeral."""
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
        """In a normal form, so that `i + 1 - 1` is the very term `i`."""
        factors, number = self._factors(parts)
        products = [
            term if factor == 1 else self.smt.make("mul", self.number(factor), term)
            for term, factor in factors.items()
            if factor
        ]
        if number or not products:
            products.append(self.number(number))
        return products[0] if len(products) == 1 else self.smt.make("add", *products)

    def _factors(self, parts: list[tuple[int, Any]]) -> tuple[dict[Term, int], int]:
        """A sum of ints, as the factor of each term that is no sum, and a constant."""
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
        if not slope or any(factor and variable in self.variables(it) for it, factor in factors.items()):
            return None
        return Linear(slope, self._sum([*((factor, it) for it, factor in factors.items()), (1, number)]))

    def at_most(self, this: Term, that: Term) -> Formula:
        if self.sort_of(this) is self.int and (gap := self.constant(self.sub(that, this))) is not None:
            return gap >= 0
        return self.smt.make("le", this, that)

    def less(self, this: Term, that: Term) -> Formula:
        return self.smt.not_(self.at_most(that, this))

    def equal(self, this: Term, that: Term) -> Formula:
        if self.sort_of(this) is self.int and (gap := self.constant(self.sub(that, this))) is not None:
            return gap == 0
        return this is that or self.smt.make("eq", this, that)

    def within(self, low: Term, index: Term, high: Term) -> Formula:
        return self.smt.all([self.at_most(low, index), self.less(index, high)])

    def implies(self, premise: Formula, conclusion: Formula) -> Formula:
        return self.smt.any([self.smt.not_(premise), conclusion])

    def choose(self, condition: Formula, then: Term, otherwise: Term) -> Term:
        return then if then is otherwise else self.smt.ite(condition, then, otherwise)

    def larger(self, this: Term, that: Term) -> Term:
        return self.choose(self.at_most(that, this), this, that)

    def smaller(self, this: Term, that: Term) -> Term:
        return self.choose(self.at_most(this, that), this, that)
