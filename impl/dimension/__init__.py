"""Exact VC and Littlestone dimension of a 0/1 matrix with a row for each concept.

`vc.py` searches for a shattered set of a given size, and `littlestone.py` for a shattered tree of a given
depth. Each search is a generator that pauses often, so `narrow_bounds` can alternate between raising the
lower bound and lowering the upper one, and a caller can stop at any time with true bounds and a witness.

Both searches take quasi-polynomial time at worst. docs/sources/dimension.md gives the sizes that are
practical.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lemmacheck.errors import InputError
from lemmacheck.impl.bits import Points
from lemmacheck.impl.dimension.classes import ConceptClass, Search
from lemmacheck.impl.dimension.littlestone import MistakeTree, TreeFinder
from lemmacheck.impl.dimension.vc import TINY_MATRIX_CELLS, SetFinder, vc_of_tiny

Witness = TypeVar("Witness")

TURN_SECONDS = 0.02
TURNS = ("below", "below", "below", "above")  # three turns for the lower bound, then one for the upper


@dataclass(frozen=True)
class Bounds(Generic[Witness]):
    """What is known of a dimension so far. The witness shows the lower bound."""

    lower: int
    upper: int
    witness: Witness
    searched: float = 0.0  # roughly, the share of the search for a larger witness that is done

    @property
    def exact(self) -> int | None:
        return self.lower if self.lower == self.upper else None


def vc_dimension(matrix: ArrayLike) -> int:
    """Def 5.2: the size of the largest shattered set of columns."""
    labels = _as_label_matrix(matrix)
    if labels.size <= TINY_MATRIX_CELLS:
        return vc_of_tiny(labels)
    return final_bounds(vc_bounds(ConceptClass.of(labels))).lower


def littlestone_dimension(matrix: ArrayLike) -> int:
    """Def 9.3: the depth of the deepest shattered tree, which is the optimal mistake bound."""
    return final_bounds(littlestone_bounds(ConceptClass.of(_as_label_matrix(matrix)))).lower


def _as_label_matrix(matrix: ArrayLike) -> Points:
    labels = np.asarray(matrix)
    ones = labels == 1
    zeros_and_ones = np.count_nonzero(labels == 0) + np.count_nonzero(ones)
    if labels.ndim != 2 or not labels.size or zeros_and_ones < labels.size:
        raise InputError("a class is a matrix of 0 and 1, with at least one row and one column")
    return np.asarray(ones, np.uint8)


def vc_bounds(concepts: ConceptClass, turn: float = TURN_SECONDS) -> Iterator[Bounds[list[int]]]:
    """Ever closer bounds, every `turn` seconds or so, until they meet. The witness is a set of columns."""
    return narrow_bounds(SetFinder(concepts).search, Bounds(0, concepts.dimension_limit(), []), turn)


def littlestone_bounds(concepts: ConceptClass, turn: float = TURN_SECONDS) -> Iterator[Bounds[MistakeTree]]:
    """`vc_bounds` for the Littlestone dimension. The witness is a shattered tree."""
    return narrow_bounds(TreeFinder(concepts).search, Bounds(0, concepts.dimension_limit(), 0), turn)


def final_bounds(bounds: Iterator[Bounds[Witness]]) -> Bounds[Witness]:
    """Runs a search to its end, where the bounds meet."""
    return deque(bounds, maxlen=1).pop()


def narrow_bounds(
    search: Callable[[int], Search[Witness]], known: Bounds[Witness], turn: float
) -> Iterator[Bounds[Witness]]:
    """Looks by turns for a witness just above the lower bound and for one at the upper bound.

    The first search alone would settle the dimension. The second makes the bounds worth having before that.
    """
    running, sides = cache(search), cycle(TURNS)
    yield known
    while known.exact is None:
        from_below = next(sides) == "below"
        size = known.lower + 1 if from_below else known.upper
        deadline = time.monotonic() + turn
        try:
            searched = next(running(size))
            while time.monotonic() < deadline:
                searched = next(running(size))
        except StopIteration as ended:
            if ended.value is None:
                known = replace(known, upper=size - 1)
            else:
                known = Bounds(size, known.upper, ended.value)
        else:
            known = replace(known, searched=searched) if from_below else known
        yield known
