"""Claim 9.2: an honest Merlin convinces Arthur of a member."""

from fractions import Fraction

import numpy as np

from lemmacheck import Claim, Distribution, Trials, by_profile, expect, observe, part, premise
from lemmacheck.impl import uniform as impl
from lemmacheck.impl.bits import Bits, Function, Points, to_numbers
from lemmacheck.impl.cert import index_bits
from lemmacheck.impl.code import code_for
from lemmacheck.impl.pac import zero
from lemmacheck.properties.generators.bitstrings import all_points, random_bits
from lemmacheck.properties.generators.common_checks import (
    OVERFLOW_SCOPE,
    OVERFLOW_WIDTHS,
    require_every_bit_varies,
)
from lemmacheck.properties.generators.fakes import constant_learner
from lemmacheck.properties.generators.pac_trials import trials_with_power
from lemmacheck.properties.generators.solved_instances import SolvedInstance, table_instance
from lemmacheck.properties.uniform.protocol import uniform_arthur, with_errors
from lemmacheck.spec import uniform as spec
from lemmacheck.spec.language import strings
from lemmacheck.spec.pac import DELTA, sparse_sample_size

draw_coins = part(impl.draw_coins)


claim = Claim(
    "uniform.completeness",
    "With a learner for error ε*/100, one run accepts z ∈ L with probability ≥ 0.66, and two with ≥ 0.8844",
    source="Claim 9.2",
    lemmas=[spec.required_error, spec.completeness],
    roles=[uniform_arthur, draw_coins],
)


@claim.exhaustive(
    lambda: [{"n": 8, "bad": [0]}, {"n": 8, "bad": [255]}, {"n": 10, "bad": [*range(7)]}][
        : by_profile(1, 3, 3)
    ],
    scope="every x; a learner that fails, or spoils all the x it may",
)
def the_worst_learner_suffices(n: int, bad: list[int]) -> Trials:
    solved = SolvedInstance(table_instance(1, 1, n=n))
    code, target = solved.code, impl.unif_concept(solved.certificate, solved.code)
    errors_at = [code.radius + 1 if x in bad else 0 for x in range(1 << n)]
    premise(Fraction(sum(errors_at), code.length << n) <= spec.required_error(code.radius, code.length))
    xs, learner = all_points(n), constant_learner(with_errors(target, errors_at, code))
    examples = impl.points_at(xs[:1], code)

    def accepts(rng: np.random.Generator) -> bool:
        if rng.random() < DELTA:  # the learner fails
            return False
        coins = impl.Coins(examples, xs[rng.integers(len(xs))])
        return uniform_arthur(solved.verifier, code, learner, coins, solved.codeword)

    observe(largest_n=n)
    return Trials(accepts, at_least=spec.completeness(runs=1))


_GIVES_UP = Fraction(3, 10)  # of the learner's δ = 1/3, so that Arthur only just keeps his promise


def _honest_cases() -> list[dict[str, int]]:
    cases = [(1, 1), (1, 2), (2, 1), (2, 2), (3, 1), (3, 2)]
    return [{"p": p, "runs": runs} for p, runs in cases[: by_profile(2, 3, 6)]]


@claim.statistical(
    _honest_cases,
    scope="n = 40; honest Merlin and the junta learner at ε*/200, made wrong at x = 0 and at an x it saw, "
    "and made to give up 3 times in 10",
)
def honest_merlin_convinces(p: int, runs: int) -> Trials:
    solved = SolvedInstance(table_instance(p, 1, n=40))
    code, width = solved.code, index_bits(solved.code)
    target = impl.unif_concept(solved.certificate, code)
    epsilon = spec.required_error(code.radius, code.length) / 2
    samples = sparse_sample_size(code.length, epsilon, DELTA - _GIVES_UP)
    observe(examples=samples)

    def learner(points: Points, labels: Bits) -> Function:
        junta, wrong_at = impl.junta_learner(code, points, labels), [0, *to_numbers(points[:1, width:])]
        return lambda queries: junta(queries) ^ np.isin(to_numbers(queries[:, width:]), wrong_at)

    def accepts(rng: np.random.Generator) -> bool:
        if rng.random() < _GIVES_UP:
            return False
        coins = draw_coins(40, samples, code, rng)
        return uniform_arthur(solved.verifier, code, learner, coins, target(coins.examples))

    return trials_with_power(
        lambda rng: not any(accepts(rng) for _ in range(runs)), 1 - spec.completeness(runs)
    )


@claim.statistical(scope="n = 2, N = 8, m = 2", roles=[draw_coins])
def the_coins_reach_every_point() -> Trials:
    def misses_one(rng: np.random.Generator) -> bool:
        examples = draw_coins(2, 800, code_for(1), rng).examples
        xs = {draw_coins(2, 2, code_for(1), rng).x.tobytes() for _ in range(80)}
        return set(to_numbers(examples).tolist()) != set(range(32)) or xs != {bytes(x) for x in all_points(2)}

    return trials_with_power(misses_one, 32 * (31 / 32) ** 800 + 4 * (3 / 4) ** 80)


@claim.exhaustive(
    lambda: [{"n": n, "samples": m} for n, m in [(2, 1), (1, 2), (3, 1)][: by_profile(1, 3, 3)]],
    scope=lambda: f"all coins, for N = 8, n ≤ {by_profile(2, 3, 3)} and m ≤ {by_profile(1, 2, 2)}",
    roles=[draw_coins],
)
def the_coins_are_uniform_and_independent(n: int, samples: int) -> Distribution:
    code = code_for(1)
    tosses = samples * (index_bits(code) + n) + n

    def all_bits(rng: np.random.Generator) -> list[int]:
        coins = draw_coins(n, samples, code, rng)
        return [*coins.examples.ravel().tolist(), *coins.x.tolist()]

    return Distribution(all_bits, equals=dict.fromkeys(strings(tosses), Fraction(1, 2**tosses)))


@claim.search(
    [{"n": n} for n in OVERFLOW_WIDTHS],
    scope=f"each bit of the coins, n = {OVERFLOW_SCOPE}",
    roles=[draw_coins],
)
def the_coins_are_as_wide_as_a_point(n: int) -> None:
    rng = np.random.default_rng(n)
    draws = [draw_coins(n, 2, code_for(33), rng) for _ in range(128)]
    require_every_bit_varies(np.array([np.append(coins.examples, coins.x) for coins in draws]))


@claim.search(
    [{"n": n} for n in OVERFLOW_WIDTHS], scope=f"a hypothesis that is right at one x, n = {OVERFLOW_SCOPE}"
)
def arthur_reads_the_word_at_his_x(n: int) -> None:
    """The learner overwrites its examples, which the decider needs for the next proof."""
    solved, rng = SolvedInstance(table_instance(3, 5, n=n)), np.random.default_rng(n)
    code, target = solved.code, impl.unif_concept(solved.certificate, solved.code)
    coins = draw_coins(n, 3, code, rng)
    examples, x, proof = coins.examples.copy(), coins.x.copy(), random_bits(rng, 3)

    def learner(points: Points, labels: Bits) -> Function:
        is_merlins = np.array_equal(points, examples) and np.array_equal(labels, proof)
        points ^= 1
        return (lambda queries: target(queries) & (queries[:, -n:] == x).all(axis=1)) if is_merlins else zero

    expect("answer", got=uniform_arthur(solved.verifier, code, learner, coins, proof), expected=True)
    expect("coins, afterwards", got=list(coins), expected=[examples, x])
