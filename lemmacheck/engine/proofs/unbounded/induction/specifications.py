"""The functions of an invariant or a contract, as formulas.

A formula is made once, of fresh variables, and other values are then substituted. So it means the same where
it is proved as where it is assumed, and nothing else about the function matters to soundness.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.merging import Variables
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import kind_of
from lemmacheck.engine.proofs.unbounded.context import Unproved, current_logic
from lemmacheck.engine.proofs.unbounded.layouts import NOTHING, Encoded, encode_formula, holds, scalar
from lemmacheck.engine.proofs.unbounded.sequences.any_length import encode
from lemmacheck.engine.proofs.unbounded.summaries import Summary, summarise

NO_VARIABLE: Any = object()


@dataclass
class SpecificationReader:
    owner: str  # the name of the function that is specified
    enter: Callable[[], Callable[[str], Any]]  # sets a state up, and gives what reads a variable of it
    frame: Variables | None = None  # which `enter` changes

    def formula(self, function: Callable[..., Any] | None, what: str, given: Formula = True) -> Formula:
        """It is false where the function raises, and true if there is no function."""
        if function is None:
            return True
        logic = current_logic()
        summary = self._summarise(
            lambda: encode_formula(operations.truth_of(self._call(function))), what, given
        )
        layout, terms = summary.value
        return layout is not NOTHING and logic.and_(summary.is_defined, logic.formula(terms[0]))

    def measure(self, function: Callable[..., Any], what: str, given: Formula = True) -> Term:
        def run() -> Encoded:
            value = self._call(function)
            return encode(value if kind_of(value) is int else None)

        value = self._summarise(run, what, given).value
        if not holds(scalar(int), value.layout):
            current.path.end(Unproved(f"{what} is not an int"))
        return value.terms[0] if value.terms else current_logic().zero

    def _call(self, function: Callable[..., Any]) -> Any:
        """Each of its parameters gets the variable of that name."""
        read, named = self.enter(), {}
        for name, parameter in inspect.signature(function).parameters.items():
            if (value := read(name)) is not NO_VARIABLE:
                named[name] = value
            elif parameter.default is parameter.empty:
                complaint = f"{self.owner} has no variable {name}, which an invariant or a contract names"
                current.path.end(Unproved(complaint))
        return operations.call(function, **named)

    def _summarise(self, run: Callable[[], Encoded], what: str, given: Formula) -> Summary:
        summary = summarise(run, given, self.frame, is_specification=True)
        if summary.value.layout is NOTHING and summary.first_error:
            current.path.end(Unproved(f"{what} raises {summary.first_error}"))
        return summary
