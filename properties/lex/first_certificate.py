"""The role `first_certificate`, and the claim that the search finds the least accepted certificate."""

from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Implementation, Unknowns, by_profile, expect, observe, part, plain, role
from lemmacheck.impl import lex
from lemmacheck.impl.bits import Bits, from_text, to_text
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula, sat_instance
from lemmacheck.impl.wires import Wire, at_most
from lemmacheck.properties.generators.bitstrings import as_bits, as_string, as_string_or_none, random_bits
from lemmacheck.properties.generators.formulas import Clauses, literals_of, lookalike_clauses, tiny_formulas
from lemmacheck.properties.generators.languages import (
    Data,
    build_instance,
    cached_first_certificate,
    file_instances,
    instances,
    observe_instance,
    spec_verifier,
)
from lemmacheck.spec import language
from lemmacheck.spec.verifier.sat import satisfies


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
    lemmas=[language.first_certificate, language.is_member],
    roles=[first_certificate],
)


def _random_clauses(variables: int, clauses: int, seed: int) -> Clauses:
    """3-SAT, which is hardest near 4.26 clauses a variable."""
    rng = np.random.default_rng([variables, clauses, seed])
    triples = rng.random((clauses, variables)).argsort()[:, :3] + 1
    drawn: Clauses = (triples * rng.choice([1, -1], triples.shape)).tolist()
    return drawn


def _free_bits() -> int:
    """z3 takes minutes on a random formula of 250 variables that CaDiCaL settles in a second."""
    return by_profile(100, 150, 200)


def _instances_too_large_to_scan() -> Iterator[Data]:
    for variables, clauses in by_profile(
        quick=[(24, 50)], ci=[(24, 50), (30, 120), (30, 200)], deep=[(24, 50), (100, 400), (100, 480)]
    ):
        yield {
            "instance": {
                "kind": "sat",
                "variables": variables,
                "clauses": _random_clauses(variables, clauses, 0),
            }
        }
    for vertices in by_profile(quick=[], ci=[13, 14], deep=[13, 14, 61, 62]):
        wheel = [edge for v in range(1, vertices) for edge in ([0, v], [v, v % (vertices - 1) + 1])]
        yield {"instance": {"kind": "colouring", "vertices": vertices, "edges": wheel, "colours": 3}}


@claim.proof(
    _instances_too_large_to_scan,
    scope="the solver's answers against all certificates",
    roles=[search],
)
@claim.proof(
    file_instances,
    instance=Formula | Graph,
    scope="this instance: the solver's answer against every value of the last, free bits",
    roles=[search],
)
def no_earlier_certificate(unknown: Unknowns, instance: Data) -> Wire:
    """z3 confirms what CaDiCaL found. `lex.verifier` proves that `at_most` compares ranks."""
    built = build_instance(instance)
    first, verifier = search(built.language, built.z), built.language.circuit(built.z)
    fixed = max(built.language.certificate_bits - _free_bits(), 0)
    w = [0] * fixed if first is None else first[:fixed].tolist()
    w += unknown.bits("w", built.language.certificate_bits - fixed)
    observe(largest_p=len(w), free_bits=len(w) - fixed)
    if first is None:
        return ~verifier(w) & 1
    return verifier(first.tolist()) & (~verifier(w) | at_most(first.tolist(), w)) & 1


@claim.search(
    {"instance": instances(max_p=5)}, scope="drawn instances", draws=(15, 150, 1500), roles=[search]
)
def drawn_instance(instance: Data) -> None:
    built = build_instance(instance)
    problem = spec_verifier(built.language), as_string(built.z), built.language.certificate_bits
    found = as_string_or_none(search(built.language, built.z))
    expect("membership", got=found is not None, expected=language.is_member(*problem))
    expect("first certificate", got=found, expected=language.first_certificate(*problem))
    observe_instance(instance)


def _expect_first(clauses: Clauses, variables: int, expected: Bits | None) -> None:
    got, wanted = (
        None if w is None else to_text(w) for w in (first_certificate(clauses, variables), expected)
    )
    expect("first certificate", got=got, expected=wanted)


_ON_ONE_VARIABLE: list[Clauses] = [[], [[]], [[1]], [[-1]], [[1], [-1]], [[1], []]]


@st.composite
def small_formulas(draw: st.DrawFn) -> Data:
    """Some variables go unused, at either end or between the others."""
    variables = draw(st.integers(1, 8))
    used = draw(st.lists(st.integers(1, variables), min_size=1, max_size=8))
    literals = literals_of(tuple(used))
    short, long = st.lists(literals, min_size=2, max_size=3), st.lists(literals, min_size=1, max_size=6)
    clauses: Clauses = draw(st.lists(short | long, max_size=12))
    return {"clauses": clauses, "variables": variables}


