"""The role `sat_verifier`, and the claim that the verifier of CNF-SAT is right."""

import reprlib
from collections.abc import Iterator
from itertools import accumulate

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Implementation, Unknowns, by_profile, expect, observe, part, plain, role
from lemmacheck.impl.bits import Bits, to_text
from lemmacheck.impl.verifier import sat
from lemmacheck.impl.verifier.sat import Formula, SatLanguage, sat_instance
from lemmacheck.impl.wires import Wire, all_of, any_of, width_for
from lemmacheck.properties.generators.bitstrings import as_bits, as_string, random_bits
from lemmacheck.properties.generators.formulas import (
    Clauses,
    formulas_on_every_variable,
    literals_of,
    long_scope,
    lookalike_clauses,
    many_clauses_on_few_variables,
    single_literals,
    tiny_formulas,
)
from lemmacheck.properties.generators.languages import (
    Data,
    build_instance,
    cached_first_certificate,
    file_instances,
    symbolic_lookup,
)
from lemmacheck.properties.generators.lookalikes import LOOKALIKE_SCOPE, lookalike_cases, lookalike_pair
from lemmacheck.spec.language import strings
from lemmacheck.spec.verifier.sat import satisfies


@role(builtin=sat.sat_verifier)
def sat_verifier(implementation: Implementation, clauses: Clauses, assignment: Bits) -> bool:
    """`(clauses, assignment) -> bool`: whether the assignment, variable 1 first, satisfies every clause.

    Clauses are lists of DIMACS literals. There may be none, and one may be empty, repeat a literal or hold
    both x and ¬x.
    """
    return plain.boolean(implementation(clauses, assignment))


verifier_on_wires = part(SatLanguage.verifier)

claim = Claim(
    "verifier.sat",
    "The verifier of CNF-SAT accepts exactly the satisfying assignments",
    source="§3.1",
    lemmas=[satisfies],
    roles=[sat_verifier],
)


def _shapes() -> list[Data]:
    shapes = [(1, [1]), (2, [0]), (3, [2, 1, 3]), (5, [3, 3]), (8, [3] * 3), (33, [2]), (8, [3] * 5)]
    return [{"variables": v, "widths": widths} for v, widths in shapes[: by_profile(3, 6, 7)]]


@claim.proof(
    _shapes,
    scope=lambda: (
        f"all formulas and assignments of {len(_shapes())} shapes, up to {by_profile(3, 33, 33)} variables"
    ),
    roles=[verifier_on_wires],
)
def every_formula_of_a_shape(unknown: Unknowns, variables: int, widths: list[int]) -> Wire:
    width, w = width_for(variables), unknown.bits("w", variables)
    clauses = [
        [unknown.bits(f"clause {c}, literal {j}", 1 + width) for j in range(k)] for c, k in enumerate(widths)
    ]
    z = [bit for clause in clauses for literal in clause for bit in literal]
    satisfied = unknown.all(
        unknown.any(negated ^ symbolic_lookup(v, [[bit] for bit in w])[0] for negated, *v in clause)
        for clause in clauses
    )
    return ~(verifier_on_wires(SatLanguage(variables, tuple(widths)), z, w) ^ satisfied) & 1


def _expect_verdict(clauses: Clauses, assignment: Bits) -> None:
    got, expected = sat_verifier(clauses, assignment), satisfies(clauses, as_string(assignment))
    if got != expected:
        expect(
            f"verdict on {reprlib.repr(clauses)} under {to_text(assignment):.80}", got=got, expected=expected
        )


@claim.exhaustive(
    lambda: ({"clauses": clauses} for clauses in tiny_formulas()),
    scope=lambda: (
        f"2 variables, up to {by_profile('1 clause', '2 clauses', '2 clauses')} of up to 2 literals"
    ),
)
def every_assignment(clauses: Clauses) -> None:
    for assignment in strings(2):
        _expect_verdict(clauses, as_bits(assignment))


