"""Estimates at the very edge of accuracy, for the lemmas that assume accurate ones."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import cycle
from typing import Any

from hypothesis import strategies as st

from lemmacheck import Unknowns, by_profile, part, premise
from lemmacheck.impl import km
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.targets import Case, Target, table_target
from lemmacheck.spec import fourier
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import Columns

threshold_for, found_sets, hypothesis = part(km.threshold_for), part(km.found_sets), part(km.hypothesis)

EDGE = 1 - Fraction(1, 2**10)  # an error that is only just accurate, in units of θ²/4
BENT = table_target(4, "0001000100011110")  # all 16 coefficients are ±1/4


class PerturbedEstimates:
    """A target's true weights and coefficients, each off by the next of `errors`, in units of θ²/4."""

    def __init__(self, target: Target, theta: str, errors: list[str]) -> None:
        self.inputs: int = target["inputs"]
        self.theta, self.spectrum = Fraction(theta), targets.coefficients(target)
        self.weighed: list[int] = []
        self._errors = cycle([Fraction(error) * spec.precision(self.theta) for error in errors])

    def bucket_weights(self, level: Columns, buckets: Sequence[Columns]) -> list[Fraction]:
        self.weighed.append(len(buckets))
        return [self._perturb(fourier.bucket_weight(self.spectrum, level, s)) for s in buckets]

    def coefficients(self, sets: Sequence[Columns]) -> list[Fraction]:
        return [self._perturb(self.spectrum.get(s, Fraction(0))) for s in sets]

    def _perturb(self, value: Fraction) -> Fraction:
        estimate = value + next(self._errors)
        premise(spec.accurate(estimate, value, self.theta))
        return estimate


_ERRORS = st.lists(st.sampled_from([-EDGE, EDGE, Fraction(0)] * 6 + [Fraction(1)]), min_size=1, max_size=3)


@st.composite
def perturbations(draw: st.DrawFn, functions: st.SearchStrategy[Target], scales: list[Fraction]) -> Case:
    """Arguments for `PerturbedEstimates`. θ is the size of a coefficient times one of the scales.

    A few of the errors lie just outside the premise.
    """
    target = draw(functions)
    size = draw(st.sampled_from(sorted(set(map(abs, targets.coefficients(target).values())))))
    errors = draw(_ERRORS)
    return {
        "target": target,
        "theta": str(size * draw(st.sampled_from(scales))),
        "errors": list(map(str, errors)),
    }


def searched_targets() -> st.SearchStrategy[Target]:
    return targets.tables(4) | targets.trees(6, 6) | targets.juntas_xor_parities(by_profile(12, 24, 70))


def extreme_perturbations(*pairs: tuple[Target, Fraction]) -> list[Case]:
    """For each target and θ, every estimate as low as it may be, and every one as high."""
    return [
        {"target": target, "theta": str(theta), "errors": [str(error)]}
        for target, theta in pairs
        for error in (-EDGE, EDGE)
    ]


def accurate_bucket(unknown: Unknowns) -> tuple[Any, Any, Any]:
    """θ, the weight of a bucket, and whether it survives on an accurate estimate."""
    theta, weight, estimate = map(unknown.real, ("theta", "weight", "estimate"))
    unknown.assume(theta > 0, weight >= 0, spec.accurate(estimate, weight, theta))
    return theta, weight, km.survives(estimate, threshold_for(theta))
