"""CNF-SAT (§3.1). A clause is a list of literals: v for variable v, from 1, and -v for its negation."""

from collections.abc import Sequence

from lemmacheck.spec.language import String


def satisfies(clauses: Sequence[Sequence[int]], assignment: String) -> bool:
    """§3.1: every clause has a true literal.

    >>> clauses = [[1, 2], [-2, 3], [1, -3]]
    >>> [(a, b, c) for a in (0, 1) for b in (0, 1) for c in (0, 1) if satisfies(clauses, (a, b, c))]
    [(1, 0, 0), (1, 0, 1), (1, 1, 1)]
    >>> satisfies([], (0,)), satisfies([[]], (0,))
    (True, False)
    >>> any(satisfies([[v] for v in range(1, 301)], (1,) * k + (0,) + (1,) * (299 - k)) for k in range(300))
    False
    """
    return all(any(assignment[abs(literal) - 1] == (literal > 0) for literal in clause) for clause in clauses)
