"""What the statistical tests share: they sample in pieces, and look at the evidence after each piece.

The runs are cut into pieces, each with its own seed, so that any process can run any piece and the result is
the same. Early looks let a test stop at a gross fault. Each look can be a false alarm, so a test either
divides its level among the looks, or uses a bound that holds for all looks at once.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, Generic, NoReturn, TypeAlias, TypeVar

import numpy as np

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.chance.other_chance import OtherChance, is_global
from lemmacheck.engine.chance.promises import MOST_RUNS, Mean, Promise, Trials, values_to_catch
from lemmacheck.engine.chance.wording import Power
from lemmacheck.engine.exceptions import Unshareable
from lemmacheck.engine.state import CaseRecord, active

P = TypeVar("P", bound=Promise)
Piece: TypeAlias = tuple[int, int]  # its first run, and its size
RunPiece: TypeAlias = Callable[[Piece], list[Any]]  # gives its samples

MISS = 0.01  # the most probability with which a test misses what it says it catches
LAST_LOOK = 0.9  # its share of the level; the earlier looks have the rest
MOST_LOOKS = 200  # and so the most pieces
_LARGEST_SAMPLE = 1 << 16  # draws at once, which then stay in the processor's cache


class SequentialTest(Generic[P]):
    """One promise, tested at one level. A subclass sets `runs`, and has the four methods that come first."""

    runs: int
    may_end_early = False  # right code may need a tiny share of the runs, so even batches start small

    def __init__(self, promise: P, level: float) -> None:
        self.promise, self.level = promise, level
        self.done = 0  # runs
        self._sparse_looks = 0

    def sample(self, rng: np.random.Generator, size: int) -> Any:
        """Runs the experiment `size` times, and sums up the outcomes.

        It keeps no state, since any process may run it. Its result should depend on the order of the
        outcomes: another process is trusted to help only if it can reproduce the result of a piece.
        """
        raise NotImplementedError

    def add(self, sample: Any) -> None:
        raise NotImplementedError

    def look(self) -> bool:
        """Judges all that was added. Raises `BrokenPromise`, or says whether it passes already."""
        raise NotImplementedError

    def power(self) -> list[Power]:
        """For each side of the promise, what would be caught 99 times in 100."""
        raise NotImplementedError

    def findings(self) -> dict[str, Any]:
        return {"trials": self.done}

    def run(self, seed: int, spread: Callable[[RunPiece, list[Piece]], Iterator[Any]]) -> None:
        """`spread` is like `map`, but may run some of the pieces in other processes."""
        pieces = self.pieces()
        results = spread(lambda piece: self._run_piece(piece, _generator(seed, piece)), pieces)
        with closing(results):  # type: ignore[type-var]
            for (_, size), samples in zip(pieces, results, strict=True):
                for sample in samples:
                    self.add(sample)
                self.done += size
                if self.look():
                    return

    def run_piece_as_helper(self, seed: int, piece: Piece) -> list[Any]:
        """Code with a generator of its own would repeat here the draws that it makes in another process."""
        rng = _generator(seed, piece)
        generators = OtherChance()
        samples = self._run_piece(piece, rng)
        used = generators.moved()
        if not used or not all(it is rng.bit_generator or is_global(it) for it in used):
            raise Unshareable
        return samples

    def _run_piece(self, piece: Piece, rng: np.random.Generator) -> list[Any]:
        sizes = [min(left, _LARGEST_SAMPLE) for left in range(piece[1], 0, -_LARGEST_SAMPLE)]
        # A record of its own, so that tallies of floats add up alike wherever the pieces run.
        record = CaseRecord()
        try:
            with active.recording(record):
                return [self.sample(rng, size) for size in sizes]
        finally:
            active.record.add(record)

    def pieces(self) -> list[Piece]:
        """Each is a quarter of the runs so far, within limits that keep their number under `MOST_LOOKS`."""
        if not self.promise.batch:
            smallest, largest = 1, _ceil_div(self.runs, 48)
        elif self.may_end_early:
            smallest, largest = 64, max(self.runs // 48, 64)
        else:  # from 12 to 40 pieces, as large as is efficient
            efficient = min(_ceil_div(self.runs, 12), _LARGEST_SAMPLE)
            smallest = largest = max(_ceil_div(self.runs, 40), efficient, 16)
        pieces: list[Piece] = []
        start = 0
        while start < self.runs:
            # The first two are short, since other processes can join only after them.
            size = _ceil_div(smallest, 8) if len(pieces) < 2 else min(max(start // 4, smallest), largest)
            pieces.append((start, min(size, self.runs - start)))
            start += size
        return pieces

    def level_of_sparse_look(self) -> float:
        """A costly test looks only after 1/64, 1/16, 1/4 and all of the runs. In between, this gives 0."""
        if self.done == self.runs:
            return LAST_LOOK * self.level
        looks = sum(self.done >= max(self.runs / share, 256) for share in (64, 16, 4))
        is_due, self._sparse_looks = looks > self._sparse_looks, looks
        return (1 - LAST_LOOK) * self.level / 3 if is_due else 0

    def record_terms(self) -> None:
        """Records the promise and the effort, so that a baseline notices if either is weakened."""
        promise = self.promise
        promise.record_terms()
        # The runs that `catches` asks for move with the level, and so with the number of other claims.
        active.record.note_term("the number of runs", self.runs, "smaller", 0 if promise.runs else 1)
        if isinstance(promise, Trials | Mean):
            for value in values_to_catch(promise):
                if value > promise.bounds[1]:
                    active.record.note_term("the value to catch", value, "larger")
                else:
                    active.record.note_term("the low value to catch", value, "smaller")


def _generator(seed: int, piece: Piece) -> np.random.Generator:
    return np.random.default_rng([seed, piece[0]])


def _ceil_div(number: int, divisor: int) -> int:
    return -(-number // divisor)


def given_runs(promise: Promise) -> int:
    if promise.runs is None:
        advice = "runs or catches" if isinstance(promise, Trials | Mean) else "runs"
        raise_misuse(f"under `statistical`, {type(promise).__name__} needs {advice}")
    return int(promise.runs)


def least_runs(are_enough: Callable[[int], bool]) -> int:
    """A number that is enough, and nearly the least: a discrete test's power is not quite monotone."""
    enough = 1
    while not are_enough(enough):
        enough *= 2
        if enough > MOST_RUNS:
            refuse_catches()
    too_few = enough // 2
    while enough - too_few > max(enough // 200, 1):
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if are_enough(middle) else (middle, enough)
    return enough


def refuse_catches() -> NoReturn:
    raise_misuse("catches is so near to the promise that it would take over 10**12 runs")


def power_of_gap(of: str, gap: float | None) -> list[Power]:
    """For a promise with no sides, whose test catches an error of `gap` in a probability, or nothing."""
    power = {"of": of, "promised": 0}
    return [power if gap is None else power | {"catches": gap, "bluntness": gap}]