@claim.exhaustive(
    [
        {"variables": variables, "literals": literals}
        for variables in range(10)
        for literals in range(min(variables, 2) + 1)
    ],
    scope="the lengths of z and w, for up to 9 variables and 2 literals",
    roles=[],
)
def lengths(variables: int, literals: int) -> None:
    """A literal takes a sign and a variable. Neither string is ever empty, but a padding bit is not shown."""
    instance = sat_instance(Formula(variables, [[1] * literals]))
    expect("n", got=len(instance.z), expected=literals * (1 + width_for(variables)) or 1)
    expect("p", got=instance.language.certificate_bits, expected=variables or 1)
    shown = [instance.language.describe(w)["certificate"] for w in (None, np.ones(variables or 1, np.uint8))]
    expect("certificates shown", got=shown, expected=[None, "1" * variables])


_GAPS = st.lists(st.sampled_from([1, 1, 1, 2, 7, 8, 16, 32, 64, 128, 256]), max_size=5)


@st.composite
def formulas_on_few_variables(draw: st.DrawFn) -> Data:
    """A few variables out of many, often a word or a byte apart, and an assignment that sets some of them."""
    first = draw(st.integers(1, 4))
    used = tuple(accumulate(draw(_GAPS), initial=first))
    literals = literals_of(used)
    return {
        "clauses": draw(st.lists(st.lists(literals, min_size=1, max_size=6), max_size=5)),
        "variables": used[-1] + draw(st.integers(0, 2)),
        "ones": draw(st.lists(st.sampled_from(used), unique=True)),
    }


@claim.search(
    formulas_on_few_variables(), scope="clauses on a few variables out of many", draws=(25, 300, 3000)
)
def drawn_assignment(clauses: Clauses, variables: int, ones: list[int]) -> None:
    """Each clause is judged alone too, or one false clause would hide how the others are read."""
    assignment = np.isin(np.arange(1, variables + 1), ones).astype(np.uint8)
    for formula in (clauses, *([clause] for clause in clauses)):
        _expect_verdict(formula, assignment)
    observe(most_clauses=len(clauses), most_variables=variables)


@claim.search(lookalike_clauses, scope="two clauses that a careless key takes for one")
def clauses_that_look_alike(clauses: Clauses) -> None:
    for true, false in clauses, clauses[::-1]:
        ones = {literal for literal in true if literal > 0} - set(false) | {-literal for literal in false}
        _expect_verdict(clauses, np.isin(np.arange(1, 13), list(ones)).astype(np.uint8))


@claim.search(lookalike_cases, scope=LOOKALIKE_SCOPE)
def assignments_that_look_alike(pair: str) -> None:
    these, those = lookalike_pair(pair)
    for assignment in these, those:
        _expect_verdict([[int(np.argmax(these != those)) + 1]], assignment)


def _large_shapes() -> Iterator[Data]:
    sizes = [9, 17, 33, 54, 64, 65, 129, 256, 257]
    sizes += by_profile(quick=[], ci=[1025, 4097], deep=[1025, 4097, 32769])
    shapes = [(size, min(size, 100), 3, 1) for size in sizes]
    shapes += [(20, size, 2, 1) for size in sizes]
    shapes += [(size, 2, size, true) for size in sizes for true in (1, size - 1, size)]
    longest = [(9, 65_537, 1, 1), (9, 1, 65_537, 65_536)]
    shapes += [(65_600, 30, 2, 1), *by_profile(quick=[], ci=longest, deep=longest)]
    names = "variables", "clauses", "width", "true_literals"
    return (dict(zip(names, shape, strict=True)) for shape in shapes)


