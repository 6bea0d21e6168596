"""Whether a list that a loop's variable holds has any other name.

Before a round, such a variable gets a new list with unknown contents. That is exact only if the real list has
no other name. Otherwise it is frozen. Where the answer is in doubt, it is that there is another name.
"""

import ast
import gc
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter.frames import Frame
from lemmacheck.engine.proofs.numeric.arithmetic import Number
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ATOMS
from lemmacheck.engine.proofs.unbounded.sequences.items import Items
from lemmacheck.engine.proofs.unknowns import Unknowns

_LEAVES: tuple[Any, ...] = (*ATOMS, ModuleType, CodeType, Unknowns)
_MOST_OBJECTS_WALKED = 3000


def held_by(value: Any) -> list[Any]:
    """What an object refers to. Modules and old classes are left out: the heap's log has what they gained."""
    kind = type(value)
    if kind is FunctionType:
        return [value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)]
    if issubclass(kind, type):
        is_new = heap.birth_of(value) != heap.OLDER_THAN_THE_RUN
        return [*vars(value).values(), *value.__bases__] if is_new else []
    if issubclass(kind, np.ndarray) and value.dtype == object:  # which the collector does not see into
        return list(value.flat)
    return [] if issubclass(kind, _LEAVES) else gc.get_referents(value)


@dataclass
class AliasFinder:
    loop: ast.While | ast.For
    frame: Frame
    iterable: Any
    began: int  # how many regions had been entered before the loop

    def has_one_name(self, values: Any) -> bool:
        if id(values) in current.path.frozen:
            return False
        if heap.birth_of(values) <= self.began and self._may_be_held_unseen(values):
            return False
        return self._count_references(values) == 1

    def _may_be_held_unseen(self, values: Any) -> bool:
        """Whether it may be held outside any variable: as a caller's operand, or by an outer statement."""
        maker, _ = current.path.list_sites.get(id(values), (None, None))
        if maker is not self.frame or (routine := self.frame.routine).suspends:
            return True
        may_have_items = type(values) is not list or bool(values)
        for node in ast.walk(routine.node):
            waits_for: list[Any] = []
            if isinstance(node, ast.For) and may_have_items:  # its iterable
                waits_for = [*node.body, *node.orelse]
            elif isinstance(node, ast.Try | ast.TryStar):  # a result or an error
                waits_for = [*node.handlers, *node.finalbody]
            elif isinstance(node, ast.With | ast.AsyncWith):  # a context manager
                waits_for = node.body
            if any(self.loop in ast.walk(part) for part in waits_for):
                return True
        return False

    def _count_references(self, target: Any) -> int:
        count, seen, pending = 0, set(), list(self._roots())
        while pending:
            if (value := pending.pop()) is target:
                count += 1
            elif id(value) not in seen and type(value) not in (Number, Items) and (held := held_by(value)):
                seen.add(id(value))
                if len(seen) > _MOST_OBJECTS_WALKED:
                    return 2
                pending += held
        return count

    def _roots(self) -> Iterator[Any]:
        """The variables of every frame, and every object from before the run that the run has changed."""
        yield self.iterable
        frame = self.frame
        while frame:
            yield from frame.variables.values()
            frame = frame.caller
        for region in current.path.regions:
            for owner, _ in region.saved.values():
                if heap.birth_of(owner) == heap.OLDER_THAN_THE_RUN:
                    yield heap.state_of(owner).items if isinstance(owner, type) else owner
