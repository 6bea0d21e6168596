"""The role `first_certificate`, and the claim that the search finds the least accepted certificate."""

from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Implementation, Unknowns, by_profile, expect, part, plain, role
from lemmacheck.impl import lex
from lemmacheck.impl.bits import Bits, to_text
from lemmacheck.impl.colouring import Graph
from lemmacheck.impl.sat import Formula, sat_instance
from lemmacheck.impl.wires import Wire, at_most
from lemmacheck.properties.language import (
    Data,
    as_bits,
    as_string,
    as_string_or_none,
    build_instance,
    first_of,
    instances,
    real_cases,
    spec_verifier,
)
from lemmacheck.properties.sat import Clauses, tiny_formulas
from lemmacheck.spec import language as spec
from lemmacheck.spec.sat import satisfies


@role(builtin=lex.first_assignment)
def first_certificate(implementation: Implementation, clauses: Clauses, variables: int) -> Bits | None:
    """`(clauses, variables) -> Bits or None`: the first satisfying assignment, variable 1 first, 0 before 1.

    It has a bit for each of the `variables` ≥ 1, used or not. Clauses are as for `sat_verifier`.
    """
    found = implementation(clauses, variables)
    return None if found is None else plain.bits(found, variables)


search = part(lex.first_certificate)

claim = Claim(
    "lex.first-certificate",
    "The search gives the least certificate that the verifier accepts, or none iff z is not in the language",
    source="Claim 6.3",
    lemmas=[spec.first_certificate, spec.is_member],
    roles=[first_certificate],
)


def _random_clauses(variables: int, clauses: int, seed: int) -> Clauses:
    """3-SAT, which is hardest near 4.26 clauses a variable."""
    rng = np.random.default_rng([variables, clauses, seed])
    triples = rng.random((clauses, variables)).argsort()[:, :3] + 1
    drawn: Clauses = (triples * rng.choice([1, -1], triples.shape)).tolist()
    return drawn


def _too_long_to_scan() -> Iterator[Data]:
    for variables, clauses in by_profile(
        [(24, 50)], [(24, 50), (30, 120), (30, 200)], [(24, 50), (100, 400), (100, 480)]
    ):
        yield {
            "instance": {
                "kind": "sat",
                "variables": variables,
                "clauses": _random_clauses(variables, clauses, 0),
            }
        }
    for vertices in by_profile([], [13, 14], [13, 14, 61, 62]):
        wheel = [edge for v in range(1, vertices) for edge in ([0, v], [v, v % (vertices - 1) + 1])]
        yield {"instance": {"kind": "colouring", "vertices": vertices, "edges": wheel, "colours": 3}}


@claim.proof(
    _too_long_to_scan,
    scope=lambda: f"the solver's answers against all certificates, p up to {by_profile(24, 30, 124)}",
    roles=[search],
)
@claim.proof(real_cases, instance=Formula | Graph, scope="this instance, all certificates", roles=[search])
def no_earlier_certificate(unknown: Unknowns, instance: Data) -> Wire:
    """z3 confirms what CaDiCaL found. `lex.verifier` proves that `at_most` compares ranks."""
    built = build_instance(instance)
    first, verifier = search(built.language, built.z), built.language.circuit(built.z)
    w = unknown.bits("w", built.language.certificate_bits)
    if first is None:
        return ~verifier(w)
    return verifier(first.tolist()) & (~verifier(w) | at_most(first.tolist(), w))


@claim.search(
    {"instance": instances(max_p=5)}, scope="all four kinds, p ≤ 5", draws=(15, 150, 1500), roles=[search]
)
def drawn_instance(instance: Data) -> None:
    built = build_instance(instance)
    problem = spec_verifier(built.language), as_string(built.z), built.language.certificate_bits
    found = as_string_or_none(search(built.language, built.z))
    expect("membership", got=found is not None, expected=spec.is_member(*problem))
    expect("first certificate", got=found, expected=spec.first_certificate(*problem))


def _judge(clauses: Clauses, variables: int, expected: Bits | None) -> None:
    got, wanted = (
        None if w is None else to_text(w) for w in (first_certificate(clauses, variables), expected)
    )
    expect("first certificate", got=got, expected=wanted)


