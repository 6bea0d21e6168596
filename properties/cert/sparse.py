"""Cor 6.8: Cert_z has few ones."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from lemmacheck import Claim, Unknowns, count, expect
from lemmacheck.impl.bits import Points
from lemmacheck.impl.cert import useful_points
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.impl.wires import Wire, lowest_bits
from lemmacheck.properties.cert.all_sizes import ALL_SIZES, SPLITTING, AnyConcept, Point, any_point, cert_at
from lemmacheck.properties.cert.concept_cases import proof_scope, proof_shapes
from lemmacheck.properties.generators.concepts import (
    Concept,
    build_concept,
    cert_concept,
    concept_on_wires,
    concepts,
    labels_on_wires,
    observe_concept,
    real_concepts,
    whole_domain,
)
from lemmacheck.properties.generators.languages import Data, as_string
from lemmacheck.spec import cert as spec

_MAX_BITS_COUNTED = 1 << 35


claim = Claim(
    "cert.sparse",
    "Cert_z has exactly as many ones as its codeword, so at most N",
    source="Cor 6.8",
    lemmas=[spec.sparsity],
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


def _count_ones(concept: Concept, batches: Iterable[Points]) -> None:
    function = cert_concept(*concept)
    ones = sum(np.count_nonzero(function(points)) for points in batches)
    expect("number of ones", got=ones, expected=spec.sparsity(concept.codeword))
    count("ones", int(ones), at_most=concept.code.length)


@claim.search({"concept": concepts(6, 6)}, scope="drawn concepts, every point", draws=(10, 80, 800))
def ones_in_the_domain(concept: Data) -> None:
    built = build_concept(concept)
    _count_ones(built, [whole_domain(built.inputs)])
    if built.inputs <= 8:
        defined = spec.ones(partial(spec.cert, as_string(built.z), built.codeword), built.inputs)
        expect("number of ones of the definition", got=defined, expected=spec.sparsity(built.codeword))
    observe_concept(built)


@claim.exhaustive(real_concepts, instance=Formula | Graph, scope="this instance: all N points (z, i)")
def ones_among_the_useful_points(concept: Data) -> None:
    built = build_concept(concept)
    bits = built.inputs * built.code.length
    if bits > _MAX_BITS_COUNTED:
        raise NotImplementedError
    batches = np.array_split(np.arange(built.code.length), 1 + (bits >> 22))
    _count_ones(built, (useful_points(built.z, indices, built.code) for indices in batches))


@claim.proof(scope=ALL_SIZES, roles=[cert_at])
def the_index_pairs_off_the_ones(unknown: Unknowns) -> Wire:
    """(z′, i) ↦ i takes the ones of Cert_z to those of its codeword, one to one and onto."""
    unknown.all_sizes(f"{SPLITTING}, and that sets in one-to-one correspondence have one size")
    concept, x, y = AnyConcept(unknown, "z"), any_point(unknown, "x"), any_point(unknown, "y")
    in_codeword = concept.is_member and concept.codeword[x.i]
    into = in_codeword if concept[x] else True
    one_to_one = x == y if concept[x] and concept[y] and x.i == y.i else True
    onto = concept[Point(concept.z, x.i)] if in_codeword else True
    return unknown.all([into, one_to_one, onto])
