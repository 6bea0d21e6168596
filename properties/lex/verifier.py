"""Prop 6.6: Lex(V) has a verifier."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from hypothesis import strategies as st

from lemmacheck import Claim, Unknowns, by_profile, expect, part
from lemmacheck.impl.bits import to_bits, to_number
from lemmacheck.impl.language import Language
from lemmacheck.impl.lex import LexLanguage
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.impl.wires import Wire, Wires
from lemmacheck.properties.generators.bitstrings import as_string
from lemmacheck.properties.generators.common_checks import OVERFLOW_SCOPE, OVERFLOW_WIDTHS
from lemmacheck.properties.generators.languages import (
    Data,
    build_instance,
    cached_first_certificate,
    file_instances,
    instances,
    observe_instance,
    spec_verifier,
)
from lemmacheck.spec import lex as spec
from lemmacheck.spec.language import rank

verifier_on_wires = part(LexLanguage.verifier)

claim = Claim(
    "lex.verifier",
    "V_lex((z, k), w) holds iff V(z, w) holds and rank(w) ≤ k",
    source="Def 6.5, Prop 6.6",
    lemmas=[spec.lex_verifier, rank],
    roles=[verifier_on_wires],
)


@dataclass(frozen=True)
class _AnyLanguage(Language):
    relation: Callable[[Wires], Wires]
    instance_bits: int = 1
    certificate_bits: int = 1

    def verifier(self, z: Wires, w: Wires) -> Wire:
        return self.relation([*z, *w])[0]


def _rank_of(unknown: Unknowns, name: str, bits: Wires) -> Wire:
    """The definition of the rank, on integers that are tied to the bits."""
    digits = tuple(unknown.integer(f"{name}{place}") for place in range(len(bits)))
    for bit, digit in zip(bits, digits, strict=True):
        unknown.assume(unknown.all([bit, digit == 1]) | unknown.all([bit ^ 1, digit == 0]))
    return rank(digits)


def _proved_lengths() -> list[int]:
    return by_profile(quick=[1, 4], ci=[1, 2, 5, 10], deep=[1, 2, 5, 10, 14])


@claim.proof(
    lambda: [{"n": 3, "p": p} for p in _proved_lengths()],
    scope=lambda: f"every verifier, z, k and w, at n = 3 and p = {', '.join(map(str, _proved_lengths()))}",
)
def every_verifier(unknown: Unknowns, n: int, p: int) -> Wire:
    base = _AnyLanguage(unknown.function("V", 1), n, p)
    z, k, w = unknown.bits("z", n), unknown.bits("k", p), unknown.bits("w", p)
    accepted = unknown.all([base.verifier(z, w), _rank_of(unknown, "w", w) <= _rank_of(unknown, "k", k)])
    return ~(verifier_on_wires(LexLanguage(base), z + k, w) ^ accepted) & 1


def _ranks_around_the_first(source: Formula | Graph) -> Iterator[Data]:
    for case in file_instances(source):
        first = cached_first_certificate(build_instance(case["instance"]))
        yield case | {"ranks": [0 if first is None else to_number(first) + step for step in (-1, 0, 1)]}


_RANKS = st.lists(st.integers(0, 31), min_size=1, max_size=3)


@claim.search(
    {"instance": instances(max_p=5), "ranks": _RANKS}, scope="drawn instances", draws=(10, 100, 1000)
)
@claim.search(_ranks_around_the_first, instance=Formula | Graph, scope="this instance: k and w around w*")
def given_ranks(instance: Data, ranks: list[int]) -> None:
    built = build_instance(instance)
    language, z, p = LexLanguage(built.language), as_string(built.z), built.language.certificate_bits
    expect("n and p", got=(language.instance_bits, language.certificate_bits), expected=(len(z) + p, p))
    given = [as_string(to_bits(number % 2**p, p)) for number in ranks]
    for k, w in ((k, w) for k in given for w in given):
        expected = spec.lex_verifier(spec_verifier(built.language), z, rank(k), w)
        expect(
            f"verdict on k = {k}, w = {w}", got=verifier_on_wires(language, z + k, w) & 1, expected=expected
        )
    observe_instance(instance)


@claim.search(
    [{"p": p} for p in OVERFLOW_WIDTHS], scope=f"k and w that differ in one bit, p = {OVERFLOW_SCOPE}"
)
def long_certificates(p: int) -> None:
    language, k = LexLanguage(_AnyLanguage(lambda bits: [1], 1, p)), as_string(to_bits(2**p // 3, p))
    for place in range(p):
        w = (*k[:place], 1 - k[place], *k[place + 1 :])
        expected = spec.lex_verifier(lambda z, w: True, (0,), rank(k), w)
        expect(f"verdict on w = {w}", got=verifier_on_wires(language, (0, *k), w) & 1, expected=expected)
