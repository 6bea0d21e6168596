"""Exact computation of a promise about chance, which has no false alarms and needs no power.

Read in this order:

| module | job |
|---|---|
| `walk`, `walked_rng` | run a function on every outcome of `rng`, and give the probability of each result |
| `judging` | how long to walk, and what a pass records |
| `conditions` | whether those probabilities keep each of the four promises |
| `floats` | which fraction a float stands for, and how much rounding is forgiven |
| `set_up` | notices unseeded chance that the check takes before it returns its promise |
"""
