"""Hashing a Fourier spectrum into bins, and reading its terms back out.

The transform of a function on a random affine subspace sums its coefficients in bins, by a linear hash of
their sets. Shifting the subspace by one column flips the sign of the sets that hold it, so a term that is
alone in its bin can be read off. Subtracting it from other hashes leaves further terms alone, which is
peeling. Peeling finds only a spectrum with fewer terms than bins, and its result is a guess, which the caller
tests.

A set is a row of bits, one for each of the junta's columns. docs/sources/adaptive.md has the mathematics. For
sparse transforms by peeling, see Scheibler, Haghighatshoar and Vetterli, "A fast Hadamard transform for
signals with sublinear sparsity in the transform domain" (2015).
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmacheck.impl.adaptive.queries import Junta, random_points
from lemmacheck.impl.bits import Bits, Points, to_numbers
from lemmacheck.impl.fourier import Spectrum, spectra

CROWDED = 0.8  # of the bins in use; past this, too few hold a single set
CHECKS = 2  # random shifts that test a reading: several sets can pose as one on the shifts that read it
BINS_PER_ROUND, MAX_HASHES = 8, 12  # peeling gives up past so many times its first hash, or so many hashes


class Terms(NamedTuple):
    sets: Points
    values: Spectrum


def _parities(left: Points, right: Points) -> Points:
    """The inner products mod 2 of the rows of one with the rows of the other."""
    return ((left.astype(np.float32) @ right.T.astype(np.float32)).astype(np.int32) & 1).astype(np.uint8)


def distinct(sets: Points) -> tuple[Points, NDArray[np.intp]]:
    """The rows without repeats, and where each row went."""
    packed = np.packbits(sets, axis=1)
    keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    return sets[first], places


class Bins:
    """The junta's spectrum, folded into 2^bits bins by a random linear hash.

    The transform of f on the coset d + span(basis) holds in bin j the sum of f̂(S) χ_S(d) over the sets S with
    basis · S = j. `rows` has that transform for each shift d, of which the first is uniform.
    """

    def __init__(self, junta: Junta, bits: int) -> None:
        rng, width = junta.oracle.rng, len(junta.columns)
        bits = min(bits, width)
        junta.oracle.afford(1 << bits)
        self.junta, self.size = junta, 1 << bits
        self.unread = np.ones(self.size, np.bool_)
        self.pivots, self.others = np.split(rng.permutation(width), [bits])
        self.basis = random_points(rng, bits, width)
        self.basis[:, self.pivots] = np.eye(bits, dtype=np.uint8)
        self.shifts = random_points(rng, 1, width)
        self.answers = junta.on_cosets(self.basis, self.shifts)
        self.rows = spectra(self.answers)

    def look_up(self, points: Points) -> Bits:
        """The junta's values, with no query, if every one of its columns is a pivot."""
        offsets = points[:, np.array(self.junta.columns, np.intp)[self.pivots]] ^ self.shifts[0, self.pivots]
        return self.answers.take(to_numbers(offsets[:, ::-1]))

    def add_shifts(self, shifts: Points) -> None:
        self.junta.oracle.afford(len(shifts) * self.size)
        self.shifts = np.concatenate([self.shifts, shifts])
        if len(shifts):
            self.rows = np.concatenate([self.rows, spectra(self.junta.on_cosets(self.basis, shifts))])

    def add_flips(self) -> None:
        """One shift for each column but the pivots: it flips the sign of the sets that hold that column."""
        flips = np.tile(self.shifts[0], (len(self.others), 1))
        flips[np.arange(len(self.others)), self.others] ^= 1
        self.add_shifts(flips)

    def bins_of(self, sets: Points) -> NDArray[np.int64]:
        return _parities(sets, self.basis) @ (1 << np.arange(len(self.basis)))

    def signs_of(self, sets: Points) -> NDArray[np.float32]:
        """χ_S(d), with a row for each shift."""
        return 1 - 2 * _parities(self.shifts, sets).astype(np.float32)

    def read(self, bins: NDArray[np.intp]) -> Points:
        """The set that dominates each of these bins, if one does: the flips give all but its pivots."""
        negative = self.rows[:, bins] < 0
        sets = np.zeros((len(bins), self.basis.shape[1]), np.uint8)
        sets[:, self.others] = (negative[len(negative) - len(self.others) :] ^ negative[0]).T
        sets[:, self.pivots] = (self.bins_of(sets) ^ bins)[:, None] >> np.arange(len(self.basis)) & 1
        return sets

    def estimate(self, sets: Points) -> Spectrum:
        """f̂(S) for each set, without bias and with variance at most 1/2^bits."""
        return np.asarray(self.rows[0, self.bins_of(sets)] * self.signs_of(sets)[0])

    def heaviest(self, most: int, above: float = 0) -> NDArray[np.intp]:
        """At most so many bins, of those whose size on the first shift is above a bound."""
        sizes = abs(self.rows[0])
        bins = np.flatnonzero(sizes > above)
        return bins if len(bins) <= most else bins[np.argpartition(sizes[bins], -most)[-most:]]

    def subtract(self, terms: Terms, first_row: int = 0) -> None:
        places = self.bins_of(terms.sets) + self.size * np.arange(first_row, len(self.rows))[:, None]
        amounts = self.signs_of(terms.sets)[first_row:] * terms.values
        np.subtract.at(self.rows.reshape(-1), places.ravel(), amounts.ravel())

    def occupied(self) -> int:
        return int(self.rows.any(axis=0).sum())

    def take_singletons(self) -> Terms | None:
        """The terms of the bins that seem to hold just one.

        Each bin is read at most once. Otherwise two hashes could undo each other's corrections for ever.
        """
        sizes = abs(self.rows)
        bins = np.flatnonzero(self.unread & (sizes[0] > 0) & (sizes == sizes[0]).all(axis=0))
        if not len(bins):
            return None
        self.unread[bins] = False
        sets = self.read(bins)
        values = self.rows[:, bins] * self.signs_of(sets)
        alone = (values == values[0]).all(axis=0)
        return Terms(sets[alone], values[0, alone])


