"""Running the deciders of Prop 7.4 and Claim 9.2, and holding each run to all that is certain of it."""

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
from lemmacheck.properties.generators.pac_trials import sharp_trials
from lemmacheck.properties.generators.players import Spy
from lemmacheck.properties.generators.settings import Setting
from lemmacheck.spec.pac import DELTA, erm_sample_size, few_sample_size
from lemmacheck.spec.protocol import simulation_runs
from lemmacheck.spec.theorem import decides_with_one_sided_error
from lemmacheck.spec.uniform import DRAWS

decide = part(decider.decide)
uniform_decide = part(uniform.uniform_decide)


def few_samples_for(setting: Setting) -> int:
    return few_sample_size(tolerated_error(setting.code), DELTA)


def require_one_sided(accepted: bool, setting: Setting, learner_succeeded: bool) -> None:
    tally(members=setting.member, non_members=not setting.member, accepted=accepted)
    holds = decides_with_one_sided_error(accepted, setting.member, learner_succeeded)
    require(
        holds,
        f"it {'accepts a non-member' if accepted else 'rejects a member'}",
        expected=setting.member,
        got=accepted,
    )


def check_decision(setting: Setting, learner: Learner, samples: int, rng: np.random.Generator) -> bool:
    """Runs the decider once, and holds it to all that is certain. Gives its answer."""
    spy, code = Spy(), setting.code
    draw = decide(setting.z, spy.verifier(setting.verifier), code, spy.learner(learner), samples, rng)
    count("proofs tried", spy.used["learner_runs"], at_most=simulation_runs(samples))
    count("verifier calls by Arthur", spy.used["verifier_calls"], at_most=simulation_runs(samples))
    expect("number of proofs reported", got=draw.proofs_tried, expected=spy.used["learner_runs"])
    succeeded = False
    if setting.member and not draw.accepted:
        hypothesis = learner(useful_points(setting.z, draw.coins, code), setting.codeword[draw.coins])
        succeeded = setting.is_decodable(hypothesis(setting.points(range(code.length))))
    require_one_sided(draw.accepted, setting, succeeded)
    return draw.accepted


Decision = Callable[[Setting, Learner, int, np.random.Generator], bool]


def decision_trials(
    run: Decision, setting: Setting, learner: Learner, samples: int, at_most: Fraction
) -> Trials:
    """A trial fails if the decider misses the member."""
    return sharp_trials(lambda rng: not run(setting, learner, samples, rng), at_most)


def exact_learner(setting: Setting) -> tuple[Learner, int]:
    """ERM over the 2^p codewords, which include the class, and its number of examples."""
    return erm_that_is_exact(uniform.unif_class(setting.p, lambda w: w, setting.code), setting.code)


def erm_that_is_exact(concepts: list[Function], code: Code) -> tuple[Learner, int]:
    """ERM over some UnifCert_z, and its number of examples.

    Two codewords differ at 2t + 1 places or more, so a hypothesis with a smaller error is the target. That
    takes a few examples, where running at ε*/100 would take thousands.
    """
    distance = Fraction(2 * code.radius + 1, code.length)
    return partial(erm, concepts), erm_sample_size(len(concepts), distance, DELTA)


def check_uniform_decision(
    setting: Setting, learner: Learner, samples: int, rng: np.random.Generator
) -> bool:
    """Runs the decider once, and holds it to all that is certain. Gives its answer."""
    spy, code = Spy(), setting.code
    draw = uniform_decide(len(setting.z), setting.verifier, code, spy.learner(learner), samples, rng)
    count("proofs tried", len(spy.samples), at_most=DRAWS * simulation_runs(samples))
    true_labels = uniform.unif_concept(setting.certificate, code)(draw.coins.examples)
    word = learner(draw.coins.examples, true_labels)(uniform.points_at(draw.coins.x[None], code))
    require_one_sided(draw.accepted, setting, setting.is_decodable(word))
    return draw.accepted
