"""`kmLearner_learns`, the Kushilevitz–Mansour theorem: functions of spectral norm ≤ L are learnt."""

from collections.abc import Iterable
from fractions import Fraction
from functools import partial

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Indistinguishable, Trials, by_profile, expect
from lemmacheck.impl import km
from lemmacheck.impl.bits import to_text
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.common_checks import SEED_SCOPE
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.targets import Case, Target, bent_table, table_target
from lemmacheck.properties.km.cases import (
    AND,
    MAJORITY,
    only_in_deep,
    samples_for_spec,
    seeded_samples,
    unless_quick,
)
from lemmacheck.properties.km.entry_points import (
    builtin_learner,
    public_learn,
    require_queries_follow_the_seed,
)
from lemmacheck.properties.km.learner import learn, run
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
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import Columns
from lemmacheck.spec.km.learning import in_norm_class, learnt

claim = Claim(
    "km.learns",
    "A function of spectral norm ≤ L is learnt to error ≤ ε with probability ≥ 1 − δ, by KM at the full m",
    source="kmLearner_learns",
    lemmas=[in_norm_class, learnt],
    roles=[fourier_learner],
)


def _parity(inputs: int, columns: list[int], negated: int = 0) -> Target:
    return table_target(inputs, str(negated), [], columns)


def _basic_cases() -> list[Case]:
    return [
        learning_case(table_target(1, "11"), COARSE_EPSILON),
        learning_case(table_target(1, "10"), COARSE_EPSILON),
        learning_case(_parity(2, [0]), COARSE_EPSILON),
        learning_case(_parity(5, [0, 1, 2, 3, 4], 1), COARSE_EPSILON),
        learning_case(table_target(1, "00"), COARSE_EPSILON, slack=1.01),
        learning_case(_parity(9, list(range(9))), COARSE_EPSILON),
        *unless_quick(
            learning_case(table_target(1, "01"), 0.49),
            # About the cheapest real run: every other parity, and each constant, errs on half of the cube.
            learning_case(
                _parity(2, [0, 1]), 0.49, runs=by_profile(quick=3, ci=MANY_RUNS, deep=4 * MANY_RUNS)
            ),
            learning_case(_parity(3, [0, 2], 1), 0.3),
            learning_case(_parity(2, [1], 1), COARSE_EPSILON, slack=1.4),
            learning_case(table_target(2, "0100"), COARSE_EPSILON),
            learning_case(_parity(17, [0, 7, 8, 16], 1), COARSE_EPSILON),
            learning_case(_parity(65, [31, 32, 63, 64]), COARSE_EPSILON),
        ),
        *only_in_deep(
            learning_case(table_target(2, "0111"), 0.24),
            learning_case(_parity(33, list(range(33))), COARSE_EPSILON),
        ),
    ]


FINER = [learning_case(_parity(2, [1]), 0.35)]


