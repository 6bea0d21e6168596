"""Definitions and lemmas as pure predicates: slow, exact, and readable beside their source."""
