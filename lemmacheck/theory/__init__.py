"""The commands of the paper and of Kushilevitz–Mansour, with their file readers and plots.

`learning.py` is the Python API behind `lemmacheck.learn`. The algorithms themselves are in `impl`.
"""
