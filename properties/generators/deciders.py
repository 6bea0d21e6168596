"""Runs of the deciders of Prop 7.4 and Claim 9.2.

A decider may miss a member, but only when its learner fails. So each single run can be checked: it must
reject a non-member, and accept a member on whose true labels the learner succeeds. `decision_trials` then
bounds the rate of misses.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from lemmacheck import Trials, count, expect, part, require, tally
from lemmacheck.impl import uniform
from lemmacheck.impl.bits import Code, Function
from lemmacheck.impl.cert import useful_points
from lemmacheck.impl.pac import Learner, erm
from lemmacheck.impl.protocol import decider, tolerated_error
from lemmacheck.properties.generators.fakes import Spy
from lemmacheck.properties.generators.pac_trials import trials_with_power
from lemmacheck.properties.generators.solved_instances import SolvedInstance
from lemmacheck.spec.pac import DELTA, erm_sample_size, few_sample_size
from lemmacheck.spec.protocol import simulation_runs
from lemmacheck.spec.theorem import decides_with_one_sided_error
from lemmacheck.spec.uniform import DRAWS

decide = part(decider.decide)
uniform_decide = part(uniform.uniform_decide)


def few_samples_for(solved: SolvedInstance) -> int:
    """The sample size of Claim 6.2, at the largest error that Arthur's decoder tolerates."""
    return few_sample_size(tolerated_error(solved.code), DELTA)


def require_one_sided(accepted: bool, solved: SolvedInstance, learner_succeeded: bool) -> None:
    tally(members=solved.is_member, non_members=not solved.is_member, accepted=accepted)
    holds = decides_with_one_sided_error(accepted, solved.is_member, learner_succeeded)
    require(
        holds,
        f"it {'accepts a non-member' if accepted else 'rejects a member'}",
        expected=solved.is_member,
        got=accepted,
    )


def check_decision(solved: SolvedInstance, learner: Learner, samples: int, rng: np.random.Generator) -> bool:
    """Runs the decider of Prop 7.4 once, checks its cost and its one-sided error, and returns its answer."""
    spy, code = Spy(), solved.code
    draw = decide(solved.z, spy.verifier(solved.verifier), code, spy.learner(learner), samples, rng)
    count("proofs tried", spy.used["learner_runs"], at_most=simulation_runs(samples))
    count("verifier calls by Arthur", spy.used["verifier_calls"], at_most=simulation_runs(samples))
    expect("number of proofs reported", got=draw.proofs_tried, expected=spy.used["learner_runs"])
    succeeded = False
    if solved.is_member and not draw.accepted:
        hypothesis = learner(useful_points(solved.z, draw.coins, code), solved.codeword[draw.coins])
        succeeded = solved.is_decodable(hypothesis(solved.points(range(code.length))))
    require_one_sided(draw.accepted, solved, succeeded)
    return draw.accepted


Decision = Callable[[SolvedInstance, Learner, int, np.random.Generator], bool]


def decision_trials(
    run: Decision, solved: SolvedInstance, learner: Learner, samples: int, at_most: Fraction
) -> Trials:
    """A trial fails if the decider misses the member."""
    return trials_with_power(lambda rng: not run(solved, learner, samples, rng), at_most)


def erm_over_codewords(solved: SolvedInstance) -> tuple[Learner, int]:
    """ERM over the 2^p codewords, which include the class, and its number of examples."""
    return exact_erm(uniform.unif_class(solved.p, lambda w: w, solved.code), solved.code)


def exact_erm(concepts: list[Function], code: Code) -> tuple[Learner, int]:
    """ERM over some UnifCert_z, and its number of examples.

    Two codewords differ at 2t + 1 places or more, so a hypothesis with a smaller error is the target. That
    takes a few examples, where running at ε*/100 would take thousands.
    """
    distance = Fraction(2 * code.radius + 1, code.length)
    return partial(erm, concepts), erm_sample_size(len(concepts), distance, DELTA)


def check_uniform_decision(
    solved: SolvedInstance, learner: Learner, samples: int, rng: np.random.Generator
) -> bool:
    """`check_decision` for the decider of Claim 9.2."""
    spy, code = Spy(), solved.code
    draw = uniform_decide(len(solved.z), solved.verifier, code, spy.learner(learner), samples, rng)
    count("proofs tried", len(spy.samples), at_most=DRAWS * simulation_runs(samples))
    true_labels = uniform.unif_concept(solved.certificate, code)(draw.coins.examples)
    word = learner(draw.coins.examples, true_labels)(uniform.points_at(draw.coins.x[None], code))
    require_one_sided(draw.accepted, solved, solved.is_decodable(word))
    return draw.accepted
