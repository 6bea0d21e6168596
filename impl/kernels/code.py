"""Generalised-minimum-distance decoding in one pass of Welch–Berlekamp interpolation.

See docs/sources/code.md.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lemmacheck.impl.bits import Bits, Points
from lemmacheck.impl.code.inner import INNER_DISTANCE
from lemmacheck.impl.kernels import inlined, kernel

# Unsigned, so that numba does not test each table index for a negative value.
Symbols: TypeAlias = NDArray[np.uint32]
Numbers: TypeAlias = NDArray[np.int64]
FieldTables: TypeAlias = tuple[Symbols, Symbols]  # logs, powers
# A block's length and check bits, then `checks`, `errors` and `repairs` of a Lexicode.
InnerTables: TypeAlias = tuple[int, int, NDArray[np.int32], NDArray[np.uint8], NDArray[np.int32]]


@inlined
def _ones(bits: int) -> int:
    count = 0
    while bits:  # LLVM turns this loop into one instruction
        bits &= bits - 1
        count += 1
    return count


@inlined
def _eliminate(field: FieldTables, points: Symbols, pivot: Symbols, other: Symbols, at: int) -> None:
    """Make two functions vanish at points[at]: add a multiple of `pivot` to `other`, then multiply `pivot` by
    x − points[at]. Both are lists of values, of which those after `at` are kept up to date."""
    logs, powers = field
    units = len(logs) - 1
    ratio = logs[powers[logs[other[at]] + units - logs[pivot[at]]]]
    root = points[at]
    for place in range(np.uint64(at + 1), np.uint64(len(points))):
        log = logs[pivot[place]]
        other[place] ^= powers[log + ratio]
        pivot[place] = powers[log + logs[points[place] ^ root]]


@kernel
def _read_blocks(word: Bits, inner: InnerTables, blocks: Numbers, symbols: Symbols, doubts: Symbols) -> int:
    """Each block as a number, its nearest symbol and the distance to that. Gives the ones in the padding."""
    length, check_bits, checks, errors, repairs = inner
    for index in range(len(blocks)):
        block = 0
        for place in range(np.uint64(index * length), np.uint64((index + 1) * length)):
            block = 2 * block + int(word[place])
        symbol = block >> check_bits
        syndrome = checks[symbol] ^ block ^ (symbol << check_bits)
        blocks[index], symbols[index], doubts[index] = block, symbol ^ repairs[syndrome], errors[syndrome]
    stray = 0
    for place in range(len(blocks) * length, len(word)):
        stray += int(word[place])
    return stray


@kernel
def _fit(field: FieldTables, symbols: Symbols, terms: int, work: Symbols, values: Symbols) -> None:
    """Newton's interpolation through the symbols at the first `terms` points of work[0], at every point."""
    end = terms + len(symbols)
    points, basis, residual = work[0, :end], work[1], work[2]
    for place in range(end):
        if place >= terms:
            points[place] = place - terms
        basis[place], residual[place] = 1, symbols[points[place]]
    for at in range(terms):
        _eliminate(field, points, basis, residual, at)
    for index in range(len(symbols)):
        values[index] = symbols[index] ^ residual[terms + index]


@kernel
def correct_words(
    words: Points,
    inner: InnerTables,
    field: FieldTables,
    terms: int,
    radius: int,
    values: Symbols,
    decoded: NDArray[np.bool_],
) -> None:
    """For each word within `radius` of a codeword, set `decoded` and write that codeword's symbols."""
    _, check_bits, checks, _, _ = inner
    count = values.shape[1]
    blocks = np.empty(count, np.int64)
    scratch = np.empty((8, 2 * count), np.uint32)
    symbols, doubts, work = scratch[0, :count], scratch[1, :count], scratch[5:]
    # Two pairs of polynomials (Q, W), each as Q + yW at the usable points and then as W at the same points.
    points, helper, locator = scratch[2], scratch[3], scratch[4]
    for row in range(len(words)):
        stray = _read_blocks(words[row], inner, blocks, symbols, doubts)
        usable = 0
        for doubt in range(INNER_DISTANCE // 2):
            for index in range(count):
                points[usable] = index
                usable += doubts[index] == doubt
        for at in range(usable):
            points[usable + at] = points[at]
            helper[at], helper[usable + at] = 1, 0
            locator[at], locator[usable + at] = symbols[points[at]], 1
        live = points[: 2 * usable]

        lead = terms - 1  # the weighted degree of the locator less that of the helper
        for at in range(usable):
            if helper[at] != 0 and (lead >= 0 or locator[at] == 0):
                pivot, other, lead = helper, locator, lead - 1
            else:
                pivot, other, lead = locator, helper, lead + 1
            _eliminate(field, live, pivot, other, at)
            if at + 1 < usable and doubts[points[at + 1]] == doubts[points[at]]:
                continue

            # Every block of this doubt or less is in, and the others are erased: try the candidate.
            trusted = 0
            for place in range(at + 1):
                work[0, trusted] = points[place]
                trusted += locator[usable + place] != 0
            if trusted < terms:
                continue
            _fit(field, symbols, terms, work, values[row])
            distance = stray
            for index in range(count):
                symbol = int(values[row, index])
                distance += _ones(blocks[index] ^ (symbol << check_bits | checks[symbol]))
            if distance <= radius:
                decoded[row] = True
                break
