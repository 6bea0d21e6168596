"""What must be proved along the way, and the message if it is not."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import z3

from lemmacheck.engine.proofs.path import current
from lemmacheck.engine.proofs.refusals import SolverGaveUp
from lemmacheck.engine.proofs.smt import Formula, Model, Term
from lemmacheck.engine.proofs.unbounded.context import Unproved, obstacle, the_logic
from lemmacheck.engine.proofs.unbounded.showing import shown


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
            if (found := obstacle(*given, path.smt.not_(part))) is not None:
                path.end(Unproved(complaint + described(found, state)))

    path.remembered(prove)


def conjuncts(formula: Formula) -> list[Formula]:
    if not isinstance(formula, Term):
        return [] if formula else [False]
    operator, _, arguments = the_logic().node(formula)
    return [part for it in arguments for part in conjuncts(it)] if operator == z3.Z3_OP_AND else [formula]


def described(found: Model | SolverGaveUp, state: Callable[[Model], Mapping[str, Any]]) -> str:
    if isinstance(found, SolverGaveUp):
        return f", or z3 could not prove otherwise ({found})"
    values = [f"{name}={text}" for name, value in state(found).items() if (text := shown(value, found))]
    return f", as far as z3 can tell, with {', '.join(values)}" if values else ", as far as z3 can tell"
