"""Proves a function's contract once for each type of argument, and then relies on it.

A call is an application of a function symbol, so equal arguments give equal results. Where `requires` holds,
the symbol's lemmas are `ensures` and the function's body, unless a loop was cut in it. While the contract is
still being proved, there is only the induction hypothesis: `ensures`, for arguments of a smaller measure.
Functions that call each other are proved together, and share one order of measures.

See Leino, "Dafny: An Automatic Program Verifier for Functional Correctness" (2010).
"""

import ast
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from types import FunctionType
from typing import Any

from lemmacheck.engine.proofs.interpreter.functions import Routine
from lemmacheck.engine.proofs.refusals import Infeasible, PathStop
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import RegionExit
from lemmacheck.engine.proofs.symbolic.merging import exits_of
from lemmacheck.engine.proofs.symbolic.path import Path, current
from lemmacheck.engine.proofs.unbounded import specifications, summaries
from lemmacheck.engine.proofs.unbounded.context import Mode, Unproved, error_text, mode, shared, the_logic
from lemmacheck.engine.proofs.unbounded.functions import Call, Function
from lemmacheck.engine.proofs.unbounded.instantiation import Instantiation
from lemmacheck.engine.proofs.unbounded.items import flattened, flattened_result, freeze, layout_of, lists_in
from lemmacheck.engine.proofs.unbounded.layouts import Constant, Layout, NoLayout, holds, join, split
from lemmacheck.engine.proofs.unbounded.obligations import require
from lemmacheck.engine.proofs.unbounded.showing import in_model
from lemmacheck.engine.proofs.unbounded.surroundings import Surroundings

_NAMES_FOR_EACH_PROOF = 10**6
_MOST_NESTED = 12
_MOST_ATTEMPTS = 8


@dataclass(frozen=True)
class Contract:
    routine: Routine
    requires: Callable[..., Any] | None
    ensures: Callable[..., Any] | None
    decreases: Callable[..., Any] | None

    def __call__(self, function: FunctionType, arguments: dict[str, Any], run: Callable[..., Any]) -> Any:
        path = current.path
        path.is_abstract = True
        try:
            layouts = {name: layout_of(value) for name, value in arguments.items()}
        except NoLayout:
            path.refuse(
                f"{function.__name__} has a contract, and an argument of a type that is not modelled there"
            )
        objects = {name: it.value for name, it in layouts.items() if isinstance(it, Constant)}
        layouts = {name: it for name, it in layouts.items() if name not in objects}
        around = Surroundings(
            [function, self.requires, self.ensures, self.decreases, objects], layouts.values()
        )
        proofs = shared().contracts.setdefault((self.routine, around.key), [])

        def find_or_prove() -> _Proof:
            if not (proof := next((it for it in proofs if it.covers(layouts)), None)):
                proof = _Proof(self, function.__name__, layouts, around.variables, proofs)
                proof.prove(objects, run)
            return proof

        # The key can differ from one run to the next, since it has the identity of some objects.
        if (proof := path.ask_once(find_or_prove)) not in proofs and not proof.is_open:
            proofs.insert(0, proof)
        return proof.call(arguments)


