"""The scan for generators looks only at young objects where it can, and must still miss none."""

import gc
import random

import numpy as np
import pytest

from lemmacheck.engine.chance.other_chance import OtherChance, live_generators


@pytest.mark.parametrize("generation", [None, 0, 1, 2])
def test_a_new_generator_is_found_whatever_was_collected_meanwhile(generation):
    old = np.random.PCG64(0)
    assert old in live_generators()
    new = {random.Random(0), np.random.MT19937(0)}
    if generation is not None:
        gc.collect(generation)
    assert {old, *new} <= live_generators()


def test_a_frozen_generator_is_found_and_stays_frozen():
    live_generators()
    hidden, was_frozen = np.random.PCG64(0), gc.get_freeze_count()
    gc.freeze()
    try:
        assert hidden in live_generators() and gc.get_freeze_count()
        gc.collect()
        assert hidden in live_generators()
    finally:
        if not was_frozen:
            gc.unfreeze()


def test_a_generator_that_was_never_initialised_is_watched_like_any_other():
    class Own(random.Random):
        def __init__(self):
            self.calls = 0

    generator, watcher = Own(), OtherChance()
    assert generator not in watcher.moved()
    generator.seed(1)
    assert generator in watcher.moved()
