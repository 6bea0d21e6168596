"""Notices chance that does not come from the `rng` which a promise's function is given.

Method. A profile hook sees calls of `os.urandom` and of `random`'s methods. numpy's methods are compiled, so
its generators are found on the heap instead, and their states are compared before and after.

Limits. It does not see the clock, files, other processes, or generators inside compiled code.
"""

import _random
import gc
import os
import pickle
import random
import traceback
from collections.abc import Callable
from itertools import compress
from types import FrameType
from typing import Any, TypeVar

import numpy as np

from lemmacheck.engine.instrument import call_profiled

T = TypeVar("T")
ENTROPY_SOURCES = (os.urandom, getattr(os, "getrandom", os.urandom))
_LOADERS = ("importlib._bootstrap", "numba.")
GLOBAL_RANDOM = random.random.__self__  # type: ignore[attr-defined]


class _Marker:
    pass


class _GeneratorCache:
    """Finds generators on the heap. A whole scan is slow, so it looks only at what is newer than its last.

    Each scan leaves a marker behind. The garbage collector keeps objects in generations by their age, so all
    that is newer than the marker is in the marker's generation or a younger one.
    """

    def __init__(self) -> None:
        self._marker: _Marker | None = None
        self._frozen: set[Any] = set()  # those that `gc.freeze` hides
        self._others: set[Any] = set()

    def live_generators(self) -> set[Any]:
        self._others |= _find(gc.get_objects(0))
        if self._marker not in self._others:
            self._others |= _find(gc.get_objects(1))
        if self._marker not in self._others:
            self._others.clear()  # first, so that the dead ones go
            self._others = _find(gc.get_objects())
        if self._marker not in self._others and gc.get_freeze_count():
            gc.unfreeze()
            self._frozen = _find(gc.get_objects())
            gc.freeze()
        self._others.discard(self._marker)
        self._frozen.discard(self._marker)
        self._marker = _Marker()
        return self._frozen | self._others


def _find(objects: list[Any]) -> set[Any]:
    kinds = {
        _Marker,
        random.Random,
        *random.Random.__subclasses__(),
        *np.random.BitGenerator.__subclasses__(),
    }
    kinds.discard(random.SystemRandom)  # it has no state
    return set(compress(objects, map(kinds.__contains__, map(type, objects))))


live_generators = _GeneratorCache().live_generators


def is_global(generator: Any) -> bool:
    return generator is GLOBAL_RANDOM or generator is np.random.get_bit_generator()  # type: ignore[attr-defined]


class OtherChance:
    """Watches every generator that is alive when it is made, but for the one that is `ignored`."""

    def __init__(self, ignored: object = None) -> None:
        self._ignored, self._found = ignored, ""
        self._states: dict[Any, Any] = {}
        self.look_for_more()

    def look_for_more(self) -> None:
        """From now on, also watches the generators that have been made meanwhile."""
        new = (it for it in live_generators() if it is not self._ignored and it not in self._states)
        self._states |= {generator: _state(generator) for generator in new}

    def moved(self) -> list[Any]:
        return [generator for generator, state in self._states.items() if _state(generator) != state]

    def watching(self, run: Callable[[], T]) -> T:
        """Calls `run` under the profile hook."""
        return call_profiled(run, self._on_call)

    def _on_call(self, frame: FrameType, event: str, function: Any) -> None:
        if event != "c_call":
            return
        if function in ENTROPY_SOURCES:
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
        """A source of other chance that was used, in words, or nothing."""
        return self._found or min(map(_name, self.moved()), default="")


def _name(generator: Any) -> str:
    if isinstance(generator, random.Random):
        return "the module `random`"
    return "numpy's global generator" if is_global(generator) else "a numpy generator other than rng"


def _state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        # Python's own `getstate` fails on one whose `__init__` never ran, and any may lie on the heap.
        return _random.Random.getstate(generator), vars(generator).get("gauss_next")
    return pickle.dumps((generator.state, getattr(generator.seed_seq, "n_children_spawned", 0)))
