"""Instances whose answer is known, and members and non-members of each language to test on."""

import json
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import cached_property, lru_cache, partial
from typing import Self

import numpy as np
from hypothesis import strategies as st

from lemmacheck import expect
from lemmacheck.impl import lex, pac
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.cert import cert_concept, useful_points
from lemmacheck.impl.code import ConcatenatedCode, code_for
from lemmacheck.properties.generators.bitstrings import as_bits, as_string, memoise
from lemmacheck.properties.generators.common_checks import require_no_aliasing_in_learner
from lemmacheck.properties.generators.languages import Data, build_instance
from lemmacheck.spec.language import first_certificate

_MAX_ENUMERATED_BITS = 6  # up to this p, certificates are tried one by one
_MAX_SCANNED_BITS = 12  # and up to this p all at once, which is quicker than to start a solver

SEEDS = st.integers(0, 2**16)


class _MemoisedCode(ConcatenatedCode):
    @cached_property
    def _encode(self) -> Callable[[Bits], Bits]:
        return memoise(super().encode)

    @cached_property
    def _decode(self) -> Callable[[Bits], Bits | None]:
        return memoise(super().decode)

    def encode(self, message: Bits) -> Bits:
        return self._encode(message).copy()

    def decode(self, word: Bits) -> Bits | None:
        message = self._decode(word)
        return None if message is None else message.copy()