@st.composite
def small_formulas(draw: st.DrawFn) -> Data:
    """Some variables go unused, at either end or between the others."""
    variables = draw(st.integers(1, 8))
    used = draw(st.lists(st.integers(1, variables), min_size=1, max_size=8))
    literals = st.sampled_from([sign * variable for variable in used for sign in (1, -1)])
    clauses = st.lists(literals, min_size=2, max_size=3) | st.lists(literals, min_size=1, max_size=6)
    return {"clauses": draw(st.lists(clauses, max_size=12)), "variables": variables}


@claim.exhaustive(
    lambda: ({"clauses": clauses, "variables": 2} for clauses in tiny_formulas()),
    scope=lambda: (
        f"2 variables, up to {by_profile('1 clause', '2 clauses', '2 clauses')} of up to 2 literals"
    ),
)
@claim.search(
    small_formulas(),
    scope="up to 12 clauses on 8 variables",
    draws=(20, 250, 2500),
    examples=[
        {"clauses": clauses, "variables": 1} for clauses in ([], [[]], [[1]], [[-1]], [[1], [-1]], [[1], []])
    ],
)
def small_formula(clauses: Clauses, variables: int) -> None:
    first = spec.first_certificate(lambda _, w: satisfies(clauses, w), (), variables)
    _judge(clauses, variables, None if first is None else as_bits(first))


def _near_the_threshold() -> Iterator[Data]:
    for variables, seeds in [(5, 60), (7, 60), (9, 40), (12, 20), (17, 3)]:
        for seed in range(by_profile(seeds // 6, seeds, 10 * seeds)):
            yield {"variables": variables, "clauses": variables * (3 + seed % 3), "seed": seed}


@claim.search(
    _near_the_threshold,
    scope=lambda: f"random 3-SAT that needs backtracking, up to {by_profile(12, 17, 17)} variables",
)
def hard_formula(variables: int, clauses: int, seed: int) -> None:
    """The answer comes from running the verifier on all assignments, which `verifier.batches` checks."""
    formula = _random_clauses(variables, clauses, seed)
    instance = sat_instance(Formula(variables, formula))
    _judge(formula, variables, instance.language.scan(instance.z).certificate)


def _planted_shapes() -> Iterator[Data]:
    for variables in by_profile([9, 33, 66], *[[9, 17, 31, 32, 33, 54, 63, 64, 65, 70, 130]] * 2):
        yield from (
            {"variables": variables, "kind": kind} for kind in ("mixed", "ones", "last", "wide", "none")
        )
    yield from (
        {"variables": 9, "kind": "mixed", "copies": copies}
        for copies in by_profile([40], *[[40, 600, 9000]] * 2)
    )
    yield from (
        {"variables": 260, "kind": kind} for kind in by_profile(["mixed"], *[["mixed", "wide", "none"]] * 2)
    )


@claim.search(
    _planted_shapes,
    scope=lambda: (
        f"planted answers, up to 260 variables and past {by_profile('256', '65,536', '65,536')} clauses"
    ),
)
def planted_formula(variables: int, kind: str, copies: int = 1) -> None:
    """Each 1 of the answer is forced by the bits before it, so even plain backtracking ends at once."""
    rng = np.random.default_rng([variables, *kind.encode()])
    first = rng.integers(2, size=variables, dtype=np.uint8) | np.uint8(kind == "ones")
    first[:-1] &= kind not in ("last", "wide")
    first[0] |= kind != "last" and kind != "wide"
    first[-1] = 1
    true = (np.arange(1, variables + 1) * (2 * first.astype(np.int64) - 1)).tolist()
    clauses: Clauses = []
    for place, literal in enumerate(true):
        earlier = range(place) if kind == "wide" else rng.integers(place, size=2) if place else []
        forcing = [*(-true[other] for other in earlier), literal]
        if literal > 0 and literal < variables and kind == "mixed":
            clauses += [[*forcing, literal + 1], [-literal - 1, *forcing]]
        elif literal > 0 or kind == "none":
            clauses.append(forcing)
    # The copies come first, so that only the very last clause forces the last bit.
    clauses = clauses[:-1] * copies + clauses[-1:] + [[-true[0], -true[-1]]] * (kind == "none")
    _judge(clauses, variables, None if kind == "none" else first)


@claim.search(real_cases, instance=Formula, scope="this formula")
def real_formula(instance: Data) -> None:
    built = build_instance(instance)
    _judge(instance["clauses"], built.language.certificate_bits, first_of(built))
