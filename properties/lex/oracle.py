"""Def 6.5: the oracle decides Lex(V)."""

from functools import cache

from hypothesis import strategies as st

from lemmacheck import Claim, expect, part
from lemmacheck.impl import lex
from lemmacheck.properties.generators.bitstrings import as_string
from lemmacheck.properties.generators.common_checks import OVERFLOW_SCOPE, OVERFLOW_WIDTHS
from lemmacheck.properties.generators.languages import (
    Data,
    build_instance,
    instances,
    observe_instance,
    spec_verifier,
)
from lemmacheck.spec import lex as spec

lex_oracle = part(lex.LexOracle)


claim = Claim(
    "lex.oracle",
    "The oracle derived from any verifier decides Lex(V), whatever it was asked before",
    source="Def 6.5, Def 5.9",
    lemmas=[spec.in_lex],
    roles=[lex_oracle],
)


@claim.search(
    {"instance": instances(max_p=4), "questions": st.lists(st.integers(0, 17), min_size=1, max_size=6)},
    scope="drawn instances",
    draws=(15, 150, 1500),
    examples=[
        {"instance": {"kind": "table", "n": 1, "p": 4, "accepted": accepted, "z": 0}, "questions": questions}
        for accepted in ([], [[0, 0]], [[0, 11], [0, 12]], [[0, 15]])
        for questions in (list(range(18)), list(range(17, -1, -1)), [2, 12, 10, 11, 16])
    ],
)
def any_questions(instance: Data, questions: list[int]) -> None:
    built = build_instance(instance)
    ask, verifier = lex_oracle(built.language, built.z), cache(spec_verifier(built.language))
    expected = [
        spec.in_lex(verifier, as_string(built.z), k, built.language.certificate_bits) for k in questions
    ]
    expect("answers", got=[ask(k) for k in questions], expected=expected)
    observe_instance(instance)


@claim.search(
    [{"p": p} for p in OVERFLOW_WIDTHS], scope=f"questions around the first rank, p = {OVERFLOW_SCOPE}"
)
def long_certificates(p: int) -> None:
    """The caller then uses the array of z for another instance, which has a certificate of rank 0."""
    first = 2**p - 2**p // 3
    built = build_instance({"kind": "table", "n": 1, "p": p, "accepted": [[0, 0], [1, first]], "z": 1})
    ask, questions = lex_oracle(built.language, built.z), [first // 2, 2**p - 1, first - 1, first, 0]
    built.z[0] = 0
    expect("answers", got=[ask(k) for k in questions], expected=[first <= k for k in questions])
