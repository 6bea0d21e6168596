"""Error patterns that are hard for a decoder, for any binary code.

Random errors are too easy: they spread evenly over the blocks, and point toward no other codeword. So
`CodeStructure` first infers a code's blocks and its near codewords, from calls of `encode` alone. Each attack
then returns positions to flip, the most harmful first, and the caller takes as many as the radius allows.

It finds only blocks of up to 48 bits, adjacent or interleaved, that share one linear inner code.
docs/sources/code.md lists the attacks.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from lemmacheck.impl.bits import Bits, Code, Points, to_bits, to_number, to_numbers, to_rows
from lemmacheck.properties.generators.bitstrings import random_bits

Positions: TypeAlias = NDArray[np.int64]
T = TypeVar("T")

_LONGEST_BLOCK = 48
_PROBES = 260  # single message bits whose effect on the codeword is looked at
_SAMPLES = 16


class Blocks(NamedTuple):
    """A way to cut the word into blocks that all lie in one short linear code."""

    positions: Positions  # a row for each block
    lightest: Points  # the lightest nonzero words seen in a block


def random_below(rng: np.random.Generator, bound: int) -> int:
    return int(rng.integers(bound))


def random_choice(rng: np.random.Generator, *options: T) -> T:
    return options[random_below(rng, len(options))]


def _gf2_basis(rows: Iterable[int]) -> list[int]:
    """A basis of the span over GF(2), with distinct leading ones."""
    by_lead: dict[int, int] = {}
    for row in rows:
        while row.bit_length() in by_lead:
            row ^= by_lead[row.bit_length()]
        if row:
            by_lead[row.bit_length()] = row
    return [by_lead[lead] for lead in sorted(by_lead)]


@dataclass
class CodeStructure:
    """What encoding reveals of a code. For a nonlinear code it is a guess, which does no harm."""

    code: Code
    message_bits: int
    rng: np.random.Generator

    @cached_property
    def _origin(self) -> Bits:
        return self.code.encode(np.zeros(self.message_bits, np.uint8))

    @cached_property
    def _samples(self) -> Points:
        messages = random_bits(self.rng, _SAMPLES, self.message_bits)
        return np.array([self.code.encode(message) ^ self._origin for message in messages])

    @cached_property
    def blocks(self) -> list[Blocks]:
        """The ways to cut a word into equal blocks whose rate is lower than that of any shorter blocks."""
        live = np.flatnonzero(self._samples.any(axis=0))
        found, lowest_rate = [], 1.0
        for size in range(2, min(_LONGEST_BLOCK, len(live)) + 1):
            whole = live[: len(live) // size * size]
            interleaved = [whole.reshape(size, -1).T] if len(whole) == len(live) else []
            for positions in (whole.reshape(-1, size), *interleaved):
                some_blocks = positions[:: max(1, len(positions) // 5)]
                words = np.unique(to_numbers(self._samples[:, some_blocks].reshape(-1, size)))
                if 0 < (rate := len(_gf2_basis(words.tolist())) / size) < lowest_rate:
                    seen = to_rows(words[words > 0], size)
                    weights = seen.sum(axis=1)
                    found.append(Blocks(positions, seen[weights == weights.min()]))
                    lowest_rate = rate
        return found

    @cached_property
    def small_changes(self) -> list[Bits]:
        """Changes of the message that change the fewest bits of the codeword, as far as elimination finds."""
        p = self.message_bits
        probed = np.unique(np.linspace(0, p - 1, _PROBES if p <= _PROBES else _SAMPLES).round()).astype(int)
        changes = [to_bits(1 << bit, p) for bit in probed.tolist()]
        # A row is the change of the codeword, and then the change of the message that causes it.
        effects = [self.code.encode(change) ^ self._origin for change in changes]
        candidates = set()
        for direction in (1, -1):
            rows = [to_number(np.append(e[::direction], c)) for e, c in zip(effects, changes, strict=True)]
            # The rows with the lowest leading ones vanish on the most columns. So do their sums.
            sums = [0]
            for row in _gf2_basis(rows)[:8]:
                sums += [row ^ other for other in sums]
            candidates |= {((row >> p).bit_count(), row & (1 << p) - 1) for row in rows + sums[1:]}
        return [to_bits(change, p) for _, change in sorted(candidates)[:8]]


class AttackInput(NamedTuple):
    structure: CodeStructure
    message: Bits
    codeword: Bits
    errors: int  # how many the caller will take


Attack: TypeAlias = Callable[[AttackInput, np.random.Generator], Positions]


def scattered(target: AttackInput, rng: np.random.Generator) -> Positions:
    """Errors at uniformly random positions."""
    return rng.choice(len(target.codeword), target.errors, replace=False)


def fewer(target: AttackInput, rng: np.random.Generator) -> Positions:
    """Scattered errors, of which there are none, one, t − 1, or any number up to t."""
    return scattered(target, rng)[: random_choice(rng, 0, 1, -1, random_below(rng, target.errors + 1))]


def at_the_ends(target: AttackInput, rng: np.random.Generator) -> Positions:
    """The first bits, the last bits, or some of both."""
    from_the_end = random_choice(rng, 0, target.errors, random_below(rng, target.errors + 1))
    return np.roll(np.arange(len(target.codeword)), from_the_end)


def burst(target: AttackInput, rng: np.random.Generator) -> Positions:
    """A run from anywhere, solid or with gaps."""
    run = np.roll(np.arange(len(target.codeword)), rng.integers(len(target.codeword)))
    return run.compress(rng.random(len(run)) < random_choice(rng, 1, rng.uniform(0.2, 0.7)))


def of_one_value(target: AttackInput, rng: np.random.Generator) -> Positions:
    """Errors only on the codeword's ones, or only on its zeros."""
    positions = np.flatnonzero(target.codeword == rng.integers(2))
    return rng.permutation(positions) if rng.integers(2) else positions


