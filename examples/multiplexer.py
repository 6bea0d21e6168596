"""A function to learn: lemmacheck learn examples/multiplexer.py:select --inputs 100"""

import numpy as np


def select(points):
    """The last three columns choose one of the first eight."""
    address = points[:, -3:] @ [4, 2, 1]
    return points[np.arange(len(points)), address]
