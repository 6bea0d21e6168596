"""The class of the Cert_z: whole for a small language, and around one instance for a large one."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from lemmacheck import Claim, Unknowns, by_profile, expect, tally
from lemmacheck.impl.bits import Points
from lemmacheck.impl.cert import useful_points
from lemmacheck.impl.language import Instance
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.impl.wires import Wire, Wires, lowest_bits, select
from lemmacheck.properties.generators.bitstrings import all_points, as_bits, as_string
from lemmacheck.properties.generators.concepts import (
    CertArguments,
    build_code,
    cert_concept,
    describe_shapes,
    labels_on_wires,
    shape_cases,
)
from lemmacheck.properties.generators.languages import (
    Data,
    all_tables,
    build_instance,
    build_language,
    cached_first_certificate,
    file_instances,
    instances,
    observe_instance,
    spec_verifier,
)
from lemmacheck.spec import dimension
from lemmacheck.spec.cert import class_dimension
from lemmacheck.spec.language import first_certificate, strings

Dimension = Callable[[dimension.Class], int]

_NEIGHBOURS = "with copies that differ in one bit, and a simple member and non-member of the same shape"


def small_languages() -> Iterator[Data]:
    for n, p in by_profile(quick=[(1, 1)], ci=[(1, 1), (2, 1)], deep=[(1, 1), (2, 1), (1, 2)]):
        yield from (
            {"language": table, "index_bits": bits} for table in all_tables(n, p) for bits in (None, 1)
        )


def small_scope() -> str:
    return f"every verifier with {by_profile('n = p = 1', 'n ≤ 2, p = 1', 'n + p ≤ 3')}, on two codes"


def concepts_of(language: Data, index_bits: int | None) -> list[CertArguments]:
    """The concept of every z, with its first certificate found by the definition."""
    built = build_language(language)
    verifier, p = spec_verifier(built), built.certificate_bits
    firsts = {z: first_certificate(verifier, z, p) for z in strings(built.instance_bits)}
    code = build_code(p, index_bits)
    return [CertArguments(as_bits(z), None if w is None else as_bits(w), code) for z, w in firsts.items()]


def _member_and_non_member(data: Data) -> list[Data]:
    """Instances of the same shape that are a member and a non-member, where the shape allows both."""
    if data["kind"] == "sat":
        ones = [[1] * len(clause) for clause in data["clauses"]]
        clashing = [*ones[:1], *([-1] * len(clause) for clause in ones[1:2]), *data["clauses"][2:]]
        return [data | {"clauses": ones}, data | {"clauses": clashing}]
    if data["kind"] == "colouring" and data["edges"]:
        return [
            data | {"edges": data["edges"][:1] * len(data["edges"])},
            data | {"edges": [[0, 0], *data["edges"][1:]]},
        ]
    return []


def _neighbourhood(instance: Data) -> list[CertArguments]:
    """The concepts of z, of a member and a non-member of its shape, and of some z′ one bit away."""
    built = build_instance(instance)
    language, n = built.language, len(built.z)
    flipped = np.linspace(n - 1, 0, by_profile(1, 2, 10)).astype(int)
    zs = [built.z, *(build_instance(data).z for data in _member_and_non_member(instance))]
    zs += [built.z ^ (np.arange(n) == place) for place in flipped]
    code = build_code(language.certificate_bits, None)
    distinct = {z.tobytes(): z for z in zs}.values()
    return [CertArguments(z, cached_first_certificate(Instance(language, z)), code) for z in distinct]


def _distinguishing_points(concepts: list[CertArguments]) -> Points:
    """For each z, points (z, i) at one index for each distinct column of the codewords."""
    code = concepts[0].code
    codewords = np.array([concept.codeword or (0,) * code.length for concept in concepts])
    indices = np.unique(codewords, axis=1, return_index=True)[1]
    return np.vstack([useful_points(concept.z, indices, code) for concept in concepts])


def proof_shapes() -> list[Data]:
    return shape_cases(*by_profile(quick=[(3, 1)], ci=[(3, 1), (6, 2)], deep=[(3, 1), (16, 4)]))


def proof_scope() -> str:
    return f"every language and code, {describe_shapes(proof_shapes())}"


def shatters_two_levels(unknown: Unknowns, n: int, root: Wires, seconds: Sequence[Wires]) -> Wire:
    """Whether four concepts label the root, and then `seconds[its label]`, in all four ways.

    Any function from z to a codeword stands for the language, the verifier and the code at once.
    """
    codeword_of = unknown.function("codeword", 1 << (len(root) - n))
    realised = []
    for labels in product((0, 1), repeat=2):
        z = unknown.bits(f"z for the labels {labels}", n)
        found = [select(x[n:], labels_on_wires(z, codeword_of(z), x[:n])) for x in (root, seconds[labels[0]])]
        realised.append(unknown.same(lowest_bits(found), labels))
    return unknown.all(realised)


def add_dimension_tests(claim: Claim, dimension_of: Dimension) -> None:
    """Gives Claim 6.2 or 9.4 its tests of the shipped concepts, which differ only in the dimension."""

    @claim.exhaustive(small_languages, scope=small_scope)
    def whole_class(language: Data, index_bits: int | None) -> None:
        concepts = concepts_of(language, index_bits)
        _expect_dimension(dimension_of, concepts, all_points(concepts[0].inputs))

    @claim.search({"instance": instances()}, scope=f"drawn instances, {_NEIGHBOURS}", draws=(6, 60, 600))
    @claim.search(file_instances, instance=Formula | Graph, scope=f"this instance, {_NEIGHBOURS}")
    def neighbourhood(instance: Data) -> None:
        """The whole class of this instance's shape is too large to list."""
        concepts = _neighbourhood(instance)
        _expect_dimension(dimension_of, concepts, _distinguishing_points(concepts))
        observe_instance(instance)


def _expect_dimension(dimension_of: Dimension, concepts: list[CertArguments], points: Points) -> None:
    # A point that repeats another's labels adds to neither dimension.
    matrix = np.unique([cert_concept(*concept)(points) for concept in concepts], axis=1)
    expected = class_dimension(concept.codeword for concept in concepts)
    expect("dimension", got=dimension_of({as_string(row) for row in matrix}), expected=expected)
    members = sum(concept.certificate is not None for concept in concepts)
    tally(members=members, non_members=len(concepts) - members)