@claim.exhaustive(
    lambda: ({"clauses": clauses, "variables": 2} for clauses in tiny_formulas()),
    scope=lambda: (
        f"2 variables, up to {by_profile('1 clause', '2 clauses', '2 clauses')} of up to 2 literals"
    ),
)
@claim.search(
    small_formulas(),
    scope="drawn formulas",
    draws=(20, 250, 2500),
    examples=[{"clauses": clauses, "variables": 1} for clauses in _ON_ONE_VARIABLE],
)
def small_formula(clauses: Clauses, variables: int) -> None:
    first = language.first_certificate(lambda _, w: satisfies(clauses, w), (), variables)
    _expect_first(clauses, variables, None if first is None else as_bits(first))
    observe(most_clauses=len(clauses), most_variables=variables)


@claim.search(lookalike_clauses, scope="two clauses that a careless key takes for one")
def clauses_that_look_alike(clauses: Clauses) -> None:
    """Unit clauses make one of the two false, so that only losing it leaves an assignment."""
    for clause in clauses:
        _expect_first([*clauses, *([-literal] for literal in clause)], 12, None)


def _hard_formulas() -> Iterator[Data]:
    for variables, seeds in [(5, 60), (7, 60), (9, 40), (12, 20), (17, 3)]:
        for seed in range(by_profile(quick=seeds // 6, ci=seeds, deep=10 * seeds)):
            yield {
                "clauses": _random_clauses(variables, variables * (3 + seed % 3), seed),
                "variables": variables,
            }
    for last in by_profile(quick=[13], ci=[13, 18], deep=[13, 18]):
        # Only the last two variables show that the first must be 1.
        yield {"clauses": [[1, a, b] for a in (last - 1, 1 - last) for b in (last, -last)], "variables": last}


@claim.search(_hard_formulas, scope="3-SAT that needs backtracking")
def hard_formula(clauses: Clauses, variables: int) -> None:
    """The answer comes from running the verifier on all assignments, which `verifier.batches` checks."""
    instance = sat_instance(Formula(variables, clauses))
    _expect_first(clauses, variables, instance.language.scan(instance.z).certificate)
    observe(most_variables=variables)


def _clauses_that_force(
    first: str, reasons: int, looks_ahead: bool = False, forces_zeros: bool = False
) -> Clauses:
    """Each 1 of the string is forced by so many bits before it, so even plain backtracking ends at once."""
    rng = np.random.default_rng(len(first))
    true = [variable if bit == "1" else -variable for variable, bit in enumerate(first, 1)]
    clauses = []
    for place, literal in enumerate(true):
        clause = [*(-true[earlier] for earlier in rng.permutation(place)[:reasons]), literal]
        if looks_ahead and 0 < literal < len(first):
            clauses += [[*clause, literal + 1], [-literal - 1, *clause]]
        elif literal > 0 or forces_zeros:
            clauses.append(clause)
    return clauses


def _planted_formulas() -> Iterator[Data]:
    def case(first: str, clauses: Clauses, copies: int = 1) -> Data:
        return {"clauses": clauses, "first": first, "copies": copies}

    sizes = [9, 17, 31, 32, 33, 54, 63, 64, 65, 70, 130]
    for variables in [*by_profile(quick=[9, 66], ci=sizes, deep=sizes), 260]:
        mixed = f"1{to_text(random_bits(np.random.default_rng(variables), variables - 2))}1"
        lowest = "1".zfill(variables)
        yield case(mixed, _clauses_that_force(mixed, 2, looks_ahead=True))
        yield case(lowest, _clauses_that_force(lowest, variables))
        if variables < 260 or by_profile(quick=False, ci=True, deep=True):
            yield {
                "clauses": [*_clauses_that_force(mixed, 2, forces_zeros=True), [-1, -variables]],
                "first": None,
            }
        if variables < 100:
            yield from (
                case(first, _clauses_that_force(first, 1))
                for first in ("1" * variables, lowest[::-1], "0" * variables)
            )
    for copies in by_profile(quick=[40], ci=[40, 600, 9400], deep=[40, 600, 9400]):
        yield case("101111111", _clauses_that_force("101111111", 2), copies)


@claim.search(
    _planted_formulas,
    scope=lambda: (
        f"planted answers, up to 260 variables and past {by_profile('256', '65,536', '65,536')} clauses"
    ),
)
def planted_formula(clauses: Clauses, first: str | None, copies: int = 1) -> None:
    """All clauses but the last stand `copies` times."""
    variables = len(first) if first else max(abs(literal) for clause in clauses for literal in clause)
    _expect_first(clauses[:-1] * copies + clauses[-1:], variables, from_text(first) if first else None)


@claim.search(file_instances, instance=Formula, scope="this formula")
def real_formula(instance: Data) -> None:
    built = build_instance(instance)
    _expect_first(instance["clauses"], built.language.certificate_bits, cached_first_certificate(built))
