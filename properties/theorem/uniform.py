"""Thm 3: the same as Thm 2, for a learner that knows the distribution to be uniform."""

from hypothesis import strategies as st

from lemmacheck import Claim, Trials
from lemmacheck.impl.bits import Bits
from lemmacheck.impl.pac import Learner
from lemmacheck.impl.uniform import unif_class
from lemmacheck.impl.universal import BLANK, Machine, padded_instance
from lemmacheck.properties.generators.deciders import check_uniform_decision, exact_erm, uniform_decide
from lemmacheck.properties.generators.solved_instances import SolvedInstance, timed_tape_guesser
from lemmacheck.properties.theorem.reduction import (
    LEMMAS,
    UNIVERSAL,
    Reduction,
    drawn_machines,
    fewest_examples,
)
from lemmacheck.spec.uniform import DRAWS
from lemmacheck.spec.universal import Rules

claim = Claim(
    "theorem.uniform",
    "The UnifCert_z of L* have VC dimension ≤ n, and an m-sample learner for them, under the uniform "
    "distribution alone, decides every language of NTIME(p) with one-sided error, in 2^(m+1) runs",
    source="Thm 3",
    lemmas=LEMMAS,
    roles=[uniform_decide],
    premise="a fast learner for the uniform distribution, at every n; the chain runs a slow one, ERM",
    rests_on=[
        "uniform.vc-dimension",
        "uniform.enumerable",
        "uniform.few-samples",
        "uniform.many-samples",
        "uniform.markov",
        "uniform.completeness",
        "uniform.perfect-soundness",
        "uniform.decider",
        *UNIVERSAL,
    ],
)

STEPS = 10


def _erm_for_the_machine(solved: SolvedInstance) -> tuple[Learner, int]:
    """ERM over the UnifCert_z of one machine's language: a concept for each input x of this length.

    Thm 3 gains on brute force where p is far above n. There are then few concepts, so few examples suffice.
    """
    rules, n = solved.data["rules"], sum(symbol != BLANK for symbol in solved.data["tape"])

    def search(x: Bits) -> Bits | None:
        image = padded_instance(Machine(rules), x.tolist(), solved.p)
        return image.language.scan(image.z).certificate

    learner, samples = exact_erm(unif_class(n, search, solved.code), solved.code)
    return learner, max(samples, fewest_examples(solved))


reduction = Reduction(_erm_for_the_machine, check_uniform_decision, draws=DRAWS)
JUST_IN_TIME = {"rules": timed_tape_guesser(STEPS), "x": [1], "steps": STEPS}
TOO_LATE = {"rules": timed_tape_guesser(STEPS + 1), "x": [1], "steps": STEPS}
# It is stuck at once on a 0, so the learner's class has the concept of a member, but z is none.
WRONG_INPUT = {"rules": [[2, 0, 1]] * 2 + timed_tape_guesser(STEPS)[2:], "x": [0], "steps": STEPS}


@claim.search(
    drawn_machines(STEPS) | {"x": st.lists(st.integers(0, 1), min_size=1, max_size=2)},
    scope=f"machines with a clock of {STEPS} steps, on inputs of up to 2 bits",
    draws=(1, 15, 150),
    examples=[case | {"seed": 0} for case in (JUST_IN_TIME, TOO_LATE, WRONG_INPUT)],
)
def decides_like_the_machine(rules: Rules, x: list[int], seed: int, steps: int = 2) -> None:
    reduction.check(rules, x, steps, seed)


@claim.statistical([JUST_IN_TIME], scope=f"a machine that accepts on its last step of {STEPS}")
def seldom_misses_a_member(rules: Rules, x: list[int], steps: int = 2) -> Trials:
    return reduction.trials(rules, x, steps)
