"""Kushilevitz–Mansour as formalised, beside the same algorithm in numpy and the machine's own limit."""

from fractions import Fraction

import numpy as np

from lemmacheck.impl import km
from lemmacheck.impl.targets import Tree

NUMPY_BLOCK = 1 << 15


def branchless(node, points):
    if isinstance(node, int):
        return node
    column, if_zero, if_one = node[0], branchless(node[1], points), branchless(node[2], points)
    return (points >> column) & (if_zero ^ if_one) ^ if_zero


def numpy_km(node, inputs, theta, samples):
    """The same search and queries. A point is one integer, as narrow as it can be, and blocks fit the cache."""
    kind = np.min_scalar_type(2**inputs - 1)

    def means(sets, points_and_answers):
        generator, odd = np.random.SFC64(0), np.zeros(len(sets))
        masks = [sum(1 << column for column in columns) for columns in sets]
        for start in range(0, samples, NUMPY_BLOCK):
            block = generator.random_raw(3 * NUMPY_BLOCK * kind.itemsize // 8).view(kind).reshape(3, -1)
            points, answers = points_and_answers(*block[:, : samples - start])
            answers = np.asarray(answers, np.uint8)
            odd += [np.count_nonzero((np.bitwise_count(points & mask) ^ answers) & 1) for mask in masks]
        return 1 - 2 * odd / samples

    def weigh(level, buckets):
        inside = kind.type(sum(1 << column for column in level))

        def both(x, y, z):
            rest = z & ~inside
            return x ^ y, branchless(node, x & inside | rest) ^ branchless(node, y & inside | rest)

        return means(buckets, both)

    sets = km.search(range(inputs), weigh, theta**2 / 2)
    return dict(zip(sets, means(sets, lambda x, y, z: (x, branchless(node, x))), strict=True))
