"""Whole runs of a learner, as `km.learns` and `km.learns-trees` make and judge them."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Trials, by_profile, observe, premise, require, state_scope
from lemmacheck.impl import km
from lemmacheck.impl.bits import Function
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.function_files import Given
from lemmacheck.properties.generators.restrictions import Restriction, no_stand_in, restrictions
from lemmacheck.properties.generators.targets import Case, Target
from lemmacheck.properties.km.learner import learn
from lemmacheck.properties.km.query_learners import (
    MISJUDGED,
    RARELY,
    Counted,
    allowance,
    errs,
    few_runs,
    fourier_learner,
    require_within_reach,
)
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import leaf_count, spectral_norm
from lemmacheck.spec.km.learning import in_norm_class

# A wrong parity has error ½, so this is about the cheapest ε that says anything.
COARSE = 0.45

fine_epsilons = st.sampled_from([0.24, 0.1, 0.01])


def case_of(target: Target, epsilon: float, slack: float = 1, **more: float) -> Case:
    """The norm is the number of leaves of a tree, and else the target's own, times the slack."""
    norm = leaf_count(target["tree"]) if "tree" in target else spectral_norm(targets.coefficients(target))
    return {"target": target, "norm": float(norm) * slack, "epsilon": epsilon, **more}


def optional(target: Target, epsilon: float, slack: float = 1, **more: float) -> Case:
    """A case that counts as declined for code that would need too many queries."""
    return case_of(target, epsilon, slack, optional=True, **more)


def extent(cases: Sequence[Case]) -> str:
    """The scope of these cases."""
    norm, epsilon = max(case["norm"] for case in cases), min(case["epsilon"] for case in cases)
    return f"L ≤ {norm:g}, n ≤ {max(case['target']['inputs'] for case in cases)}, ε ≥ {epsilon:.3g}"


def extent_of_optional(always: Sequence[Case]) -> str:
    """The scope of a check with these cases, and optional ones for outside code."""
    return f"{extent(always)}; for outside code also larger L and n and smaller ε, as far as it can afford"


def hardest_stand_in(f: Given, target_of: Callable[[Restriction], Target]) -> list[Case]:
    """Of the restrictions that KM can afford at an ε that no constant meets, one with the most terms."""

    def affordable() -> Iterable[tuple[Restriction, Case]]:
        for width in range(12, 0, -1):
            for it in restrictions(f, width):
                case = case_of(target_of(it), min(0.35, 0.9 * it.error_of_a_constant))
                if case["norm"] <= by_profile(12, 14, 24) * case["epsilon"]:  # m grows as (L/ε)⁴
                    yield it, case

    found = list(affordable())
    if not found:
        return no_stand_in("is far from both constants")
    restriction, case = max(found, key=lambda pair: len(targets.coefficients(pair[1]["target"])))
    state_scope(
        f"{restriction.description}; L = {case['norm']:g} and ε = {case['epsilon']:.3g}, "
        f"where the better constant errs on {restriction.error_of_a_constant:.3g}"
    )
    return [case]


def runs_of_the_role(
    target: Target, norm: float, epsilon: float, delta: float, runs: int | None, is_optional: bool
) -> Trials:
    """The learner under test sees only answers."""
    f, n = targets.build(target), target["inputs"]
    if is_optional:
        require_within_reach(_rehearse, n, norm, 0.9 / epsilon)
    else:
        observe(km_samples=km.sample_size(n, norm, epsilon, delta))
    premise(in_norm_class(targets.coefficients(target), Fraction(norm)))

    def fails(rng: np.random.Generator) -> bool:
        counted = Counted(f, 4 * allowance() if is_optional else math.inf)
        hypothesis = fourier_learner(counted, n, norm, epsilon, delta, rng)
        observe(**{"L": norm, "n": n, "1/ε": round(1 / epsilon, 1)})
        return errs(hypothesis, f, n, epsilon, rng)

    return Trials(fails, at_most=delta + MISJUDGED, runs=runs or few_runs(fourier_learner))


def _rehearse(f: Function, inputs: int, norm: float, sharpness: float) -> None:
    fourier_learner(f, inputs, norm, 0.9 / sharpness, RARELY, np.random.default_rng(0))


def compiled_run(target: Target, norm: float, epsilon: float, runs: int | None) -> Trials:
    """The built-in learner is given the target as a tree, which makes a far larger m affordable."""
    f, n = targets.build(target), target["inputs"]
    theta = spec.theta_for(Fraction(norm), Fraction(epsilon))
    premise(in_norm_class(targets.coefficients(target), Fraction(norm)))

    def fails(rng: np.random.Generator) -> bool:
        learned = learn(f, n, norm, epsilon, RARELY, rng)
        is_full = spec.suffices(learned.samples, n, theta, Fraction(RARELY))
        require(is_full, "it ran on fewer samples than the theorem asks for", got=learned.samples)
        observe(m=learned.samples, L=norm, n=n)
        return errs(learned.hypothesis, f, n, epsilon, rng)

    return Trials(fails, at_most=RARELY + MISJUDGED, runs=runs or few_runs(learn))
