"""The strength of claims: mutation testing of the user's code against the user's claims.

Method. Each claim first runs on the code as it is, and keeps its most telling cases (`corpus`). A tracer then
notes which lines each of them reaches (`reach`). Each mutant (`operators`, `mutants`, `scope`) gets a fork,
in which it replaces the code in memory (`swapping`). Only the claims and cases that reach it run there
(`witnesses`), and never past the first failure (`trial`). For a survivor, the same cases look for an input
that tells it from the code (`differences`). `run` puts these steps in order, and `report` words the outcome.

Limits. Unless the run is thorough, a mutant gets no search of its own, so `check` may refute a survivor.
Lines that run only in another process or in compiled code are not seen, and count as unreached.

Reference: DeMillo, Lipton and Sayward, "Hints on Test Data Selection", IEEE Computer 11(4), 1978.
"""
