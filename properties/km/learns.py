"""The claim `km.learns` (kmLearner_learns)."""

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
from lemmacheck.properties.generators.conduct import (
    SEEDS_MATTER,
)
from lemmacheck.properties.generators.function_files import Given
from lemmacheck.properties.generators.targets import Case, Target, bent_table, table_target
from lemmacheck.properties.km.cases import AND, MAJORITY, drawn_samples, for_spec, only_deep, past_quick
from lemmacheck.properties.km.front_door import builtin_learner, public_learn, require_queries_follow_the_seed
from lemmacheck.properties.km.learner import learn, run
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
from lemmacheck.spec import km as spec
from lemmacheck.spec.fourier import Columns
from lemmacheck.spec.km.learning import in_norm_class, learnt

learns = Claim(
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
        case_of(table_target(1, "11"), COARSE),
        case_of(table_target(1, "10"), COARSE),
        case_of(_parity(2, [0]), COARSE),
        case_of(_parity(5, [0, 1, 2, 3, 4], 1), COARSE),
        case_of(table_target(1, "00"), COARSE, slack=1.01),
        case_of(_parity(9, list(range(9))), COARSE),
        *past_quick(
            case_of(table_target(1, "01"), 0.49),
            # About the cheapest real run: every other parity, and each constant, errs on half of the cube.
            case_of(_parity(2, [0, 1]), 0.49, runs=by_profile(quick=3, ci=MANY_RUNS, deep=4 * MANY_RUNS)),
            case_of(_parity(3, [0, 2], 1), 0.3),
            case_of(_parity(2, [1], 1), COARSE, slack=1.4),
            case_of(table_target(2, "0100"), COARSE),
            case_of(_parity(17, [0, 7, 8, 16], 1), COARSE),
            case_of(_parity(65, [31, 32, 63, 64]), COARSE),
        ),
        *only_deep(case_of(table_target(2, "0111"), 0.24), case_of(_parity(33, list(range(33))), COARSE)),
    ]


FINER = [case_of(_parity(2, [1]), 0.35)]


