"""Thm 2: a fast learner with few examples would decide NTIME(p)."""

from lemmacheck import Claim, Trials
from lemmacheck.impl.pac import Learner
from lemmacheck.properties.generators.deciders import decide
from lemmacheck.properties.generators.solved_instances import SolvedInstance
from lemmacheck.properties.theorem.reduction import (
    CLASS,
    LEMMAS,
    PROTOCOL,
    UNIVERSAL,
    Reduction,
    accepted_on_the_last_step,
    drawn_machines,
    either_side_of_the_clock,
    fewest_examples,
    memoised_learner,
)
from lemmacheck.spec.universal import Rules


def _with_few_examples(solved: SolvedInstance) -> tuple[Learner, int]:
    samples = fewest_examples(solved)
    return memoised_learner(solved), samples


claim = Claim(
    "theorem.pac",
    "The Cert_z of L* have VC dimension 1, and an m-sample learner for them decides every language of "
    "NTIME(p) with one-sided error, in 2^m runs",
    source="Thm 2, which is Thm 1 made formal",
    lemmas=LEMMAS,
    roles=[decide],
    premise="a fast learner with few examples, at every n; the chain runs the slow one of Claim 6.2",
    rests_on=[*CLASS, "cert.circuit", *PROTOCOL, *UNIVERSAL],
)

STEPS = 9
reduction = Reduction(_with_few_examples)


@claim.search(
    drawn_machines(STEPS),
    scope=f"machines with a clock of {STEPS} steps",
    draws=(2, 25, 250),
    examples=either_side_of_the_clock(STEPS),
)
def decides_like_the_machine(rules: Rules, x: list[int], seed: int, steps: int = 3) -> None:
    reduction.check(rules, x, steps, seed)


@claim.statistical(
    [accepted_on_the_last_step(STEPS)], scope=f"a machine that accepts on its last step of {STEPS}"
)
def seldom_misses_a_member(rules: Rules, x: list[int], steps: int = 3) -> Trials:
    return reduction.trials(rules, x, steps)
