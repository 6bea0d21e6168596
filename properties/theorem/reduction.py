"""The reduction that the theorems share, run from end to end.

A machine and its input become an instance of L*. A learner makes Arthur's protocol a decider for that
instance, and its answer is compared with running the machine.

`steps` is the machine's clock, and so the length p of a certificate. Reports of 0.1.0 do not store it, so the
default of each check is the clock of that release.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Trials, expect, observe, require, tally
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.pac import Learner, searching_learner, zero
from lemmacheck.impl.pac.equations import equation_learner
from lemmacheck.impl.protocol import tolerated_error
from lemmacheck.impl.universal import BLANK, Machine, padded_instance
from lemmacheck.properties.generators.bitstrings import memoise
from lemmacheck.properties.generators.deciders import Decision, check_decision, decision_trials
from lemmacheck.properties.generators.languages import Data, machines
from lemmacheck.properties.generators.solved_instances import SEEDS, TAPE_GUESSER, SolvedInstance
from lemmacheck.spec.pac import DELTA, few_sample_failure
from lemmacheck.spec.protocol import miss_allowed
from lemmacheck.spec.theorem import beats_brute_force, decides_with_one_sided_error, linear_samples
from lemmacheck.spec.universal import Rules, accepts_within

PROTOCOL = ["protocol.completeness", "protocol.perfect-soundness", "protocol.cost", "protocol.decider"]
CLASS = ["cert.vc-dimension", "cert.enumerable", "cert.tree", "pac.few-samples", "pac.many-samples"]
UNIVERSAL = ["verifier.universal", "universal.reduction"]

LEMMAS: list[Callable[..., Any]] = [decides_with_one_sided_error, miss_allowed, beats_brute_force]

Learning: TypeAlias = Callable[[SolvedInstance], tuple[Learner, int]]  # a learner, and its number of examples


class Reduction(NamedTuple):
    """One theorem's reduction: its learner, and the decider that uses it."""

    learning: Learning
    decider: Decision = check_decision
    draws: int = 1  # of Arthur's coins, on each of which the decider tries every proof

    def check(self, rules: Rules, x: list[int], steps: int, seed: int) -> None:
        """Checks a single run of the decider."""
        self.decider(*self._decider_arguments(rules, x, steps), np.random.default_rng(seed))

    def trials(self, rules: Rules, x: list[int], steps: int) -> Trials:
        """Trials that the decider misses this member at most one time in three."""
        return decision_trials(self.decider, *self._decider_arguments(rules, x, steps), miss_allowed())

    def _decider_arguments(
        self, rules: Rules, x: list[int], steps: int
    ) -> tuple[SolvedInstance, Learner, int]:
        """The learner gives up on false labels, so that only the true ones can make Arthur accept."""
        solved = _image_in_l_star(rules, x, steps)
        learner, samples = self.learning(solved)
        record_sizes(samples, solved, self.draws)
        return solved, partial(only_if_consistent, learner), samples


def _image_in_l_star(rules: Rules, x: list[int], steps: int) -> SolvedInstance:
    """The image in L* of the question whether the machine accepts x within so many steps."""
    solved = SolvedInstance({"kind": "universal", "rules": rules, "tape": [*x, *[BLANK] * (steps - len(x))]})
    expect("image in L*", got=padded_instance(Machine(rules), x, steps).z, expected=solved.z)
    expect("membership of the image", got=solved.is_member, expected=accepts_within(rules, x, steps))
    return solved.memoised()


def only_if_consistent(learner: Learner, points: Points, labels: Bits) -> Function:
    """The learner's hypothesis if it fits the sample, and else the constant 0."""
    hypothesis = learner(points, labels)
    return hypothesis if np.array_equal(hypothesis(points), labels) else zero


def drawn_machines(steps: int) -> dict[str, st.SearchStrategy[Any]]:
    x = st.lists(st.integers(0, 1), min_size=1, max_size=min(steps, 3))
    return {
        "rules": st.just(TAPE_GUESSER) | machines(max_states=3),
        "x": x,
        "seed": SEEDS,
        "steps": st.just(steps),
    }


def accepted_on_the_last_step(steps: int) -> Data:
    """The copier accepts x if the clock leaves it a step to read the blank behind x."""
    return {"rules": TAPE_GUESSER, "x": [1] * (steps - 1), "steps": steps}


def either_side_of_the_clock(steps: int) -> list[Data]:
    """A member with no step to spare, and a non-member that lacks one."""
    member = accepted_on_the_last_step(steps) | {"seed": 0}
    return [member, member | {"x": [1] * steps}]


def fewest_examples(solved: SolvedInstance) -> int:
    """The least m at which the learner of Claim 6.2 fails at most 1/3 of the time on any distribution."""
    epsilon = tolerated_error(solved.code)
    worst_mass = Fraction(solved.code.radius + 1, solved.code.length)
    return next(m for m in count() if few_sample_failure(worst_mass, epsilon, m) <= DELTA)


def record_sizes(samples: int, solved: SolvedInstance, draws: int = 1) -> None:
    """Puts m and p in the evidence, and counts the runs on which the reduction gains nothing."""
    require(samples >= fewest_examples(solved), "too few examples for the learner to owe anything")
    observe(most_examples=samples, certificate_bits=solved.p)
    if beats_brute_force(samples, solved.p, draws):
        tally(cases_with_fewer_proofs_than_certificates=1)
    else:
        tally(cases_no_faster_than_trying_every_certificate=1)


def memoised_learner(solved: SolvedInstance) -> Learner:
    """The learner of Claim 6.2. Every proof with a 1 sends it on the same search, so it makes that once."""
    search = memoise(lambda z: solved.language.scan(z).certificate)
    return partial(searching_learner, search, solved.code)


def linear_sample_learner(delta: Fraction, solved: SolvedInstance) -> tuple[Learner, int]:
    """The learner of `pac.tradeoff`, on δp examples."""
    return partial(equation_learner, solved.language, solved.code), linear_samples(delta, solved.p)
