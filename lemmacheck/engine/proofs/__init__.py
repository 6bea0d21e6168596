"""Proofs by symbolic execution."""
