"""Claims about the protocol of Claim 9.2, for learners of the uniform distribution alone."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Trials, Unknowns, by_profile, count, expect, observe, part, premise, require
from lemmacheck.impl import uniform as impl
from lemmacheck.impl.bits import Bits, Code, Function, Points, from_text, to_numbers, to_rows
from lemmacheck.impl.cert import index_bits
from lemmacheck.impl.code import code_for
from lemmacheck.impl.pac import Learner, erm, zero
from lemmacheck.properties.language import Data
from lemmacheck.properties.pac_cases import MEMBERS, NON_MEMBERS, Setting, table
from lemmacheck.properties.protocol_cases import Spy, giving
from lemmacheck.properties.protocol_decider import MISS, decision_trials, require_one_sided
from lemmacheck.properties.protocol_soundness import (
    ATTACKS,
    PLAIN_ATTACKS,
    any_codes,
    every_learner,
    hostile_learner,
    proof_scope,
    proof_shapes,
    require_sound,
    verifier_of_a_non_member,
    wires,
)
from lemmacheck.spec import uniform as spec
from lemmacheck.spec.pac import erm_sample_size, sparse_sample_size
from lemmacheck.spec.protocol import is_sound, simulation_runs

decodable_share = part(impl.decodable_share)
uniform_arthur = part(impl.uniform_arthur)
draw_coins = part(impl.draw_coins)
uniform_decide = part(impl.uniform_decide)


def _all_xs(n: int) -> Points:
    return to_rows(np.arange(1 << n), n)


def _erring(target: Function, errors_at: Sequence[int], code: Code) -> Function:
    """The target, with its first errors_at[x] indices wrong at each x."""
    errors, width = np.array(errors_at), index_bits(code)
    return lambda points: (
        target(points) ^ (to_numbers(points[:, :width]) < errors[to_numbers(points[:, width:])])
    )


markov = Claim(
    "uniform.markov",
    "If the error is at most ε*/100, at least 99% of the x give a word with at most t errors",
    source="Claim 9.2",
    lemmas=[spec.required_error, spec.decodable_share],
    roles=[decodable_share],
)


def _partitions(total: int, largest: int) -> Iterator[list[int]]:
    """The falling lists of numbers from 1 to `largest` whose sum is at most `total`."""
    yield []
    for first in range(1, min(total, largest) + 1):
        yield from ([first, *rest] for rest in _partitions(total - first, first))


def _all_error_counts() -> Iterator[dict[str, Any]]:
    n, code = by_profile(8, 9, 10), code_for(1)
    return ({"n": n, "p": 1, "errors": it} for it in _partitions((code.radius << n) // 100, code.length))


@markov.exhaustive(
    _all_error_counts, scope=lambda: f"all numbers of errors at the x, n = {by_profile(8, 9, 10)}, N = 8"
)
@markov.search(
    {"n": st.integers(7, 10), "p": st.integers(1, 4), "errors": st.lists(st.integers(1, 9), max_size=12)},
    scope="n ≤ 10, N ≤ 32",
    draws=(4, 40, 400),
    examples=[{"n": 10, "p": 4, "errors": [8] * 8 + [7]}],
)
def most_words_decode(n: int, p: int, errors: list[int]) -> None:
    """The last x have these numbers of errors, as far as the premise allows."""
    code = code_for(p)
    allowed = spec.required_error(code.radius, code.length) * (code.length << n)
    errors_at = [0] * (1 << n)
    for place, number in enumerate(errors, 1):
        errors_at[-place] = min(number, code.length, int(allowed) - sum(errors_at[-len(errors) :]))
    premise(sum(errors_at) <= allowed)
    target = impl.unif_concept(np.ones(p, np.uint8), code)
    share = decodable_share(_erring(target, errors_at, code), target, _all_xs(n), code)
    expect("share of decodable words", got=share, expected=spec.decodable_share(errors_at, code.radius))
    observe(largest_bad_share=float(1 - share))
    require(share >= spec.MARKOV_SHARE, "too few words decode", expected=spec.MARKOV_SHARE, got=share)


completeness = Claim(
    "uniform.completeness",
    "With a learner for error ε*/100, one run accepts z ∈ L with probability ≥ 0.66, and two with ≥ 0.8844",
    source="Claim 9.2",
    lemmas=[spec.required_error, spec.completeness],
    roles=[uniform_arthur, draw_coins],
)


@completeness.exhaustive(
    lambda: [{"n": 8, "bad": [0]}, {"n": 8, "bad": [255]}, {"n": 10, "bad": [*range(7)]}][
        : by_profile(1, 3, 3)
    ],
    scope=lambda: f"every x, n ≤ {by_profile(8, 10, 10)}; a learner that fails or spoils all the x it may",
)
def the_worst_learner_suffices(n: int, bad: list[int]) -> None:
    setting = Setting(table(1, 1, n=n))
    code, target = setting.code, impl.unif_concept(setting.certificate, setting.code)
    errors_at = [(code.radius + 1) * (x in bad) for x in range(1 << n)]
    premise(Fraction(sum(errors_at), code.length << n) <= spec.required_error(code.radius, code.length))
    examples, learner = impl.points_at(_all_xs(n)[:1], code), giving(_erring(target, errors_at, code))
    coins = (impl.Coins(examples, x) for x in _all_xs(n))
    accepted = sum(uniform_arthur(setting.verifier, code, learner, it, setting.codeword) for it in coins)
    once = (1 - MISS) * Fraction(accepted, 1 << n)
    for runs, chance in (1, once), (2, 1 - (1 - once) ** 2):
        require(
            chance >= spec.completeness(runs),
            "it accepts too seldom",
            expected=spec.completeness(runs),
            got=chance,
        )


@completeness.statistical(
    lambda: [{"p": p, "runs": runs} for p in range(1, by_profile(2, 3, 4)) for runs in (1, 2)],
    scope="n = 40; honest Merlin and the junta learner at ε*/200, made wrong at x = 0 and at an x it saw",
)
def honest_merlin_convinces(p: int, runs: int) -> Trials:
    setting = Setting(table(p, 1, n=40))
    code, width = setting.code, index_bits(setting.code)
    target = impl.unif_concept(setting.certificate, code)
    samples = sparse_sample_size(code.length, spec.required_error(code.radius, code.length) / 2, MISS)
    observe(examples=samples)

    def learner(points: Points, labels: Bits) -> Function:
        junta, spoilt = impl.junta_learner(code, points, labels), [0, *to_numbers(points[:1, width:])]
        return lambda queries: junta(queries) ^ np.isin(to_numbers(queries[:, width:]), spoilt)

    def accepts(rng: np.random.Generator) -> bool:
        coins = draw_coins(40, samples, code, rng)
        return uniform_arthur(setting.verifier, code, learner, coins, target(coins.examples))

    def rejected(rng: np.random.Generator) -> bool:
        return not any(accepts(rng) for _ in range(runs))

    return Trials(rejected, at_most=1 - spec.completeness(runs), runs=by_profile(40, 120, 600))


@completeness.statistical(scope="n = 2, N = 8, m = 2", roles=[draw_coins])
def the_coins_reach_every_point() -> Trials:
    def misses_one(rng: np.random.Generator) -> bool:
        examples = draw_coins(2, 800, code_for(1), rng).examples
        xs = {draw_coins(2, 2, code_for(1), rng).x.tobytes() for _ in range(80)}
        return set(to_numbers(examples).tolist()) != set(range(32)) or xs != {bytes(x) for x in _all_xs(2)}

    return Trials(misses_one, at_most=32 * (31 / 32) ** 800 + 4 * (3 / 4) ** 80, runs=3)


soundness = Claim(
    "uniform.perfect-soundness",
    "For z ∉ L no coins, proof or learner makes the Arthur of Claim 9.2 accept",
    source="Claim 9.2",
    lemmas=[is_sound],
    roles=[uniform_arthur],
)


@soundness.proof(proof_shapes, scope=proof_scope)
def never_accepts(unknown: Unknowns, n: int, p: int, length: int, m: int) -> Any:
    verifier, proof = verifier_of_a_non_member(unknown, unknown.bits("z", n)), wires(unknown.bits("proof", m))
    examples = wires(unknown.bits("examples", m * (length.bit_length() - 1 + n))).reshape(m, -1)
    coins = impl.Coins(examples, wires(unknown.bits("x", n)))
    players = product(any_codes(unknown, length, p), every_learner(length))
    return ~unknown.any(uniform_arthur(verifier, code, learner, coins, proof) for code, learner in players)


@soundness.search(ATTACKS, scope="all four languages, p ≤ 4", draws=(6, 100, 1000), examples=PLAIN_ATTACKS)
def rejects_every_attack(instance: Data, behaviour: str, claimed: int, proof: str) -> None:
    setting = Setting(instance)
    premise(not setting.member)
    code, width = setting.code, index_bits(setting.code)
    learner = hostile_learner(
        behaviour, claimed, setting, lambda word: lambda it: word[to_numbers(it[:, :width])]
    )
    coins = impl.draw_coins(len(setting.z), len(proof), code, np.random.default_rng(claimed))
    require_sound(uniform_arthur(setting.verifier, code, learner, coins, from_text(proof)), setting)


decider = Claim(
    "uniform.decider",
    "Trying all 2^m proofs, on two draws of coins, never accepts z ∉ L and accepts z ∈ L with "
    "probability ≥ 2/3",
    source="Claim 9.2",
    lemmas=[simulation_runs, spec.completeness],
    roles=[uniform_decide],
)


def exact_learner(setting: Setting) -> tuple[Learner, int]:
    """ERM over the 2^p codewords, which include the class, and its number of examples.

    Two codewords differ at 2t + 1 places or more, so a hypothesis with a smaller error is the target. That
    takes a few examples, where running at ε*/100 would take thousands.
    """
    code, distance = setting.code, Fraction(2 * setting.code.radius + 1, setting.code.length)
    return partial(erm, impl.unif_class(setting.p, lambda w: w, code)), erm_sample_size(
        1 << setting.p, distance, MISS
    )


def check_uniform_decision(
    setting: Setting, learner: Learner, samples: int, rng: np.random.Generator
) -> bool:
    """Runs the decider once, and holds it to all that is certain. Gives its answer."""
    spy, code = Spy(), setting.code
    draw = uniform_decide(len(setting.z), setting.verifier, code, spy.learner(learner), samples, rng)
    count("proofs tried", len(spy.samples), at_most=2 * simulation_runs(samples))
    true_labels = impl.unif_concept(setting.certificate, code)(draw.coins.examples)
    word = learner(draw.coins.examples, true_labels)(impl.points_at(draw.coins.x[None], code))
    require_one_sided(draw.accepted, setting, setting.is_decodable(word))
    return draw.accepted


@decider.exhaustive(
    [{"failures": k} for k in range(3)], scope="a learner that fails on its first 0, 1 or 2 draws"
)
def draws_twice(failures: int) -> None:
    setting, seen = Setting(table(1, 1, n=64)), []

    def learner(points: Points, labels: Bits) -> Function:
        seen.append(points.tobytes())
        return impl.unif_concept(setting.certificate, setting.code) if len(set(seen)) > failures else zero

    draw = uniform_decide(64, setting.verifier, setting.code, learner, 2, np.random.default_rng(failures))
    expect("answer", got=draw.accepted, expected=failures < 2)
    count("draws of coins", len(set(seen)), exactly=min(failures + 1, 2))


@decider.search(
    lambda: [{"instance": it} for it in NON_MEMBERS[: by_profile(1, 3, 4)]], scope="non-members, p ≤ 3, ERM"
)
def rejects_a_non_member(instance: Data) -> None:
    setting = Setting(instance)
    check_uniform_decision(setting, *exact_learner(setting), np.random.default_rng(0))


@decider.statistical(
    lambda: [{"instance": it} for it in (table(2, 3), MEMBERS[1], MEMBERS[3])[: by_profile(1, 2, 3)]],
    scope="members, p ≤ 3, ERM",
)
def seldom_misses_a_member(instance: Data) -> Trials:
    setting = Setting(instance)
    return decision_trials(setting, *exact_learner(setting), check_uniform_decision)
