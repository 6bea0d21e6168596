"""Chance is refused, unless it comes from a generator that the run itself has seeded."""

import random
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter.native.invoke import call_native
from lemmacheck.engine.proofs.interpreter.native.policy import Treatment, named
from lemmacheck.engine.proofs.interpreter.native.reach import Concretiser
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.classes import own_methods
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each

_COMPILED_RANDOM: Any = random.Random.__base__
_NUMPY_DRAWS = [
    method
    for kind in (np.random.Generator, np.random.RandomState)
    for name, method in vars(kind).items()
    if callable(method) and not name.startswith("_") and name != "seed"
]


def _is_new(generator: Any) -> bool:
    """One of numpy's can be made in the run only with a seed."""
    return heap.birth_of(generator) != heap.OLDER_THAN_THE_RUN


@models_each(*named(np.random, "default_rng Generator MT19937 PCG64 Philox RandomState SeedSequence SFC64"))
def _seed_numpy(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    seed = arguments[0] if arguments else keywords.get("seed", keywords.get("entropy"))
    is_generator = isinstance(seed, np.random.BitGenerator | np.random.SeedSequence | np.random.Generator)
    if seed is None or (is_generator and not _is_new(seed)):
        return NO_MODEL
    arguments, keywords = Concretiser("a seed").visit_call(arguments, keywords)
    return heap.note_new(function(*arguments, **keywords))


@models_each(*_NUMPY_DRAWS)
def _draw_from_numpy(method: Any, generator: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if not _is_new(generator):
        return NO_MODEL
    heap.before_lasting_write(generator)
    return call_native(method, Treatment.PURE, (generator, *arguments), keywords)


def _seeded() -> dict[int, Any]:
    """By id: the generators of `random` that this run has given a seed."""
    return current.path.notes.setdefault(_COMPILED_RANDOM, {})  # type: ignore[no-any-return]


models(_COMPILED_RANDOM.__new__)(lambda kind, /, *_, **__: _COMPILED_RANDOM.__new__(kind))


@models(_COMPILED_RANDOM.seed, arguments=2)
def _seed(generator: Any, seed: Any) -> Any:
    if seed is None:
        return NO_MODEL
    heap.stop_merging_since(generator)
    _seeded()[id(generator)] = generator
    return call_native(_COMPILED_RANDOM.seed, Treatment.PURE, (generator, seed), {})


@models_each(*own_methods([_COMPILED_RANDOM], "random", "getrandbits", "getstate"))
def _draw(method: Any, generator: Any, /, *arguments: Any) -> Any:
    if id(generator) not in _seeded():
        return NO_MODEL
    return call_native(method, Treatment.PURE, (generator, *arguments), {})
