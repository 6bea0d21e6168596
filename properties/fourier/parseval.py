"""Parseval's identity, by induction on n."""

from fractions import Fraction

from lemmacheck import Claim, Unknowns, part
from lemmacheck.properties.fourier import inductions
from lemmacheck.spec import fourier_numbered as spec

total_weight, mean_square = part(spec.bucket_weight), part(spec.mean_square)

claim = Claim(
    "fourier.parseval",
    "Σ_S f̂(S)² = E[f²] for every real function of every n, which for a Boolean function is 1",
    source="Parseval's identity",
    lemmas=[spec.coefficient, spec.bucket_weight, spec.mean_square],
    tested_by=["fourier.spectrum"],
)


@claim.proof(roles=[mean_square], scope="every n, and every real function")
def the_squares_sum_to_the_mean_square(unknown: Unknowns) -> bool:
    n, f = unknown.integer("n", 0), unknown.mapping("f", Fraction)
    inductions.state_contracts(unknown)
    inductions.parseval(f, n)
    return spec.bucket_weight(f, n) == mean_square(f, n)


@claim.proof(roles=[total_weight], scope="every n, and every Boolean function")
def the_squares_sum_to_one(unknown: Unknowns) -> bool:
    n, signs = unknown.integer("n", 0), spec.as_signs(inductions.any_boolean_function(unknown))
    inductions.state_contracts(unknown)
    inductions.signs_weigh_one(unknown, signs, n)
    return total_weight(signs, n) == 1
