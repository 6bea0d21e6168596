"""A language with a verifier (Def 5.6), at one length of instance and one of certificate.

A verifier uses only `&`, `|`, `^` and `~`, so the same code runs on bits, on z3 terms, and on the nodes of a
circuit that is being recorded. That circuit is then run bit-sliced, on thousands of certificates at once, or
turned into clauses by `lex`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from operator import xor
from typing import Any, NamedTuple

import numpy as np

from lemmacheck.impl.bits import Bits, Points, to_bits, to_text
from lemmacheck.impl.circuit import Circuit, record_circuit
from lemmacheck.impl.wires import Wire, Wires, any_of, constant, equal

# A scan holds one bit for each gate and each certificate of a block.
_BLOCK_BITS = 15
_MEMORY_BITS = 29


class Scan(NamedTuple):
    certificate: Bits | None
    calls: int  # the candidates up to and including the accepted one, or all of them


class Language(ABC):
    """A subclass is a frozen dataclass that gives n, p and `verifier`. The rest derives from those."""

    @property
    @abstractmethod
    def instance_bits(self) -> int:
        """n ≥ 1. Every string of n bits is an instance."""

    @property
    @abstractmethod
    def certificate_bits(self) -> int:
        """p ≥ 1."""

    @abstractmethod
    def verifier(self, z: Wires, w: Wires) -> Wire:
        """V(z, w), written with `&`, `|`, `^` and `~`."""

    def describe(self, certificate: Bits | None) -> dict[str, Any]:
        """What a certificate says, as the commands print it."""
        return {"certificate": None if certificate is None else to_text(certificate)}

    def circuit(self, z: Bits) -> Circuit:
        """V(z, ·), recorded once for each z."""
        return _circuit(self, z.astype(np.uint8, copy=False).tobytes())

    def accepts(self, z: Bits, w: Bits) -> bool:
        return bool(self.circuit(z)(w.tolist()) & 1)

    def accepts_many(self, z: Bits, ws: Points) -> Bits:
        """V(z, w) for each row w, with a column of certificates packed into one integer."""
        columns = np.packbits(ws.T, axis=1)
        octets = columns.shape[1]
        answers = self.circuit(z)([int.from_bytes(column.tobytes()) for column in columns])
        return to_bits(answers % (1 << 8 * octets), 8 * octets)[: len(ws)]

    def scan(self, z: Bits, origin: Bits | None = None, basis: Points | None = None) -> Scan:
        """The first accepted one of origin + c · basis over GF(2), as c counts up from 0.

        By default these are all 2^p certificates, in lexicographic order.
        """
        origin = np.zeros(self.certificate_bits, np.uint8) if origin is None else origin
        basis = np.eye(self.certificate_bits, dtype=np.uint8) if basis is None else basis
        circuit = self.circuit(z)
        low = min(len(basis), _BLOCK_BITS, _MEMORY_BITS - len(circuit.gates).bit_length())
        high, lanes = len(basis) - low, (1 << (1 << low)) - 1
        counter = _counter(low)
        varying = [
            reduce(xor, (word for word, used in zip(counter, column, strict=True) if used), 0)
            for column in basis[high:].T.tolist()
        ]
        for block in range(1 << high):
            first = _combination(origin, basis[:high], block)
            words = [word ^ lanes if bit else word for word, bit in zip(varying, first.tolist(), strict=True)]
            if accepted := circuit(words) & lanes:
                lane = (accepted & -accepted).bit_length() - 1
                return Scan(_combination(origin, basis, block << low | lane), (block << low | lane) + 1)
        return Scan(None, 1 << len(basis))


def _combination(origin: Bits, basis: Points, number: int) -> Bits:
    """origin + c · basis over GF(2), where c is the bits of the number."""
    point: Bits = origin ^ np.bitwise_xor.reduce(basis[to_bits(number, len(basis)) == 1])
    return point


@lru_cache(maxsize=32)
def _circuit(language: Language, z: bytes) -> Circuit:
    return record_circuit(partial(language.verifier, list(z)), language.certificate_bits)


@lru_cache
def _counter(width: int) -> list[int]:
    """One integer for each bit of a number: lane j holds that bit of j."""
    if width == 0:
        return []
    half = 1 << (width - 1)
    return [((1 << half) - 1) << half, *(word | word << half for word in _counter(width - 1))]


@dataclass(frozen=True, eq=False)
class Instance:
    language: Language
    z: Bits


@dataclass(frozen=True)
class TableLanguage(Language):
    """Any relation, as the list of its accepted pairs (z, w), each string read as a number."""

    n: int
    p: int
    accepted: tuple[tuple[int, int], ...]

    @property
    def instance_bits(self) -> int:
        return self.n

    @property
    def certificate_bits(self) -> int:
        return self.p

    def verifier(self, z: Wires, w: Wires) -> Wire:
        rows = (constant(a << self.p | b, self.n + self.p) for a, b in self.accepted)
        return any_of(equal([*z, *w], row) for row in rows)


def table_language(instance_bits: int, certificate_bits: int, accepted: Iterable[Iterable[int]]) -> Language:
    """The language whose verifier accepts just these pairs (z, w) of numbers."""
    return TableLanguage(instance_bits, certificate_bits, tuple(sorted({(z, w) for z, w in accepted})))
