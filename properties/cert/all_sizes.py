"""The class of the Cert_z on strings of any length, for any language and any code."""

from typing import Any

from lemmacheck import Unknowns, part
from lemmacheck.spec import cert as spec
from lemmacheck.spec.dimension import is_shattered_tree
from lemmacheck.spec.language import String, rank

cert_at = part(spec.cert_at)

ALL_SIZES = "Def 6.1 on strings of any length, for every language and code"


def _binary(w: String) -> int:
    """What the loop of `rank` computes."""
    return 2 * _binary(w[:-1]) + w[-1] if w else 0


def are_bits(w: String) -> bool:
    return all(0 <= bit <= 1 for bit in w)


def prove_what_rank_is(unknown: Unknowns) -> None:
    """Proves that a string of l bits has a rank below 2^l, and that rank(w + b) = 2 rank(w) + b."""
    unknown.contract(
        _binary,
        requires=lambda w: are_bits(w),
        ensures=lambda w, result: 0 <= result < 2 ** len(w),
        decreases=lambda w: len(w),
    )
    unknown.invariant(rank, lambda w, number, rounds: number == _binary(w[:rounds]))
    unknown.contract(rank, requires=lambda w: are_bits(w), ensures=lambda w, result: result == _binary(w))


class SymbolicConcept:
    """Cert_z for a symbolic z and codeword. `concept[x]` is its label, as for a row of a class in `spec`."""

    def __init__(self, z: String, codeword: String | None) -> None:
        self.z, self.codeword = z, codeword

    def __getitem__(self, x: String) -> int:
        return cert_at(self.z, self.codeword, *spec.as_pair(x, len(self.z)))

    def has_a_one_at(self, i: int) -> bool:
        return self.codeword is not None and self.codeword[i] == 1


class _AnyFunction:
    def __init__(self, unknown: Unknowns, name: str) -> None:
        self._is_one = unknown.mapping(name, bool)

    def __getitem__(self, x: String) -> int:
        return 1 if self._is_one(x) else 0


class AnyClass:
    """The Cert_z for any n ≥ 1 and N = 2^l. It assumes only that equal z have equal codewords."""

    def __init__(self, unknown: Unknowns) -> None:
        self._unknown, self._met = unknown, list[SymbolicConcept]()
        self.n, self.index_bits = unknown.integer("n", 1), unknown.integer("l", 0)
        prove_what_rank_is(unknown)

    def _string(self, name: str, length: int) -> String:
        string = tuple(self._unknown.bits(name))
        self._unknown.assume(len(string) == length)
        return string

    def point(self, name: str) -> String:
        return self._string(name, self.n + self.index_bits)

    def concept(self, name: str) -> SymbolicConcept:
        is_member = self._unknown.boolean(f"{name} is a member")
        codeword = self._string(f"codeword of {name}", 2**self.index_bits) if is_member else None
        concept = SymbolicConcept(self._string(name, self.n), codeword)
        for other in self._met:
            self._unknown.assume(other.z != concept.z or other.codeword == concept.codeword)
        self._met.append(concept)
        return concept

    def shatters_two_levels(self, root: String, after_zero: String, after_one: String) -> bool:
        """Whether four concepts shatter this tree. The two that label the root 0 may be any functions."""
        concepts: Any = [_AnyFunction(self._unknown, "f00"), _AnyFunction(self._unknown, "f01")]
        concepts += self.concept("z10"), self.concept("z11")
        return is_shattered_tree(concepts, (root, (after_zero, 0, 1), (after_one, 2, 3)), depth=2)


def one_point_is_shattered_iff_a_one(unknown: Unknowns) -> bool:
    """Cert_z and another concept shatter (z′, i) iff z′ = z, z is a member, and Enc(w*)_i = 1."""
    cert_class = AnyClass(unknown)
    x, other, own = cert_class.point("x"), cert_class.concept("z0"), cert_class.concept("z1")
    prefix, i = x[: cert_class.n], rank(x[cert_class.n :])
    has_a_one = own.z == prefix and own.has_a_one_at(i)
    concepts: Any = [other, own]
    return is_shattered_tree(concepts, (x, 0, 1), depth=1) == (has_a_one and other.z != own.z)
