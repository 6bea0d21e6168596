"""Prop 6.4 and Claim 6.3: the tree of Cert_z takes polynomial time, given w* or an oracle for Lex(V)."""

from lemmacheck import Claim, case_rng, expect, measure, part
from lemmacheck.impl import lex
from lemmacheck.impl.cert import tree
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.growth import doubling_sizes, last_certificate, precomputed_code
from lemmacheck.spec import running_time as spec

cert_tree = part(tree.cert_tree, name="cert_tree.cert_tree")
binary_search = part(lex.binary_search)

claim = Claim(
    "cert.time",
    "The tree of Cert_z is built in O(p log p) steps from w*, and in O(p²) with an oracle for Lex(V)",
    source="Prop 6.4, Claim 6.3",
    lemmas=[spec.tree_time, spec.enumeration_time],
)


@claim.growth(
    doubling_sizes("p", 64, 1024, 8192),
    size=lambda p: p,
    steps=spec.tree_time,
    scope="n = p",
    roles=[cert_tree],
)
def builds_the_tree_in_polynomial_time(p: int) -> None:
    z, code = random_bits(case_rng(), p), precomputed_code(p)
    with measure():
        built = cert_tree(z, last_certificate(p), code)
    expect("leaves", got=built.leaves, expected=p + code.length)


@claim.growth(
    doubling_sizes("p", 64, 1024, 8192),
    size=lambda p: p,
    steps=spec.enumeration_time,
    scope="n = p, with the oracle at unit cost",
    roles=[binary_search],
)
def enumerates_in_polynomial_time(p: int) -> None:
    z, code, rank = random_bits(case_rng(), p), precomputed_code(p), 2**p - 2
    with measure():
        certificate = binary_search(lambda k: k >= rank, p)
        tree.cert_tree(z, certificate, code)
    expect("certificate", got=certificate, expected=[*last_certificate(p - 1), 0])