class _Proof:
    """Of one contract, for arguments of given layouts, and for what else the function can read."""

    def __init__(
        self,
        contract: Contract,
        name: str,
        layouts: dict[str, Layout],
        captured: list[Term],
        peers: list["_Proof"],
    ) -> None:
        self.contract, self.name, self.layouts, self.captured, self.peers = (
            contract,
            name,
            layouts,
            captured,
            peers,
        )
        self.logic, self.stack = the_logic(), shared().open_contracts
        path = current.path
        # What the check has assumed, but nothing of a branch or a round that it is in.
        end = next((it.conditions for it in path.regions[1:] if it.is_open), len(path.conditions))
        premises = self.stack[0].premises if self.stack else path.conditions[:end]
        self.premises: list[Term] = [it for it in premises if self.logic.variables(it).isdisjoint(captured)]
        self.first_name = _NAMES_FOR_EACH_PROOF * next(shared().serials)
        self.is_open, self.depth = True, len(self.stack)
        self.reached: float = math.inf  # the depth of the outermost open proof whose function it calls
        self.waiting: list[_Proof] = []  # proved, but for this one's contract
        self.parameters: list[Term] = []
        self.requires: Formula = True
        self.measure: Term | None = None
        self.function: _Contracted | None = None  # once the layout of the result is known
        self.may_return_an_argument = False

    def covers(self, layouts: dict[str, Layout]) -> bool:
        fits = layouts.keys() == self.layouts.keys() and all(
            holds(self.layouts[it], layouts[it]) for it in layouts
        )
        return fits and set(self.premises) <= set(current.path.conditions)

    def at(self, term: Any, arguments: Sequence[Term]) -> Any:
        return self.logic.filled(term, self.parameters, arguments) if isinstance(term, Term) else term

    def call(self, arguments: dict[str, Any]) -> Any:
        path = current.path
        terms = [term for name, layout in self.layouts.items() for term in flattened(layout, arguments[name])]
        terms += self.captured
        if self.is_open:
            self.stack[-1].reached = min(self.stack[-1].reached, self.depth, self.reached)
        if not mode().is_specification:
            mode().extents += [self.at(self.measure, terms)] if self.measure is not None else terms
            call = f"the call of {self.name} ({path.here()})"
            require(self.at(self.requires, terms), f"{call} breaks `requires`", lambda _: arguments)
            if self.is_open and (self.measure is None or self.stack[-1].measure is None):
                path.end(Unproved(f"{call} is recursive, so the contract needs `decreases`"))
            if self.is_open:
                require(
                    self.is_smaller(terms),
                    f"at {call}, `decreases` is below 0 or does not fall",
                    lambda _: arguments,
                )
        if self.function is None:
            path.end(
                Infeasible()
            )  # the other paths show what the result can be, and the proof is tried again
        if not mode().is_summarising:
            path.assume(self.function.marker(terms))
        result = self.function.result.rebuild(self.function.applied(terms))
        if self.may_return_an_argument:
            freeze((result, *arguments.values()))
        return result

    def is_smaller(self, arguments: Sequence[Term]) -> Formula:
        """Than the arguments of the call that is being proved, if that call is part of the same induction."""
        logic, caller = self.logic, self.stack[-1]
        if self.measure is None or caller.measure is None or caller.reached > min(self.depth, self.reached):
            return False
        falls = logic.less(self.at(self.measure, arguments), caller.measure)
        return logic.smt.all([logic.at_most(logic.zero, caller.measure), falls])

    def prove(self, objects: dict[str, Any], run: Callable[..., Any]) -> None:
        """On a path of its own, so that it leaves no trace on the one that asked."""
        outer = current.path
        if self.depth == _MOST_NESTED:
            outer.refuse(
                f"{self.name} is called with ever new functions or types, and each needs its own proof"
            )
        self.peers.append(self)
        self.stack.append(self)
        current.path = self._new_path(outer)
        try:
            self._prove(objects, run)
        except BaseException as error:
            self._forget([self, *self.waiting])
            if isinstance(error, PathStop):
                outer.end(error)
            raise
        finally:
            current.path = outer
            self.stack.pop()
        if self.reached < self.depth:
            self.stack[-1].waiting += [self, *self.waiting]
            self.stack[-1].reached = min(self.stack[-1].reached, self.reached)
        else:
            for proof in (self, *self.waiting):
                proof.is_open = False

    def _forget(self, proofs: list["_Proof"]) -> None:
        for proof in proofs:
            proof.peers.remove(proof)
        self.waiting = []

    def _new_path(self, outer: Path) -> Path:
        path = outer.side_path()
        path.fresh_names = self.first_name
        path.notes[Mode] = Mode(has_invariants=mode().has_invariants, is_in_contract=True)
        path.notes[Mode].outer_paths = [*mode().outer_paths, outer]
        path.is_ruled_out = outer.is_ruled_out
        for premise in self.premises:
            path.add_condition(premise)
        return path

    def _prove(self, objects: dict[str, Any], run: Callable[..., Any]) -> None:
        path, contract, known = current.path, self.contract, len(current.path.conditions)
        own = [layout.fresh() for layout in self.layouts.values()]
        self.parameters = [*(term for terms in own for term in terms), *self.captured]
        why = f"{self.name} changes its argument, so it cannot have a contract"

        def arguments() -> dict[str, Any]:
            pairs = zip(self.layouts.items(), own, strict=True)
            return {
                **objects,
                **{name: freeze(layout.rebuild(terms), why) for (name, layout), terms in pairs},
            }

        def specified(function: Any, result: Callable[[], Any] | None = None) -> Callable[[], Any]:
            def run_it() -> Any:
                names = arguments() | ({"result": result()} if result else {})
                return specifications.call(
                    function, lambda it: names.get(it, specifications.MISSING), self.name
                )

            return run_it

        if contract.requires:
            path.assume(specifications.formula(specified(contract.requires), f"`requires` of {self.name}"))
        self.requires = path.smt.all(path.conditions[known:])
        if contract.decreases:
            self.measure = specifications.measure(
                specified(contract.decreases), f"`decreases` of {self.name}"
            )
        names = path.fresh_names
        result: Layout | None = None if _returns_a_value(contract.routine) else Constant(None)
        for _ in range(_MOST_ATTEMPTS):
            path.fresh_names = names
            self.function = self._function(result, specified) if result else None
            names_before, assumed = path.fresh_names, (result, self.may_return_an_argument)
            outcomes = exits_of(lambda: run(arguments()))
            outcomes = self._returns(outcomes)
            result = self._layout(result, outcomes)
            if self.reached > self.depth and self.function is None:  # no call has relied on it
                self.function = self._function(result, specified, after=outcomes)
            elif (result, self.may_return_an_argument) != assumed:
                self._forget(self.waiting)
                continue
            self._conclude(outcomes, names_before)
            return
        path.refuse(f"the type of the result of {self.name} does not settle")

    def _function(self, result: Layout, specified: Any, after: Sequence[RegionExit] = ()) -> "_Contracted":
        path = current.path
        path.fresh_names = max([path.fresh_names, *(it.counters.fresh_names for it in after)])
        function = self.function = _Contracted(self, result)
        if self.contract.ensures:
            run = specified(self.contract.ensures, lambda: result.rebuild(function.results))
            function.ensures = specifications.formula(run, f"`ensures` of {self.name}")
        return function

    def _returns(self, outcomes: list[RegionExit]) -> list[RegionExit]:
        path = current.path
        for outcome in outcomes:
            if outcome.error:
                require(
                    False,
                    f"{self.name} raises {error_text(outcome.error)}",
                    self._state,
                    outcome.conditions,
                )
            elif summaries.has_changes(outcome):
                path.refuse(f"{self.name} changes an object outside it, so it cannot have a contract")
            lists = list(lists_in(outcome.result))
            if any(heap.birth_of(it) < path.regions_entered for it in lists):
                path.refuse(
                    f"{self.name} returns a list that is older than the call, so it cannot have a contract"
                )
            self.may_return_an_argument |= len({id(it) for it in lists} - path.frozen.keys()) < len(lists)
        return [it for it in outcomes if not it.error]

    def _layout(self, assumed: Layout | None, outcomes: list[RegionExit]) -> Layout:
        try:
            found = [*filter(None, [assumed]), *(layout_of(it.result) for it in outcomes)]
            if summaries.outlives_the_run(layout := reduce(join, found) if found else Constant(None)):
                return layout
        except NoLayout:
            pass
        return current.path.refuse(
            f"{self.name} has a contract, so it returns numbers, text, None, or tuples or lists of such"
        )

    def _conclude(self, outcomes: list[RegionExit], names: int) -> None:
        logic, function = self.logic, self.function
        assert function
        current.path.fresh_names = max(
            [current.path.fresh_names, *(it.counters.fresh_names for it in outcomes)]
        )
        cases = [
            (logic.smt.all(it.conditions), flattened_result(function.result, it.result)) for it in outcomes
        ]
        for outcome, (_, terms) in zip(outcomes, cases, strict=True):
            if isinstance(goal := function.ensures, Term):
                goal = logic.filled(goal, function.results, terms)
            state = partial(self._state, result={"result": outcome.result} if function.results else {})
            require(goal, f"{self.name} breaks `ensures`", state, outcome.conditions)
        self._require_all_captured(
            [*(logic.smt.term(it) for it, _ in cases), *(it for _, terms in cases for it in terms)]
        )
        if cases and summaries.is_closed(body := summaries.by_cases(cases), names):
            function.body = list(map(self._without_markers, body))

    def _require_all_captured(self, terms: list[Term]) -> None:
        """An unknown of the caller's that the function reads must be an argument of its symbol."""
        logic, function = self.logic, self.function
        assert function
        specified = [it for it in (self.requires, self.measure, function.ensures) if isinstance(it, Term)]
        variables = frozenset[Term]().union(*map(logic.variables, [*terms, *specified])) - {*self.captured}
        if any(0 < logic.fresh_number(it) <= self.first_name for it in variables):
            current.path.refuse(
                f"{self.name} has a contract, and reads what a loop changes through another object"
            )

    def _state(self, model: Model, result: dict[str, Any] | None = None) -> dict[str, Any]:
        parts = zip(self.layouts.items(), split(list(self.layouts.values()), self.parameters), strict=True)
        return {name: in_model(layout, terms, model) for (name, layout), terms in parts} | (result or {})

    def _without_markers(self, term: Term) -> Term:
        logic = self.logic
        markers = [it for it in logic.walk(term, lambda _: True) if isinstance(logic.rule_of(it), Call)]
        return logic.substituted(term, markers, [logic.smt.term(True)] * len(markers))


