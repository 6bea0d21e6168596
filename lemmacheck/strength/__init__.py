"""`lemmacheck strength`: mutation testing of the user's code against the user's claims.

A mutant is an automatic edit of that code. The command `lemmacheck mutants` is something else: it runs the
known-wrong implementations that a person has registered.

Method. `measuring` puts these steps in order.

1. Each claim runs on the code as it is (`loaded_claims`), and keeps its most useful cases (`corpus`).
2. A tracer notes which lines each of those cases reaches (`reach`).
3. Each mutant (`mutants/`) is given the claims and cases that reach its line (`planning`).
4. These run on the mutant, in a fork, up to the first failure (`judging`), under `limits` on time and memory.
5. For a survivor, the same cases look for an input that tells it from the code (`differences`, `call_log`).
   If there is none, the prover tries to show that it is equivalent (`equivalents`).
6. `findings` holds the outcome, and shows it.

Limits. Unless the run is thorough, a mutant gets no search of its own, so `check` may refute a survivor.
Lines that run only in another process or in compiled code are not seen, and count as unreached.

Reference: DeMillo, Lipton and Sayward, "Hints on Test Data Selection", IEEE Computer 11(4), 1978.
"""
