"""Function symbols that stand for what z3 is not told directly: quantifiers, sums, lists and definitions.

To z3 each is an uninterpreted function, so a path condition has no quantifiers and allows more than the code
does. `instantiation` adds true facts about their applications, a few at a time.

A symbol is made from a `Template`: a term in one bound variable, with every part that does not mention the
variable taken out as a parameter. So `all(x < a for x in items)` and `all(x < b for x in others)` apply one
symbol to different arguments, and a quantifier inside another is an ordinary term.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import z3

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.proofs.smt.solver import Solver
from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.unbounded.terms import Terms


class Symbol:
    """What a function symbol stands for."""


class Template(NamedTuple):
    body: Term  # in `Logic.index` and the parameters
    parameters: tuple[Term, ...]


class Item(Symbol):
    """`item(array, index)`. An array is endless; a list is an array and a length."""


class Array(Symbol):
    """The array whose items a template gives."""

    def __init__(self, template: Template) -> None:
        self.template = template


class Logic(Terms):
    def __init__(self, smt: Solver) -> None:
        super().__init__(smt)
        self.index = smt.variable("the index", self.int)  # the bound variable of every template and list
        # On products, z3 does not always keep to its steps. So it gets seconds too: few, until no small
        # counterexample is found, and then so many that a busy machine makes no difference.
        self.patience, self.has_timed_out = 2, False
        self.work_left = by_profile(60_000, 60_000, 2_000_000)  # lemmas, counted again in each round
        self._rules: dict[int, Symbol] = {}
        self._names: dict[tuple[str, Term], str] = {}
        self._item_sorts: dict[Term, Term] = {}
        self._reduced: dict[Term, Term] = {}
        self._witnesses: dict[object, Term] = {}

    def apply(self, name: str, arguments: Sequence[Term], sort: Term, rule: Callable[[], Symbol]) -> Term:
        application = self.smt.apply(f"lemmacheck: {name}", arguments, sort)  # unlike any mapping
        if (function := self.node(application).function) not in self._rules:
            self._rules[function] = rule()
        return application

    def rule_of(self, term: Term) -> Symbol | None:
        return self._rules.get(self.node(term).function)

    def name_of(self, what: str, template: Template) -> str:
        return self._names.setdefault((what, template.body), f"{what} {len(self._names)}")

    def witness(self, key: object) -> Term:
        """A Skolem constant: an int that one lemma, and no other, says something of."""
        if key not in self._witnesses:
            self._witnesses[key] = self.smt.variable(f"witness {len(self._witnesses)}", self.int)
        return self._witnesses[key]

    def template(self, body: Term, variable: Term) -> tuple[Template, list[Term]]:
        """The template of the body, and the arguments for its parameters."""
        arguments = [
            part
            for part in self.walk(body, lambda it: variable in self.variables(it))
            if variable not in self.variables(part) and self.variables(part)
        ]
        parameters = [
            self.smt.variable(f"parameter {at}", self.sort_of(it)) for at, it in enumerate(arguments)
        ]
        body = self.substituted(body, [variable, *arguments], [self.index, *parameters])
        return Template(body, tuple(parameters)), arguments

    def instance(self, template: Template, arguments: Sequence[Term], index: Term) -> Term:
        """The template's value at an index. Arguments past its parameters are ignored."""
        given = [index, *arguments[: len(template.parameters)]]
        return self.filled(template.body, [self.index, *template.parameters], given)

    def filled(self, term: Term, variables: Sequence[Term], values: Sequence[Term]) -> Term:
        """Substitutes, and then looks up each item of an array that a template gives."""
        term = self.substituted(term, variables, values)
        if not any(map(self.is_derived, values)):
            return term
        if term not in self._reduced:
            reads = [it for it in self.walk(term, lambda _: True) if isinstance(self.rule_of(it), Item)]
            self._reduced[term] = self.substituted(
                term, reads, [self.item(*self.node(it).arguments) for it in reads]
            )
        return self._reduced[term]

    def array_sort(self, item_sort: Term) -> Term:
        name = f"array of {z3.Z3_sort_to_string(self.smt.context, item_sort)}"
        sort = self.smt.sort("uninterpreted", self.smt.symbol(name))
        self._item_sorts[sort] = item_sort
        return sort

    def is_array(self, term: Term) -> bool:
        return self.sort_of(term) in self._item_sorts

    def is_derived(self, term: Term) -> bool:
        """Whether it is an array that is made of others."""
        is_choice = self.node(term).operator == z3.Z3_OP_ITE and self.is_array(term)
        return is_choice or isinstance(self.rule_of(term), Array)

    def read(self, array: Term, index: Term) -> Term:
        return self.apply("the item", [array, index], self._item_sorts[self.sort_of(array)], Item)

    def item(self, array: Term, index: Term) -> Term:
        operator, _, arguments = self.node(array)
        if operator == z3.Z3_OP_ITE:
            return self.choose(arguments[0], self.item(arguments[1], index), self.item(arguments[2], index))
        if isinstance(rule := self.rule_of(array), Array):
            return self.instance(rule.template, arguments, index)
        return self.read(array, index)

    def array(self, body: Term) -> Term:
        """The array whose item at `self.index` is the body."""
        if isinstance(self.rule_of(body), Item):
            array, index = self.node(body).arguments
            if index is self.index and self.index not in self.variables(array):
                return array
        template, arguments = self.template(body, self.index)
        sort = self.array_sort(self.sort_of(body))
        return self.apply(self.name_of("array", template), arguments, sort, lambda: Array(template))
