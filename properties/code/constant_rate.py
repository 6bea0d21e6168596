"""Def 5.8: the built-in code is linear, with constant rate and radius."""

from itertools import product

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, case_rng, observe, require, tally
from lemmacheck.properties.code.builtin import builtin_code, codebook_of, whole_codebook
from lemmacheck.properties.generators.bitstrings import as_string, random_bits
from lemmacheck.spec import code as spec
from lemmacheck.spec.language import strings

claim = Claim(
    "code.constant-rate",
    "The built-in code is linear, with N a power of two, N < 16p and ε* ≥ 0.1 for every p from 1 to 4,096",
    source="Def 5.8",
    lemmas=[spec.has_constant_rate, spec.has_constant_radius, spec.is_additive, spec.add],
    roles=[builtin_code],
)


@claim.exhaustive([{"up_to": 2**power} for power in range(13)], scope="every p from 1 to 4,096")
def rate_and_radius_hold(up_to: int) -> None:
    for p in range(up_to // 2 + 1, up_to + 1):
        codec = builtin_code(p)
        found = f"N = {codec.length}, t = {codec.radius}"
        require(spec.has_constant_rate(p, codec.length), f"wrong length at p = {p}", got=found)
        require(spec.has_constant_radius(codec.radius, codec.length), f"ε* < 0.1 at p = {p}", got=found)
        observe(**{"N/p": round(codec.length / p, 3), "1/ε*": round(codec.length / codec.radius, 3)})
        tally(sizes=1)


@claim.search(
    [{"p": 100_000, "least": 0.1}, {"p": 2**22, "least": 0.083}],
    scope="p = 100,000, and the limit p = 2²², where ε* is smaller",
)
def the_radius_stays_large(p: int, least: float) -> None:
    codec = builtin_code(p)
    require(codec.radius >= least * codec.length, f"ε* < {least}", got=codec.radius / codec.length)


@claim.exhaustive([{"p": p} for p in range(1, 6)], scope="p ≤ 5: every pair of messages")
def every_sum_is_a_codeword(p: int) -> None:
    codebook = whole_codebook(builtin_code(p))
    for u, v in product(strings(p), repeat=2):
        require(spec.is_additive(codebook, u, v), "Enc(u + v) is not Enc(u) + Enc(v)", got={"u": u, "v": v})


@claim.search(
    {"p": st.integers(1, 300) | st.integers(1, 4096)},
    draws=(8, 80, 4000),
    scope="drawn sizes: a random pair of messages",
)
def sums_are_codewords(p: int) -> None:
    u, v = random_bits(case_rng(), 2, p)
    codebook = codebook_of(builtin_code(p), np.array([u, v, u ^ v]))
    require(spec.is_additive(codebook, as_string(u), as_string(v)), "Enc(u + v) is not Enc(u) + Enc(v)")
    observe(largest_p=p)
