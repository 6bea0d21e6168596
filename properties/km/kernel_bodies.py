"""Python bodies for the vector instructions of the KM kernel, so that `measure` can count the kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np


def install_python_bodies() -> None:
    from lemmacheck.impl.kernels import km_lanes

    lanes, tally = km_lanes.LANES, km_lanes.TALLY_WORDS

    def store(words: Any, at: int, value: Any) -> None:
        words.reshape(-1)[at : at + len(value)] = value

    def add_to_tally(words: Any, at: int, value: Any) -> None:
        words.reshape(-1)[at : at + tally] += value.reshape(-1, tally).sum(axis=0)

    def store_as_bytes(words: Any, at: int, word: Any) -> None:
        store(words, at, np.unpackbits(np.array([word]).view(np.uint8), bitorder="little").view(np.uint64))

    def take_ticket(counter: Any) -> int:
        counter[0] += 1
        return int(counter[0]) - 1

    bodies: dict[str, Callable[..., Any]] = {
        "load": lambda words, at: words.reshape(-1)[at : at + lanes].copy(),
        "spread": lambda word: np.full(lanes, word, np.uint64),
        "lane_numbers": lambda: np.arange(lanes, dtype=np.uint64),
        "rotate_left": lambda value, bits: value << bits | value >> (64 - bits),
        "count_ones": lambda value: np.bitwise_count(value).astype(np.uint64),
        **{body.__name__: body for body in (store, add_to_tally, store_as_bytes, take_ticket)},
    }
    for name, body in bodies.items():
        getattr(km_lanes, name).py_func = body
