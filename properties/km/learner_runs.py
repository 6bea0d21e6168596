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
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.restrictions import Restriction, no_usable_part, restrictions
from lemmacheck.properties.generators.targets import Case, Target
from lemmacheck.properties.km.learner import learn
from lemmacheck.properties.km.query_learners import (
    SAMPLING_DELTA,
    TINY_DELTA,
    CountingOracle,
    decline_if_too_costly,
    error_exceeds,
    fourier_learner,
    query_allowance,
    runs_of_a_slow_case,
)
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import leaf_count, spectral_norm
from lemmacheck.spec.km.learning import in_norm_class

# A wrong parity has error ½, so this is about the cheapest ε that says anything.
COARSE_EPSILON = 0.45

fine_epsilons = st.sampled_from([0.24, 0.1, 0.01])


def learning_case(target: Target, epsilon: float, slack: float = 1, **more: float) -> Case:
    """A case whose L is `slack` times a tree's number of leaves, or any other target's spectral norm."""
    norm = leaf_count(target["tree"]) if "tree" in target else spectral_norm(targets.coefficients(target))
    return {"target": target, "norm": float(norm) * slack, "epsilon": epsilon, **more}


def optional_case(target: Target, epsilon: float, slack: float = 1, **more: float) -> Case:
    """A case that counts as declined for code that would need too many queries."""
    return learning_case(target, epsilon, slack, optional=True, **more)


def scope_of(cases: Sequence[Case]) -> str:
    """The largest L and n and the least ε of these cases, as the text of a scope."""
    norm, epsilon = max(case["norm"] for case in cases), min(case["epsilon"] for case in cases)
    return f"L ≤ {norm:g}, n ≤ {max(case['target']['inputs'] for case in cases)}, ε ≥ {epsilon:.3g}"


def scope_with_optional(always: Sequence[Case]) -> str:
    """The scope of a check with these cases, and optional ones for outside code."""
    return f"{scope_of(always)}; for outside code also larger L and n and smaller ε, as far as it can afford"


def hardest_restriction(f: FunctionFile, target_of: Callable[[Restriction], Target]) -> list[Case]:
    """Of the restrictions that KM can afford at an ε that no constant meets, one with the most terms."""

    def affordable() -> Iterable[tuple[Restriction, Case]]:
        for width in range(12, 0, -1):
            for it in restrictions(f, width):
                case = learning_case(target_of(it), min(0.35, 0.9 * it.error_of_a_constant))
                if case["norm"] <= by_profile(12, 14, 24) * case["epsilon"]:  # m grows as (L/ε)⁴
                    yield it, case

    found = list(affordable())
    if not found:
        return no_usable_part("is far from both constants")
    restriction, case = max(found, key=lambda pair: len(targets.coefficients(pair[1]["target"])))
    state_scope(
        f"{restriction.description}; L = {case['norm']:g} and ε = {case['epsilon']:.3g}, "
        f"where the better constant errs on {restriction.error_of_a_constant:.3g}"
    )
    return [case]


def role_trials(
    target: Target, norm: float, epsilon: float, delta: float, runs: int | None, is_optional: bool
) -> Trials:
    """Trials of the role `fourier_learner`, which sees the target only through its answers."""
    f, n = targets.build(target), target["inputs"]
    if is_optional:
        decline_if_too_costly(_pilot_run, n, norm, 0.9 / epsilon)
    else:
        observe(km_samples=km.sample_size(n, norm, epsilon, delta))
    premise(in_norm_class(targets.coefficients(target), Fraction(norm)))

    def fails(rng: np.random.Generator) -> bool:
        counted = CountingOracle(f, 4 * query_allowance() if is_optional else math.inf)
        hypothesis = fourier_learner(counted, n, norm, epsilon, delta, rng)
        observe(**{"L": norm, "n": n, "1/ε": round(1 / epsilon, 1)})
        return error_exceeds(hypothesis, f, n, epsilon, rng)

    return Trials(fails, at_most=delta + SAMPLING_DELTA, runs=runs or runs_of_a_slow_case(fourier_learner))


def _pilot_run(f: Function, inputs: int, norm: float, sharpness: float) -> None:
    fourier_learner(f, inputs, norm, 0.9 / sharpness, TINY_DELTA, np.random.default_rng(0))


def compiled_trials(target: Target, norm: float, epsilon: float, runs: int | None) -> Trials:
    """Trials of the built-in learner on the target as a `Tree`, which it compiles, so m can be far larger."""
    f, n = targets.build(target), target["inputs"]
    theta = spec.theta_for(Fraction(norm), Fraction(epsilon))
    premise(in_norm_class(targets.coefficients(target), Fraction(norm)))

    def fails(rng: np.random.Generator) -> bool:
        learned = learn(f, n, norm, epsilon, TINY_DELTA, rng)
        is_full = spec.suffices(learned.samples, n, theta, Fraction(TINY_DELTA))
        require(is_full, "it ran on fewer samples than the theorem asks for", got=learned.samples)
        observe(m=learned.samples, L=norm, n=n)
        return error_exceeds(learned.hypothesis, f, n, epsilon, rng)

    return Trials(fails, at_most=TINY_DELTA + SAMPLING_DELTA, runs=runs or runs_of_a_slow_case(learn))
