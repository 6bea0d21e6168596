"""Prop 6.6: the verifier of Lex(V) is as fast as V."""

from lemmacheck import Claim, case_rng, expect, measure, part
from lemmacheck.impl.lex import LexLanguage
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.growth import EqualityLanguage, doubling_sizes
from lemmacheck.spec import running_time as spec

lex_verifier = part(LexLanguage.verifier)

claim = Claim(
    "lex.time",
    "V_lex takes O(p) steps more than V",
    source="Prop 6.6",
    lemmas=[spec.lex_verifier_time],
    roles=[lex_verifier],
)


@claim.growth(
    doubling_sizes("p", 256, 4096, 65_536),
    size=lambda p: p,
    steps=lambda p: spec.lex_verifier_time(p, verifier_time=p),
    scope="a verifier of linear time, and k = rank(w)",
)
def compares_ranks_in_linear_time(p: int) -> None:
    w = random_bits(case_rng(), p).tolist()
    with measure():
        accepted = lex_verifier(LexLanguage(EqualityLanguage(p)), [*w, *w], w)
    expect("answer", got=accepted & 1, expected=1)
