"""The claims about Lex(V): its verifier, its oracle, and the calls that binary search makes to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from hypothesis import strategies as st

from lemmacheck import Claim, Unknowns, by_profile, count, expect, part, require
from lemmacheck.impl import lex
from lemmacheck.impl.bits import to_bits, to_number
from lemmacheck.impl.colouring import Graph
from lemmacheck.impl.language import Language
from lemmacheck.impl.lex import LexLanguage, Oracle
from lemmacheck.impl.sat import Formula
from lemmacheck.impl.wires import Wire, Wires
from lemmacheck.properties.language import (
    Data,
    as_string,
    build_instance,
    first_of,
    instances,
    real_cases,
    spec_verifier,
)
from lemmacheck.spec import lex as spec
from lemmacheck.spec.language import rank

verifier_on_wires = part(LexLanguage.verifier)
lex_oracle = part(lex.LexOracle)
binary_search = part(lex.binary_search)

verifier = Claim(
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
        unknown.assume(unknown.all([bit, digit == 1]) | unknown.all([~bit, digit == 0]))
    return rank(digits)


@verifier.proof(
    lambda: [{"n": 3, "p": p} for p in by_profile([1, 4], [1, 2, 5, 10], [1, 2, 5, 10, 14])],
    scope=lambda: f"every verifier, z, k and w, at n = 3 and p up to {by_profile(4, 10, 14)}",
)
def every_verifier(unknown: Unknowns, n: int, p: int) -> Wire:
    base = _AnyLanguage(unknown.function("V", 1), n, p)
    z, k, w = unknown.bits("z", n), unknown.bits("k", p), unknown.bits("w", p)
    accepted = unknown.all([base.verifier(z, w), _rank_of(unknown, "w", w) <= _rank_of(unknown, "k", k)])
    return ~(verifier_on_wires(LexLanguage(base), z + k, w) ^ accepted)


def _ranks_around_the_first(source: Formula | Graph) -> Iterator[Data]:
    for case in real_cases(source):
        first = first_of(build_instance(case["instance"]))
        yield case | {"ranks": [0 if first is None else to_number(first) + step for step in (-1, 0, 1)]}


_RANKS = st.lists(st.integers(0, 31), min_size=1, max_size=3)


@verifier.search(
    {"instance": instances(max_p=5), "ranks": _RANKS}, scope="all four kinds, p ≤ 5", draws=(10, 100, 1000)
)
@verifier.search(_ranks_around_the_first, instance=Formula | Graph, scope="this instance: k and w around w*")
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


oracle = Claim(
    "lex.oracle",
    "The oracle derived from any verifier decides Lex(V), whatever it was asked before",
    source="Def 6.5, Def 5.9",
    lemmas=[spec.in_lex],
    roles=[lex_oracle],
)


@oracle.search(
    {"instance": instances(max_p=4), "questions": st.lists(st.integers(0, 17), min_size=1, max_size=6)},
    scope="all four kinds, p ≤ 4",
    draws=(15, 150, 1500),
    examples=[
        {"instance": {"kind": "table", "n": 1, "p": 4, "accepted": accepted, "z": 0}, "questions": questions}
        for accepted in ([], [[0, 0]], [[0, 11], [0, 12]], [[0, 15]])
        for questions in (list(range(18)), list(range(17, -1, -1)), [2, 12, 10, 11, 16])
    ],
)
def any_questions(instance: Data, questions: list[int]) -> None:
    built = build_instance(instance)
    ask, verifier = lex_oracle(built.language, built.z), cache(spec_verifier(built.language))
    expected = [
        spec.in_lex(verifier, as_string(built.z), k, built.language.certificate_bits) for k in questions
    ]
    expect("answers", got=[ask(k) for k in questions], expected=expected)


calls = Claim(
    "lex.oracle-calls",
    "Binary search finds the first certificate, or that there is none, in at most p + 1 calls to Lex(V)",
    source="Claim 6.3",
    lemmas=[spec.few_oracle_calls],
    roles=[binary_search],
)


def _search_and_count(oracle: Oracle, p: int, first: int | None) -> None:
    asked: list[int] = []

    def counted(k: int) -> bool:
        asked.append(k)
        require(0 <= k < 2**p, "the search asks about a k that is not p bits", got=k)
        require(spec.few_oracle_calls(len(asked), p), "too many oracle calls", expected=p + 1, got=len(asked))
        return oracle(k)

    found = binary_search(counted, p)
    expect("rank", got=None if found is None else rank(as_string(found)), expected=first)
    count("oracle calls", len(asked), at_most=p + 1)


def _all_outcomes() -> Iterator[Data]:
    return (
        {"p": p, "first": first} for p in range(1, by_profile(4, 7, 11) + 1) for first in (None, *range(2**p))
    )


@calls.exhaustive(
    _all_outcomes, scope=lambda: f"every first certificate, and none, for p ≤ {by_profile(4, 7, 11)}"
)
@calls.search(
    [{"p": p, "first": first} for p in (33, 54, 65, 257) for first in (None, 0, 2**p // 3, 2**p - 1)],
    scope="p up to 257",
)
def given_outcome(p: int, first: int | None) -> None:
    """The answers of Lex(V) depend on z and V only through the first certificate."""
    _search_and_count(lambda k: first is not None and first <= k, p, first)


@calls.search(real_cases, instance=Formula | Graph, scope="this instance")
def real_oracle(instance: Data) -> None:
    built = build_instance(instance)
    first = first_of(built)
    ask = lex.LexOracle(built.language, built.z)
    _search_and_count(ask, built.language.certificate_bits, None if first is None else to_number(first))