def packed_blindly(target: AttackInput, rng: np.random.Generator) -> Positions:
    """The same number in each block of a guessed size and offset, be its bits adjacent or interleaved."""
    length = len(target.codeword)
    size = 1 + random_below(rng, min(_LONGEST_BLOCK, length))
    offset = random_choice(rng, 0, random_below(rng, size))
    positions = np.roll(np.arange(length), offset)[: length // size * size]
    blocks = positions.reshape(-1, size) if rng.integers(3) else positions.reshape(size, -1).T
    return rng.permuted(blocks, axis=1)[:, : rng.integers(size // 2 + 1) + 1].ravel()


def packed_in_blocks(target: AttackInput, rng: np.random.Generator) -> Positions:
    """Half of the outer distance in blocks pushed toward another inner word, and the rest in light damage.

    With inner distance d, a block with e errors then looks as sound as one with d − e. A decoder survives
    d − 1 − e errors in the light blocks only if it tries the one erasure threshold between the two kinds.
    """
    if not target.structure.blocks:
        return packed_blindly(target, rng)
    positions, lightest = random_choice(rng, *target.structure.blocks)
    distance = int(lightest[0].sum())
    heavy = distance - random_below(rng, distance // 2 + 1)
    light = max(distance - 1 - heavy, 0) if rng.random() < 0.7 else random_below(rng, heavy + 1)
    flips = np.where(np.arange(len(positions)) <= target.errors // distance, heavy, light)
    blocks = random_choice(rng, positions, positions[::-1], rng.permutation(positions))
    toward = blocks[rng.choice(lightest, len(blocks)) == 1].reshape(len(blocks), distance)
    chosen: Positions = rng.permuted(toward, axis=1)[np.arange(distance) < flips[:, None]]
    return chosen


def toward_a_neighbour(target: AttackInput, rng: np.random.Generator) -> Positions:
    """Bits in which a near codeword differs: from either end, at random, or most of each run of them."""
    structure = target.structure
    change = random_choice(rng, structure.small_changes[0], random_choice(rng, *structure.small_changes))
    differing = np.flatnonzero(structure.code.encode(target.message ^ change) != target.codeword)
    run = rng.integers(3, 17)
    in_majority = np.arange(len(differing)) % run <= run // 2
    return random_choice(rng, differing, differing[::-1], rng.permutation(differing), differing[in_majority])


# The strongest come first, since a code that is slow to decode gets only the first few.
ATTACKS: tuple[Attack, ...] = (
    packed_in_blocks,
    toward_a_neighbour,
    at_the_ends,
    scattered,
    burst,
    fewer,
    packed_in_blocks,
    toward_a_neighbour,
    of_one_value,
    packed_blindly,
    packed_in_blocks,
)
