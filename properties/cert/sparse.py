"""Cor 6.8: Cert_z has few ones."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from lemmacheck import Claim, Unknowns, count, expect, part
from lemmacheck.impl.bits import Points
from lemmacheck.impl.cert import useful_points
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.impl.wires import Wire, lowest_bits
from lemmacheck.properties.cert.all_sizes import ALL_SIZES, AnyClass, are_bits, cert_at
from lemmacheck.properties.cert.concept_cases import proof_scope, proof_shapes
from lemmacheck.properties.generators.bitstrings import all_points, as_string
from lemmacheck.properties.generators.concepts import (
    CertArguments,
    build_concept,
    cert_concept,
    concept_on_wires,
    concepts,
    file_concepts,
    labels_on_wires,
    observe_concept,
)
from lemmacheck.properties.generators.languages import Data
from lemmacheck.spec import cert as spec
from lemmacheck.spec.language import String, rank

_MAX_BITS_COUNTED = 1 << 35

sparsity = part(spec.sparsity)


claim = Claim(
    "cert.sparse",
    "Cert_z has exactly as many ones as its codeword, so at most N",
    source="Cor 6.8",
    lemmas=[spec.ones, spec.sparsity],
    roles=[cert_concept],
    tested_by=["cert.definition"],
)


@claim.proof(proof_shapes, scope=proof_scope, roles=[concept_on_wires])
def ones_match_the_codeword(unknown: Unknowns, n: int, index_bits: int) -> Wire:
    """No two ones share an index, and an index has a one just where the codeword has."""
    z, codeword = unknown.bits("z", n), unknown.bits("codeword", 1 << index_bits)
    x, y = unknown.bits("x", n), unknown.bits("y", n)
    at_x, at_y, at_z = (lowest_bits(labels_on_wires(z, codeword, prefix)) for prefix in (x, y, z))
    distinct = unknown.same(x, y) | ~unknown.any(a & b for a, b in zip(at_x, at_y, strict=True))
    covered = unknown.all((~a | bit) & 1 for a, bit in zip(at_x, codeword, strict=True))
    return distinct & covered & unknown.same(at_z, codeword)


def _count_ones(concept: CertArguments, batches: Iterable[Points]) -> None:
    function = cert_concept(*concept)
    ones = sum(np.count_nonzero(function(points)) for points in batches)
    expect("number of ones", got=ones, expected=spec.sparsity(concept.codeword))
    count("ones", int(ones), at_most=concept.code.length)


@claim.search({"concept": concepts(6, 6)}, scope="drawn concepts, every point", draws=(10, 80, 800))
def ones_in_the_domain(concept: Data) -> None:
    built = build_concept(concept)
    _count_ones(built, [all_points(built.inputs)])
    if built.inputs <= 8:
        defined = spec.ones(partial(spec.cert, as_string(built.z), built.codeword), built.inputs)
        expect("number of ones of the definition", got=defined, expected=spec.sparsity(built.codeword))
    observe_concept(built)


@claim.exhaustive(file_concepts, instance=Formula | Graph, scope="this instance: all N points (z, i)")
def ones_among_the_useful_points(concept: Data) -> None:
    built = build_concept(concept)
    bits = built.inputs * built.code.length
    if bits > _MAX_BITS_COUNTED:
        raise NotImplementedError
    batches = np.array_split(np.arange(built.code.length), 1 + (bits >> 22))
    _count_ones(built, (useful_points(built.z, indices, built.code) for indices in batches))


@claim.proof(scope=f"where the ones are, from {ALL_SIZES}", roles=[cert_at])
def the_index_pairs_off_the_ones(unknown: Unknowns) -> bool:
    cert_class = AnyClass(unknown)
    concept, x, n = cert_class.concept("z"), cert_class.point("x"), cert_class.n
    return (concept[x] == 1) == (x[:n] == concept.z and concept.has_a_one_at(rank(x[n:])))


def _sums_of_blocks(unknown: Unknowns, word: String, width: int) -> Callable[[int, int], int]:
    """The ones in a block of 2^bits places, counted by halves. One block of 2^width places is the word."""

    def in_block(bits: int, block: int) -> int:
        if bits == 0:
            return word[block] if 0 <= block < len(word) else 0
        return in_block(bits - 1, 2 * block) + in_block(bits - 1, 2 * block + 1)

    def is_a_slice(bits: int, block: int, start: int) -> None:
        if bits > 0:
            is_a_slice(bits - 1, 2 * block, start)
            is_a_slice(bits - 1, 2 * block + 1, start + 2 ** (bits - 1))

    unknown.contract(in_block, requires=lambda bits: bits >= 0, decreases=lambda bits: bits)
    unknown.contract(
        is_a_slice,
        requires=lambda bits, block, start: (
            bits >= 0 and 0 <= start == block * 2**bits <= len(word) - 2**bits
        ),
        ensures=lambda bits, block, start: in_block(bits, block) == sum(word[start : start + 2**bits]),
        decreases=lambda bits: bits,
    )
    if word:
        is_a_slice(width, 0, 0)
    return in_block


@claim.proof(scope=f"how many there are, from {ALL_SIZES}", roles=[sparsity])
def has_as_many_ones_as_its_codeword(unknown: Unknowns) -> bool:
    """By induction on the bits to come: a prefix that agrees with z leads to a block of the codeword."""
    cert_class = AnyClass(unknown)
    concept, n, width = cert_class.concept("z"), cert_class.n, cert_class.index_bits

    in_block = _sums_of_blocks(unknown, concept.codeword or (), width)

    def ones_after(prefix: String, length: int) -> int:
        if concept.codeword is None or prefix[:n] != concept.z[: len(prefix)]:
            return 0
        return in_block(min(length, width), rank(prefix[n:]))

    unknown.contract(
        spec.ones,
        requires=lambda length, prefix: (
            length >= 0 and len(prefix) + length == n + width and are_bits(prefix)
        ),
        ensures=lambda length, prefix, result: result == ones_after(prefix, length),
        decreases=lambda length: length,
    )
    ones = spec.ones(lambda x: spec.cert(concept.z, concept.codeword, x), n + width, prefix=concept.z[:0])
    return ones == sparsity(concept.codeword) and ones <= 2**width
