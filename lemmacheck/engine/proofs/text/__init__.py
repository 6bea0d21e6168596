"""Symbolic text and bytes. `rows` says how one is held, and `methods` how to model another method."""
