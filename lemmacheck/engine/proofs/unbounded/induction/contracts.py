"""Proves a function's contract when the function is first called, and from then on relies on it.

Method. The body is run on a path of its own, on fresh arguments of the same layouts as the call's, given
`requires`. Each way in which it returns must meet `ensures`. A recursive call is an application of the
function's symbol (see `call_symbols`), whose result needs a layout before the body has been run. So the first
try follows only the paths without such a call, and there are further tries for as long as the layout widens.

Limits. The function may change nothing outside it, and its result must be one that can be encoded.
"""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from types import FunctionType
from typing import Any, NamedTuple, TypeAlias

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.functions import routine_of
from lemmacheck.engine.proofs.refusals import Infeasible, PathStop
from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import RegionExit
from lemmacheck.engine.proofs.symbolic.merging import exits_of
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models
from lemmacheck.engine.proofs.symbolic.values import kind_of
from lemmacheck.engine.proofs.unbounded.context import (
    PathContext,
    Unproved,
    error_text,
    path_context,
    proof_context,
)
from lemmacheck.engine.proofs.unbounded.induction.call_symbols import ContractSymbol, Induction
from lemmacheck.engine.proofs.unbounded.induction.environment import Environment
from lemmacheck.engine.proofs.unbounded.induction.specifications import NO_VARIABLE, SpecificationReader
from lemmacheck.engine.proofs.unbounded.layouts import (
    NOTHING,
    Constant,
    Encoded,
    Product,
    SequenceOf,
    ValueLayout,
    by_cases,
    holds,
    join,
    product_of,
    refusing_without_layout,
    terms_as,
)
from lemmacheck.engine.proofs.unbounded.obligations import Values, require
from lemmacheck.engine.proofs.unbounded.sequences.any_length import decode, encode, freeze, lists_in
from lemmacheck.engine.proofs.unbounded.summaries import has_changes, is_closed

_NAMES_FOR_EACH_PROOF = 10**6
_MOST_NESTED = 12
_MOST_ATTEMPTS = 8

RunBody: TypeAlias = Callable[[dict[str, Any]], Any]


@dataclass(frozen=True)
class Contract:
    requires: Callable[..., Any] | None
    ensures: Callable[..., Any] | None
    decreases: Callable[..., Any] | None

    def __call__(self, function: FunctionType, arguments: dict[str, Any], run_body: RunBody) -> Any:
        """The interpreter calls this in place of running the function."""
        complaint = (
            f"{function.__name__} has a contract, and an argument of a type that is not modelled there"
        )
        with refusing_without_layout(complaint):
            encoded = {name: encode(value) for name, value in arguments.items()}
        # An object, such as a callback or `self`, is no parameter of the symbol, but part of the environment.
        objects = {name: arguments[name] for name, it in encoded.items() if isinstance(it.layout, Constant)}
        names = [name for name in arguments if name not in objects]
        given = product_of(encoded[name] for name in names)
        functions = function, self.requires, self.ensures, self.decreases
        environment = Environment([*functions, *objects.items(), *given.layout.objects()])
        proofs = proof_context().contract_proofs.setdefault(environment.key, [])

        def find_or_prove() -> _ContractProof:
            if not (proof := next((it for it in proofs if it.covers(given.layout)), None)):
                callee = _Callee(function.__name__, self, run_body, objects, names)
                proof = _ContractProof(callee, given.layout, list(environment.fresh_variables), proofs)
                proof.prove()
            return proof

        # The key can differ from one run to the next, since it has the identity of some objects.
        if (proof := current.path.ask_once(find_or_prove)) not in proofs and not proof.is_open:
            proofs.insert(0, proof)
        return proof.call(arguments, given)


class _Callee(NamedTuple):
    name: str
    contract: Contract
    run_body: RunBody
    objects: dict[str, Any]  # the arguments that are part of the environment
    parameter_names: list[str]  # of the other arguments


class _Return(NamedTuple):
    value: Any
    encoded: Encoded


