"""The functions in an invariant or a contract, as formulas.

A formula is made once, of unknowns, and other values are then substituted. So it means the same where it is
proved as where it is assumed, and nothing else about the function matters to soundness.
"""

import inspect
from collections.abc import Callable
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.merging import Variables
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.unbounded.context import Unproved, mode, the_logic
from lemmacheck.engine.proofs.unbounded.layouts import scalar
from lemmacheck.engine.proofs.unbounded.summaries import Summary, summary

MISSING: Any = object()


def call(function: Callable[..., Any], variable: Callable[[str], Any], owner: str) -> Any:
    """Each of its parameters gets the variable of that name."""
    named = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if (value := variable(name)) is not MISSING:
            named[name] = value
        elif parameter.default is parameter.empty:
            current.path.end(
                Unproved(f"{owner} has no variable {name}, which an invariant or a contract names")
            )
    return operations.call(function, **named)


def _summary(run: Callable[[], Any], what: str, given: Formula, frame: Variables | None) -> Summary | None:
    mode().last_error = ""
    found = summary(run, given, frame, is_specification=True)
    if found is None and mode().last_error:
        current.path.end(Unproved(f"{what} raises {mode().last_error}"))
    return found


def formula(
    run: Callable[[], Any], what: str, given: Formula = True, frame: Variables | None = None
) -> Formula:
    """It is false where the function raises."""
    found = _summary(lambda: boolean(operations.truth_of(run())), what, given, frame)
    return current.path.smt.all([found.is_defined, the_logic().formula(found.terms[0])]) if found else False


def measure(run: Callable[[], Any], what: str, given: Formula = True, frame: Variables | None = None) -> Term:
    found = _summary(run, what, given, frame)
    if found and found.layout != scalar(int):
        current.path.end(Unproved(f"{what} is not an int"))
    return found.terms[0] if found else the_logic().zero
