"""Both dimensions by other routes."""

from functools import cache

import numpy as np

from lemmacheck import alternative
from lemmacheck.impl.bits import Points
from lemmacheck.properties.dimension.roles import littlestone_dimension, vc_dimension


@alternative(vc_dimension)
def level_by_level(matrix: Points) -> int:
    """Lists all shattered sets of each size, by adding a later point to those of the size before."""
    level = [(-1, np.zeros(len(matrix), np.intp))]  # each set's last point, and its labellings as numbers
    size = 0
    while level := [
        (x, longer)
        for last, labellings in level
        for x in range(last + 1, matrix.shape[1])
        if np.bincount(longer := 2 * labellings + matrix[:, x], minlength=2 << size).all()
    ]:
        size += 1
    return size


@alternative(littlestone_dimension)
def by_recurrence(matrix: Points) -> float:
    """Tries every split of every subclass, with no pruning, and answers with a float."""
    distinct = np.unique(matrix, axis=0)
    points = {
        int.from_bytes(np.packbits(column, bitorder="little").tobytes(), "little") for column in distinct.T
    }

    @cache
    def dimension(concepts: int) -> float:
        splits = {concepts & point for point in points} - {concepts, 0}
        return max((1 + min(dimension(ones), dimension(concepts ^ ones)) for ones in splits), default=0.0)

    return dimension((1 << len(distinct)) - 1)
