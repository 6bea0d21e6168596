"""Fourier analysis of Boolean functions: the transform, and the lemmas that Kushilevitz–Mansour uses.

`inductions.py` and `any_tree.py` hold the proofs for every n, and `norms.py` what the claims about norms
share.
"""
