"""Notices chance that does not come from the `rng` which a promise's function is given.

Method: a profile hook sees calls of `os.urandom` and of `random`'s methods. numpy's methods are compiled, so
its generators are found on the heap instead, and their states are compared before and after.

Limits: it does not see the clock, files, other processes, or generators inside compiled code.
"""

import gc
import os
import pickle
import random
import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

import numpy as np

from lemmacheck.engine.assertions import case_rng

T = TypeVar("T")
_ENTROPY = (os.urandom, getattr(os, "getrandom", os.urandom))
_LOADERS = ("importlib._bootstrap", "numba.")
_LEAST_ENTROPY = 2**96  # numpy takes 128 random bits where it gets no seed
_GLOBAL_RANDOM = random.random.__self__  # type: ignore[attr-defined]


class _Generators:
    """Every generator alive. A search of the whole heap is slow, so it waits for a garbage collection."""

    def __init__(self) -> None:
        self._collections: list[int] = []
        self._known: dict[int, Any] = {}

    def all(self) -> list[Any]:
        collections = [generation["collections"] for generation in gc.get_stats()]
        if collections == self._collections and not gc.get_freeze_count():
            objects = gc.get_objects(0)  # all that is new is still in the youngest generation
        else:
            gc.unfreeze()  # or what was imported stays hidden
            self._known.clear()
            objects = gc.get_objects()
        self._collections = collections
        kinds = {random.Random, *random.Random.__subclasses__(), *np.random.BitGenerator.__subclasses__()}
        kinds.discard(random.SystemRandom)  # it has no state
        self._known |= {id(it): it for it in objects if type(it) in kinds}
        return list(self._known.values())


_generators = _Generators()


def is_global(generator: Any) -> bool:
    return generator is _GLOBAL_RANDOM or generator is np.random.get_bit_generator()  # type: ignore[attr-defined]


class OtherChance:
    def __init__(self, ignored: object = None) -> None:
        self._ignored, self._found = ignored, ""
        self._states: dict[Any, Any] = {}
        self.look_for_more()

    def look_for_more(self) -> None:
        new = (it for it in _generators.all() if it is not self._ignored and it not in self._states)
        self._states |= {generator: _state(generator) for generator in new}

    def moved(self) -> list[Any]:
        return [generator for generator, state in self._states.items() if _state(generator) != state]

    def watching(self, run: Callable[[], T]) -> T:
        outer: Any = sys.getprofile()
        sys.setprofile(self._on_call)
        try:
            return run()
        finally:
            if outer is None or callable(outer):
                sys.setprofile(outer)
            else:
                outer.enable()  # cProfile's hook is in C

    def _on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if event != "c_call":
            return
        if function in _ENTROPY:
            self._note(frame, "os.urandom, or a generator with no seed such as default_rng()")
        elif isinstance(function.__self__, random.Random):
            self._note(frame, _name(function.__self__))

    def _note(self, frame: FrameType, source: str) -> None:
        """Importing and compiling take chance for names and keys, which is not the code's."""
        for caller, _ in traceback.walk_stack(frame):
            if caller.f_code is OtherChance.watching.__code__:
                self._found = self._found or source
            if self._found or str(caller.f_globals.get("__name__")).startswith(_LOADERS):
                return

    def found(self) -> str:
        return self._found or next(map(_name, self.moved()), "")


class _UnseededChance(OtherChance):
    """Chance that no seed of the code's own fixes. `case_rng()` is asked for on purpose, and is none."""

    def __init__(self) -> None:
        super().__init__()
        self._has_called_random = False
        self._asked_for_entropy: list[Any] = []  # the generators of each new `RandomState`

    def _on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if event == "call" and frame.f_code is random.Random.seed.__code__ and frame.f_locals["a"] is None:
            self._note(frame, "a random.Random with no seed")
        if event != "c_call":
            return
        if function.__self__ is _GLOBAL_RANDOM and frame.f_code is not case_rng.__code__:
            self._has_called_random = True
        elif function in _ENTROPY:
            # RandomState(seed) first makes an MT19937 with no seed, which then drops its `seed_seq`.
            known = (*self._states, *self._asked_for_entropy)
            new = [it for it in _generators.all() if type(it) is np.random.MT19937 and it not in known]
            self._asked_for_entropy += (unfinished := [it for it in new if it.seed_seq is None])
            if not unfinished:
                super()._on_call(frame, event, function)

    def moved(self) -> list[Any]:
        unseeded = [it for it in self._asked_for_entropy if it.seed_seq is not None]
        return unseeded + [it for it in super().moved() if self._is_unseeded(it)]

    def _is_unseeded(self, generator: Any) -> bool:
        if isinstance(generator, random.Random):
            return generator is not _GLOBAL_RANDOM or self._has_called_random
        entropy = getattr(generator.seed_seq, "entropy", 0)
        return is_global(generator) or (isinstance(entropy, int) and entropy >= _LEAST_ENTROPY)


def unseeded_chance_in(set_up: Callable[[], object]) -> str:
    """Its source, if any. `set_up` has run before, so a generator that it seeds ends as it then did."""
    watch = _UnseededChance()
    watch.watching(set_up)
    return watch.found()


def _name(generator: Any) -> str:
    if isinstance(generator, random.Random):
        return "the module `random`"
    return "numpy's global generator" if is_global(generator) else "a numpy generator other than rng"


def _state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return random.Random.getstate(generator)
    return pickle.dumps((generator.state, getattr(generator.seed_seq, "n_children_spawned", 0)))
