"""Proofs for all sizes: sequences of any length, quantifiers, loop invariants and contracts.

The method is that of a deductive verifier, on top of the symbolic interpreter.

- A sequence is a length and arrays (`items`, `sequences`). `all`, `any`, `sum` and comprehensions run their
  body once, on an unknown index (`reductions`, `summaries`).
- A loop is cut at its invariant (`loops`), with all that it can change made unknown (`changes`). A call is
  replaced by its contract (`contracts`).
- Quantifiers, sums and calls are uninterpreted functions to z3 (`logic`), so such a path is abstract: it
  allows more than the code can do. Where something must be proved, lemmas about them are added until z3 finds
  no model (`instantiation`).
- So a model refutes nothing. A counterexample comes only from running the check at small sizes.

Its limits: a dict or a set cannot grow in a loop that is cut; a list that is an item of a list of any length
cannot change; and the search for lemmas is bounded, so a true statement may stay unproved.
"""
