"""Cor 7.3 and Prop 7.4: trying every proof decides the language."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from lemmacheck import Claim, Trials, by_profile, count, expect, require
from lemmacheck.impl.bits import Bits, Function, Points, from_text, to_bits, to_number, to_numbers, to_text
from lemmacheck.impl.cert import useful_points
from lemmacheck.impl.pac import zero
from lemmacheck.impl.protocol.decider import try_proofs
from lemmacheck.impl.protocol.transcript import decide_with_transcript
from lemmacheck.properties.generators.common_checks import OVERFLOW_WIDTHS, SEED_SCOPE, require_follows_seed
from lemmacheck.properties.generators.deciders import check_decision, decide, decision_trials, few_samples_for
from lemmacheck.properties.generators.fakes import Spy, constant_learner
from lemmacheck.properties.generators.instance_files import FILE_SCOPE, InstanceFile, file_cases, solve_case
from lemmacheck.properties.generators.languages import Data, instances, observe_instance
from lemmacheck.properties.generators.solved_instances import (
    MEMBERS,
    NON_MEMBERS,
    SEEDS,
    SolvedInstance,
    table_instance,
)
from lemmacheck.spec.protocol import miss_allowed, simulation_runs
from lemmacheck.spec.theorem import decides_with_one_sided_error

claim = Claim(
    "protocol.decider",
    "Trying all 2^m proofs on one draw of coins never accepts z ∉ L, and accepts z ∈ L with probability "
    "≥ 2/3",
    source="Cor 7.3, Prop 7.4, Def 5.5",
    lemmas=[simulation_runs, miss_allowed, decides_with_one_sided_error],
    roles=[decide],
)


def _all_proofs() -> Iterator[dict[str, Any]]:
    for m in range(by_profile(4, 6, 8)):
        yield from ({"m": m, "convincing": proof} for proof in [*range(1 << m), None])


@claim.exhaustive(
    _all_proofs, scope=lambda: f"each proof as the only one that convinces, m ≤ {by_profile(3, 5, 7)}"
)
@claim.search(
    [{"m": 9, "convincing": 511}, *({"m": m, "convincing": 2} for m in OVERFLOW_WIDTHS[1:])],
    scope=f"the last proof of 9 bits, and early ones of up to {OVERFLOW_WIDTHS[-1]}",
)
def finds_the_one_convincing_proof(m: int, convincing: int | None) -> None:
    solved, rng = SolvedInstance(table_instance(1, 1)), np.random.default_rng(m)
    spy = Spy()

    def learner(points: Points, labels: Bits) -> Function:
        return solved.target if to_number(labels) == convincing else zero

    draw = decide(solved.z, solved.verifier, solved.code, spy.learner(learner), m, rng)
    got = None if draw.proof is None else to_text(draw.proof)
    expect(
        "accepted proof", got=got, expected=None if convincing is None else to_text(to_bits(convincing, m))
    )
    count("proofs tried", len(spy.samples), at_most=simulation_runs(m))
    for points, _ in spy.samples:
        expect(
            "examples: the coins changed",
            got=points,
            expected=useful_points(solved.z, draw.coins, solved.code),
        )


@claim.search(
    {"instance": instances(), "seed": SEEDS},
    scope="drawn instances, the learner of Claim 6.2",
    draws=(3, 40, 400),
    examples=[{"instance": it, "seed": 0} for it in (*MEMBERS, *NON_MEMBERS[:2])],
)
@claim.search(partial(file_cases, seed=0), instance=InstanceFile, scope=FILE_SCOPE)
def decides_the_instance(instance: Data, seed: int, subject: str = "") -> None:
    solved = solve_case(instance, subject)
    check_decision(solved, solved.few_sample_learner, few_samples_for(solved), np.random.default_rng(seed))
    observe_instance(instance)


@claim.statistical(
    lambda: [{"instance": it} for it in MEMBERS[: by_profile(2, 4, 4)]],
    scope="a learner that gives up on labels that fit no concept",
)
def seldom_misses_a_member(instance: Data) -> Trials:
    solved = SolvedInstance(instance).memoised()

    def learner(points: Points, labels: Bits) -> Function:
        return solved.target if labels.any() and (solved.target(points) == labels).all() else zero

    observe_instance(instance)
    return decision_trials(check_decision, solved, learner, few_samples_for(solved), miss_allowed())


@claim.search(
    [{"instance": it} for it in (*MEMBERS, table_instance(2, 0), table_instance(1))],
    scope="the transcript of `decide`",
    roles=[],
)
def repeats_until_a_miss_is_rare(instance: Data) -> None:
    solved = SolvedInstance(instance)
    transcript = decide_with_transcript(solved.instance, np.random.default_rng(0), 1)
    expect("certificate", got=transcript.certificate, expected=solved.certificate)
    expect("number of examples", got=transcript.samples, expected=few_samples_for(solved))
    everywhere = list(range(solved.code.length))
    expect("true labels", got=transcript.true_labels(everywhere), expected=solved.codeword)
    draws = len(transcript.rounds)
    if solved.is_member:
        expect("number of draws", got=draws, expected=1)
    else:
        just_enough = miss_allowed(draws) <= Fraction(1, 10**6) < miss_allowed(draws - 1)
        require(just_enough, "wrong number of draws", got=draws)
    searched = 1 << solved.p if solved.certificate is None else to_number(solved.certificate) + 1
    count("verifier calls by the learner", transcript.learner_calls, exactly=searched if searched > 1 else 0)
    observe_instance(instance)


@claim.search(
    [{"instance": it} for it in (MEMBERS[1], table_instance(1))],
    scope="the transcript of `decide`, with a learner that makes t errors",
    roles=[],
)
def the_code_corrects_a_noisy_learner(instance: Data) -> None:
    solved = SolvedInstance(instance)
    transcript = decide_with_transcript(
        solved.instance, np.random.default_rng(0), 1, noise=solved.code.radius
    )
    expect("certificate", got=transcript.certificate, expected=solved.certificate)
    last = transcript.rounds[-1]
    wrong = np.flatnonzero(from_text(last.decodings[-1].word) != solved.codeword)
    expect("errors made", got=last.errors, expected=wrong)
    expect(
        "errors corrected", got=transcript.errors_corrected(last.decodings[-1]), expected=solved.code.radius
    )
    observe_instance(instance)


@claim.search(
    lambda: [{"m": by_profile(9, 17, 17)}],
    scope=lambda: f"every proof in order, m = {by_profile(9, 17, 17)}",
    roles=[],
)
def lists_every_proof(m: int) -> None:
    """Arthur is left out, since 2¹⁷ of his runs would take too long."""
    tried: list[Bits] = []

    def rejects(coins: object, proof: Bits) -> bool:
        tried.append(proof)
        return False

    expect("outcome", got=try_proofs(rejects, None, m)[1:], expected=(simulation_runs(m), None))
    expect("ranks of the proofs", got=to_numbers(np.array(tried)), expected=np.arange(simulation_runs(m)))


@claim.search([{"p": 20}], scope=SEED_SCOPE)
def follows_its_seed(p: int) -> None:
    solved = SolvedInstance(table_instance(p, 1))
    players = solved.z, solved.verifier, solved.code, constant_learner(solved.target)
    require_follows_seed(lambda rng: decide(*players, 9, rng).coins)
    member = SolvedInstance(table_instance(6, 1)).instance
    require_follows_seed(lambda rng: decide_with_transcript(member, rng, 1).rounds[0].draw.coins)
    require_follows_seed(lambda rng: decide_with_transcript(member, rng, 1, noise=7).rounds[0].errors)
