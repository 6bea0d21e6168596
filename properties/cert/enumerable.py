"""Claim 6.3: with an NP oracle, the class of the Cert_z can be listed."""

import numpy as np

from lemmacheck import Claim, expect, part
from lemmacheck.impl.bits import to_text
from lemmacheck.impl.cert import tree
from lemmacheck.properties.cert.whole_class import concepts_of, small_languages, small_scope
from lemmacheck.properties.generators.concepts import Concept, compare_labels, probes, whole_domain
from lemmacheck.properties.generators.conduct import (
    PAST_EACH_WIDTH,
    WIDTHS,
)
from lemmacheck.properties.generators.languages import Data, as_bits, build_language
from lemmacheck.properties.generators.settings import Setting, wide_table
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
    points = whole_domain(concepts[0].inputs)
    yielded = {to_text(enumerate_concept(built, z, code)(points)) for z, _, code in concepts}
    expect(
        "truth tables",
        got=yielded,
        expected={to_text(as_bits(concept.labels(points))) for concept in concepts},
    )


@claim.search([{"n": n} for n in WIDTHS], scope=f"a member and its neighbours, n = {PAST_EACH_WIDTH}")
def wide_seeds(n: int) -> None:
    setting = Setting(wide_table(n))
    neighbours = [Concept(z, None, setting.code) for z in setting.z ^ np.eye(n, dtype=np.uint8)[[0, -1]]]
    for concept in Concept(setting.z, setting.certificate, setting.code), *neighbours:
        made = enumerate_concept(setting.language, concept.z, setting.code)
        compare_labels(made, concept, probes(concept, 1 << 13))