class _ContractProof(Induction):
    """Of one contract, for arguments of one layout, in one environment."""

    def __init__(self, callee: _Callee, layout: Any, captured: list[Term], peers: list[Any]) -> None:
        super().__init__(peers)
        self.callee, self.name, self.contract = callee, callee.name, callee.contract
        self.layout: Product = layout  # of the arguments
        self.captured = captured  # the fresh variables of the environment, which follow the arguments
        # It may rely on what the check has assumed, but not on a branch or a round that the call is in.
        path = current.path
        end = next((it.conditions for it in path.regions[1:] if it.is_open), len(path.conditions))
        premises = self.stack[0].premises if self.stack else path.conditions[:end]
        self.premises: list[Term] = [it for it in premises if self.logic.variables(it).isdisjoint(captured)]
        self.first_name = _NAMES_FOR_EACH_PROOF * next(proof_context().serials)  # of its fresh variables
        self.function: ContractSymbol | None = None  # once a layout of the result is known
        self.may_return_shared_lists = False

    def covers(self, layout: ValueLayout) -> bool:
        return holds(self.layout, layout) and set(self.premises) <= set(current.path.conditions)

    def call(self, arguments: dict[str, Any], encoded: Encoded) -> Any:
        path, context = current.path, path_context()
        terms = [*terms_as(self.layout, encoded), *self.captured]
        self.note_call()
        if not context.in_specification:
            context.extents += terms if self.measure is None else [self.at(terms, self.measure)]
            self._require_allowed(terms, lambda: arguments)
        if (function := self.function) is None:
            path.end(Infeasible())  # the other paths show what the result can be, for the next try
        if not context.in_summary:
            path.assume(function.marker(terms))
        result = decode(Encoded(function.result, function.apply(terms)))
        if self.may_return_shared_lists:
            freeze((result, *arguments.values()))
        elif _has_lists_as_items(function.result):  # which may be the arguments
            freeze(tuple(arguments.values()))
        return result

    def _require_allowed(self, arguments: list[Term], shown: Values) -> None:
        call = f"the call of {self.name} ({current.path.here()})"
        require(self.at(arguments, self.requires), f"{call} breaks `requires`", shown)
        if self.is_open:
            if self.measure is None or self.stack[-1].measure is None:
                current.path.end(Unproved(f"{call} is recursive, so the contract needs `decreases`"))
            require(self.is_smaller(arguments), f"at {call}, `decreases` is below 0 or does not fall", shown)

    def prove(self) -> None:
        """On a path of its own, so that it leaves no trace on the one that called."""
        outer, context = current.path, path_context()
        if self.depth == _MOST_NESTED:
            outer.refuse(
                f"{self.name} is called with ever new functions or types, and each needs its own proof"
            )
        path = outer.side_path()
        path.fresh_names, path.is_ruled_out = self.first_name, outer.is_ruled_out
        path.frozen = dict(outer.frozen)  # what the proof freezes need not stay so
        outer_paths = [*context.outer_paths, outer]
        path.notes[PathContext] = PathContext(outer_paths=outer_paths, has_invariants=context.has_invariants)
        for premise in self.premises:
            path.add_condition(premise)
        current.path = path
        try:
            with self.running():
                self._assume_requires()
                self._prove_body()
        except PathStop as stop:
            outer.end(stop)
        finally:
            current.path = outer

    def _encoded_arguments(self) -> dict[str, Encoded]:
        return dict(zip(self.callee.parameter_names, self.layout.split(self.parameters), strict=True))

    def _arguments(self) -> dict[str, Any]:
        why = f"{self.name} changes its argument, so it cannot have a contract"
        return self.callee.objects | {
            name: freeze(decode(it), why) for name, it in self._encoded_arguments().items()
        }

    def _reader(self, **more: Encoded) -> SpecificationReader:
        def enter() -> Callable[[str], Any]:
            variables = self._arguments() | {name: decode(it) for name, it in more.items()}
            return lambda name: variables.get(name, NO_VARIABLE)

        return SpecificationReader(self.name, enter)

    def _assume_requires(self) -> None:
        path, known = current.path, len(current.path.conditions)
        self.parameters = [*(term for it in self.layout.fields for term in it.fresh()), *self.captured]
        path.assume(self._reader().formula(self.contract.requires, f"`requires` of {self.name}"))
        self.requires = path.smt.all(path.conditions[known:])
        if self.contract.decreases:
            self.measure = self._reader().measure(self.contract.decreases, f"`decreases` of {self.name}")

    def _prove_body(self) -> None:
        path, result = current.path, NOTHING
        for _ in range(_MOST_ATTEMPTS):
            assumed, fresh_names = (result, self.may_return_shared_lists), path.fresh_names
            result, returns = self._run(result)
            has_relied_on_it = self.function is not None or self.lowlink <= self.depth
            if has_relied_on_it and (result, self.may_return_shared_lists) != assumed:
                self.forget_dependants()
                self._declare_function(result)
                continue
            self._conclude(self.function or self._declare_function(result), returns, fresh_names)
            return
        path.refuse(f"the type of the result of {self.name} does not settle")

    def _declare_function(self, result: ValueLayout) -> ContractSymbol:
        function = self.function = ContractSymbol(self.name, self.layout, result, self)
        reader = self._reader(result=Encoded(result, function.results))
        function.ensures = reader.formula(self.contract.ensures, f"`ensures` of {self.name}")
        return function

    def _run(self, result: ValueLayout) -> tuple[ValueLayout, list[RegionExit]]:
        """Gives the layout of the result, widened if need be, and the ways in which the body returns."""
        path, frozen_lists = current.path, path_context().frozen_lists
        no_result = (
            f"{self.name} has a contract, so it returns numbers, text, None, or tuples or lists of such"
        )

        def run() -> _Return:
            value = self.callee.run_body(self._arguments())
            with refusing_without_layout(no_result):
                return _Return(value, encode(value))

        frozen_lists.clear()
        exits = exits_of(run)
        path.fresh_names = max([path.fresh_names, *(it.counters.fresh_names for it in exits)])
        for each in exits:
            if each.error:
                complaint = f"{self.name} raises {error_text(each.error)}"
                require(False, complaint, self._encoded_arguments, each.conditions)
            elif has_changes(each):
                path.refuse(f"{self.name} changes an object outside it, so it cannot have a contract")
        returns = [it for it in exits if not it.error]
        with refusing_without_layout(no_result):
            result = reduce(join, (it.result.encoded.layout for it in returns), result)
        if not result.outlives_the_run():
            path.refuse(no_result)
        maybe_among_items = frozen_lists if _has_lists_as_items(result) else []
        for each in returns:
            self._note_aliases(list(lists_in(each.result.value)), maybe_among_items)
        return Constant(None) if result is NOTHING else result, returns

    def _note_aliases(self, returned: list[Any], maybe_among_items: list[Any]) -> None:
        """A call gives new lists, which is exact only if those that the body returns have no other name."""
        path = current.path
        if any(heap.birth_of(it) < path.regions_entered for it in (*returned, *maybe_among_items)):
            path.refuse(
                f"{self.name} returns a list that is older than the call, so it cannot have a contract"
            )
        unshared = {id(it) for it in returned} - path.frozen.keys()  # the arguments are frozen
        self.may_return_shared_lists |= len(unshared) < len(returned)

    def _conclude(self, function: ContractSymbol, returns: list[RegionExit], fresh_names: int) -> None:
        logic = self.logic
        for each in returns:
            result = each.result.encoded
            goal = logic.instantiate(function.ensures, function.results, terms_as(function.result, result))
            shown = self._encoded_arguments() | ({"result": result} if function.results else {})
            require(goal, f"{self.name} breaks `ensures`", shown.copy, each.conditions)
        cases = [(logic.and_(*it.conditions), it.result.encoded) for it in returns]
        body = by_cases(cases, function.result).terms
        self._require_all_captured(
            [self.requires, self.measure, function.ensures, *(it for it, _ in cases), *body]
        )
        if cases and is_closed(body, fresh_names):
            function.define(body)

    def _require_all_captured(self, terms: list[Any]) -> None:
        """Each fresh variable of the caller's that the function reads must be an argument of its symbol."""
        variables = {it for term in terms if isinstance(term, Term) for it in self.logic.variables(term)}
        if any(0 < self.logic.fresh_number(it) <= self.first_name for it in variables - {*self.captured}):
            current.path.refuse(
                f"{self.name} has a contract, and reads what a loop changes through another object"
            )


def _has_lists_as_items(layout: ValueLayout) -> bool:
    return any(isinstance(it, SequenceOf) and it.item.holds_lists() for it in layout.walk())


@models(type(functools.cache(min)).__call__, first=True)
def _call_cached(cached: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """A function with a contract gives what its cache would, if it reads nothing that could change."""
    path, function = current.path, cached.__wrapped__
    if not (routine := routine_of(function)) or not isinstance(path.call_hooks.get(routine), Contract):
        return NO_MODEL
    cells = [heap.state_of(it).items[0] for it in function.__closure__ or ()]
    read = [*cells, *(function.__globals__[it] for it in routine.scope.needed if it in function.__globals__)]
    reads_only_itself = all(it is cached or inspect.isbuiltin(it) for it in read)
    if not reads_only_itself or not all(kind_of(it) in (int, str) for it in (*arguments, *keywords.values())):
        path.refuse(
            f"{function.__name__} is cached, so with a contract it takes ints or text and reads nothing else"
        )
    return freeze(operations.apply(function, arguments, keywords))
