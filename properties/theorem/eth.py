"""Cor 8.2: under ETH, a learner with δp examples takes exponential time."""

from fractions import Fraction
from functools import partial

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Trials
from lemmacheck.properties.generators.deciders import check_decision, decide, decision_trials
from lemmacheck.properties.generators.solved_instances import SEEDS, SolvedInstance
from lemmacheck.properties.theorem.reduction import (
    CLASS,
    LEMMAS,
    PROTOCOL,
    linear_sample_learner,
    only_if_consistent,
    record_sizes,
)
from lemmacheck.spec import theorem as spec
from lemmacheck.spec.protocol import miss_allowed

_HALF = Fraction(1, 2)

claim = Claim(
    "theorem.eth",
    "A learner with δp examples decides 3-SAT on p variables in 2^(δp) runs. So under randomised ETH, for "
    "a small δ none takes time 2^(δp)",
    source="Cor 8.2, from Hypothesis 1",
    lemmas=[spec.linear_samples, *LEMMAS],
    roles=[decide],
    premise="the randomised exponential time hypothesis",
    rests_on=["verifier.sat", *CLASS, *PROTOCOL, "pac.tradeoff"],
)


def _three_sat(clauses: int, planted: bool, seed: int) -> SolvedInstance:
    """A random formula on 12 variables. Past 70 clauses it has hardly a solution but the planted one."""
    rng = np.random.default_rng(seed)
    variables = rng.permuted(np.tile(np.arange(1, 13), (clauses, 1)), axis=1)[:, :3]
    literals = variables * rng.choice([-1, 1], (clauses, 3))
    if planted:
        literals[:, 0] = variables[:, 0] * rng.choice([-1, 1], 13)[variables[:, 0]]
    return SolvedInstance({"kind": "sat", "variables": 12, "clauses": literals.tolist()}).memoised()


@claim.search(
    {"clauses": st.integers(20, 90), "planted": st.booleans(), "seed": SEEDS},
    scope="3-SAT with p = 12, δ = 1/2, the learner that solves for the certificate",
    draws=(1, 15, 150),
    examples=[{"clauses": 90, "planted": planted, "seed": 0} for planted in (True, False)],
)
def decides_three_sat(clauses: int, planted: bool, seed: int) -> None:
    solved = _three_sat(clauses, planted, seed)
    learner, samples = linear_sample_learner(_HALF, solved)
    check_decision(solved, learner, samples, np.random.default_rng(seed))
    record_sizes(samples, solved)


@claim.statistical(scope="a formula with p = 12 and one solution; the learner gives up on false labels")
def seldom_misses_a_satisfiable_formula() -> Trials:
    solved = _three_sat(90, True, 11)
    learner, samples = linear_sample_learner(_HALF, solved)
    return decision_trials(
        check_decision, solved, partial(only_if_consistent, learner), samples, miss_allowed()
    )
