"""Claim 6.3: binary search needs few calls to the oracle."""

from collections.abc import Iterator
from dataclasses import dataclass

from lemmacheck import Claim, Unknowns, by_profile, count, expect, part, require
from lemmacheck.impl import lex
from lemmacheck.impl.bits import to_number
from lemmacheck.impl.lex import Oracle, Ranks
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.properties.generators.bitstrings import as_string
from lemmacheck.properties.generators.common_checks import OVERFLOW_WIDTHS
from lemmacheck.properties.generators.languages import (
    Data,
    build_instance,
    cached_first_certificate,
    file_instances,
)
from lemmacheck.spec import lex as spec
from lemmacheck.spec.language import rank

binary_search, first_rank = part(lex.binary_search), part(lex.first_rank)
all_ranks, halved, only_rank = part(lex.all_ranks), part(lex.halved), part(lex.only_rank)


claim = Claim(
    "lex.oracle-calls",
    "Binary search finds the first certificate, or that there is none, in at most p + 1 calls to Lex(V)",
    source="Claim 6.3",
    lemmas=[spec.oracle_calls_allowed, spec.few_oracle_calls, spec.search_is_on_track],
    roles=[binary_search],
)


def _search_and_count(oracle: Oracle, p: int, first: int | None) -> None:
    asked: list[int] = []
    allowed = spec.oracle_calls_allowed(p)

    def counted(k: int) -> bool:
        asked.append(k)
        require(0 <= k < 2**p, "the search asks about a k that is not p bits", got=k)
        require(
            spec.few_oracle_calls(len(asked), p), "too many oracle calls", expected=allowed, got=len(asked)
        )
        return oracle(k)

    found = binary_search(counted, p)
    expect("rank", got=None if found is None else rank(as_string(found)), expected=first)
    count("oracle calls", len(asked), at_most=allowed)


def _all_outcomes() -> Iterator[Data]:
    return (
        {"p": p, "first": first} for p in range(1, by_profile(4, 7, 11) + 1) for first in (None, *range(2**p))
    )


@claim.exhaustive(
    _all_outcomes, scope=lambda: f"every first certificate, and none, for p ≤ {by_profile(4, 7, 11)}"
)
@claim.search(
    [
        {"p": p, "first": first}
        for p in (*OVERFLOW_WIDTHS, 54, 257)
        for first in (None, 0, 2**p // 3, 2**p - 1)
    ],
    scope="four outcomes at each of 7 lengths, up to p = 257",
)
def given_outcome(p: int, first: int | None) -> None:
    """The answers of Lex(V) depend on z and V only through the first certificate."""
    _search_and_count(lambda k: first is not None and first <= k, p, first)


@claim.search(file_instances, instance=Formula | Graph, scope="this instance")
def real_oracle(instance: Data) -> None:
    built = build_instance(instance)
    first = cached_first_certificate(built)
    ask = lex.LexOracle(built.language, built.z)
    _search_and_count(ask, built.language.certificate_bits, None if first is None else to_number(first))


@dataclass
class _Search:
    """A search at any p, after so many calls. `first` is the rank of w*, or None for a non-member."""

    p: int
    first: int | None
    calls: int

    def oracle(self, k: int) -> bool:
        """Def 6.5."""
        self.calls += 1
        return self.first is not None and self.first <= k

    def is_on_track(self, ranks: Ranks, candidates: int, halvings: int) -> bool:
        """The invariant. `candidates` stands for 2^halvings, and each halving to come costs a call."""
        return (
            self.first is not None
            and spec.search_is_on_track(self.first, *ranks, candidates)
            and spec.few_oracle_calls(self.calls + halvings, self.p)
        )


def _search_in_progress(unknown: Unknowns, candidates: int, halvings: int) -> tuple[_Search, Ranks]:
    search = _Search(unknown.integer("p", 0), unknown.integer("rank of w*"), unknown.integer("calls", 0))
    ranks = Ranks(unknown.integer("low"), unknown.integer("high"))
    unknown.assume(search.is_on_track(ranks, candidates, halvings))
    return search, ranks


@claim.proof(scope="base: the first call sets up the invariant, or finds a non-member", roles=[all_ranks])
def the_search_starts_on_track(unknown: Unknowns) -> bool:
    p, certificates = unknown.integer("p", 0), unknown.integer("2^p", 1)
    first = unknown.integer("rank of w*", 0)
    unknown.assume(first < certificates)
    search = _Search(p, first if unknown.boolean("is a member") else None, calls=0)
    ranks = all_ranks(search.oracle, certificates)
    if ranks is None:
        return search.first is None and spec.few_oracle_calls(search.calls, p)
    return search.is_on_track(ranks, certificates, halvings=p)


@claim.proof(scope="step: one call halves the ranks, and keeps that of w*", roles=[halved, only_rank])
def each_step_keeps_it_on_track(unknown: Unknowns) -> bool:
    half, halvings = unknown.integer("half the ranks", 1), unknown.integer("halvings", 1)
    search, ranks = _search_in_progress(unknown, 2 * half, halvings)
    return only_rank(ranks) is None and search.is_on_track(halved(search.oracle, ranks), half, halvings - 1)


@claim.proof(scope="exit: the last rank is that of w*, after at most p + 1 calls", roles=[only_rank])
def the_search_ends_at_the_first(unknown: Unknowns) -> bool:
    search, ranks = _search_in_progress(unknown, candidates=1, halvings=0)
    return only_rank(ranks) == search.first and spec.few_oracle_calls(search.calls, search.p)


@claim.proof(scope="the shipped loop, for every p and every first certificate or none", roles=[first_rank])
def the_whole_search_finds_the_first(unknown: Unknowns) -> bool:
    p, first = unknown.integer("p", 0), unknown.integer("rank of w*", 0)
    unknown.assume(first < 2**p)
    search = _Search(p, first if unknown.boolean("is a member") else None, calls=0)

    def is_on_track(ranks: Ranks) -> bool:
        halvings = p + 1 - search.calls
        return halvings >= 0 and search.is_on_track(ranks, 2**halvings, halvings)

    unknown.invariant(lex.first_rank, is_on_track, decreases=lambda ranks: ranks.high - ranks.low)
    return first_rank(search.oracle, p) == search.first and spec.few_oracle_calls(search.calls, p)
