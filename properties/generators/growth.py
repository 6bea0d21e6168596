"""What the claims about time share: growing sizes, and inputs of each size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lemmacheck import by_profile, case_rng
from lemmacheck.impl.bits import Bits, Code, Points
from lemmacheck.impl.cert import useful_points
from lemmacheck.impl.code import code_for
from lemmacheck.impl.language import Language
from lemmacheck.impl.wires import Wire, Wires, equal


def doubling_sizes(name: str, quick: int, ci: int, deep: int) -> Callable[[], list[dict[str, int]]]:
    """Cases in which one argument doubles up to the profile's limit.

    The small sizes lie closer, so that exponential code shows itself before it has to be stopped.
    """

    def cases() -> list[dict[str, int]]:
        largest = by_profile(quick, ci, deep)
        return [
            {name: size} for size in (2, 4, 6, 8, 10, 12, *(2**k for k in range(4, 21))) if size <= largest
        ]

    return cases


def consecutive_sizes(name: str, quick: int, ci: int, deep: int) -> Callable[[], list[dict[str, int]]]:
    """Cases in which one argument counts up to the profile's limit, for a bound that is exponential."""
    return lambda: [{name: size} for size in range(1, by_profile(quick, ci, deep) + 1)]


@dataclass(frozen=True)
class EqualityLanguage(Language):
    """V(z, w) is w = z, so n = p and the verifier takes linear time."""

    bits: int

    @property
    def instance_bits(self) -> int:
        return self.bits

    @property
    def certificate_bits(self) -> int:
        return self.bits

    def verifier(self, z: Wires, w: Wires) -> Wire:
        return equal(z, w)


def last_certificate(p: int) -> Bits:
    """All ones, which a search in lexicographic order finds last."""
    return np.ones(p, np.uint8)


def precomputed_code(p: int) -> Code:
    """The built-in code with its tables already built, so that they are not measured."""
    code = code_for(p)
    code.encode(last_certificate(p))
    return code


def useful_examples(z: Bits, codeword: Bits, code: Code, count: int) -> tuple[Points, Bits]:
    """Examples of Cert_z, uniform on the points (z, i). The first is labelled 1, if any can be."""
    indices = case_rng().integers(code.length, size=count)
    indices[0] = codeword.argmax()
    return useful_points(z, indices, code), codeword[indices]
