"""The claim `km.learns-trees` (kmLearner_learns_decisionTree)."""

from functools import partial

from hypothesis import strategies as st

from lemmacheck import Claim, Trials, by_profile, premise
from lemmacheck.impl.targets import Tree
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.restrictions import restricted_tree
from lemmacheck.properties.generators.targets import Case, Target, seeded_tree
from lemmacheck.properties.km.cases import past_quick
from lemmacheck.properties.km.learner import learn
from lemmacheck.properties.km.learner_runs import (
    COARSE,
    case_of,
    compiled_run,
    extent,
    extent_of_optional,
    fine_epsilons,
    hardest_stand_in,
    optional,
    runs_of_the_role,
)
from lemmacheck.properties.km.query_learners import MANY_RUNS, RARELY, for_outside_code, fourier_learner
from lemmacheck.spec.fourier import leaf_count
from lemmacheck.spec.km.learning import learnt

learns_trees = Claim(
    "km.learns-trees",
    "A tree of ≤ L leaves is learnt to error ≤ ε with probability ≥ 1 − δ, by KM at the full m",
    source="kmLearner_learns_decisionTree",
    lemmas=[leaf_count, learnt],
    roles=[fourier_learner],
)


def _basic_cases() -> list[Case]:
    """Three leaves need an ε below 1/4 to beat a constant, and KM then asks 10⁹ queries."""
    return [
        case_of({"inputs": 2, "tree": 1}, COARSE),
        case_of({"inputs": 1, "tree": [0, 0, 1]}, 0.49),
        *past_quick(case_of({"inputs": 2, "tree": [1, 1, 0]}, 0.49)),
    ]


SELECTOR = {"inputs": 3, "tree": [0, [1, 0, 1], [2, 0, 1]]}
ONE_TEST = [case_of({"inputs": 1, "tree": [0, 1, 0]}, 0.49)]


def _optional_cases() -> list[Case]:
    larger = by_profile(quick=[], ci=[(18, 16), (70, 8), (70, 16)], deep=[(18, 32), (70, 32)])
    shapes = [(6, 4), (6, 16), (18, 8), *larger]
    cases = [optional(seeded_tree(8, 12, seed), 0.003) for seed in range(by_profile(1, 8, 40))]
    cases += past_quick(optional(SELECTOR, 0.24, runs=MANY_RUNS))
    return cases + [optional(seeded_tree(n, leaves, leaves), 0.02) for n, leaves in shapes]


@learns_trees.statistical(_basic_cases, scope=lambda: extent(_basic_cases()))
@learns_trees.statistical(
    lambda: for_outside_code(fourier_learner, st.builds(optional, targets.trees(6, 8), fine_epsilons)),
    draws=(2, 10, 25),
    examples=lambda: [*ONE_TEST, *for_outside_code(fourier_learner, _optional_cases())],
    scope=extent_of_optional(ONE_TEST),
)
def learns_from_answers_alone(
    target: Target,
    norm: float,
    epsilon: float,
    delta: float = RARELY,
    runs: int | None = None,
    optional: bool = False,
) -> Trials:
    premise(leaf_count(target["tree"]) <= norm)
    return runs_of_the_role(target, norm, epsilon, delta, runs, optional)


def _compiled_cases() -> list[Case]:
    shapes = by_profile(
        quick=[(6, 4, 0.49)], ci=[(8, 3, 0.24), (16, 4, 0.35)], deep=[(16, 4, 0.24), (32, 8, 0.35)]
    )
    cases = [case_of(seeded_tree(n, leaves, 0, balanced=True), epsilon) for n, leaves, epsilon in shapes]
    return [*cases, *past_quick(case_of(SELECTOR, 0.49, runs=MANY_RUNS))]


@learns_trees.statistical(
    _compiled_cases, roles=[learn], scope=lambda: f"the compiled learner: {extent(_compiled_cases())}"
)
@learns_trees.statistical(
    lambda tree: hardest_stand_in(tree, partial(restricted_tree, tree)),
    roles=[learn],
    instance=Tree,
    scope="the tree, or as much of it as KM can afford, at an ε that no constant meets",
)
def learns_at_the_full_sample_size(
    target: Target, norm: float, epsilon: float, runs: int | None = None
) -> Trials:
    premise(leaf_count(target["tree"]) <= norm)
    return compiled_run(target, norm, epsilon, runs)
