"""The inner loop of Kushilevitz–Mansour. A row holds one bit of each of the 4,096 samples of a block."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lemmacheck.impl.kernels import inlined, kernel
from lemmacheck.impl.kernels.km_lanes import (
    LANES,
    as_bytes,
    count_ones,
    lane_numbers,
    load,
    spread,
    store,
    take_ticket,
)
from lemmacheck.impl.kernels.km_threefry import threefry

Key: TypeAlias = tuple[np.uint64, np.uint64]
Words: TypeAlias = NDArray[np.uint64]
Indices: TypeAlias = NDArray[np.int64]

WORDS = 64  # in a row
BLOCK = 64 * WORDS
BLOCKS_A_TICKET = 64
ALL_ONES = ~np.uint64(0)


@inlined
def _draw_row(key: Key, stream: int, block: int, words: Words, at: int) -> None:
    """Words j and j + 32 of the row come from the counter (32 · block + j, stream)."""
    for j in range(0, WORDS // 2, LANES):
        low, high = threefry(key, spread(block * (WORDS // 2) + j) + lane_numbers(), spread(stream))
        store(words, at + j, low)
        store(words, at + j + WORDS // 2, high)


@kernel
def draw(key: Key, streams: Indices, start: int, row: Words, columns: Words) -> None:
    """Fills each line of `columns` with its stream, a byte for each sample from `start`, a block's first."""
    for line in range(len(streams)):
        for word in range(0, columns.shape[1] // LANES, WORDS):
            _draw_row(key, streams[line], start // BLOCK + word // WORDS, row, 0)
            for j in range(min(WORDS, columns.shape[1] // LANES - word)):
                store(columns, line * columns.shape[1] + (word + j) * LANES, as_bytes(row[np.uint64(j)]))


@kernel
def count_odd(
    key: Key,
    start: int,
    stop: int,
    tickets: Indices,
    streams: Indices,
    answers: Words,
    gates: Indices,
    steps: Indices,
    rows: Words,
    counts: Words,
) -> None:
    """Adds to `counts` the ones that each step gives on the samples from `start`, a block's first, to `stop`.

    Threads that share the counter `tickets`, which starts at 0, divide these samples among them as they go.

    `rows` is room for a row of zeros, a row of ones, and then a row for each stream, each line of `answers`,
    each gate, and each depth of the steps. A gate (choice, if_zero, if_one) picks between two rows. A step
    (result, a, b, c, tally) is the XOR of three rows; the lanes of its tally hold its count between them.
    """
    for j in range(WORDS):
        rows[0, j], rows[1, j] = 0, ALL_ONES
    done = take_ticket(tickets) * BLOCKS_A_TICKET
    while start + done * BLOCK < stop:
        at = 2 * WORDS
        for line in range(len(streams)):
            _draw_row(key, streams[line], start // BLOCK + done, rows, at)
            at += WORDS
        for line in range(len(answers)):
            for j in range(0, WORDS, LANES):
                store(rows, at + j, load(answers, line * answers.shape[1] + done * WORDS + j))
            at += WORDS
        for line in range(len(gates)):
            choice, if_zero, if_one = gates[line, 0] * WORDS, gates[line, 1] * WORDS, gates[line, 2] * WORDS
            for j in range(0, WORDS, LANES):
                zero = load(rows, if_zero + j)
                store(rows, at + j, zero ^ load(rows, choice + j) & (zero ^ load(rows, if_one + j)))
            at += WORDS
        left = stop - start - done * BLOCK
        for j in range(left // 64, WORDS):
            # Past the last sample every row is 0, and so adds to no count.
            for row in range(at // WORDS):
                rows[row, j] &= ~(ALL_ONES << np.uint64(max(0, left - 64 * j)))
        for line in range(len(steps)):
            result, a = steps[line, 0] * WORDS, steps[line, 1] * WORDS
            b, c, tally = steps[line, 2] * WORDS, steps[line, 3] * WORDS, steps[line, 4] * LANES
            count = load(counts, tally)
            for j in range(0, WORDS, LANES):
                parity = load(rows, a + j) ^ load(rows, b + j) ^ load(rows, c + j)
                store(rows, result + j, parity)
                count = count + count_ones(parity)
            store(counts, tally, count)
        done = done + 1 if (done + 1) % BLOCKS_A_TICKET else take_ticket(tickets) * BLOCKS_A_TICKET
