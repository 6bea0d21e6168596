"""Runs Python functions from their syntax trees, on values that may be symbolic."""
