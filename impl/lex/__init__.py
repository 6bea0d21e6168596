"""Lex(V) (Def 6.5): its verifier, an oracle for it, and the search for first certificates (Claim 6.3).

The oracle is a SAT solver (`solver.py`) on the clauses of the verifier's circuit (`clauses.py`). Binary
search on the rank then finds the first certificate in p + 1 calls. The problem is NP-hard, so the oracle
raises `InputError` after `MAX_CONFLICTS` conflicts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from lemmacheck.errors import InputError
from lemmacheck.impl.bits import Bits, to_bits, to_number
from lemmacheck.impl.language import Language
from lemmacheck.impl.lex.clauses import clauses_of
from lemmacheck.impl.lex.solver import IN_ORDER, REFUTING, Solver
from lemmacheck.impl.verifier.sat import Formula, sat_instance
from lemmacheck.impl.wires import Wire, Wires, at_most

Oracle: TypeAlias = Callable[[int], bool]  # for one z: whether (z, k) is in Lex(V)
Watcher: TypeAlias = Callable[[int, int], None]  # is told the bits settled and the conflicts met so far

MAX_CONFLICTS = 10_000_000
_CONFLICTS_PER_TURN = 20_000


@dataclass(frozen=True)
class LexLanguage(Language):
    """Prop 6.6: an instance is z and then the p bits of k; a certificate is one of z with rank at most k."""

    base: Language

    @property
    def instance_bits(self) -> int:
        return self.base.instance_bits + self.base.certificate_bits

    @property
    def certificate_bits(self) -> int:
        return self.base.certificate_bits

    def verifier(self, z: Wires, w: Wires) -> Wire:
        return at_most(w, z[-len(w) :]) & self.base.verifier(z[: -len(w)], w)


class LexOracle:
    """Decides (z, k) ∈ Lex(V) for one z and any k, by CaDiCaL on the circuit of V(z, ·).

    The answer is yes iff rank(w*) ≤ k. So the oracle keeps the range of ranks in which w* can still lie, asks
    the solver only about that range, and fixes for good the bits on which both its ends agree.
    The solver searches in order until it has met p conflicts. Then one that is set for refuting takes over.
    """

    def __init__(
        self, language: Language, z: Bits, max_conflicts: int = MAX_CONFLICTS, watch: Watcher | None = None
    ) -> None:
        self._p, self._max_conflicts, self._watch = language.certificate_bits, max_conflicts, watch
        self._lowest, self._highest = 0, 1 << self._p  # 2^p stands for "not a member"
        self._settled = self._conflicts = 0
        self._circuit = language.circuit(z)
        self._solver, self._in_order = Solver(IN_ORDER, clauses_of(self._circuit)), True

    def __call__(self, k: int) -> bool:
        k = min(k, (1 << self._p) - 1)
        while self._lowest <= k < self._highest:
            # The longest run of ranks, from the lowest to at most k, that is all strings with some prefix.
            longest = 1 << ((k - self._lowest + 1).bit_length() - 1)
            run = min(longest, self._lowest & -self._lowest or longest)
            if self._solve(self._literals(self._settled, self._p + 1 - run.bit_length())):
                self._highest = self._rank_of_model()
            else:
                self._lowest += run
            agreed = self._literals(self._settled, self._p - (self._lowest ^ self._highest).bit_length())
            self._solver.fix(agreed)
            self._settled += len(agreed)
        return self._highest <= k

    def _literals(self, start: int, stop: int) -> list[int]:
        """These bits of the lowest rank."""
        variables = range(start + 1, stop + 1)
        mask = (1 << len(variables)) - 1
        bits = to_bits(self._lowest >> (self._p - stop) & mask, len(variables))
        return [variable if bit else -variable for variable, bit in zip(variables, bits, strict=True)]

    def _rank_of_model(self) -> int:
        signs = np.array(self._solver.model()[: self._p]) > 0
        return to_number(signs.astype(np.uint8)) << (self._p - len(signs))

    def _solve(self, assumptions: list[int]) -> bool:
        """In turns, between which Python handles signals and shows progress."""
        while self._conflicts < self._max_conflicts:
            if self._watch:
                self._watch(self._settled, self._conflicts)
            if self._in_order and self._conflicts >= self._p:
                self._solver, self._in_order = Solver(REFUTING, clauses_of(self._circuit)), False
                self._solver.fix(self._literals(0, self._settled))
            limit = min(self._p, self._max_conflicts) if self._in_order else self._max_conflicts
            turn = min(_CONFLICTS_PER_TURN, limit - self._conflicts)
            answer, conflicts = self._solver.solve(assumptions, turn)
            self._conflicts += conflicts
            if answer is not None:
                return answer
        known = "membership is still open" if self._highest >> self._p else "the instance is a member"
        raise InputError(
            f"the solver reached the limit of {self._max_conflicts:,} conflicts: {known}, "
            f"and {self._settled} of the {self._p} bits of the first certificate are settled"
        )


class Ranks(NamedTuple):
    """The rank of w* lies between these two, both included."""

    low: int
    high: int


def all_ranks(oracle: Oracle, certificates: int) -> Ranks | None:
    """The start of the search: None for a non-member."""
    return Ranks(0, certificates - 1) if oracle(certificates - 1) else None


def halved(oracle: Oracle, ranks: Ranks) -> Ranks:
    """A step of the search."""
    middle = (ranks.low + ranks.high) // 2
    return Ranks(ranks.low, middle) if oracle(middle) else Ranks(middle + 1, ranks.high)


def only_rank(ranks: Ranks) -> int | None:
    """The end of the search: None while several ranks are left."""
    return ranks.low if ranks.low == ranks.high else None


def first_rank(oracle: Oracle, certificate_bits: int) -> int | None:
    """Claim 6.3: one call to learn whether there is a certificate, then one for each bit of the first."""
    ranks = all_ranks(oracle, 1 << certificate_bits)
    if ranks is None:
        return None
    while (first := only_rank(ranks)) is None:
        ranks = halved(oracle, ranks)
    return first


def binary_search(oracle: Oracle, certificate_bits: int) -> Bits | None:
    """The first certificate itself."""
    first = first_rank(oracle, certificate_bits)
    return None if first is None else to_bits(first, certificate_bits)


def first_certificate(language: Language, z: Bits) -> Bits | None:
    """w*, the lexicographically first certificate of z, or None if z is not in the language."""
    return binary_search(LexOracle(language, z), language.certificate_bits)


def first_assignment(clauses: Sequence[Sequence[int]], variables: int) -> Bits | None:
    """The first satisfying assignment, with variable 1 first and 0 before 1."""
    instance = sat_instance(Formula(variables, clauses))
    return first_certificate(instance.language, instance.z)
