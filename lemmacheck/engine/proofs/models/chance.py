"""Chance is refused, unless it comes from a generator that the run itself has seeded."""

import random
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter import native
from lemmacheck.engine.proofs.interpreter.libraries import Treatment
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models

_COMPILED_RANDOM: Any = random.Random.__base__
_SEEDED = "the generators that are seeded"


def _seeded() -> dict[int, Any]:
    return current.path.notes.setdefault(_SEEDED, {})  # type: ignore[no-any-return]


def _is_a_seed(seed: Any) -> bool:
    if isinstance(seed, np.random.BitGenerator | np.random.SeedSequence | np.random.Generator):
        return id(seed) in current.path.births
    return seed is not None


def _seeding(function: Any) -> None:
    @models(function)
    def model(*arguments: Any, **keywords: Any) -> Any:
        seeds = [*arguments, *(keywords[it] for it in ("seed", "entropy") if it in keywords)]
        if not seeds or not _is_a_seed(seeds[0]):
            return NO_MODEL
        return heap.note_new(
            function(*native.concretised(arguments, "a seed"), **native.concretised(keywords, "a seed"))
        )


for _name in (
    "default_rng",
    "Generator",
    "MT19937",
    "PCG64",
    "Philox",
    "RandomState",
    "SeedSequence",
    "SFC64",
):
    _seeding(getattr(np.random, _name))


def _drawing(method: Any) -> None:
    @models(method)
    def model(generator: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if id(generator) not in current.path.births and id(generator) not in _seeded():
            return NO_MODEL
        if isinstance(generator, random.Random) and id(generator) not in _seeded():
            return NO_MODEL
        if isinstance(generator, np.random.RandomState | np.random.Generator):
            heap.before_lasting_write(generator)
        return native.call(method, Treatment.PURE, (generator, *arguments), keywords)


for _kind in (np.random.Generator, np.random.RandomState):
    for _name, _method in vars(_kind).items():
        if callable(_method) and not _name.startswith("_") and _name != "seed":
            _drawing(_method)
for _name in ("random", "getrandbits", "getstate"):
    _drawing(vars(_COMPILED_RANDOM)[_name])


@models(_COMPILED_RANDOM.__new__)
def _new_generator(kind: Any, *arguments: Any, **keywords: Any) -> Any:
    return _COMPILED_RANDOM.__new__(kind)


@models(_COMPILED_RANDOM.seed, arguments=2)
def _seed(generator: Any, seed: Any) -> Any:
    if seed is None:
        return NO_MODEL
    current.path.cannot_undo(max(heap.birth_of(generator), 0))
    _seeded()[id(generator)] = generator
    return native.call(_COMPILED_RANDOM.seed, Treatment.PURE, (generator, seed), {})
