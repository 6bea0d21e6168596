"""Claim 6.3: with an NP oracle, the class of the Cert_z can be listed."""

import numpy as np

from lemmacheck import Claim, expect, part
from lemmacheck.impl.bits import to_text
from lemmacheck.impl.cert import tree
from lemmacheck.properties.cert.whole_class import concepts_of, small_languages, small_scope
from lemmacheck.properties.generators.bitstrings import all_points, as_bits
from lemmacheck.properties.generators.common_checks import OVERFLOW_SCOPE, OVERFLOW_WIDTHS
from lemmacheck.properties.generators.concepts import CertArguments, compare_labels, points_to_check
from lemmacheck.properties.generators.languages import Data, build_language
from lemmacheck.properties.generators.solved_instances import SolvedInstance, wide_member
from lemmacheck.spec.cert import cert

enumerate_concept = part(tree.enumerate_concept, name="cert_tree.enumerate_concept")

claim = Claim(
    "cert.enumerable",
    "With the Lex(V) oracle, the seeds yield every concept of the class and nothing else",
    source="Def 5.10, Def 5.11, Claim 6.3",
    lemmas=[cert],
    roles=[enumerate_concept],
)


@claim.exhaustive(small_languages, scope=small_scope)
@claim.exhaustive(
    [
        {"language": {"kind": "sat", "variables": 2, "clauses": [[1], [2]]}, "index_bits": None},
        {"language": {"kind": "colouring", "vertices": 3, "edges": [[0, 1]], "colours": 2}, "index_bits": 1},
    ],
    scope="all formulas of two unit clauses on 2 variables, and all graphs of one edge on 3 vertices",
)
def all_seeds(language: Data, index_bits: int | None) -> None:
    concepts, built = concepts_of(language, index_bits), build_language(language)
    points = all_points(concepts[0].inputs)
    yielded = {to_text(enumerate_concept(built, z, code)(points)) for z, _, code in concepts}
    expect(
        "truth tables",
        got=yielded,
        expected={to_text(as_bits(concept.labels(points))) for concept in concepts},
    )


@claim.search([{"n": n} for n in OVERFLOW_WIDTHS], scope=f"a member and its neighbours, n = {OVERFLOW_SCOPE}")
def wide_seeds(n: int) -> None:
    solved = SolvedInstance(wide_member(n))
    neighbours = [CertArguments(z, None, solved.code) for z in solved.z ^ np.eye(n, dtype=np.uint8)[[0, -1]]]
    for concept in CertArguments(solved.z, solved.certificate, solved.code), *neighbours:
        made = enumerate_concept(solved.language, concept.z, solved.code)
        compare_labels(made, concept, points_to_check(concept, 1 << 13))
