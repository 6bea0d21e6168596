"""What the statistical tests share: the pieces into which runs are cut, and the course of a test."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any, Generic, NoReturn, TypeAlias, TypeVar

import numpy as np

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.chance.other_chance import OtherChance, is_global
from lemmacheck.engine.chance.promises import MOST_RUNS, Promise
from lemmacheck.engine.exceptions import Refutation, Unshareable
from lemmacheck.engine.state import CaseRecord, active

P = TypeVar("P", bound=Promise)
Power: TypeAlias = dict[str, Any]  # an item of `power` in report.schema.json
Piece: TypeAlias = tuple[int, int]  # its first run, and its size
Work: TypeAlias = Callable[[Piece], list[Any]]

LAST_LOOK = 0.9  # its share of the level; earlier looks, which end a gross fault early, have the rest
_LARGEST_CALL = 1 << 16  # draws at once, which then stay in the processor's cache


class BrokenPromise(Refutation):
    """A promise is refuted. `effect` is what was seen, as report.schema.json describes it."""

    def __init__(self, message: str, expected: object, got: object, **effect: Any) -> None:
        super().__init__(message, expected, got, fault="chance")
        self.effect = effect


class Test(Generic[P]):
    """One promise, tested at one level. `sample` keeps no state, since any process may run it."""

    runs: int
    may_end_early = False  # right code may need a tiny share of the runs, so even batches start small

    def __init__(self, promise: P, level: float) -> None:
        self.promise, self.level, self.done = promise, level, 0
        self._looks = 0

    def sample(self, rng: np.random.Generator, size: int) -> Any:
        """Runs the experiment `size` times, and sums up what came."""
        raise NotImplementedError

    def add(self, sample: Any) -> None:
        raise NotImplementedError

    def is_passed(self) -> bool:
        """Looks at all that was added. Raises `BrokenPromise`, or says whether no more runs are needed."""
        raise NotImplementedError

    def power(self) -> list[Power]:
        """For each side of the promise, what would be caught 99 times in 100."""
        raise NotImplementedError

    def findings(self) -> dict[str, Any]:
        return {"trials": self.done}

    def level_of_rare_look(self) -> float:
        """For a test that is costly to compute: it looks after 1/64, 1/16, 1/4 and all of the runs."""
        if self.done == self.runs:
            return LAST_LOOK * self.level
        due = sum(self.done >= max(self.runs / share, 256) for share in (64, 16, 4))
        is_due, self._looks = due > self._looks, due
        return (1 - LAST_LOOK) * self.level / 3 if is_due else 0

    def pieces(self) -> list[Piece]:
        """Small ones come first, and there are at most about 170."""
        if not self.promise.batch:
            least, most = 1, -(-self.runs // 48)
        elif self.may_end_early:
            least, most = 64, max(self.runs // 48, 64)
        else:
            least = most = max(-(-self.runs // 40), min(-(-self.runs // 12), _LARGEST_CALL), 16)
        pieces: list[Piece] = []
        start = 0
        while start < self.runs:
            # Other cores join after the first two.
            size = -(-least // 8) if len(pieces) < 2 else min(max(start // 4, least), most)
            pieces.append((start, min(size, self.runs - start)))
            start += size
        return pieces

    def _piece(self, rng: np.random.Generator, size: int) -> list[Any]:
        # A record of its own, so that tallies of floats add up alike wherever the pieces run.
        record = CaseRecord()
        try:
            with active.recording(record):
                return [self.sample(rng, min(left, _LARGEST_CALL)) for left in range(size, 0, -_LARGEST_CALL)]
        finally:
            active.record.add(record)

    def work(self, seed: int) -> Work:
        return lambda request: self._piece(np.random.default_rng([seed, request[0]]), request[1])

    def work_of_helper(self, seed: int) -> Work:
        """Code with a generator of its own would repeat here the draws that it makes in another process."""

        def piece(request: Piece) -> list[Any]:
            rng = np.random.default_rng([seed, request[0]])
            generators = OtherChance()
            samples = self._piece(rng, request[1])
            moved = generators.moved()
            if not moved or not all(it is rng.bit_generator or is_global(it) for it in moved):
                raise Unshareable
            return samples

        return piece

    def run(self, seed: int, spread: Callable[[Work, list[Piece]], Iterator[Any]]) -> None:
        pieces = self.pieces()
        results = spread(self.work(seed), pieces)
        with closing(results):  # type: ignore[type-var]
            for (_, size), samples in zip(pieces, results, strict=True):
                for sample in samples:
                    self.add(sample)
                self.done += size
                if self.is_passed():
                    return


def given_runs(promise: Promise) -> int:
    if promise.runs is None:
        advice = "runs or catches" if hasattr(promise, "catches") else "runs"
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
