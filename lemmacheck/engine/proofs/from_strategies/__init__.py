"""Proofs of a check for all that its Hypothesis strategies can draw.

inputs        turns a strategy into unknowns
deepening     proves larger and larger sizes, until the budget is used
equivalence   proves that a mutant behaves as the function does
"""
