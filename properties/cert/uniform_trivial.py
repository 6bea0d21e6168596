"""§9.1: under the uniform distribution there is nothing to learn of Cert_z."""

from fractions import Fraction

from lemmacheck import Claim, require
from lemmacheck.properties.cert.concept_cases import tiny_concepts, tiny_scope
from lemmacheck.properties.generators.bitstrings import all_points
from lemmacheck.properties.generators.concepts import build_concept, cert_concept
from lemmacheck.properties.generators.languages import Data
from lemmacheck.spec import cert as spec

claim = Claim(
    "cert.uniform-trivial",
    "Under the uniform distribution, the constant 0 has error at most 2^-n on Cert_z",
    source="§9.1",
    lemmas=[spec.zero_hypothesis_is_close],
    roles=[cert_concept],
)


@claim.exhaustive(tiny_concepts, scope=tiny_scope)
def error_of_zero(concept: Data) -> None:
    built = build_concept(concept)
    labels, n = cert_concept(*built)(all_points(built.inputs)), len(built.z)
    error = Fraction(int(labels.sum()), len(labels))
    require(
        spec.zero_hypothesis_is_close(error, n),
        "the error is too large",
        expected=f"at most 1/{2**n}",
        got=error,
    )
