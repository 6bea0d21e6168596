"""The cases that the claims about learners and protocols make of a file given by `--instance`."""

import json
from bisect import bisect_left
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from lemmacheck import state_scope
from lemmacheck.impl.bits import Bits
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.properties.generators.bitstrings import as_string
from lemmacheck.properties.generators.languages import Data, instance_data
from lemmacheck.properties.generators.solved_instances import SolvedInstance
from lemmacheck.spec.verifier.sat import satisfies

InstanceFile = Formula | Graph
# A file is checked while the N points (z, i) hold at most this many bits: 3-SAT on about 500 variables.
MAX_FILE_BITS = 1 << 28
FILE_SCOPE = "this instance or a variant of it, unless it is too large (N·n > 2^28) or the variant is trivial"

# New clauses keep to so many variables. On all, they would push an easy formula out of a solver's reach.
_BLOCKING_VARIABLES = 16


class Variant(NamedTuple):
    instance: Data
    subject: str


def file_cases(source: Formula | Graph, member: bool | None = None, **more: Any) -> list[dict[str, Any]]:
    """The cases of a file: its instances, or with `member` only those that are members, or are not.

    If the file has none of the kind wanted, a variant of it is used. Each case has a `subject`, which
    describes the instance for the evidence, and the further arguments in `more`.
    """
    instances = [SolvedInstance(data) for data in instance_data(source)]
    instances = [solved for solved in instances if solved.code.length * len(solved.z) <= MAX_FILE_BITS]
    chosen = [solved for solved in instances if member in (None, solved.is_member)]
    if instances and not chosen:
        variant = _variant(json.dumps(instances[0].data))
        return [] if variant is None else [variant._asdict() | more]
    subject = " and ".join(map(_describe, chosen))
    return [{"instance": solved.data, "subject": subject, **more} for solved in chosen]


def solve_case(instance: Data, subject: str) -> SolvedInstance:
    """The instance of a case. Only a file's cases have a subject, which becomes the evidence's scope."""
    if subject:
        state_scope(subject)
    return SolvedInstance(instance)


def _describe(solved: SolvedInstance) -> str:
    if solved.data["kind"] == "colouring":
        answer = "can" if solved.is_member else "cannot"
        what = f"this graph, which K = {solved.data['colours']} colours {answer} colour"
    else:
        what = f"this formula, which is {'satisfiable' if solved.is_member else 'unsatisfiable'}"
    if solved.is_member and not solved.codeword.any():
        return f"{what} (by all zeros, so its concept is the constant 0)"
    return what


@lru_cache(maxsize=16)
def _variant(data: str) -> Variant | None:
    """A non-member made from a member, or a member made from a non-member. None if it would be trivial."""
    solved = SolvedInstance(json.loads(data))
    if not solved.data.get("clauses") and not solved.data.get("edges"):
        return None
    if solved.is_member:
        return _unsatisfiable_variant(solved.data)  # a graph with an edge already gives a non-member
    make_a_member = _satisfiable_variant if solved.data["kind"] == "sat" else _without_loops
    variant = make_a_member(solved.data)
    # If w* is all zeros, so is Cert_z, and a learner that does nothing would pass.
    return variant if variant and SolvedInstance(variant.instance).codeword.any() else None


def _unsatisfiable_variant(formula: Data) -> Variant | None:
    """Adds clauses of three literals against the first solution left, until there is none."""
    if formula["variables"] < 3:
        return None
    rng, clauses = np.random.default_rng(0), list(formula["clauses"])
    variables = rng.permutation(formula["variables"])[:_BLOCKING_VARIABLES]
    at_once = 1  # it grows, since each search of a hard formula takes seconds
    while (solution := _first_solution(formula, clauses)) is not None:
        triples = {tuple(sorted(rng.permutation(variables)[:3].tolist())) for _ in range(at_once)}
        clauses += [[-(v + 1) if solution[v] else v + 1 for v in triple] for triple in sorted(triples)]
        at_once *= 2
    given = len(formula["clauses"])
    change = f"its {given:,} clauses and {len(clauses) - given} more, which rule out its solutions"
    return Variant(formula | {"clauses": clauses}, f"an unsatisfiable variant of this formula ({change})")


def _satisfiable_variant(formula: Data) -> Variant | None:
    """Solves the longest satisfiable prefix of the clauses, and drops those that its solution breaks."""
    clauses = [clause for clause in formula["clauses"] if clause]
    sizes = range(len(clauses) + 1)
    too_many = bisect_left(sizes, True, key=lambda size: _first_solution(formula, clauses[:size]) is None)
    solution = _first_solution(formula, clauses[: too_many - 1])
    assert solution is not None
    kept = [clause for clause in clauses if satisfies([clause], as_string(solution))]
    if 2 * len(kept) < len(formula["clauses"]):
        return None
    change = f"{len(kept):,} of its {len(formula['clauses']):,} clauses"
    return Variant(formula | {"clauses": kept}, f"a satisfiable variant of this formula ({change})")


def _first_solution(formula: Data, clauses: list[list[int]]) -> Bits | None:
    return SolvedInstance(formula | {"clauses": clauses}).certificate


def _without_loops(graph: Data) -> Variant:
    edges = [[u, v] for u, v in graph["edges"] if u != v]
    subject = f"a variant of this graph that K = {graph['colours']} colours can colour (without its loops)"
    return Variant(graph | {"edges": edges}, subject)
