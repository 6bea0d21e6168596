"""python-sat in the role `first_certificate`.

lemmacheck check --impl first_certificate=examples/pysat_first.py:first_certificate
"""

from pysat.solvers import Solver


def first_certificate(clauses, variables):
    with Solver(name="cadical195", bootstrap_with=clauses) as solver:
        if not solver.solve():
            return None
        chosen = []
        for variable in range(1, variables + 1):
            chosen.append(-variable if solver.solve([*chosen, -variable]) else variable)
        return [literal > 0 for literal in chosen]