@claim.search(
    _large_shapes,
    scope=lambda: f"past 65,536 variables, and {by_profile('256', '65,536', '65,536')} clauses or literals",
)
def barely_satisfied(variables: int, clauses: int, width: int, true_literals: int) -> None:
    """Each clause has just so many true literals. Then one clause, or a byte's count of them, has none."""
    rng = np.random.default_rng([variables, clauses, width, true_literals])
    assignment = random_bits(rng, variables)
    chosen = rng.integers(variables, size=(clauses, width))
    chosen[::2] = variables - 1 - chosen[::2] % 4
    false = (chosen + 1) * (1 - 2 * assignment[chosen].astype(np.int64))
    is_true = rng.permuted(np.tile(np.arange(width) < true_literals, (clauses, 1)), axis=1)
    is_true[-1].sort()
    formula = np.where(is_true, -false, false)
    _expect_verdict(formula.tolist(), assignment)
    falsified: list[int | slice] = [-1]
    if formula.size < 5000:
        _expect_verdict((-formula).tolist(), 1 - assignment)
        _expect_verdict([*formula.tolist(), []], assignment)
        falsified += [0, slice(256)]
    if clauses == by_profile(257, 1025, 4097):
        # Code that works in batches loses a clause at their edge.
        edges = [*(1 << power for power in range(1, 13)), 10, 100, 1000]
        falsified += [row for edge in edges if edge < clauses for row in (edge - 1, edge)]
    for rows in falsified:
        unsatisfied = formula.copy()
        unsatisfied[rows] = false[rows]
        _expect_verdict(unsatisfied.tolist(), assignment)


def _runs_of_false_clauses() -> Iterator[Data]:
    edges, counts = [2048, 4096, 8192, 10_000, 16_384], [256, 65_536]
    for edge in by_profile(quick=[], ci=edges, deep=edges):
        yield from ({"true_before": before, "false": 1} for before in (edge - 1, edge))
    for false in by_profile(quick=[256], ci=counts, deep=counts):
        yield {"true_before": 0, "false": false}


@claim.search(_runs_of_false_clauses, scope="false clauses at the edge of a batch, or a whole count of them")
def false_among_true_clauses(true_before: int, false: int) -> None:
    _expect_verdict([[1]] * true_before + [[2]] * false + [[1]], as_bits((1, 0)))


@claim.proof(
    file_instances, instance=Formula, scope="this formula, all assignments", roles=[verifier_on_wires]
)
def every_assignment_of_the_formula(unknown: Unknowns, instance: Data) -> Wire:
    built = build_instance(instance)
    w = unknown.bits("w", built.language.certificate_bits)
    # With & and |, z3 matches the two sides clause by clause, and need not solve the formula.
    satisfied = all_of(
        any_of(w[literal - 1] if literal > 0 else ~w[-literal - 1] for literal in clause)
        for clause in instance["clauses"]
    )
    assert isinstance(built.language, SatLanguage)
    return ~(verifier_on_wires(built.language, built.z.tolist(), w) ^ satisfied) & 1


@claim.search(
    file_instances,
    instance=Formula,
    scope="this formula: its first solution, or all zeros, and that with one variable flipped",
)
def assignments_near_the_first(instance: Data) -> None:
    built = build_instance(instance)
    first, p = cached_first_certificate(built), built.language.certificate_bits
    centre = np.zeros(p, np.uint8) if first is None else first
    _expect_verdict(instance["clauses"], centre)
    for flipped in range(0, p, -(-p // 20)):
        _expect_verdict(instance["clauses"], centre ^ (np.arange(p) == flipped))


@claim.proof(
    single_literals,
    scope=lambda: f"all assignments, on xₙ and on ¬xₙ, for {by_profile('three', 'every', 'every')} n ≤ 64",
    optional=True,
)
@claim.proof(
    many_clauses_on_few_variables,
    scope=lambda: f"all assignments, on seven 3-CNF of up to 25 clauses on three variables; {long_scope()}",
    optional=True,
)
@claim.proof(
    formulas_on_every_variable,
    scope=lambda: f"all assignments, on one clause of n literals and on n clauses of one; {long_scope()}",
    optional=True,
)
def all_long_assignments(unknown: Unknowns, variables: int, clauses: Clauses) -> Wire:
    """Code that branches on every bit has 2^n paths, so the attempt is given up early."""
    unknown.limit(paths=150, steps=2_000_000)
    assignment = unknown.bit_array("assignment", variables)
    satisfied = unknown.all(
        unknown.any(assignment[abs(literal) - 1] == (literal > 0) for literal in clause) for clause in clauses
    )
    return sat_verifier(clauses, assignment) == satisfied
