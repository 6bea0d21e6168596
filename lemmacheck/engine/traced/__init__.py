"""Proofs of ordinary Python, by exploring its paths with z3."""
