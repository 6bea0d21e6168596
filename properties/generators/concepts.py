"""The concepts Cert_z: their role, their cases, and the points at which to compare them with Def 6.1."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import shake_128
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Implementation, expect, observe, part, plain, role
from lemmacheck.impl import cert
from lemmacheck.impl.bits import Bits, Code, Function, Points, from_text, to_text
from lemmacheck.impl.code import code_for
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.impl.wires import Wire, Wires
from lemmacheck.properties.generators.bitstrings import as_bits, as_string
from lemmacheck.properties.generators.languages import (
    Data,
    build_instance,
    cached_first_certificate,
    instance_data,
)
from lemmacheck.spec import cert as spec
from lemmacheck.spec.language import String


@role(builtin=cert.cert_concept)
def cert_concept(implementation: Implementation, z: Bits, certificate: Bits | None, code: Code) -> Function:
    """`(z, certificate, code) -> Function`: Cert_z, which is 0 everywhere if the certificate is None.

    A point is z, then the index. The code is any right one of power-of-two length; Enc(0) may be nonzero.
    """
    return plain.function(implementation(z, certificate, code))


concept_on_wires = part(cert.cert_concept)


@dataclass(frozen=True)
class HashedCode:
    """The complement of the message, then a hash of it: a right code, far from linear, with Enc(0) ≠ 0."""

    message_bits: int
    length: int
    radius: int = 0

    def encode(self, message: Bits) -> Bits:
        bits = np.asarray(message, np.uint8)
        filler = shake_128(bits.tobytes()).digest(self.length - self.message_bits)
        return (np.frombuffer((~bits).tobytes() + filler, np.uint8) & 1).astype(np.uint8)

    def decode(self, word: Bits) -> Bits:
        return np.where(word[: self.message_bits], 0, 1).astype(np.uint8)


def build_code(message_bits: int, index_bits: int | None) -> Code:
    """The built-in code, or a hashed one with at least so many index bits."""
    if index_bits is None:
        return code_for(message_bits)
    return HashedCode(message_bits, 1 << max(index_bits, message_bits.bit_length()))


class CertArguments(NamedTuple):
    """The arguments of `cert_concept`, and what Def 6.1 makes of them."""

    z: Bits
    certificate: Bits | None
    code: Code

    @property
    def codeword(self) -> String | None:
        return None if self.certificate is None else as_string(self.code.encode(self.certificate))

    @property
    def inputs(self) -> int:
        return len(self.z) + cert.index_bits(self.code)

    def labels(self, points: Points) -> list[int]:
        """The labels of these points, as `spec` defines them."""
        z, codeword = as_string(self.z), self.codeword
        return [spec.cert(z, codeword, as_string(x)) for x in points]


def build_concept(data: Data) -> CertArguments:
    """From `{"z": "01", "certificate": "110" or null, "p": 3, "index_bits": 2 or null}`."""
    certificate = None if data["certificate"] is None else from_text(data["certificate"])
    return CertArguments(from_text(data["z"]), certificate, build_code(data["p"], data["index_bits"]))


@st.composite
def concepts(draw: st.DrawFn, max_n: int, max_p: int) -> Data:
    z, certificate = (draw(st.text("01", min_size=1, max_size=size)) for size in (max_n, max_p))
    return {
        "z": z,
        "certificate": draw(st.sampled_from([certificate, certificate, certificate, None])),
        "p": len(certificate),
        "index_bits": draw(st.none() | st.integers(1, 5)),
    }


def file_concepts(source: Formula | Graph) -> Iterator[Data]:
    """The concepts of a formula or graph that was given by `--instance`."""
    for data in instance_data(source):
        instance = build_instance(data)
        first, p = cached_first_certificate(instance), instance.language.certificate_bits
        certificate = None if first is None else to_text(first)
        yield {"concept": {"z": to_text(instance.z), "certificate": certificate, "p": p, "index_bits": None}}


def _sample_below(size: int, most: int) -> list[int]:
    """All numbers below `size`, or `most` of them: both ends, the powers of two, and others at random."""
    if size <= most:
        return list(range(size))
    powers = [(1 << place) - less for place in range(size.bit_length() - 1, 2, -1) for less in (0, 1)]
    chosen = [size - 1, 0, *powers, *np.random.default_rng(size).integers(size, size=most).tolist()]
    return sorted(list(dict.fromkeys(number % size for number in chosen))[:most])


def points_to_check(concept: CertArguments, budget: int) -> Points:
    """Points of about `budget` bits in all: some (z, i), and some (z′, i) with z′ near z and a 1 at i."""
    z, n, code = concept.z, len(concept.z), concept.code
    rows = max(budget // concept.inputs // 2, 4)
    flips = [[place] for place in _sample_below(n, rows)]
    # Differences can cancel: in a parity, in a count of the ones, or in a count that wraps around.
    flips += [
        [int(z.argmin()), int(z.argmax())],
        *(list(range(min(size, n))) for size in (2, 256, 65_536, n)),
    ]
    flips += [[0, gap] for gap in (8, 32, 64) if gap < n]
    misses = cert.useful_points(z, [np.argmax(concept.codeword or [0])] * len(flips), code)
    for row, places in zip(misses, flips, strict=True):
        row[places] ^= 1
    return np.vstack([cert.useful_points(z, _sample_below(code.length, rows), code), misses])


def labels_on_wires(z: Wires, codeword: Wires, prefix: Wires) -> list[Wire]:
    """Cert_z(prefix, i) for every index i, by running the real code on arrays of symbolic bits."""
    word = np.array(codeword, object)
    code: Any = SimpleNamespace(length=len(word), encode=lambda certificate: word)
    concept = concept_on_wires(np.array(z, object), np.ones(1, np.uint8), code)
    return list(concept(cert.useful_points(np.array(prefix, object), range(len(word)), code)))


def shape_cases(*sizes: tuple[int, int]) -> list[Data]:
    """A case for each pair (n, l)."""
    return [{"n": n, "index_bits": index_bits} for n, index_bits in sizes]


def compare_labels(
    function: Function, concept: CertArguments, points: Points, order: Any = slice(None)
) -> None:
    """Refute with the first point that has the wrong label. `order` may repeat and rearrange the points."""
    points, expected = points[order], as_bits(concept.labels(points))[order]
    wrong = np.flatnonzero(function(points) != expected)
    if len(wrong):
        row = wrong[0]
        parts = (to_text(part) for part in np.split(points[row], [len(concept.z)]))
        prefix, index = (text if len(text) < 80 else f"{text[:36]}…{text[-36:]}" for text in parts)
        what = f"label of ({prefix}, {index}), row {row} of {len(points)}"
        expect(what, got=1 - expected[row], expected=expected[row])


def describe_shapes(listed: list[Data]) -> str:
    return " and ".join(f"at n = {shape['n']}, N = {1 << shape['index_bits']}" for shape in listed)


def observe_concept(concept: CertArguments) -> None:
    observe(largest_n=len(concept.z), largest_N=concept.code.length)
