"""Def 6.1: Cert_z spells the codeword of w* at the points (z, i), and is 0 elsewhere."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np

from lemmacheck import Claim, Unknowns, by_profile, observe
from lemmacheck.impl.bits import Bits
from lemmacheck.impl.cert import useful_points
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.impl.wires import Wire, lowest_bits
from lemmacheck.properties.cert.concept_cases import proof_scope, proof_shapes, tiny_concepts, tiny_scope
from lemmacheck.properties.generators.bitstrings import all_points, random_bits
from lemmacheck.properties.generators.common_checks import (
    ALIASING_SCOPE,
    require_no_aliasing,
    require_no_aliasing_in_learner,
)
from lemmacheck.properties.generators.concepts import (
    CertArguments,
    build_code,
    build_concept,
    cert_concept,
    compare_labels,
    concept_on_wires,
    concepts,
    file_concepts,
    labels_on_wires,
    observe_concept,
    points_to_check,
)
from lemmacheck.properties.generators.languages import Data
from lemmacheck.properties.generators.lookalikes import LOOKALIKE_SCOPE, lookalike_cases, lookalike_pair
from lemmacheck.spec import cert as spec

claim = Claim(
    "cert.definition",
    "Cert_z(z′, i) is bit i of Enc(w*) if z′ = z and z is in the language, and 0 otherwise",
    source="Def 6.1",
    lemmas=[spec.cert],
    roles=[cert_concept],
)


@claim.proof(proof_shapes, scope=proof_scope, roles=[concept_on_wires])
def every_concept_of_a_shape(unknown: Unknowns, n: int, index_bits: int) -> Wire:
    z = unknown.bits("z", n)
    codeword = unknown.bits("codeword", 1 << index_bits)
    prefix = unknown.bits("x", n)
    is_useful = unknown.same(prefix, z)
    return unknown.same(
        lowest_bits(labels_on_wires(z, codeword, prefix)), [is_useful & bit for bit in codeword]
    )


@claim.exhaustive(tiny_concepts, scope=tiny_scope)
@claim.search({"concept": concepts(5, 6)}, scope="drawn concepts, every point", draws=(12, 120, 1200))
def every_point(concept: Data) -> None:
    """A concept keeps its labels when another is made, and when it is asked again in another order."""
    built = build_concept(concept)
    function, points = cert_concept(*built), all_points(built.inputs)
    compare_labels(function, built, points)
    other = built._replace(
        certificate=np.ones(concept["p"], np.uint8) if built.certificate is None else 1 - built.certificate
    )
    compare_labels(cert_concept(*other), other, points[::3])
    compare_labels(function, built, points[::-3])
    observe_concept(built)


@claim.search(lookalike_cases, scope=LOOKALIKE_SCOPE)
def strings_that_look_alike(pair: str) -> None:
    """The two serve as z and a near miss of it, and as certificates."""
    both = lookalike_pair(pair)
    code = build_code(both.shape[1], 1)
    indices = np.flatnonzero(both[0] != both[1])[:1].tolist()
    points = np.vstack([useful_points(prefix, indices, code) for prefix in both])
    for z, certificate in product(both, both):
        compare_labels(cert_concept(z, certificate, code), CertArguments(z, certificate, code), points)


def _large_shapes() -> Iterator[Data]:
    sizes = [9, 17, 33, 54, 64, 65, 129, 257]
    widths = [9, 17]
    batches = [0, 1, 2, 63, 64, 65, 257, 1025, 4097]
    longest = []
    if by_profile(quick=False, ci=True, deep=True):
        sizes += [8, 16, 32, 63, 128, 256, 1025, 4097]
        widths += [7, 8, 15, 16]
        batches += [256, 1024, 4096, 65_537]
        longest = [(65_600, 4, 3, None)]
    cases: list[tuple[int, int, int | None, int | None]] = [(n, 5, None, None) for n in sorted(sizes)]
    cases += [(3, p, index_bits, None) for p in (20, 65, 257) for index_bits in (None, 1)]
    cases += [(2, 3, index_bits, None) for index_bits in sorted(widths)]
    cases += [(4, 3, 3, batch) for batch in sorted(batches)]
    return (dict(zip(("n", "p", "index_bits", "batch"), case, strict=True)) for case in [*cases, *longest])


@claim.search(_large_shapes, scope="long instances, codes and batches of points")
def large_concept(n: int, p: int, index_bits: int | None, batch: int | None) -> None:
    rng = np.random.default_rng([n, p])
    z, certificate = (random_bits(rng, size) for size in (n, p))
    code = build_code(p, index_bits)
    variants: list[tuple[Bits, Bits | None]] = [(z, certificate), (z, None)]
    variants += [(np.full(n, bit, np.uint8), np.full(p, bit, np.uint8)) for bit in (0, 1)]
    for concept in (CertArguments(*pair, code) for pair in variants[: 4 if n + code.length < 10_000 else 1]):
        points = points_to_check(concept, by_profile(1 << 13, 1 << 16, 1 << 18) + 40 * n)
        if batch is None:
            compare_labels(cert_concept(*concept), concept, points)
        else:
            # A row that is lost at the edge of a batch reads as 0, so the second batch is all ones.
            for order in (
                rng.integers(len(points), size=batch),
                np.full(batch, np.argmax(concept.labels(points))),
            ):
                compare_labels(cert_concept(*concept), concept, points, order)
    observe(largest_n=n, largest_N=code.length, largest_batch=batch or 0)


@claim.search(file_concepts, instance=Formula | Graph, scope="this instance: points (z, i) and near misses")
def near_the_instance(concept: Data) -> None:
    built = build_concept(concept)
    points = points_to_check(built, by_profile(1 << 20, 1 << 23, 1 << 26))
    compare_labels(cert_concept(*built), built, points)
    observe(n=len(built.z), N=built.code.length, points=len(points))


@claim.search([{"n": 2}, {"n": 65}], scope=ALIASING_SCOPE, roles=[concept_on_wires])
def shares_no_array(n: int) -> None:
    """The role hands out copies, so this calls the built-in code itself."""
    rng, code = np.random.default_rng(n), build_code(5, None)
    z, certificate = random_bits(rng, n), random_bits(rng, 5)
    points = useful_points(z, range(code.length), code)
    require_no_aliasing_in_learner(partial(concept_on_wires, code=code), [z, certificate], points)
    require_no_aliasing(partial(useful_points, indices=[3], code=code), [z])
