"""The role `online_learner`, and Claim 9.5."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import product, takewhile
from time import monotonic, process_time
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Implementation, by_profile, case_rng, observe, plain, require, role, tally
from lemmacheck.impl.bits import Bits, Points, from_text, to_bits, to_rows, to_text
from lemmacheck.impl.online import SparseOnlineLearner
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.lookalikes import LOOKALIKE_SCOPE, lookalike_cases, lookalike_pair
from lemmacheck.spec import online as spec

_CPU_SECONDS = 5
_WALL_SECONDS = 30  # for a learner in another process, whose CPU time is not ours


@dataclass(frozen=True)
class CheckedLearner:
    """Hands an implementation copies, and reads its predictions as bits."""

    given: Any

    def predict(self, point: Bits) -> int:
        return int(plain.boolean(self.given.predict(point.copy())))

    def update(self, point: Bits, label: int) -> None:
        self.given.update(point.copy(), label)


@role(builtin=SparseOnlineLearner)
def online_learner(implementation: Implementation, inputs: int) -> CheckedLearner:
    """A fresh learner for each call. Every round calls `predict(point)` and then `update(point, label)`.
    On any sequence labelled by a function with s ones, it makes at most s mistakes."""
    return CheckedLearner(implementation(inputs))


@dataclass
class Game:
    """An adversary that fixes the target as it goes: 1 on the points that it has labelled 1, and 0 elsewhere.

    So the bound is tight after every round, and a lucky guess cannot pay for a later mistake.
    """

    learner: CheckedLearner
    target: dict[bytes, int] = field(default_factory=dict)
    ones: int = 0
    mistakes: int = 0
    rounds: int = 0

    def play(self, rounds: Iterable[tuple[Bits, int]]) -> None:
        """A new point gets the label offered with it, unless the learner says 1 and can be proved wrong."""
        for point, offered in rounds:
            key, guess = point.tobytes(), self.learner.predict(point)
            label = self.target.get(key, 0 if guess else offered)
            self.learner.update(point, label)
            self._judge(key, guess, label)

    def _judge(self, point: bytes, guess: int, label: int) -> None:
        if is_new := point not in self.target:
            self.target[point] = label
            self.ones += label
        self.mistakes += guess != label
        self.rounds += 1
        if not spec.within_sparsity(self.mistakes, self.ones):
            seen = "a new point" if is_new else f"a point already labelled {label}"
            text = to_text(np.frombuffer(point, np.uint8))
            message = f"too many mistakes: in round {self.rounds} it says {guess} on {seen}, {text}"
            require(False, message, expected=f"at most {self.ones}", got=self.mistakes)


def _play_twice(inputs: int, rounds: list[tuple[Bits, int]]) -> None:
    """Early and late points come again, after a second learner has been taught the opposite."""
    again = rounds if len(rounds) <= 300 else rounds[:150] + rounds[-150:]
    game = Game(online_learner(inputs))
    game.play(rounds)
    Game(online_learner(inputs)).play((point, 1 - label) for point, label in again[:30])
    game.play(again + again[:30])
    tally(rounds=game.rounds)


claim = Claim(
    "online.sparse",
    "At most s mistakes on any sequence labelled by an s-sparse function",
    source="Claim 9.5",
    lemmas=[spec.within_sparsity],
    roles=[online_learner],
)


def _lengths() -> dict[int, int]:
    return by_profile(quick={1: 4, 2: 3}, ci={1: 6, 2: 4}, deep={1: 10, 2: 6})


def _short_sequences() -> Iterator[dict[str, Any]]:
    for inputs, length in _lengths().items():
        for table in product((0, 1), repeat=2**inputs):
            yield {"inputs": inputs, "table": table, "length": length}


@claim.exhaustive(
    _short_sequences,
    scope=lambda: (
        f"every function and sequence, of {_lengths()[1]} rounds at n = 1 and {_lengths()[2]} at n = 2"
    ),
)
def every_short_sequence(inputs: int, table: list[int], length: int) -> None:
    examples = [(to_bits(number, inputs), label) for number, label in enumerate(table)]
    for sequence in product(examples, repeat=length):
        Game(online_learner(inputs)).play(sequence)
        tally(sequences=1)


_INPUTS = st.integers(1, 8) | st.integers(1, 80)


@cache
def _flips_and_labels(inputs: int) -> st.SearchStrategy[list[tuple[int, int, int]]]:
    """For each round, two masks of at most one bit, and a label."""
    flips = st.sampled_from([0, *(1 << bit for bit in range(inputs))])
    return st.lists(st.tuples(flips, flips, st.sampled_from([1, 0])), min_size=1)


@st.composite
def _sequences(draw: st.DrawFn) -> dict[str, Any]:
    """Points that differ from one centre in at most two bits, so that they repeat and nearly repeat."""
    inputs = draw(_INPUTS)
    centre = draw(st.integers(0, 2**inputs - 1))
    rounds = draw(_flips_and_labels(inputs))
    return {"rounds": [(f"{centre ^ a ^ b:0{inputs}b}", label) for a, b, label in rounds]}


@claim.search(_sequences(), draws=(15, 120, 2000), scope="points that nearly repeat")
def drawn_sequences(rounds: list[tuple[str, int]]) -> None:
    _play_twice(len(rounds[0][0]), [(from_text(point), label) for point, label in rounds])
    observe(largest_n=len(rounds[0][0]))


@claim.search(lookalike_cases, scope=LOOKALIKE_SCOPE)
def pairs_that_look_alike(pair: str) -> None:
    these, those = lookalike_pair(pair)
    _play_twice(len(these), [(these, 1), (those, 0)])


def _lookalikes(inputs: int, rng: np.random.Generator) -> Points:
    """Points that a careless key confuses: one bit apart, at any place, or the same bits in another order."""
    columns = np.arange(inputs)
    if inputs > 130:
        few = 35 if inputs < 10_000 else 3
        columns = np.concatenate([columns[:few], columns[-few:], rng.choice(columns, few)])
    flips = np.arange(inputs) == np.append(-1, columns)[:, None]
    centre = random_bits(rng, inputs)
    reordered = [centre[::-1], *(np.roll(centre, shift) for shift in (1, 8, 32, 64))]
    return np.vstack([flips, ~flips, centre ^ flips, *reordered])


def _widths() -> list[dict[str, int]]:
    ci = [*range(1, 18), 31, 32, 33, 53, 54, 63, 64, 65, 128, 129, 257, 1100, 66_000]
    return [
        {"inputs": n}
        for n in by_profile(quick=[3, 9, 33, 65, 1100], ci=ci, deep=sorted({*range(1, 300), *ci}))
    ]


@claim.search(_widths, scope=lambda: f"n up to {_widths()[-1]['inputs']:,}, points that look alike")
def points_that_look_alike(inputs: int) -> None:
    rng = case_rng()
    points = _lookalikes(inputs, rng)
    _play_twice(inputs, [(point, 1) for point in points])
    _play_twice(inputs, [(point, int(rng.integers(2))) for point in rng.permutation(points)])


@claim.search(
    lambda: [{"times": times} for times in by_profile(quick=[257], ci=[257, 5000], deep=[257, 5000, 66_000])],
    scope="one point, again and again",
)
def repeats_wear_nothing_out(times: int) -> None:
    """A count of the repeats may wrap around, and a 1 that does not come up meanwhile may be forgotten."""
    early, repeated = (from_text("01"), 1), (from_text("10"), 1)
    Game(online_learner(2)).play([early, *[repeated] * times, early])


def _long_runs() -> list[dict[str, int]]:
    shapes = [(9, 600), *by_profile(quick=[], ci=[(40, 5000)], deep=[(40, 5000), (24, 80_000)])]
    return [{"inputs": inputs, "rounds": rounds} for inputs, rounds in shapes]


@claim.search(
    _long_runs, scope=lambda: f"up to {_long_runs()[-1]['rounds']:,} random points, most of them ones"
)
def many_ones(inputs: int, rounds: int) -> None:
    rng = case_rng()
    points = random_bits(rng, rounds, inputs)
    _play_twice(inputs, [(point, int(rng.random() < 0.9)) for point in points])


def _until_timeout(points: Points) -> Iterator[tuple[Bits, int]]:
    end, latest = process_time() + _CPU_SECONDS, monotonic() + _WALL_SECONDS
    return takewhile(
        lambda _: process_time() < end and monotonic() < latest, ((point, 1) for point in points)
    )


@claim.search(
    lambda: [{"ones": by_profile(1100, 66_000, 140_000)}],
    scope=lambda: (
        f"{by_profile(1100, 66_000, 140_000):,} ones, or as many as take {_CPU_SECONDS} CPU seconds, "
        "and then the same again"
    ),
)
def forgets_none_of_its_ones(ones: int) -> None:
    """A learner that scans a list is right too, but would need minutes, so it plays a shorter game."""
    points, game = to_rows(case_rng().choice(2**22, ones, replace=False), 22), Game(online_learner(22))
    game.play(_until_timeout(points))
    game.play(_until_timeout(points[: game.rounds]))
    tally(rounds=game.rounds)


def _long_games() -> list[dict[str, int]]:
    rounds = by_profile(300, 1200, 12_000)
    shapes = product((3, 30), (0, 5, 50))
    return [{"inputs": inputs, "percent_ones": percent, "rounds": rounds} for inputs, percent in shapes]


@claim.search(
    _long_games, scope=lambda: f"a one, then {_long_games()[0]['rounds']:,} rounds with few ones or none"
)
def ones_outlast_many_zeros(inputs: int, percent_ones: int, rounds: int) -> None:
    """A weight may decay, and a table be pruned, over a long stretch on which the learner is right."""
    rng = case_rng()
    points = random_bits(rng, rounds, inputs)
    points[:, 0] = 0  # so the first point does not come up meanwhile
    stretch = [(point, int(rng.integers(100) < percent_ones)) for point in points]
    _play_twice(inputs, [(np.ones(inputs, np.uint8), 1), *stretch])
