"""Adapters for boofun 1.3.0. Its transform passes, and its Goldreich–Levin search is refuted.

lemmacheck check --impl spectrum=examples/boofun_subjects.py:spectrum
lemmacheck check --impl heavy_coefficients=examples/boofun_subjects.py:heavy_coefficients
"""

import boofun
import numpy as np
from boofun.analysis.learning import goldreich_levin


def spectrum(table):
    return boofun.create(table.astype(bool)).fourier()


def heavy_coefficients(f, inputs, theta, delta, rng):
    if inputs > 12:
        raise NotImplementedError("this adapter hands boofun a truth table")
    points = (np.arange(2**inputs)[:, None] >> np.arange(inputs) & 1).astype(np.uint8)
    found = goldreich_levin(boofun.create(f(points).astype(bool)), theta, 1 - delta, rng)
    return [[column for column in range(inputs) if mask >> column & 1] for mask, _ in found]
