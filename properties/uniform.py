"""Claims about the concepts UnifCert_z and their learners."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import chain
from types import SimpleNamespace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Trials, Unknowns, by_profile, expect, observe, part, require
from lemmacheck.impl import lex
from lemmacheck.impl import uniform as impl
from lemmacheck.impl.bits import Bits, Code, Function, to_rows
from lemmacheck.impl.cert import index_bits
from lemmacheck.impl.code import code_for
from lemmacheck.impl.language import Language
from lemmacheck.properties.language import (
    Data,
    all_tables,
    as_bits,
    as_string,
    build_language,
    instances,
    spec_verifier,
    table_instances,
)
from lemmacheck.properties.pac import erm
from lemmacheck.properties.pac_cases import (
    DELTAS,
    EPSILONS,
    MEMBERS,
    NON_MEMBERS,
    SEEDS,
    Setting,
    just_above,
    learning_trials,
    members,
    sample_size,
    spread,
    table,
)
from lemmacheck.properties.protocol_soundness import wires
from lemmacheck.spec import uniform as spec
from lemmacheck.spec.dimension import vc_dimension
from lemmacheck.spec.language import String, first_certificate, strings
from lemmacheck.spec.pac import erm_sample_size, sparse_sample_size

unif_concept = part(impl.unif_concept)
unif_class = part(impl.unif_class)
junta_learner = part(impl.junta_learner)

definition = Claim(
    "uniform.definition",
    "UnifCert_z(i, x) = Enc(w*)_i if z ∈ L, and else 0: a junta on the l index bits",
    source="Def 9.1",
    lemmas=[spec.unif_cert],
    roles=[unif_concept],
)


@definition.proof(
    lambda: [{"n": 5, "p": 3, "width": width} for width in range(1, by_profile(4, 8, 10))],
    scope=lambda: f"every code, certificate and point; n = 5, N ≤ {by_profile(8, 128, 512)}",
)
def is_the_bit_at_the_index(unknown: Unknowns, n: int, p: int, width: int) -> Any:
    encode, certificate, x = unknown.function("Enc", 1 << width), unknown.bits("w", p), unknown.bits("x", n)
    code: Any = SimpleNamespace(length=1 << width, encode=lambda w: wires(encode(w)))
    points, codeword = wires([[*i, *x] for i in strings(width)]), tuple(encode(certificate))
    got = [*unif_concept(wires(certificate), code)(points), *unif_concept(None, code)(points).tolist()]
    return unknown.same(got, [spec.unif_cert(word, i) for word in (codeword, None) for i in strings(width)])


def _defined_labels(certificate: String | None, code: Code) -> String:
    """UnifCert_z at each index, by the definition."""
    codeword = None if certificate is None else as_string(code.encode(as_bits(certificate)))
    return tuple(spec.unif_cert(codeword, i) for i in strings(index_bits(code)))


def _random_xs(count: int, n: int, seed: int) -> Bits:
    return np.random.default_rng(seed).integers(2, size=(count, n), dtype=np.uint8)


@definition.search(
    {"instance": instances(), "seed": SEEDS},
    scope="all four languages, p ≤ 4; a table with p = 70",
    draws=(4, 60, 600),
    examples=[{"instance": it, "seed": 0} for it in (*MEMBERS, NON_MEMBERS[0], table(70, 2**52 + 1))],
)
def ignores_x(instance: Data, seed: int) -> None:
    setting = Setting(instance)
    points = impl.points_at(_random_xs(3, len(setting.z), seed), setting.code)
    labels = _defined_labels(
        None if setting.certificate is None else as_string(setting.certificate), setting.code
    )
    expect("labels", got=unif_concept(setting.certificate, setting.code)(points), expected=labels * 3)


def _small_tables() -> Iterator[dict[str, Data]]:
    shapes = by_profile([(1, 1)], *[[(1, 1), (1, 2), (2, 1)]] * 2)
    return ({"language": it} for it in chain.from_iterable(all_tables(n, p) for n, p in shapes))


def _small_scope() -> str:
    return f"every relation V(z, w) with n + p ≤ {by_profile(2, 3, 3)}"


_FULL = {"kind": "table", "n": 2, "p": 3, "accepted": [[1, 1], [2, 2], [2, 7], [3, 3]], "z": 1}


def _concepts(language: Language) -> list[Function]:
    search = partial(lex.first_certificate, language)
    return unif_class(language.instance_bits, search, code_for(language.certificate_bits))


def _truth_tables(language: Language) -> set[String]:
    n, code = language.instance_bits, code_for(language.certificate_bits)
    domain = impl.points_at(to_rows(np.arange(1 << n), n), code)
    return {as_string(concept(domain)) for concept in _concepts(language)}


dimension = Claim(
    "uniform.vc-dimension",
    "The class of the UnifCert_z has VC dimension at most n",
    source="§9.1",
    lemmas=[spec.dimension_is_small],
    roles=[unif_class],
)


@dimension.exhaustive(_small_tables, scope=_small_scope)
@dimension.search(
    {"language": table_instances(max_n=3, max_p=3)},
    scope="n ≤ 3, p ≤ 3",
    draws=(4, 40, 400),
    examples=[{"language": it} for it in (_FULL, table(3, 1, 2, 3, n=1))],
)
def shatters_at_most_n_points(language: Data) -> None:
    # Points that all concepts label alike are never shattered together, so one of each kind will do.
    columns = set(zip(*_truth_tables(build_language(language)), strict=True))
    found = vc_dimension(set(zip(*columns, strict=True)))
    observe(largest_dimension=found)
    require(
        spec.dimension_is_small(found, language["n"]),
        "too large a dimension",
        expected=language["n"],
        got=found,
    )


enumerable = Claim(
    "uniform.enumerable",
    "With the oracle, the seeds yield every concept UnifCert_z and nothing else",
    source="§9.1, Def 5.10",
    lemmas=[spec.unif_cert],
    roles=[unif_class],
)


@enumerable.exhaustive(_small_tables, scope=_small_scope, examples=[{"language": _FULL}])
def the_seeds_yield_the_class(language: Data) -> None:
    built, n, p = build_language(language), language["n"], language["p"]
    certificates = {first_certificate(spec_verifier(built), z, p) for z in strings(n)}
    expected = {_defined_labels(certificate, code_for(p)) * (1 << n) for certificate in certificates}
    expect("class", got=_truth_tables(built), expected=expected)


few_samples = Claim(
    "uniform.few-samples",
    "ERM learns UnifCert_z from ⌈(n ln 2 + ln 1/δ)/ε⌉ examples",
    source="§9.1",
    lemmas=[erm_sample_size],
    roles=[unif_class, erm, sample_size],
)


@few_samples.statistical(
    {"language": table_instances(max_n=3, max_p=3), "epsilon": EPSILONS, "delta": DELTAS},
    scope="n ≤ 3, p ≤ 3; mass just above ε where the first rival is wrong",
    draws=(1, 8, 60),
    examples=[{"language": _FULL | {"z": 3}, "epsilon": "1/10", "delta": "1/1000000"}],
)
def erm_learns_the_class(language: Data, epsilon: str, delta: str) -> Trials:
    setting, n = Setting(language), language["n"]
    concepts, target = _concepts(setting.language), impl.unif_concept(setting.certificate, setting.code)
    points = impl.points_at(_random_xs(2, n, 0), setting.code)
    wrong = max((concept(points) ^ target(points) for concept in concepts), key=np.any)
    distribution = spread(points, wrong, just_above(Fraction(epsilon)))
    learner = partial(erm, concepts)
    return learning_trials(learner, target, distribution, 1 << n, Fraction(epsilon), Fraction(delta))


many_samples = Claim(
    "uniform.many-samples",
    "The sparse learner on the index bits learns UnifCert_z from ⌈(N ln 2 + ln 1/δ)/ε⌉ examples",
    source="§9.1",
    lemmas=[sparse_sample_size],
    roles=[junta_learner, sample_size],
)


@many_samples.statistical(
    {"instance": members(least_certificate=1), "mass": st.sampled_from(["1/2", "9/25"]), "delta": DELTAS},
    scope="p ≤ 6, ε = 1/4, on 2,048 points, most of which no sample holds",
    draws=(1, 8, 60),
    examples=[{"instance": table(2, 3, n=16), "mass": "1/2", "delta": "1/1000000"}],
)
def learns_the_junta(instance: Data, mass: str, delta: str) -> Trials:
    setting = Setting(instance)
    code = setting.code
    target = impl.unif_concept(setting.certificate, code)
    points = impl.points_at(_random_xs(2048 // code.length, len(setting.z), 0), code)
    distribution = spread(points, target(points), Fraction(mass))
    learner = partial(junta_learner, code)
    return learning_trials(learner, target, distribution, 1 << code.length, Fraction(1, 4), Fraction(delta))