def _optional_cases() -> list[Case]:
    cases = [optional(table_target(6, bent_table(6)), epsilon) for epsilon in (0.4, 0.02)]
    cases += [optional(table_target(k, "0" * (2**k - 1) + "1"), 0.9 / 2**k) for k in (3, 6, 10)]
    cases += [optional(table_target(10, bent_table(10)), 0.01, slack=1.25)]
    # Coefficients of many sizes, where an error in their values and not only in their sets changes a sign.
    for n in by_profile(quick=[6], ci=[5, 6, 7, 8, 10], deep=[5, 6, 7, 8, 9, 10, 11]):
        table = to_text(np.random.default_rng(n).integers(2, size=1 << n, dtype=np.uint8))
        cases += [optional(table_target(n, table), epsilon) for epsilon in (0.1, 0.01)]
    for n in by_profile(quick=[70], ci=[18, 70], deep=[18, 40, 70, 260]):
        ends, all_columns = [n - 1, 0, n // 2], list(range(n))
        cases += [optional(table_target(n, table, ends, all_columns), 0.05) for table in (MAJORITY, AND)]
        cases += [optional(table_target(n, "0" * 63 + "1", all_columns[-6:]), 0.005)]
    # A rare 1 is what a sample that is too small overlooks.
    rare = table_target(6, "0" * 15 + "1", [5, 0, 2, 3])
    cases += [optional(rare, 0.06, runs=by_profile(5, 200, 2000))]
    return [*cases, optional(rare, 0.06, delta=0.1, runs=by_profile(15, 200, 2000))]


_drawn = st.builds(optional, targets.twisted_juntas(6, 4), fine_epsilons, st.sampled_from([1, 1.3, 2]))


@learns.statistical(_basic_cases, scope=lambda: extent(_basic_cases()))
@learns.statistical(
    lambda: for_outside_code(fourier_learner, _drawn),
    draws=(2, 14, 50),
    examples=lambda: [*FINER, *for_outside_code(fourier_learner, _optional_cases())],
    scope=extent_of_optional(FINER),
)
def learns_from_answers_alone(
    target: Target,
    norm: float,
    epsilon: float,
    delta: float = RARELY,
    runs: int | None = None,
    optional: bool = False,
) -> Trials:
    return runs_of_the_role(target, norm, epsilon, delta, runs, optional)


def _compiled_cases() -> list[Case]:
    # The light coefficients of an AND of 5 are 1/16, and its norm is 23/8: this ε puts θ exactly there.
    at_theta, conjunction = 2 * 23 / 8 / 16, table_target(6, "0" * 31 + "1", parity=[0, 5])
    return [
        case_of(table_target(4, MAJORITY, parity=[0, 3]), 0.4),
        case_of(_parity(70, list(range(70))), COARSE),
        *past_quick(
            case_of(table_target(3, MAJORITY), 0.24, runs=MANY_RUNS),
            case_of(table_target(3, "0010"), 0.2),
            case_of(table_target(4, bent_table(4)), 0.37),
            case_of(conjunction, at_theta * 0.999),
            case_of(conjunction, at_theta * 1.001),
            case_of(_parity(260, [0, 63, 64, 255, 256, 259], 1), COARSE),
        ),
        *only_deep(case_of(table_target(32, bent_table(6), [31, 0, 9, 16, 17, 4], [1, 30]), 0.42)),
    ]


@learns.statistical(
    _compiled_cases, roles=[learn], scope=lambda: f"the compiled learner: {extent(_compiled_cases())}"
)
@learns.statistical(
    lambda f: hardest_stand_in(f, lambda restriction: restriction.target),
    roles=[learn],
    instance=Given,
    scope="the function, or as much of it as KM can afford, at an ε that no constant meets",
)
def learns_at_the_full_sample_size(
    target: Target, norm: float, epsilon: float, runs: int | None = None
) -> Trials:
    return compiled_run(target, norm, epsilon, runs)


@learns.search(
    [{"norm": 2.75, "epsilon": 0.972, "seed": seed} for seed in range(4)],
    roles=[public_learn, builtin_learner],
    scope="`lemmacheck.learn` and the role's learner on an AND of 4, whose 15 light buckets weigh about θ²/2",
)
def learn_is_the_theorems_run(norm: float, epsilon: float, seed: int) -> None:
    """Noise decides which of them survive, so another θ, m or threshold gives another hypothesis."""
    f, delta = targets.build(table_target(4, "0" * 15 + "1")), 0.1
    samples = drawn_samples(4, km.sample_size(4, norm, epsilon, delta), seed)
    defined = km.run(f, samples, spec.theta_for(Fraction(norm), Fraction(epsilon)))
    learned = public_learn(f, 4, method="km", norm=norm, epsilon=epsilon, delta=delta, seed=seed)
    expect("number of samples", got=learned.samples, expected=defined.samples)
    expect("hypothesis", got=vars(learned.hypothesis), expected=vars(defined.hypothesis))
    of_the_role = builtin_learner(f, 4, norm, epsilon, delta, np.random.default_rng(seed))
    expect("hypothesis of the role's learner", got=vars(of_the_role), expected=vars(defined.hypothesis))


@learns.search([{"inputs": 30}], roles=[public_learn, builtin_learner], scope=SEEDS_MATTER)
def follows_its_seed(inputs: int) -> None:
    learn_by_km = partial(public_learn, inputs=inputs, method="km", norm=1, epsilon=0.9)
    require_queries_follow_the_seed(
        lambda f, rng: builtin_learner(f, inputs, 1, 0.9, 0.1, rng),
        lambda f, rng: learn_by_km(f, seed=rng),
        lambda f, rng: learn_by_km(f, seed=int(rng.integers(100))),
    )


@learns.statistical(
    [{"target": table_target(2, "0001"), "theta": "1", "m": 3}],
    roles=[run],
    scope="the sets that the compiled learner finds in an AND of 2, from so few samples that chance decides",
)
def is_distributed_as_the_definition(target: Target, theta: str, m: int) -> Indistinguishable:
    """The learner draws from its own generator, and the definition is given uniform bits."""
    n, f, defined = target["inputs"], targets.build(target), targets.definition(target)

    def compiled(rng: np.random.Generator) -> str:
        return _listed(run(f, Samples.drawn(n, m, rng), Fraction(theta)).hypothesis.coefficients)

    def by_definition(rng: np.random.Generator) -> str:
        samples = for_spec(rng.integers(2, size=(m, 3, n), dtype=np.uint8))
        return _listed(spec.hypothesis(defined, n, Fraction(theta), samples))

    return Indistinguishable(compiled, by_definition, runs=by_profile(200, 2000, 30_000))


def _listed(sets: Iterable[Columns]) -> str:
    return str(sorted(map(sorted, sets)))
