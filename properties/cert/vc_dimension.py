"""Claim 6.2: the class of the Cert_z has VC dimension at most 1."""

from typing import Any

from lemmacheck import Claim, Unknowns
from lemmacheck.impl.wires import Wire
from lemmacheck.properties.cert import all_sizes
from lemmacheck.properties.cert.whole_class import (
    add_dimension_tests,
    proof_scope,
    proof_shapes,
    shatters_two_levels,
)
from lemmacheck.properties.generators.concepts import cert_concept, concept_on_wires
from lemmacheck.spec.cert import class_dimension
from lemmacheck.spec.dimension import vc_dimension

claim = Claim(
    "cert.vc-dimension",
    "VCdim of the class of the Cert_z is 1 if some member has a nonzero codeword, and else 0",
    source="Claim 6.2",
    lemmas=[class_dimension, vc_dimension],
    roles=[cert_concept],
    tested_by=["cert.definition"],
)


@claim.proof(proof_shapes, scope=proof_scope, roles=[concept_on_wires])
def depth_two_is_not_shattered(unknown: Unknowns, n: int, index_bits: int) -> Wire:
    root, second = (unknown.bits(name, n + index_bits) for name in ("x", "x after 0"))
    return ~shatters_two_levels(unknown, n, root, [second, second]) & 1


add_dimension_tests(claim, vc_dimension)


@claim.proof(scope=f"at most 1, from {all_sizes.ALL_SIZES}", roles=[all_sizes.cert_at])
def no_two_points_are_shattered(unknown: Unknowns) -> bool:
    """So no larger set is, since the subsets of a shattered set are shattered."""
    cert_class = all_sizes.AnyClass(unknown)
    x, y = cert_class.point("x"), cert_class.point("y")
    return not cert_class.shatters_two_levels(x, y, y)


@claim.proof(scope=f"when it is not 0, from {all_sizes.ALL_SIZES}", roles=[all_sizes.cert_at])
def a_one_in_a_codeword_makes_it_one(unknown: Unknowns) -> Any:
    return all_sizes.one_point_is_shattered_iff_a_one(unknown)
