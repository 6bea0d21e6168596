"""The proof of Claim 9.2 needs a second run to reach 2/3."""

from fractions import Fraction
from functools import cache

import numpy as np

from lemmacheck import Claim, Trials, by_profile, expect, observe, part, require
from lemmacheck.impl import cert, erratum, pac, uniform
from lemmacheck.impl.bits import Bits, Function, Points, to_bits, to_rows
from lemmacheck.impl.code import code_for
from lemmacheck.properties.generators.bitstrings import all_points
from lemmacheck.spec import erratum as spec
from lemmacheck.spec.pac import DELTA
from lemmacheck.spec.uniform import DRAWS, required_error

uniform_arthur, uniform_decide = part(uniform.uniform_arthur), part(uniform.uniform_decide)


claim = Claim(
    "erratum.uniform-completeness",
    "With a learner that just meets Def 5.1, one run accepts a member less than 2/3 of the time",
    source="proof of Claim 9.2",
    lemmas=[spec.is_complete],
    roles=[uniform_arthur, uniform_decide],
)


@claim.exhaustive(
    lambda: [{"n": by_profile(9, 10, 10)}], scope=lambda: f"all coins, n = {by_profile(9, 10, 10)}, p = 1"
)
def one_run_falls_short(n: int) -> Trials:
    """Every z has the one certificate 1. So the class is one concept, and the learner needs no example."""
    code, no_examples, no_labels = code_for(1), np.zeros((0, n), np.uint8), np.zeros(0, np.uint8)
    target, xs = uniform.unif_concept(to_bits(1, 1), code), all_points(n)
    hypotheses = erratum.barely_good_hypotheses(target, code)
    everywhere = pac.uniform_on(to_rows(range(code.length << n), cert.index_bits(code) + n))
    good = [pac.error(h, target, everywhere) <= required_error(code.radius, code.length) for h in hypotheses]
    expect("chance that the error is at most ε*/100", got=Fraction(sum(good), len(good)), expected=1 - DELTA)

    @cache  # the walk repeats each run, and two of the hypotheses are one
    def accepts(hypothesis: Function, x: int) -> bool:
        return uniform_arthur(
            is_one, code, lambda *_: hypothesis, uniform.Coins(no_examples, xs[x]), no_labels
        )

    acceptance = (1 - DELTA) * (1 - Fraction(1, 2**n))
    observe(acceptance=str(acceptance))
    require(not spec.is_complete(acceptance, runs=1), "one run is enough here", got=acceptance)
    runs = runs_of_the_decider(n)
    require(spec.is_complete(acceptance, runs), "the decider makes too few runs", expected=DRAWS, got=runs)
    return Trials(
        lambda rng: accepts(hypotheses[rng.integers(len(hypotheses))], rng.integers(len(xs))),
        at_least=acceptance,
        at_most=acceptance,
    )


def is_one(certificate: Bits) -> bool:
    return bool(certificate.all())


def runs_of_the_decider(n: int) -> int:
    samples = []

    def failing_learner(points: Points, labels: Bits) -> Function:
        samples.append(points)
        return pac.zero

    uniform_decide(n, is_one, code_for(1), failing_learner, 0, np.random.default_rng(0))
    return len(samples)
