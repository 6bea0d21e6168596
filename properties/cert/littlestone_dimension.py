"""Claim 9.4: the class of the Cert_z has Littlestone dimension at most 1."""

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
from lemmacheck.spec.dimension import littlestone_dimension

claim = Claim(
    "cert.littlestone-dimension",
    "Ldim of the class of the Cert_z is 1 if some member has a nonzero codeword, and else 0",
    source="Claim 9.4",
    lemmas=[class_dimension, littlestone_dimension],
    roles=[cert_concept],
    tested_by=["cert.definition"],
)


@claim.proof(proof_shapes, scope=proof_scope, roles=[concept_on_wires])
def depth_two_is_not_shattered(unknown: Unknowns, n: int, index_bits: int) -> Wire:
    """The second point may depend on the label of the first."""
    root, *seconds = (unknown.bits(name, n + index_bits) for name in ("x", "x after 0", "x after 1"))
    return ~shatters_two_levels(unknown, n, root, seconds) & 1


add_dimension_tests(claim, littlestone_dimension)


@claim.proof(scope=f"at most 1, from {all_sizes.ALL_SIZES}", roles=[all_sizes.cert_at])
def no_tree_of_depth_two_is_shattered(unknown: Unknowns) -> bool:
    """So no deeper tree is, since the top of a shattered tree is shattered."""
    cert_class = all_sizes.AnyClass(unknown)
    return not cert_class.shatters_two_levels(*map(cert_class.point, ("x", "x after 0", "x after 1")))


@claim.proof(scope=f"when it is not 0, from {all_sizes.ALL_SIZES}", roles=[all_sizes.cert_at])
def a_one_in_a_codeword_makes_it_one(unknown: Unknowns) -> Any:
    return all_sizes.one_point_is_shattered_iff_a_one(unknown)
