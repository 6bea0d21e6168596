"""Function symbols that stand for what z3 is not told directly: quantifiers, sums, arrays and definitions.

To z3 each is an uninterpreted function, so a path condition has no quantifiers, and allows more than the code
does. `instantiation` adds true facts about their applications, a few at a time.

Most symbols are made from a `Template`: a term in one bound variable, with each part that does not mention
the variable taken out as a parameter (lambda lifting). So `all(x < a for x in items)` and
`all(x < b for x in others)` apply one symbol to different arguments, and a quantifier inside another is an
ordinary term.
"""

import itertools
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar, cast

import z3

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.proofs.smt.solver import Solver
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.unbounded.logic.algebra import Algebra

F = TypeVar("F", bound=Formula)


class Template(NamedTuple):
    body: Term  # in `Logic.index` and the parameters
    parameters: tuple[Term, ...]


class Symbol:
    """What a function symbol stands for."""

    def __init__(self, logic: "Logic") -> None:
        self.logic = logic


class TemplateSymbol(Symbol):
    """Its first arguments are for the parameters of a template."""

    def __init__(self, logic: "Logic", template: Template) -> None:
        self.logic, self.template = logic, template

    @classmethod
    def apply(cls, logic: "Logic", variable: Term, body: Term, sort: Term, *last_arguments: Term) -> Term:
        """Applies the symbol of this class that stands for the body, in which the variable is bound."""
        template, arguments = logic.lift(variable, body)
        name = logic.name_of(cls, template)
        return logic.apply(name, [*arguments, *last_arguments], sort, cls(logic, template))

    def at(self, arguments: Sequence[Term], index: Term) -> Term:
        """The body, with the index for its bound variable."""
        (body, parameters), logic = self.template, self.logic
        return logic.instantiate(body, [logic.index, *parameters], [index, *arguments[: len(parameters)]])


class ArrayRead(Symbol):
    """`read(array, index)`. An array has an item at every int; a list is an array and a length."""


class DefinedArray(TemplateSymbol):
    """The array whose items a template gives."""


class Logic(Algebra):
    """The symbols of one proof, and the limits that its searches for lemmas share."""

    def __init__(self, smt: Solver) -> None:
        super().__init__(smt)
        self.index = smt.variable("the index", self.int)  # the bound variable of every template
        # On products, z3 does not always keep to its steps. So it has a limit in seconds too: a short one,
        # until no small counterexample is found, and then one so long that a busy machine does not matter.
        self.seconds_for_products, self.has_timed_out = 2, False
        self.work_left = by_profile(60_000, 60_000, 2_000_000)  # each round of a search counts its formulas
        self._symbols: dict[int, Symbol] = {}  # by the address of z3's function
        self._names: dict[tuple[type, Term], str] = {}
        self._item_sorts: dict[Term, Term] = {}  # by the sort of the array
        self._witnesses: dict[object, Term] = {}
        self._reduce_reads = cache(self._look_up_items)

    def apply(self, name: str, arguments: Sequence[Term], sort: Term, symbol: Symbol) -> Term:
        application = self.smt.apply(f"lemmacheck: {name}", arguments, sort)  # no user's mapping is named so
        self._symbols.setdefault(self.node(application).function, symbol)
        return application

    def symbol_of(self, term: Term) -> Symbol | None:
        return self._symbols.get(self.node(term).function)

    def name_of(self, kind: type, template: Template) -> str:
        return self._names.setdefault((kind, template.body), f"{kind.__name__} {len(self._names)}")

    def witness(self, key: object) -> Term:
        """A Skolem constant: an int that one lemma, and no other, says something of."""
        if key not in self._witnesses:
            self._witnesses[key] = self.smt.variable(f"witness {len(self._witnesses)}", self.int)
        return self._witnesses[key]

    def new_index(self, terms: Sequence[Term]) -> Term:
        """A variable to bind, which is in none of the terms."""
        candidates = (self.smt.variable(f"index {number}", self.int) for number in itertools.count())
        return next(it for it in candidates if not any(self.occurs_in(it, term) for term in terms))

    def lift(self, variable: Term, body: Term) -> tuple[Template, list[Term]]:
        """The template of the body, and the arguments for its parameters."""
        parts = self.subterms(body, partial(self.occurs_in, variable))
        arguments = [it for it in parts if self.variables(it) and not self.occurs_in(variable, it)]
        parameters = [
            self.smt.variable(f"parameter {at}", self.sort_of(it)) for at, it in enumerate(arguments)
        ]
        body = self.substitute(body, [variable, *arguments], [self.index, *parameters])
        return Template(body, tuple(parameters)), arguments

    def instantiate(self, term: F, variables: Sequence[Term], values: Sequence[Term]) -> F:
        """Substitutes in a term or a formula, and then looks up each item of an array made of others."""
        if not isinstance(term, Term):
            return term
        result: Any = self.substitute(term, variables, values)
        return cast(F, self._reduce_reads(result) if any(map(self.is_derived_array, values)) else result)

    def _look_up_items(self, term: Term) -> Term:
        reads = list(filter(self.is_read, self.subterms(term)))
        return self.substitute(term, reads, [self.item(*self.arguments(it)) for it in reads])

    def array_sort(self, item_sort: Term) -> Term:
        name = f"array of {z3.Z3_sort_to_string(self.smt.context, item_sort)}"
        sort = self.smt.sort("uninterpreted", self.smt.symbol(name))
        self._item_sorts[sort] = item_sort
        return sort

    def is_array(self, term: Term) -> bool:
        return self.sort_of(term) in self._item_sorts

    def is_derived_array(self, term: Term) -> bool:
        """Whether it is an array that is made of others."""
        is_choice = self.node(term).operator == z3.Z3_OP_ITE and self.is_array(term)
        return is_choice or isinstance(self.symbol_of(term), DefinedArray)

    def is_read(self, term: Term) -> bool:
        return isinstance(self.symbol_of(term), ArrayRead)

    def read(self, array: Term, index: Term) -> Term:
        return self.apply("read", [array, index], self._item_sorts[self.sort_of(array)], ArrayRead(self))

    def item(self, array: Term, index: Term) -> Term:
        """As `read`, but an array that is made of others is looked into."""
        operator, _, arguments = self.node(array)
        if operator == z3.Z3_OP_ITE:
            return self.ite(arguments[0], self.item(arguments[1], index), self.item(arguments[2], index))
        if isinstance(symbol := self.symbol_of(array), DefinedArray):
            return symbol.at(arguments, index)
        return self.read(array, index)

    def array(self, variable: Term, body: Term) -> Term:
        """The array whose item at the variable is the body."""
        if self.is_read(body):
            array, index = self.arguments(body)
            if index is variable and not self.occurs_in(variable, array):
                return array
        return DefinedArray.apply(self, variable, body, self.array_sort(self.sort_of(body)))
