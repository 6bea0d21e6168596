"""Cor 8.1: if RP ≠ NP, no fast learner does with log n examples."""

from lemmacheck import Claim, Trials
from lemmacheck.impl.pac import Learner
from lemmacheck.properties.generators.deciders import decide
from lemmacheck.properties.generators.solved_instances import SolvedInstance
from lemmacheck.properties.theorem.reduction import (
    LEMMAS,
    Reduction,
    accepted_on_the_last_step,
    drawn_machines,
    either_side_of_the_clock,
    memoised_learner,
)
from lemmacheck.spec import theorem as spec
from lemmacheck.spec.universal import Rules


def _with_logarithmically_many(solved: SolvedInstance) -> tuple[Learner, int]:
    samples = spec.logarithmic_samples(len(solved.z))
    return memoised_learner(solved), samples


claim = Claim(
    "theorem.rp-versus-np",
    "A learner with log₂ n examples decides L* in at most n runs. So if RP ≠ NP, none takes polynomial time",
    source="Cor 8.1, which gives Cor 2.2",
    lemmas=[spec.logarithmic_samples, *LEMMAS],
    roles=[decide],
    premise="RP ≠ NP",
    rests_on=["theorem.pac", "pac.erm-by-oracle"],
)

STEPS = 9
reduction = Reduction(_with_logarithmically_many)


@claim.search(
    drawn_machines(STEPS),
    scope=f"machines with a clock of {STEPS} steps",
    draws=(1, 15, 150),
    examples=either_side_of_the_clock(STEPS),
)
def decides_like_the_machine(rules: Rules, x: list[int], seed: int, steps: int = 4) -> None:
    reduction.check(rules, x, steps, seed)


@claim.statistical(
    [accepted_on_the_last_step(STEPS)], scope=f"a machine that accepts on its last step of {STEPS}"
)
def seldom_misses_a_member(rules: Rules, x: list[int], steps: int = 4) -> Trials:
    return reduction.trials(rules, x, steps)
