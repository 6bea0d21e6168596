"""Claim 9.2: trying every proof, twice, decides the language."""

import numpy as np

from lemmacheck import Claim, Trials, by_profile, count, expect
from lemmacheck.impl import uniform
from lemmacheck.impl.bits import Bits, Function, Points, to_bits, to_number
from lemmacheck.impl.pac import zero
from lemmacheck.properties.generators.common_checks import SEED_SCOPE, require_follows_seed
from lemmacheck.properties.generators.deciders import (
    check_uniform_decision,
    decision_trials,
    erm_over_codewords,
    uniform_decide,
)
from lemmacheck.properties.generators.fakes import constant_learner
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.solved_instances import (
    MEMBERS,
    NON_MEMBERS,
    SolvedInstance,
    table_instance,
)
from lemmacheck.spec.protocol import simulation_runs
from lemmacheck.spec.uniform import DRAWS, completeness

claim = Claim(
    "uniform.decider",
    "Trying all 2^m proofs, on two draws of coins, never accepts z ∉ L and accepts z ∈ L with "
    "probability ≥ 2/3",
    source="Claim 9.2",
    lemmas=[simulation_runs, completeness],
    roles=[uniform_decide],
)


@claim.exhaustive(
    [{"failures": k} for k in range(3)], scope="a learner that fails on its first 0, 1 or 2 draws"
)
def draws_twice(failures: int) -> None:
    solved, seen = SolvedInstance(table_instance(1, 1, n=64)), []

    def learner(points: Points, labels: Bits) -> Function:
        seen.append(points.tobytes())
        return uniform.unif_concept(solved.certificate, solved.code) if len(set(seen)) > failures else zero

    draw = uniform_decide(64, solved.verifier, solved.code, learner, 2, np.random.default_rng(failures))
    expect("answer", got=draw.accepted, expected=failures < DRAWS)
    count("draws of coins", len(set(seen)), exactly=min(failures + 1, DRAWS))


@claim.search(
    lambda: [{"instance": it} for it in NON_MEMBERS[: by_profile(1, 3, 4)]],
    scope="non-members, learnt by ERM",
)
def rejects_a_non_member(instance: Data) -> None:
    solved = SolvedInstance(instance)
    check_uniform_decision(solved, *erm_over_codewords(solved), np.random.default_rng(0))
    observe_instance(instance)


@claim.statistical(
    lambda: [
        {"instance": it} for it in (table_instance(2, 3), MEMBERS[1], MEMBERS[3])[: by_profile(1, 1, 3)]
    ],
    scope="members, learnt by ERM",
)
def seldom_misses_a_member(instance: Data) -> Trials:
    solved = SolvedInstance(instance).memoised()
    observe_instance(instance)
    return decision_trials(check_uniform_decision, solved, *erm_over_codewords(solved), 1 - completeness())


@claim.statistical(scope="n = 40; a learner that fails on a third of its samples, so 1 member in 9 is missed")
def two_draws_make_up_for_a_poor_learner() -> Trials:
    solved = SolvedInstance(table_instance(1, 1, n=40)).memoised()
    target = uniform.unif_concept(solved.certificate, solved.code)

    def learner(points: Points, labels: Bits) -> Function:
        return zero if to_number(points[0]) % 3 == 2 else target

    return decision_trials(check_uniform_decision, solved, learner, 1, 1 - completeness())


@claim.search(
    lambda: [
        {"instance": it, "seed": seed} for it in MEMBERS[1::2] for seed in range(by_profile(1, 10, 100))
    ],
    scope="single runs on a formula and a machine, learnt by ERM",
)
def accepts_when_the_learner_succeeds(instance: Data, seed: int) -> None:
    solved = SolvedInstance(instance)
    check_uniform_decision(solved, *erm_over_codewords(solved), np.random.default_rng(seed))
    observe_instance(instance)


@claim.search(
    [{"m": 9, "convincing": 511}, {"m": 129, "convincing": 2}], scope=f"m = 9 and 129; {SEED_SCOPE}"
)
def finds_a_long_proof(m: int, convincing: int) -> None:
    solved = SolvedInstance(table_instance(1, 1, n=64))
    target = uniform.unif_concept(solved.certificate, solved.code)

    def learner(points: Points, labels: Bits) -> Function:
        return target if len(labels) == m and to_number(labels) == convincing else zero

    players = 64, solved.verifier, solved.code
    draw = uniform_decide(*players, learner, m, np.random.default_rng(m))
    expect("accepted proof", got=draw.proof, expected=to_bits(convincing, m))
    require_follows_seed(
        lambda rng: uniform_decide(*players, constant_learner(target), m, rng).coins.x.tolist()
    )


@claim.search([{"n": 64}], scope="a hypothesis that is wrong at the first x that Arthur reads")
def draws_a_new_x(n: int) -> None:
    solved, read = SolvedInstance(table_instance(1, 1, n=n)), list[bytes]()
    target = uniform.unif_concept(solved.certificate, solved.code)

    def hypothesis(points: Points) -> Bits:
        read.append(points[0, -n:].tobytes())
        return zero(points) if read[-1] == read[0] else target(points)

    draw = uniform_decide(
        n, solved.verifier, solved.code, constant_learner(hypothesis), 1, np.random.default_rng(n)
    )
    expect("answer", got=draw.accepted, expected=True)
