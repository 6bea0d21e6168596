"""Def 5.8: the code is efficient. The decoder's compiled kernel is counted through its Python body."""

from lemmacheck import Claim, case_rng, expect, measure
from lemmacheck.impl.code import code_for
from lemmacheck.properties.code.builtin import builtin_code
from lemmacheck.properties.generators.growth import doubling_sizes, last_certificate
from lemmacheck.spec import running_time as spec

claim = Claim(
    "code.time",
    "The built-in code encodes in O(p log p) steps, and decodes t errors in O(p²)",
    source="Def 5.8",
    lemmas=[spec.encoding_time, spec.decoding_time],
    roles=[builtin_code],
)


@claim.growth(
    doubling_sizes("p", 256, 4096, 65_536), size=lambda p: p, steps=spec.encoding_time, scope="p bits"
)
def encodes_in_polynomial_time(p: int) -> None:
    code, message = builtin_code(p), last_certificate(p)
    expected = code_for(p).encode(message)  # which also makes the tables
    with measure():
        codeword = code.encode(message)
    expect("codeword", got=codeword, expected=expected)


@claim.growth(
    doubling_sizes("p", 32, 512, 2048),
    size=lambda p: p,
    steps=spec.decoding_time,
    scope="p bits, and t errors",
)
def decodes_in_polynomial_time(p: int) -> None:
    code, message = builtin_code(p), last_certificate(p)
    word = code_for(p).encode(message)
    word[case_rng().choice(code.length, code.radius, replace=False)] ^= 1
    with measure():
        decoded = code.decode(word)
    expect("message", got=decoded, expected=message)
