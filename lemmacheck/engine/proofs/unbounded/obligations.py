"""What must be proved along the way, and the message if it is not."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import z3

from lemmacheck.engine.proofs.refusals import SolverGaveUp
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.unbounded.context import Unproved, obstacle, the_logic
from lemmacheck.engine.proofs.unbounded.showing import shown

_SMALL = 3


def require(
    goal: Formula,
    complaint: str,
    state: Callable[[Model], Mapping[str, Any]],
    given: Sequence[Formula] = (),
) -> None:
    """Ends the proof, with the complaint and a state that may break the goal, unless the goal is proved."""
    path = current.path

    def prove() -> None:
        for part in conjuncts(goal):
            if ending := doubt([*given, path.smt.not_(part)], state):
                path.end(Unproved(complaint + ending))

    path.ask_once(prove)


def conjuncts(formula: Formula) -> list[Formula]:
    if not isinstance(formula, Term):
        return [] if formula else [False]
    operator, _, arguments = the_logic().node(formula)
    return [part for it in arguments for part in conjuncts(it)] if operator == z3.Z3_OP_AND else [formula]


def doubt(formulas: Sequence[Formula], state: Callable[[Model], Mapping[str, Any]]) -> str | None:
    """None if no values meet the formulas. Otherwise the end of a message, with a small state that may."""
    if (found := obstacle(*formulas)) is None:
        return None
    if isinstance(found, SolverGaveUp):
        return f", or z3 could not prove otherwise ({found})"
    if isinstance(smaller := obstacle(*formulas, _has_small_ints(formulas)), Model):
        found = smaller
    values = [f"{name}={text}" for name, value in state(found).items() if (text := shown(value, found))]
    return f", as far as z3 can tell, with {', '.join(values)}" if values else ", as far as z3 can tell"


def _has_small_ints(formulas: Sequence[Formula]) -> Formula:
    logic, path = the_logic(), current.path
    whole = path.smt.term(path.smt.all([*path.conditions, *formulas]))
    variables = (it for it in logic.walk(whole, lambda _: True) if logic.variables(it) == {it})
    ends = logic.number(-_SMALL), logic.number(_SMALL + 1)
    return path.smt.all(
        logic.within(ends[0], it, ends[1]) for it in variables if logic.sort_of(it) is logic.int
    )