def _optional_cases() -> list[Case]:
    cases = [optional_case(table_target(6, bent_table(6)), epsilon) for epsilon in (0.4, 0.02)]
    cases += [optional_case(table_target(k, "0" * (2**k - 1) + "1"), 0.9 / 2**k) for k in (3, 6, 10)]
    cases += [optional_case(table_target(10, bent_table(10)), 0.01, slack=1.25)]
    # Coefficients of many sizes, where an error in their values and not only in their sets changes a sign.
    for n in by_profile(quick=[6], ci=[5, 6, 7, 8, 10], deep=[5, 6, 7, 8, 9, 10, 11]):
        table = to_text(random_bits(np.random.default_rng(n), 1 << n))
        cases += [optional_case(table_target(n, table), epsilon) for epsilon in (0.1, 0.01)]
    for n in by_profile(quick=[70], ci=[18, 70], deep=[18, 40, 70, 260]):
        ends, all_columns = [n - 1, 0, n // 2], list(range(n))
        cases += [optional_case(table_target(n, table, ends, all_columns), 0.05) for table in (MAJORITY, AND)]
        cases += [optional_case(table_target(n, "0" * 63 + "1", all_columns[-6:]), 0.005)]
    # A rare 1 is what a sample that is too small overlooks.
    rare = table_target(6, "0" * 15 + "1", [5, 0, 2, 3])
    cases += [optional_case(rare, 0.06, runs=by_profile(5, 200, 2000))]
    return [*cases, optional_case(rare, 0.06, delta=0.1, runs=by_profile(15, 200, 2000))]


_DRAWN_CASES = st.builds(
    optional_case, targets.juntas_xor_parities(6, 4), fine_epsilons, st.sampled_from([1, 1.3, 2])
)


@claim.statistical(_basic_cases, scope=lambda: scope_of(_basic_cases()))
@claim.statistical(
    lambda: for_outside_code(fourier_learner, _DRAWN_CASES),
    draws=(2, 14, 50),
    examples=lambda: [*FINER, *for_outside_code(fourier_learner, _optional_cases())],
    scope=scope_with_optional(FINER),
)
def learns_from_answers_alone(
    target: Target,
    norm: float,
    epsilon: float,
    delta: float = TINY_DELTA,
    runs: int | None = None,
    optional: bool = False,
) -> Trials:
    return role_trials(target, norm, epsilon, delta, runs, optional)


def _compiled_cases() -> list[Case]:
    # The light coefficients of an AND of 5 are 1/16, and its norm is 23/8: this ε puts θ exactly there.
    at_theta, conjunction = 2 * 23 / 8 / 16, table_target(6, "0" * 31 + "1", parity=[0, 5])
    return [
        learning_case(table_target(4, MAJORITY, parity=[0, 3]), 0.4),
        learning_case(_parity(70, list(range(70))), COARSE_EPSILON),
        *unless_quick(
            learning_case(table_target(3, MAJORITY), 0.24, runs=MANY_RUNS),
            learning_case(table_target(3, "0010"), 0.2),
            learning_case(table_target(4, bent_table(4)), 0.37),
            learning_case(conjunction, at_theta * 0.999),
            learning_case(conjunction, at_theta * 1.001),
            learning_case(_parity(260, [0, 63, 64, 255, 256, 259], 1), COARSE_EPSILON),
        ),
        *only_in_deep(learning_case(table_target(32, bent_table(6), [31, 0, 9, 16, 17, 4], [1, 30]), 0.42)),
    ]


@claim.statistical(
    _compiled_cases, roles=[learn], scope=lambda: f"the compiled learner: {scope_of(_compiled_cases())}"
)
@claim.statistical(
    lambda f: hardest_restriction(f, lambda restriction: restriction.target),
    roles=[learn],
    instance=FunctionFile,
    scope="the function, or as much of it as KM can afford, at an ε that no constant meets",
)
def learns_at_the_full_sample_size(
    target: Target, norm: float, epsilon: float, runs: int | None = None
) -> Trials:
    return compiled_trials(target, norm, epsilon, runs)


@claim.search(
    [{"norm": 2.75, "epsilon": 0.972, "seed": seed} for seed in range(4)],
    roles=[public_learn, builtin_learner],
    scope="`lemmacheck.learn` and the role's learner on an AND of 4, whose 15 light buckets weigh about θ²/2",
)
def learn_is_the_theorems_run(norm: float, epsilon: float, seed: int) -> None:
    """Noise decides which of them survive, so another θ, m or threshold gives another hypothesis."""
    f, delta = targets.build(table_target(4, "0" * 15 + "1")), 0.1
    samples = seeded_samples(4, km.sample_size(4, norm, epsilon, delta), seed)
    defined = km.run(f, samples, spec.theta_for(Fraction(norm), Fraction(epsilon)))
    learned = public_learn(f, 4, method="km", norm=norm, epsilon=epsilon, delta=delta, seed=seed)
    expect("number of samples", got=learned.samples, expected=defined.samples)
    expect("hypothesis", got=vars(learned.hypothesis), expected=vars(defined.hypothesis))
    of_the_role = builtin_learner(f, 4, norm, epsilon, delta, np.random.default_rng(seed))
    expect("hypothesis of the role's learner", got=vars(of_the_role), expected=vars(defined.hypothesis))


@claim.search([{"inputs": 30}], roles=[public_learn, builtin_learner], scope=SEED_SCOPE)
def follows_its_seed(inputs: int) -> None:
    learn_by_km = partial(public_learn, inputs=inputs, method="km", norm=1, epsilon=0.9)
    require_queries_follow_the_seed(
        lambda f, rng: builtin_learner(f, inputs, 1, 0.9, 0.1, rng),
        lambda f, rng: learn_by_km(f, seed=rng),
        lambda f, rng: learn_by_km(f, seed=int(rng.integers(100))),
    )


@claim.statistical(
    [{"target": table_target(2, "0001"), "theta": "1", "m": 3}],
    roles=[run],
    scope="the sets that the compiled learner finds in an AND of 2, from so few samples that chance decides",
)
def is_distributed_as_the_definition(target: Target, theta: str, m: int) -> Indistinguishable:
    """The learner draws from its own generator, and the definition is given uniform bits."""
    n, f, defined = target["inputs"], targets.build(target), targets.definition(target)

    def compiled(rng: np.random.Generator) -> str:
        return _format_sets(run(f, Samples.drawn(n, m, rng), Fraction(theta)).hypothesis.coefficients)

    def by_definition(rng: np.random.Generator) -> str:
        samples = samples_for_spec(random_bits(rng, m, 3, n))
        return _format_sets(spec.hypothesis(defined, n, Fraction(theta), samples))

    return Indistinguishable(compiled, by_definition, runs=by_profile(200, 2000, 30_000))


def _format_sets(sets: Iterable[Columns]) -> str:
    return str(sorted(map(sorted, sets)))
