"""The prover's side of z3. Read `terms` (formulas), `solver` (queries and models), then `budget`.

It calls z3's C interface, which builds terms some ten times as fast as z3's Python classes.
"""
