"""Small targets and seeded samples that the claims about Kushilevitz–Mansour share."""

from typing import TypeVar

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from lemmacheck import by_profile
from lemmacheck.impl.bits import Function
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.spec.km import Sample

T = TypeVar("T")

MAJORITY = "00010111"  # four coefficients of ½
AND = "00000001"  # one coefficient of ¾, and seven of ¼
JUST_OVER_ONE = 1 + 2**-20  # a factor that moves θ just past a coefficient

seeds = st.integers(0, 9999)


def unless_quick(*items: T) -> tuple[T, ...]:
    """These items, but none under the profile `quick`."""
    return by_profile(quick=(), ci=items, deep=items)


def only_in_deep(*items: T) -> tuple[T, ...]:
    """These items under the profile `deep`, and none under the others."""
    return by_profile(quick=(), ci=(), deep=items)


def seeded_samples(inputs: int, m: int, seed: int) -> Samples:
    return Samples.drawn(inputs, m, np.random.default_rng(seed))


def samples_for_spec(samples: NDArray[np.uint8]) -> list[Sample]:
    """An array of shape (m, 3, n) as the list of triples (x, y, z) that `spec` takes."""
    return [(tuple(x), tuple(y), tuple(z)) for x, y, z in samples.tolist()]


def as_black_box(f: Function) -> Function:
    """f as a plain Python function, which the learner must call and cannot compile."""
    return lambda points: f(points)
