"""Where the paper, read to the letter, is false. A claim holds while its witness refutes the wording."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

import numpy as np

from lemmacheck import Claim, Trials, by_profile, count, expect, observe, part, require
from lemmacheck.impl import cert, erratum, pac, uniform, universal
from lemmacheck.impl.bits import Bits, Function, Points, to_bits, to_rows
from lemmacheck.impl.code import code_for
from lemmacheck.impl.language import Instance, table_language
from lemmacheck.impl.lex import LexOracle, first_certificate
from lemmacheck.spec import erratum as printed
from lemmacheck.spec.language import strings
from lemmacheck.spec.pac import few_sample_failure, few_sample_size

cert_concept = part(cert.cert_concept)
search_then_verify = part(erratum.search_then_verify)
erm = part(pac.erm)
uniform_arthur, uniform_decide = part(uniform.uniform_arthur), part(uniform.uniform_decide)
padded_instance = part(universal.padded_instance)

DELTA = Fraction(1, 3)  # Def 5.1

dimension_zero = Claim(
    "erratum.dimension-zero",
    "With no member, or only all-zero codewords, the class has dimension 0 and not 1",
    source="Claims 6.2, 9.4",
    lemmas=[printed.some_dimension_is_one],
    roles=[cert_concept],
)


@dimension_zero.exhaustive(
    [{"n": n, "p": p, "members": m} for n, p in product((1, 2), (1, 3)) for m in range(2**n + 1)],
    scope="n ≤ 2, p = 1 or 3, any number of members whose first certificate is 0…0",
)
def class_of_one_concept(n: int, p: int, members: int) -> None:
    code = code_for(p)
    points = to_rows(range(code.length << n), n + cert.index_bits(code))

    def class_of(accepted: list[tuple[int, int]]) -> set[tuple[int, ...]]:
        language = table_language(n, p, accepted)
        concepts = (cert_concept(z, first_certificate(language, z), code) for z in to_rows(range(2**n), n))
        return {tuple(concept(points).tolist()) for concept in concepts}

    concepts = class_of([(z, w) for z in range(members) for w in (0, 1)])
    require(not printed.some_dimension_is_one(concepts), "the printed claim is true here", got=concepts)
    require(printed.some_dimension_is_one(class_of([(0, 1)])), "a nonzero codeword does not repair it")


oracle_calls = Claim(
    "erratum.oracle-calls",
    "p calls to Lex(V) cannot also detect a non-member; p calls and one run of V can",
    source="proof of Claim 6.3",
    lemmas=[printed.p_calls_suffice, printed.fewest_lex_calls],
    roles=[search_then_verify],
)


def certificate_lengths() -> list[dict[str, int]]:
    return [{"p": p} for p in range(1, by_profile(4, 6, 8) + 1)]


def lengths_in_words() -> str:
    return f"p ≤ {len(certificate_lengths())}"


@oracle_calls.exhaustive(certificate_lengths, scope=lambda: f"every search, {lengths_in_words()}", roles=[])
def p_calls_miss_a_non_member(p: int) -> None:
    require(not printed.p_calls_suffice(p), "some search needs only p calls")
    language = table_language(1, p, [(1, 2**p - 1)])
    outsider, member = (erratum.search_in_p_calls(LexOracle(language, z), p) for z in to_rows([0, 1], 1))
    expect("result for the member whose only certificate is 1…1", got=member, expected=[1] * p)
    expect("result for a non-member, which should look the same", got=outsider, expected=member)


@oracle_calls.exhaustive(certificate_lengths, scope=lambda: f"all 2^p + 1 outcomes, {lengths_in_words()}")
def one_run_of_the_verifier_repairs_it(p: int) -> None:
    for first in [*range(2**p), None]:
        found, asked, verified = search_and_count(p, first)
        expect("first certificate", got=found, expected=None if first is None else to_bits(first, p))
        count("oracle calls", asked, at_most=p)
        count("verifier runs", verified, at_most=1)


def search_and_count(p: int, first: int | None) -> tuple[Bits | None, int, int]:
    language, z = table_language(1, p, [] if first is None else [(0, first)]), to_bits(0, 1)
    lex, calls = LexOracle(language, z), []

    def oracle(k: int) -> bool:
        calls.append("oracle")
        return lex(k)

    def verifier(w: Bits) -> bool:
        calls.append("verifier")
        return language.accepts(z, w)

    return search_then_verify(oracle, verifier, p), calls.count("oracle"), calls.count("verifier")


erm_lower_bound = Claim(
    "erratum.erm-lower-bound",
    "On K singletons and zero, the ERM that prefers zero needs ⌈ln(1/δ)/ε⌉ examples for every K",
    source="Fact 5.4",
    lemmas=[printed.meets_erm_lower_bound, few_sample_size, few_sample_failure],
    roles=[erm],
)


def erm_fails(singletons: int, distribution: pac.Distribution, sample: Points, epsilon: Fraction) -> bool:
    """The target is the first singleton; by symmetry the others fare the same."""
    concepts = erratum.zero_and_singletons(singletons)
    return pac.error(erm(concepts, sample, concepts[1](sample)), concepts[1], distribution) > epsilon


def sizes_and_constants() -> Iterator[dict[str, Any]]:
    for singletons, constant in [(7, "1"), (31, "1/2"), (127, "1/3"), (511, "1/4")][: by_profile(2, 4, 4)]:
        for weights in ([51, 25, 24], [50, 1, 49], [1, 0, 99]):
            yield {"singletons": singletons, "constant": constant, "weights": weights}


@erm_lower_bound.exhaustive(
    sizes_and_constants, scope=lambda: f"every sample of 3 points, ε = 1/2, K ≤ {by_profile(31, 511, 511)}"
)
def fewer_examples_than_the_bound_suffice(singletons: int, constant: str, weights: list[int]) -> None:
    epsilon = Fraction(1, 2)
    m, masses = few_sample_size(epsilon, DELTA), [Fraction(weight, sum(weights)) for weight in weights]
    points = to_rows([0, 1, singletons - 1], singletons.bit_length())
    distribution = pac.Distribution(points, np.array(weights))
    failure = sum(
        prod(masses[i] for i in sample)
        for sample in product(range(len(points)), repeat=m)
        if erm_fails(singletons, distribution, points[list(sample)], epsilon)
    )
    expect("chance of failure", got=failure, expected=few_sample_failure(masses[0], epsilon, m))
    require(failure <= DELTA, "the examples do not suffice", expected=DELTA, got=failure)
    below = not printed.meets_erm_lower_bound(m, singletons + 1, epsilon, Fraction(constant))
    require(below, "the printed bound is met with this constant", got=m)


@erm_lower_bound.statistical(
    lambda: [{"singletons": singletons} for singletons in by_profile([16], [16, 128], [16, 128, 1024])],
    scope="ε = 1/10, δ = 1/100, mass just above ε on the target and the rest spread evenly",
)
def examples_do_not_grow_with_the_class(singletons: int) -> Trials:
    epsilon, delta = Fraction(1, 10), Fraction(1, 100)
    m = few_sample_size(epsilon, delta)
    weights = np.array([singletons] + [9] * (singletons - 1))
    distribution = pac.Distribution(to_rows(range(singletons), singletons.bit_length()), weights)
    observe(examples=m, concepts=singletons + 1)
    return Trials(
        lambda rng: erm_fails(singletons, distribution, distribution.draw(m, rng), epsilon),
        at_most=float(delta),
        runs=by_profile(40, 150, 600),
    )


uniform_completeness = Claim(
    "erratum.uniform-completeness",
    "With a learner that just meets Def 5.1, one run accepts a member less than 2/3 of the time",
    source="proof of Claim 9.2",
    lemmas=[printed.is_complete],
    roles=[uniform_arthur, uniform_decide],
)


@uniform_completeness.exhaustive(
    lambda: [{"n": by_profile(9, 10, 10)}], scope=lambda: f"all coins, n = {by_profile(9, 10, 10)}, p = 1"
)
def one_run_falls_short(n: int) -> None:
    """Every z has the one certificate 1. So the class is one concept, and the learner needs no example."""
    code, no_examples, no_labels = code_for(1), np.zeros((0, n), np.uint8), np.zeros(0, np.uint8)
    target, xs = uniform.unif_concept(to_bits(1, 1), code), to_rows(range(2**n), n)
    hypotheses = erratum.barely_good_hypotheses(target, code)
    everywhere = pac.uniform_on(to_rows(range(code.length << n), cert.index_bits(code) + n))
    good = [pac.error(h, target, everywhere) <= Fraction(code.radius, 100 * code.length) for h in hypotheses]
    expect("chance that the error is at most ε*/100", got=Fraction(sum(good), len(good)), expected=1 - DELTA)

    def accepted(hypothesis: Function) -> int:
        coins = (uniform.Coins(no_examples, x) for x in xs)
        return sum(uniform_arthur(is_one, code, lambda *_: hypothesis, drawn, no_labels) for drawn in coins)

    accepting = {hypothesis: accepted(hypothesis) for hypothesis in hypotheses[:2]}
    acceptance = Fraction(sum(map(accepting.__getitem__, hypotheses)), len(hypotheses) * len(xs))
    observe(acceptance=str(acceptance))
    expect("chance of acceptance", got=acceptance, expected=(1 - DELTA) * (1 - Fraction(1, 2**n)))
    require(not printed.is_complete(acceptance, runs=1), "one run is enough here", got=acceptance)
    runs = runs_of_the_decider(n)
    require(printed.is_complete(acceptance, runs), "the decider makes too few runs", expected=2, got=runs)


def is_one(certificate: Bits) -> bool:
    return bool(certificate.all())


def runs_of_the_decider(n: int) -> int:
    samples = []

    def failing_learner(points: Points, labels: Bits) -> Function:
        samples.append(points)
        return pac.zero

    uniform_decide(n, is_one, code_for(1), failing_learner, 0, np.random.default_rng(0))
    return len(samples)


universal_clock = Claim(
    "erratum.universal-clock",
    "x ↦ ⟨V, x⟩ loses the members of a machine that needs 2p + 1 steps, unless x is padded",
    source="§8",
    lemmas=[printed.reduces_without_padding],
    roles=[padded_instance],
)


@universal_clock.exhaustive(
    lambda: [{"x": x} for n in range(1, by_profile(2, 4, 5) + 1) for x in strings(n)],
    scope=lambda: f"p(n) = n, every x of at most {by_profile(2, 4, 5)} bits",
)
def clock_runs_out(x: list[int]) -> None:
    machine, steps, member = erratum.round_trip_machine(), 2 * len(x) + 1, x[0] == 1
    refuted = not printed.reduces_without_padding(machine.rules, x, steps)
    expect("verdict on whether x refutes the printed map", got=refuted, expected=member)
    require(not is_member(universal.universal_instance(machine, x)), "the unpadded image is in L*")
    expect(
        "membership of the padded image", got=is_member(padded_instance(machine, x, steps)), expected=member
    )


def is_member(instance: Instance) -> bool:
    return instance.language.scan(instance.z).certificate is not None
