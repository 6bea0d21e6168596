"""Calls a strategy's own function, and refuses one that leaves a change behind for later draws to see.

The heap counts some new objects as old, such as the list of a dataclass's `default_factory`. So at the first
change to one that counts as old, the proof starts again and takes a census of the objects that really are.
"""

import gc
from collections.abc import Callable
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.refusals import Restart
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ATOMS

_NEEDS_A_CENSUS = object()  # in the theory's notes
census: dict[int, Any] = {}  # by id; it keeps them alive, so it is cleared when the proof ends


def call(function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    path = current.path
    if _NEEDS_A_CENSUS in path.proof.notes and not census:
        census.update(_all_objects())
    # The call is no part of setting the case up, so it may not use an old iterator or the world outside.
    before, path.has_unknowns = path.has_unknowns, True
    try:
        return operations.apply(function, arguments, keywords)
    finally:
        path.has_unknowns = before
        if not path.ended_by and (changed := heap.changed_old_objects()):
            if not census:
                path.proof.notes[_NEEDS_A_CENSUS] = True
                path.end(Restart())
            if any(id(it) in census for it in changed):
                path.refuse("a strategy's function changes something outside it, so later draws may differ")


def _all_objects() -> dict[int, Any]:
    """By id. The collector lists only those that may be part of a cycle, and the others hang from them."""
    level = gc.get_objects()
    # Python makes the `__dict__` of such an instance only when it is asked for.
    level += [classes.attributes_of(it) for it in level if type(it).__dictoffset__ < 0]
    found: dict[int, Any] = {}
    while level:
        found.update(zip(map(id, level), level, strict=True))
        held = (it for it in gc.get_referents(*level) if id(it) not in found and type(it) not in ATOMS)
        level = list({id(it): it for it in held}.values())
    return found
