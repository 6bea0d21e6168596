"""Thm 4: a fast online learner with few mistakes would decide NTIME(p)."""

from functools import partial
from types import SimpleNamespace
from typing import Any

from lemmacheck import Claim, Trials
from lemmacheck.impl.online import FirstSurvivor, OneMistakeLearner
from lemmacheck.impl.pac import Learner
from lemmacheck.impl.protocol import tolerated_error
from lemmacheck.properties.generators.bitstrings import memoise
from lemmacheck.properties.generators.deciders import decide
from lemmacheck.properties.generators.solved_instances import SolvedInstance
from lemmacheck.properties.theorem.reduction import (
    LEMMAS,
    Reduction,
    accepted_on_the_last_step,
    drawn_machines,
    either_side_of_the_clock,
    fewest_examples,
)
from lemmacheck.spec.online import MISTAKE_BOUND
from lemmacheck.spec.pac import DELTA
from lemmacheck.spec.universal import Rules


def _from_online(solved: SolvedInstance) -> tuple[Learner, int]:
    """Up to its one mistake it says 0, so it fails just when the learner of Claim 6.2 does."""
    # Every proof with a 1 sends the learner on the same search, so that is made once.
    language: Any = SimpleNamespace(instance_bits=len(solved.z), scan=memoise(solved.language.scan))
    fresh, epsilon = partial(OneMistakeLearner, language, solved.code), float(tolerated_error(solved.code))
    return FirstSurvivor(fresh, MISTAKE_BOUND, epsilon, float(DELTA)), fewest_examples(solved)


claim = Claim(
    "theorem.online",
    "The Cert_z of L* have Littlestone dimension 1, and an online learner for them with M mistakes decides "
    "every language of NTIME(p) with one-sided error, through a PAC learner",
    source="Thm 4",
    lemmas=LEMMAS,
    roles=[decide],
    premise="a fast learner with few mistakes, at every n; the chain runs the slow one of Claim 9.4",
    rests_on=[
        "cert.littlestone-dimension",
        "online.one-mistake",
        "online.many-mistakes",
        "online.to-pac",
        "theorem.pac",
    ],
)

STEPS = 9
reduction = Reduction(_from_online)


@claim.search(
    drawn_machines(STEPS),
    scope=f"machines with a clock of {STEPS} steps",
    draws=(1, 20, 200),
    examples=either_side_of_the_clock(STEPS),
)
def decides_like_the_machine(rules: Rules, x: list[int], seed: int, steps: int = 2) -> None:
    reduction.check(rules, x, steps, seed)


@claim.statistical(
    [accepted_on_the_last_step(STEPS)], scope=f"a machine that accepts on its last step of {STEPS}"
)
def seldom_misses_a_member(rules: Rules, x: list[int], steps: int = 2) -> Trials:
    return reduction.trials(rules, x, steps)
