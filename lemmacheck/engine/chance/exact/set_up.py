"""Notices chance that a check takes, with no seed, before it returns its promise.

The walk covers only `rng`, so it has seen just one outcome of such chance, and proves nothing of the others.

Method. The check runs a second time under `OtherChance`. A generator that the check seeds itself ends where
it ended the first time, so it does not seem to move. `case_rng()` is asked for on purpose, and is allowed.
"""

import random
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from lemmacheck.engine.assertions import case_rng
from lemmacheck.engine.chance.other_chance import (
    ENTROPY_SOURCES,
    GLOBAL_RANDOM,
    OtherChance,
    is_global,
    live_generators,
)
from lemmacheck.engine.exceptions import Undecided
from lemmacheck.engine.state import CaseRecord, active

_LEAST_ENTROPY = 2**96  # numpy takes 128 random bits where it gets no seed


def require_fixed_set_up(check: Callable[[], object]) -> None:
    with active.recording(CaseRecord()):  # what the check tallies counts once
        watch = _UnseededChance()
        watch.watching(check)
    if source := watch.found():
        raise Undecided(
            f"before it returns its promise, the check takes chance from {source}, so it cannot be walked "
            "exactly; draw that from rng, or give it a seed"
        )


class _UnseededChance(OtherChance):
    def __init__(self) -> None:
        super().__init__()
        self._has_called_random = False
        self._asked_for_entropy: list[Any] = []  # the generators of each new `RandomState`

    def _on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call" and frame.f_code is random.Random.seed.__code__ and frame.f_locals["a"] is None:
            self._note(frame, "a random.Random with no seed")
        if event != "c_call":
            return
        if function.__self__ is GLOBAL_RANDOM and frame.f_code is not case_rng.__code__:
            self._has_called_random = True
        elif function in ENTROPY_SOURCES:
            # RandomState(seed) first makes an MT19937 with no seed, which then drops its `seed_seq`.
            known = (*self._states, *self._asked_for_entropy)
            new = [it for it in live_generators() if type(it) is np.random.MT19937 and it not in known]
            if being_made := [it for it in new if it.seed_seq is None]:
                self._asked_for_entropy += being_made
            else:
                super()._on_call(frame, event, function)

    def moved(self) -> list[Any]:
        never_seeded = [it for it in self._asked_for_entropy if it.seed_seq is not None]
        return never_seeded + [it for it in super().moved() if self._is_unseeded(it)]

    def _is_unseeded(self, generator: Any) -> bool:
        if isinstance(generator, random.Random):
            return generator is not GLOBAL_RANDOM or self._has_called_random
        entropy = getattr(generator.seed_seq, "entropy", 0)
        return is_global(generator) or (isinstance(entropy, int) and entropy >= _LEAST_ENTROPY)
