"""Symbolic text and bytes. `strings` says how one is held, and `methods` how to model another method."""
