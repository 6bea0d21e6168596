"""§9.1: with an NP oracle, the class of the UnifCert_z can be listed."""

import numpy as np

from lemmacheck import Claim, expect
from lemmacheck.impl.code import code_for
from lemmacheck.impl.uniform import points_at
from lemmacheck.properties.generators.languages import Data, build_language, spec_verifier
from lemmacheck.properties.uniform.concepts import (
    EVERY_CODEWORD_TABLE,
    defined_labels,
    random_xs,
    small_scope,
    small_tables,
    truth_tables,
    unif_class,
)
from lemmacheck.spec import uniform as spec
from lemmacheck.spec.language import first_certificate, strings

claim = Claim(
    "uniform.enumerable",
    "With the oracle, the seeds yield every concept UnifCert_z and nothing else",
    source="§9.1, Def 5.10",
    lemmas=[spec.unif_cert],
    roles=[unif_class],
)


@claim.exhaustive(small_tables, scope=small_scope, examples=[{"language": EVERY_CODEWORD_TABLE}])
def the_seeds_yield_the_class(language: Data) -> None:
    built, n, p = build_language(language), language["n"], language["p"]
    certificates = {first_certificate(spec_verifier(built), z, p) for z in strings(n)}
    expected = {defined_labels(certificate, code_for(p)) * (1 << n) for certificate in certificates}
    expect("class", got=truth_tables(built), expected=expected)


@claim.search([{"n": 9}], scope="512 seeds, each its own first certificate")
def every_seed_yields_its_concept(n: int) -> None:
    code = code_for(n)
    points = points_at(random_xs(1, n, 0), code)
    got = {concept(points).tobytes() for concept in unif_class(n, lambda z: z, code)}
    codewords = code.encode_many(np.array(list(strings(n)), np.uint8))
    expect("number of concepts missed", got=len(set(map(bytes, codewords)) ^ got), expected=0)
