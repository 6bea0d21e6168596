"""Thousands of words at each scale, for a fault that shows once in several hundred.

Such a fault needs a coincidence, say a syndrome of 0. No attack aims at it, and a short code may
have no room for it.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from time import monotonic
from typing import Any

import numpy as np

from lemmacheck import by_profile
from lemmacheck.impl.bits import Bits
from lemmacheck.properties.code.attacks import Positions, random_below
from lemmacheck.properties.code.decoding import CheckedCode, code

# The sizes of a scale share its words. Whole bytes stand beside odd sizes, since a code may decline either.
_SCALES = (
    (7, 16, 24, 32),
    (33, 47, 64),
    (65, 100, 128),
    (129, 200, 256),
    (257, 300),
    (512, 513),
    (1024, 1025),
    (4096, 4100),
)
_HEAVY = 1_000_000  # N·t, about a decoder's steps, past which a code gets fewer words


def _scales() -> tuple[tuple[int, ...], ...]:
    return by_profile(quick=_SCALES[:5], ci=_SCALES, deep=_SCALES)


def _turns() -> tuple[int, ...]:
    return by_profile(quick=(40,), ci=(10, 300, 4690), deep=(10, 300, 4690, 45_000))


def timed_cases() -> Iterator[dict[str, Any]]:
    """Cases of ever more words at each scale, as many as the decoder's measured speed allows.

    Each case stores its number of words, so it replays alike on any machine.
    """
    end = monotonic()
    for sizes in _scales():
        # Wall time, since the decoder may be another process. What a scale leaves goes to the next.
        end = max(end, monotonic()) + by_profile(quick=6, ci=6, deep=60)
        fitting = _turns()[0]
        for turn, wanted in enumerate(_turns()):
            words, start = min(wanted, fitting), monotonic()
            yield {"sizes": sizes, "turn": turn, "words": words}
            now = monotonic()
            fitting = max(1, int(words * (end - now) / max(now - start, 1e-6)))


def describe_timed_cases() -> str:
    scales = f"{len(_scales())} scales up to p = {_scales()[-1][-1]:,}"
    return f"{sum(_turns()):,} words at each of {scales}, fewer for a long or slow code"


def codes_and_messages(
    sizes: list[int], words: int, rng: np.random.Generator
) -> Iterator[tuple[CheckedCode, Bits]]:
    """A fresh message for each word. A size that the code declines leaves its words to the others."""
    codes = []
    for size in sizes:
        with suppress(NotImplementedError):
            codes.append(code(size))
    if not codes:
        raise NotImplementedError
    steps = max(codec.length * codec.radius for codec in codes)
    words = max(1, words * _HEAVY // max(steps, _HEAVY))
    for codec in islice(cycle(codes), words):
        yield codec, random_word(codec.message_bits, rng)


def random_word(length: int, rng: np.random.Generator) -> Bits:
    """Uniform bits. A stored case replays by these very draws, so they are not those of `random_bits`."""
    return (rng.random(length) < 0.5).view(np.uint8)


def random_errors(length: int, errors: int, rng: np.random.Generator) -> Positions:
    """Mostly anywhere. Else close together, so that they share a symbol or a block, and often at an end."""
    if rng.random() < 0.85:
        return rng.choice(length, errors, replace=False)
    window = min(length, errors * (2 << random_below(rng, 4)))
    start = min(max(random_below(rng, 2 * length) - length // 2, 0), length - window)
    return start + rng.choice(window, errors, replace=False)
