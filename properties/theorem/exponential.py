"""Cor 8.3: the same as Cor 8.2, from any language that needs exponential time."""

from fractions import Fraction
from functools import partial

from lemmacheck import Claim, Trials
from lemmacheck.properties.generators.deciders import decide
from lemmacheck.properties.theorem.reduction import (
    LEMMAS,
    Reduction,
    accepted_on_the_last_step,
    drawn_machines,
    either_side_of_the_clock,
    linear_sample_learner,
)
from lemmacheck.spec import theorem as spec
from lemmacheck.spec.universal import Rules

claim = Claim(
    "theorem.exponential",
    "A learner with δp examples decides every language of NTIME(p) in 2^(δp) runs. So if one of those needs "
    "time 2^Ω(p), for a small δ no learner takes time 2^(δp)",
    source="Cor 8.3, as Remark 3.2 sketches",
    lemmas=[spec.linear_samples, *LEMMAS],
    roles=[decide],
    premise="some language of NTIME(p) needs randomised time 2^Ω(p)",
    rests_on=["theorem.pac", "pac.tradeoff"],
)

STEPS = 10
reduction = Reduction(partial(linear_sample_learner, Fraction(3, 5)))


@claim.search(
    drawn_machines(STEPS),
    scope=f"machines with a clock of {STEPS} steps",
    draws=(1, 8, 80),
    examples=either_side_of_the_clock(STEPS),
)
def decides_like_the_machine(rules: Rules, x: list[int], seed: int, steps: int = STEPS) -> None:
    reduction.check(rules, x, steps, seed)


@claim.statistical(
    [accepted_on_the_last_step(STEPS)], scope=f"a machine that accepts on its last step of {STEPS}"
)
def seldom_misses_a_member(rules: Rules, x: list[int], steps: int = STEPS) -> Trials:
    return reduction.trials(rules, x, steps)
