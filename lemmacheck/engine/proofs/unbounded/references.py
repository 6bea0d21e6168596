"""What an object holds, for the walks that look for a list's other names and for what a contract can read."""

import gc
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.values import ATOMS
from lemmacheck.engine.proofs.unknowns import Unknowns

_LEAVES: tuple[Any, ...] = (*ATOMS, ModuleType, CodeType, Unknowns)


def held_by(value: Any) -> list[Any]:
    """Modules and old classes are left out: the log of changes has what they gained in the run."""
    kind = type(value)
    if kind is FunctionType:
        return [value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)]
    if issubclass(kind, type):
        is_new = heap.birth_of(value) != heap.OLDER_THAN_THE_RUN
        return [*vars(value).values(), *value.__bases__] if is_new else []
    if issubclass(kind, np.ndarray) and value.dtype == object:  # which the collector does not see into
        return list(value.flat)
    return [] if issubclass(kind, _LEAVES) else gc.get_referents(value)