class SolvedInstance:
    """An instance with its code, its first certificate and its concept Cert_z."""

    def __init__(self, data: Data) -> None:
        self.data, self.instance = data, build_instance(data)
        self.language, self.z = self.instance.language, self.instance.z
        self.p = self.language.certificate_bits
        self.code = code_for(self.p)
        self.verifier: Callable[[Bits], bool] = partial(self.language.accepts, self.z)

    def memoised(self) -> Self:
        """Caches its verifier and its code, for a decider, whose many proofs lead to the same few words."""
        self.code, self.verifier = _MemoisedCode(*astuple(self.code)), memoise(self.verifier)
        return self

    @cached_property
    def certificate(self) -> Bits | None:
        if self.p > _MAX_ENUMERATED_BITS:
            return _solve(json.dumps(self.data))
        found = first_certificate(lambda _, w: self.verifier(as_bits(w)), as_string(self.z), self.p)
        return None if found is None else as_bits(found)

    @property
    def is_member(self) -> bool:
        return self.certificate is not None

    @cached_property
    def codeword(self) -> Bits:
        """The true label of each point (z, i)."""
        return self.code.encode(np.zeros(self.p, np.uint8) if self.certificate is None else self.certificate)

    @cached_property
    def target(self) -> Function:
        return cert_concept(self.z, self.certificate, self.code)

    @property
    def few_sample_learner(self) -> pac.Learner:
        """The learner of Claim 6.2. Where 2^p calls are too many, it is handed the solver's answer."""
        if self.p <= _MAX_ENUMERATED_BITS:
            return partial(pac.few_sample_learner, self.language, self.code)
        return partial(pac.searching_learner, lambda z: self.certificate, self.code)

    def points(self, places: Sequence[int]) -> Points:
        """The points with these numbers, modulo 2N: first the (z, i), then each with a bit of z flipped."""
        useless, indices = np.divmod(np.array(places, np.int64) % (2 * self.code.length), self.code.length)
        points = useful_points(self.z, indices, self.code)
        points[np.arange(len(points)), -indices % len(self.z)] ^= useless.astype(np.uint8)
        return points

    @cached_property
    def points_to_check(self) -> Points:
        """All 2N numbered points of a short code, or evenly spaced ones of a long code."""
        return self.points(range(0, 2 * self.code.length, self.code.length // 256 | 1))

    @property
    def labelled_points(self) -> tuple[Points, Bits]:
        return self.points_to_check, self.target(self.points_to_check)

    def sample_with_a_one(self, places: Sequence[int]) -> tuple[Points, Bits]:
        """These numbered points and their labels, with a 1-example in the middle if Cert_z has any."""
        middle = len(places) // 2
        points = self.points([*places[:middle], int(self.codeword.argmax()), *places[middle:]])
        return points, self.target(points)

    def require_no_aliasing_in(self, learner: pac.Learner) -> None:
        require_no_aliasing_in_learner(learner, self.sample_with_a_one(range(9)), self.points_to_check)

    def is_decodable(self, word: Bits) -> bool:
        """Whether the word is within t errors of the codeword."""
        return bool(np.count_nonzero(word != self.codeword) <= self.code.radius)

    def expect_target(self, hypothesis: Function) -> None:
        """Refutes unless the hypothesis agrees with Cert_z on `points_to_check`."""
        points, labels = self.labelled_points
        expect("hypothesis: it is not Cert_z", got=hypothesis(points), expected=labels)


@lru_cache(maxsize=16)
def _solve(data: str) -> Bits | None:
    instance = build_instance(json.loads(data))
    if instance.language.certificate_bits <= _MAX_SCANNED_BITS:
        return instance.language.scan(instance.z).certificate
    return lex.first_certificate(instance.language, instance.z)


def table_instance(p: int, *certificates: int, n: int = 2) -> Data:
    """The instance z = 1 of a relation that gives it just these certificates. z = 0 and z = 3 are members."""
    others = [[z, (1 << p) - 1] for z in (0, 3) if z < 1 << n]
    return {"kind": "table", "n": n, "p": p, "accepted": [*others, *([1, w] for w in certificates)], "z": 1}


# A machine that accepts at the first blank, if its choices up to there equal the bits on the tape.
TAPE_GUESSER = [
    [1 if (state, symbol) == (0, 2) else 0 if (state, symbol) == (0, choice) else 2, symbol, 1]
    for state in range(3)
    for symbol in range(4)
    for choice in range(2)
]


def timed_tape_guesser(steps: int) -> list[list[int]]:
    """A machine that accepts after just so many steps, if its choices equal the tape. A blank counts as 1."""
    accepting, stuck = 1, 2
    working = [0, *range(3, steps + 2)]
    following = dict(zip(working, [*working[1:], accepting], strict=True))
    return [
        [following.get(state, stuck) if choice == min(symbol, 1) else stuck, symbol, 1]
        for state in range(steps + 2)
        for symbol in range(4)
        for choice in range(2)
    ]


_TRIANGLE = {"kind": "colouring", "vertices": 3, "edges": [[0, 1], [1, 2], [0, 2]]}
MEMBERS: list[Data] = [
    table_instance(1, 1),
    {"kind": "sat", "variables": 3, "clauses": [[1, 2], [-2], [-1, 3]]},
    _TRIANGLE | {"colours": 3},
    {"kind": "universal", "rules": TAPE_GUESSER, "tape": [1, 1, 2]},
]
NON_MEMBERS: list[Data] = [
    table_instance(1),
    {"kind": "sat", "variables": 2, "clauses": [[1, 2], [-2], [-1, 2]]},
    _TRIANGLE | {"colours": 2},
    {"kind": "universal", "rules": TAPE_GUESSER, "tape": [1, 3, 2]},
]


def members(max_p: int = 4, least_certificate: int = 0) -> st.SearchStrategy[Data]:
    """Members of all four languages. `least_certificate=1` keeps Cert_z from being the constant 0."""

    def tables(p: int) -> st.SearchStrategy[Data]:
        certificates = st.lists(st.integers(least_certificate, (1 << p) - 1), min_size=1, max_size=8)
        return certificates.map(lambda chosen: table_instance(p, *chosen))

    return st.one_of(*map(tables, range(1, max_p + 1)), st.sampled_from(MEMBERS))


def non_members(max_p: int = 4) -> st.SearchStrategy[Data]:
    return st.sampled_from([*NON_MEMBERS, *(table_instance(p) for p in range(2, max_p + 1))])


def wide_member(n: int, p: int = 3) -> Data:
    """A member of n bits, with zeros and ones in every byte, whose certificate is not among the first."""
    z = 2**n - 2**n // 3
    return {"kind": "table", "n": n, "p": p, "accepted": [[z, 2 ** min(p, 9) - 3]], "z": z}
