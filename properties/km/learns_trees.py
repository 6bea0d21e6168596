"""`kmLearner_learns_decisionTree`: decision trees of at most L leaves are learnt."""

from functools import partial

from hypothesis import strategies as st

from lemmacheck import Claim, Trials, by_profile, premise
from lemmacheck.impl.targets import Tree
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.restrictions import restricted_tree
from lemmacheck.properties.generators.targets import Case, Target, seeded_tree
from lemmacheck.properties.km.cases import unless_quick
from lemmacheck.properties.km.learner import learn
from lemmacheck.properties.km.learner_runs import (
    COARSE_EPSILON,
    compiled_trials,
    fine_epsilons,
    hardest_restriction,
    learning_case,
    optional_case,
    role_trials,
    scope_of,
    scope_with_optional,
)
from lemmacheck.properties.km.query_learners import MANY_RUNS, TINY_DELTA, for_outside_code, fourier_learner
from lemmacheck.spec.fourier import leaf_count
from lemmacheck.spec.km.learning import learnt

claim = Claim(
    "km.learns-trees",
    "A tree of ≤ L leaves is learnt to error ≤ ε with probability ≥ 1 − δ, by KM at the full m",
    source="kmLearner_learns_decisionTree",
    lemmas=[leaf_count, learnt],
    roles=[fourier_learner],
)


def _basic_cases() -> list[Case]:
    """Three leaves need an ε below 1/4 to beat a constant, and KM then asks 10⁹ queries."""
    return [
        learning_case({"inputs": 2, "tree": 1}, COARSE_EPSILON),
        learning_case({"inputs": 1, "tree": [0, 0, 1]}, 0.49),
        *unless_quick(learning_case({"inputs": 2, "tree": [1, 1, 0]}, 0.49)),
    ]


SELECTOR = {"inputs": 3, "tree": [0, [1, 0, 1], [2, 0, 1]]}
ONE_TEST = [learning_case({"inputs": 1, "tree": [0, 1, 0]}, 0.49)]


def _optional_cases() -> list[Case]:
    larger = by_profile(quick=[], ci=[(18, 16), (70, 8), (70, 16)], deep=[(18, 32), (70, 32)])
    shapes = [(6, 4), (6, 16), (18, 8), *larger]
    cases = [optional_case(seeded_tree(8, 12, seed), 0.003) for seed in range(by_profile(1, 8, 40))]
    cases += unless_quick(optional_case(SELECTOR, 0.24, runs=MANY_RUNS))
    return cases + [optional_case(seeded_tree(n, leaves, leaves), 0.02) for n, leaves in shapes]


@claim.statistical(_basic_cases, scope=lambda: scope_of(_basic_cases()))
@claim.statistical(
    lambda: for_outside_code(fourier_learner, st.builds(optional_case, targets.trees(6, 8), fine_epsilons)),
    draws=(2, 10, 25),
    examples=lambda: [*ONE_TEST, *for_outside_code(fourier_learner, _optional_cases())],
    scope=scope_with_optional(ONE_TEST),
)
def learns_from_answers_alone(
    target: Target,
    norm: float,
    epsilon: float,
    delta: float = TINY_DELTA,
    runs: int | None = None,
    optional: bool = False,
) -> Trials:
    premise(leaf_count(target["tree"]) <= norm)
    return role_trials(target, norm, epsilon, delta, runs, optional)


def _compiled_cases() -> list[Case]:
    shapes = by_profile(
        quick=[(6, 4, 0.49)], ci=[(8, 3, 0.24), (16, 4, 0.35)], deep=[(16, 4, 0.24), (32, 8, 0.35)]
    )
    cases = [
        learning_case(seeded_tree(n, leaves, 0, balanced=True), epsilon) for n, leaves, epsilon in shapes
    ]
    return [*cases, *unless_quick(learning_case(SELECTOR, 0.49, runs=MANY_RUNS))]


@claim.statistical(
    _compiled_cases, roles=[learn], scope=lambda: f"the compiled learner: {scope_of(_compiled_cases())}"
)
@claim.statistical(
    lambda tree: hardest_restriction(tree, partial(restricted_tree, tree)),
    roles=[learn],
    instance=Tree,
    scope="the tree, or as much of it as KM can afford, at an ε that no constant meets",
)
def learns_at_the_full_sample_size(
    target: Target, norm: float, epsilon: float, runs: int | None = None
) -> Trials:
    premise(leaf_count(target["tree"]) <= norm)
    return compiled_trials(target, norm, epsilon, runs)