def _returns_a_value(routine: Routine) -> bool:
    returns = (it for it in routine.scope.nodes if isinstance(it, ast.Return))
    return isinstance(routine.node, ast.Lambda) or any(it.value for it in returns)


class _Contracted(Function):
    def __init__(self, proof: _Proof, result: Layout) -> None:
        name = f"{proof.name}, function {next(shared().serials)}"
        super().__init__(proof.logic, name, list(proof.layouts.values()), result)
        self.proof = proof
        self.results = [current.path.fresh(sort) for sort in result.sorts()]  # as `ensures` names them
        self.ensures: Formula = True
        self.body: list[Term] | None = None

    def add_facts(self, arguments: Sequence[Term], generation: int, search: Instantiation) -> None:
        logic, proof, key = self.logic, self.proof, (self, *arguments)
        if not search.wants(key, generation + 1):
            return
        applies, values = proof.at(proof.requires, arguments), self.applied(arguments)
        if proof.is_open:
            applies = logic.smt.all([applies, proof.is_smaller(arguments)])
        if not search.may_be(applies, True) and not search.has_atoms(applies):
            return
        facts = [self.ensures]
        if isinstance(self.ensures, Term):
            facts = [logic.filled(self.ensures, [*proof.parameters, *self.results], [*arguments, *values])]
        if self.body and not proof.is_open:
            facts.append(self.result.same(values, [proof.at(it, arguments) for it in self.body]))
        search.add(key, generation + 1, True, logic.implies(applies, logic.smt.all(facts)))
