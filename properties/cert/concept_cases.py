"""The shapes on which Cert_z is proved, and the concepts so small that every point is tried."""

from collections.abc import Iterator
from itertools import product

from lemmacheck import by_profile
from lemmacheck.impl.bits import to_text
from lemmacheck.properties.generators.bitstrings import as_bits
from lemmacheck.properties.generators.concepts import describe_shapes, shape_cases
from lemmacheck.properties.generators.languages import Data
from lemmacheck.spec.language import strings


def proof_shapes() -> list[Data]:
    return shape_cases(*by_profile(quick=[(4, 2)], ci=[(1, 1), (16, 4)], deep=[(1, 1), (70, 6)]))


def proof_scope() -> str:
    return f"every z, codeword and point, {describe_shapes(proof_shapes())}"


def tiny_concepts() -> Iterator[Data]:
    size = by_profile(1, 2, 3)
    texts = [to_text(as_bits(bits)) for length in range(1, size + 1) for bits in strings(length)]
    for z, index_bits in product(texts, (None, 1)):
        for certificate, p in [*((text, len(text)) for text in texts), (None, size)]:
            yield {"concept": {"z": z, "certificate": certificate, "p": p, "index_bits": index_bits}}


def tiny_scope() -> str:
    return f"every z and certificate of up to {by_profile('1 bit', '2 bits', '3 bits')}, on two codes"
