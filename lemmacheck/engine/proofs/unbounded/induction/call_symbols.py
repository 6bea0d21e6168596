"""A call as the application of a function symbol, so that equal arguments give equal results.

Where `requires` holds, the lemmas of a function with a contract are `ensures` and its body. While it is
still being proved, there is only the induction hypothesis: `ensures`, for arguments of a smaller measure.

Functions that call each other are proved together, and share one order of measures. They are found as the
proofs nest, in the way of Tarjan's algorithm for strongly connected components.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.unbounded.context import current_logic, proof_context
from lemmacheck.engine.proofs.unbounded.layouts import Product, ValueLayout
from lemmacheck.engine.proofs.unbounded.logic.instantiation import Axiomatised, LemmaSearch
from lemmacheck.engine.proofs.unbounded.logic.symbols import Logic


class FunctionSymbol(Axiomatised):
    """It has a function of z3's for each term of its result. More arguments may follow its parameters."""

    def __init__(self, logic: Logic, name: str, parameters: Product, result: ValueLayout) -> None:
        self.logic, self.name, self.parameters, self.result = logic, name, parameters, result

    def apply(self, arguments: Sequence[Term]) -> list[Term]:
        sorts = enumerate(self.result.sorts())
        return [self.logic.apply(f"{self.name}, term {at}", arguments, sort, self) for at, sort in sorts]

    def add_lemmas(self, application: Term, search: LemmaSearch) -> None:
        """Two sequences are the same argument if their items are, though z3 sees two arrays."""
        logic, these = self.logic, self.logic.arguments(application)
        if not search.model or not any(map(logic.is_array, these)):
            return
        for other in itertools.takewhile(lambda it: it is not application, search.siblings(application)):
            those = logic.arguments(other)
            key, generation = (
                (self, these, those),
                max(search.generation[application], search.generation[other]) + 1,
            )
            if not search.wants(key, generation) or not search.may_fail(logic.equal(application, other)):
                continue
            pairs = list(zip(these, those, strict=True))
            if all(
                search.may_hold(logic.equal(this, that)) for this, that in pairs if not logic.is_array(this)
            ):
                further = (logic.equal(*pair) for pair in pairs[len(self.parameters.sorts()) :])
                are_same = logic.and_(self.parameters.same(these, those), *further)
                results = self.result.same(self.apply(these), self.apply(those))
                search.add(key, generation, True, logic.implies(are_same, results))


class Induction:
    """The proof of one contract, as far as calls need to know of it."""

    def __init__(self, peers: list[Any]) -> None:
        self.logic, self.stack = current_logic(), proof_context().running_proofs
        self.peers = peers  # the proofs for the same function and environment, which this one joins
        self.parameters: list[Term] = []
        self.requires: Formula = True
        self.measure: Term | None = None
        self.is_open = True  # until it is proved, along with all that it relies on
        self.depth = len(self.stack)
        self.lowlink: float = math.inf  # the least depth of an open proof whose function it calls
        self.dependants: list[Induction] = []  # those that are proved but for this one's contract

    def at(self, arguments: Sequence[Term], term: Any) -> Any:
        """A term or a formula about the parameters, said of these arguments."""
        return self.logic.instantiate(term, self.parameters, arguments)

    def note_call(self) -> None:
        if self.is_open:
            self.stack[-1].lowlink = min(self.stack[-1].lowlink, self.depth, self.lowlink)

    def is_smaller(self, arguments: Sequence[Term]) -> Formula:
        """Than the arguments of the call that is being proved, if that call is part of the same induction."""
        logic, caller = self.logic, self.stack[-1]
        if self.measure is None or caller.measure is None or caller.lowlink > min(self.depth, self.lowlink):
            return False
        falls = logic.less(self.at(arguments, self.measure), caller.measure)
        return logic.and_(logic.is_natural(caller.measure), falls)

    @contextmanager
    def running(self) -> Iterator[None]:
        self.peers.append(self)
        self.stack.append(self)
        try:
            yield
        except BaseException:
            self.forget_dependants()
            self.peers.remove(self)
            raise
        finally:
            self.stack.pop()
        if self.lowlink < self.depth:
            self.stack[-1].dependants += [self, *self.dependants]
            self.stack[-1].lowlink = min(self.stack[-1].lowlink, self.lowlink)
        else:
            for proof in (self, *self.dependants):
                proof.is_open = False

    def forget_dependants(self) -> None:
        for proof in self.dependants:
            proof.peers.remove(proof)
        self.dependants = []


class ContractSymbol(FunctionSymbol):
    def __init__(self, name: str, parameters: Product, result: ValueLayout, induction: Induction) -> None:
        super().__init__(
            induction.logic, f"{name}, function {next(proof_context().serials)}", parameters, result
        )
        self.induction = induction
        self.results = [current.path.fresh(sort) for sort in result.sorts()]  # as `ensures` names them
        self.ensures: Formula = True
        self.body: list[Term] | None = None  # the result in terms of the parameters, if no loop was cut

    def marker(self, arguments: Sequence[Term]) -> Term:
        """Always true. It shows the search a call whose result is not used, as that of a lemma is not."""
        return self.logic.apply(f"{self.name} is called", arguments, self.logic.bool, _CallMarker(self))

    def define(self, body: Sequence[Term]) -> None:
        logic, true = self.logic, self.logic.smt.term(True)
        markers = [
            it for term in body for it in logic.subterms(term) if isinstance(logic.symbol_of(it), _CallMarker)
        ]
        self.body = [logic.substitute(term, markers, [true] * len(markers)) for term in body]

    def add_lemmas(self, application: Term, search: LemmaSearch) -> None:
        self.add_contract(application, search)
        super().add_lemmas(application, search)

    def add_contract(self, application: Term, search: LemmaSearch) -> None:
        logic, induction, arguments = self.logic, self.induction, self.logic.arguments(application)
        if not search.wants(key := (self, *arguments), generation := search.generation[application] + 1):
            return
        applies, values = induction.at(arguments, induction.requires), self.apply(arguments)
        if induction.is_open:
            applies = logic.and_(applies, induction.is_smaller(arguments))
        facts = [
            logic.instantiate(self.ensures, [*induction.parameters, *self.results], [*arguments, *values])
        ]
        if self.body and not induction.is_open:
            facts.append(self.result.same(values, [induction.at(arguments, it) for it in self.body]))
        search.add(key, generation, True, logic.implies(applies, logic.and_(*facts)))


class _CallMarker(Axiomatised):
    def __init__(self, function: ContractSymbol) -> None:
        self.function = function

    def add_lemmas(self, application: Term, search: LemmaSearch) -> None:
        self.function.add_contract(application, search)
