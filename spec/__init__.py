"""Definitions and lemmas as pure functions: slow, exact, and written to be read beside their source.

Each docstring begins with the statement's number in the paper, or its name in Lean, and its doctests lie on
both sides of the boundary. For the paper, start with `language` and `cert`. For Kushilevitz–Mansour, start
with `fourier` and `km`.
"""