def peel(junta: Junta, bits: int) -> Terms | None:
    """What seems to be the junta's whole spectrum, if that has no more than about 2^bits terms."""
    hashes: list[Bins] = []
    found = Terms(np.zeros((0, len(junta.columns)), np.uint8), np.zeros(0, np.float32))
    allowance = BINS_PER_ROUND << bits
    while (allowance := allowance - (1 << bits)) >= 0 and len(hashes) < MAX_HASHES:
        bins = Bins(junta, bits)
        if not _fill_unless_crowded(bins, found):
            if not hashes:
                break
            bits += 1
            continue
        hashes.append(bins)
        new_terms = _peel_all(hashes)
        found = _merge([found, *new_terms])
        if not (left := max(each.occupied() for each in hashes)):
            return found
        if left > max(64, 8 * len(found.values)):
            break  # the empty bins were an accident of this hash
        bits = (left + left // 4 + 4).bit_length() if new_terms else bits + 1
    return None


def _fill_unless_crowded(bins: Bins, found: Terms) -> bool:
    """Adds the hash's other shifts, and subtracts the terms found. Gives up, with False, if it is crowded."""
    checks = random_points(bins.junta.oracle.rng, CHECKS, len(bins.junta.columns))
    bins.subtract(found)
    for add in (partial(bins.add_shifts, checks), bins.add_flips):
        if bins.occupied() > CROWDED * bins.size:
            return False
        first_row = len(bins.rows)
        add()
        bins.subtract(found, first_row)
    return True


def _peel_all(hashes: list[Bins]) -> list[Terms]:
    """Reads lone terms and subtracts each from every hash, until no more turn up."""
    new_terms: list[Terms] = []
    before = -1
    while len(new_terms) > before:
        before = len(new_terms)
        for bins in reversed(hashes):
            if terms := bins.take_singletons():
                new_terms.append(terms)
                for each in hashes:
                    each.subtract(terms)
    return new_terms


def _merge(parts: list[Terms]) -> Terms:
    sets, places = distinct(np.concatenate([terms.sets for terms in parts]))
    values = np.bincount(places, np.concatenate([terms.values for terms in parts])).astype(np.float32)
    return Terms(sets[values != 0], values[values != 0])
