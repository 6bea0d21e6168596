"""Def 9.1: UnifCert_z spells the codeword of w* at every x."""

from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from lemmacheck import Claim, Unknowns, by_profile, expect, part
from lemmacheck.impl import uniform as impl
from lemmacheck.properties.generators.bitstrings import as_string, as_wire_array, random_bits
from lemmacheck.properties.generators.common_checks import ALIASING_SCOPE, require_no_aliasing_in_learner
from lemmacheck.properties.generators.concepts import build_code
from lemmacheck.properties.generators.languages import Data, instances, observe_instance
from lemmacheck.properties.generators.solved_instances import (
    MEMBERS,
    NON_MEMBERS,
    SEEDS,
    SolvedInstance,
    table_instance,
)
from lemmacheck.properties.uniform.concepts import defined_labels, random_xs
from lemmacheck.spec import uniform as spec
from lemmacheck.spec.language import strings

unif_concept = part(impl.unif_concept)

claim = Claim(
    "uniform.definition",
    "UnifCert_z(i, x) = Enc(w*)_i if z ∈ L, and else 0: a junta on the l index bits",
    source="Def 9.1",
    lemmas=[spec.unif_cert],
    roles=[unif_concept],
)


@claim.proof(
    lambda: [{"n": 5, "p": 3, "width": width} for width in range(1, by_profile(4, 8, 10))],
    scope=lambda: f"every code, certificate and point; n = 5, p = 3, N ≤ {by_profile(8, 128, 512)}",
)
def is_the_bit_at_the_index(unknown: Unknowns, n: int, p: int, width: int) -> Any:
    encode, certificate, x = unknown.function("Enc", 1 << width), unknown.bits("w", p), unknown.bits("x", n)
    code: Any = SimpleNamespace(length=1 << width, encode=lambda w: as_wire_array(encode(w)))
    points, codeword = as_wire_array([[*i, *x] for i in strings(width)]), tuple(encode(certificate))
    got = [
        *unif_concept(as_wire_array(certificate), code)(points),
        *unif_concept(None, code)(points).tolist(),
    ]
    return unknown.same(got, [spec.unif_cert(word, i) for word in (codeword, None) for i in strings(width)])


@claim.search(
    {"instance": instances(), "seed": SEEDS},
    scope="drawn instances",
    draws=(4, 60, 600),
    examples=[
        {"instance": it, "seed": 0} for it in (*MEMBERS, NON_MEMBERS[0], table_instance(70, 2**52 + 1))
    ],
)
def ignores_x(instance: Data, seed: int) -> None:
    solved = SolvedInstance(instance)
    points = impl.points_at(random_xs(3, len(solved.z), seed), solved.code)
    labels = defined_labels(
        None if solved.certificate is None else as_string(solved.certificate), solved.code
    )
    expect("labels", got=unif_concept(solved.certificate, solved.code)(points), expected=labels * 3)
    observe_instance(instance)


@claim.search([{"index_bits": 9}, {"index_bits": 17}], scope=f"N = 2⁹ and 2¹⁷; {ALIASING_SCOPE}")
def reads_a_long_index(index_bits: int) -> None:
    rng, code = np.random.default_rng(index_bits), build_code(5, index_bits)
    certificate, points = random_bits(rng, 5), random_bits(rng, 257, index_bits + 129)
    codeword = as_string(code.encode(certificate))
    labels = [spec.unif_cert(codeword, as_string(point[:index_bits])) for point in points]
    expect("labels", got=unif_concept(certificate, code)(points), expected=labels)
    require_no_aliasing_in_learner(partial(unif_concept, code=code), [certificate], points)
