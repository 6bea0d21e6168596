"""Ways to sort outcomes into a few cells, among which `Indistinguishable` looks for an event.

Method. An outcome, called x, is read as features: x itself, its items, their sum, and so on. A feature that
is a number is cut at its quantiles, finely and coarsely, and pairs of coarse cuts are crossed. Any other
feature gets a cell for each value.

Only the first `picking` draws decide which partitions there are and where they are cut, whichever function
each came from. The later draws are independent of that choice, so they can test it.
"""

import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmacheck.engine.chance.outcomes import Counts, FloatArray, Outcomes
from lemmacheck.engine.chance.wording import describe_outcome, describe_union

_FEWEST_ITEMS, _MOST_ITEMS = 32, 256  # of a tuple, that are looked at one by one
_MOST_ENTRIES = 1 << 23  # in all those items of all the draws, unless that allows too few items
_ITEMS_PAIRED = 6
_MODULI = (2, 3, 256)
_NESTED = frozenset({tuple, complex})
_LARGEST = 1e300
_TAILS = 0.5 ** np.arange(7, 18)
_QUANTILES = np.concatenate([np.arange(1, 64) / 64, _TAILS, 1 - _TAILS])


@dataclass(eq=False)
class Partition:
    cells: NDArray[Any]  # the cell of each draw
    size: int
    name: Callable[[int], str]  # of the event that a draw is in this cell
    # If the cells are ranges of a number, in order, and then one for "no number": from a first to a last.
    name_range: Callable[[int, int], str] | None = None

    def describe(self, cells: Counts) -> str:
        """The event that a draw is in one of these cells."""
        if not self.name_range:
            return describe_union([self.name(cell) for cell in cells[:4].tolist()], len(cells))
        cells = np.sort(cells)
        is_break = (np.diff(cells) > 1) | (cells[1:] == self.size - 1)
        ranges = np.split(cells, np.flatnonzero(is_break) + 1)
        return describe_union([self.name_range(it[0], it[-1]) for it in ranges[:4]], len(ranges))


def partitions_of(outcomes: Outcomes, picking: int) -> list[Partition]:
    features = _Features(outcomes, picking)
    partitions, quarters = list(features.discrete), {}
    for name, column in features.numeric.items():
        fine = _cut_at_quantiles(name, column, picking)
        quarters[name] = _coarsen(fine, 4, picking)
        partitions += [fine, _coarsen(fine, 12, picking), quarters[name]]
    partitions += [_cross(quarters[this], quarters[that]) for this, that in combinations(features.paired, 2)]
    if features.shape:
        names = (*features.paired, "x", "the last of x", "sum(x)")
        partitions += [_cross(features.shape, quarters[name]) for name in names if name in quarters]
    return partitions


# Reading features.


class _Placeholder:
    def __repr__(self) -> str:
        return "_"


_SOME_FLOAT, _ABSENT = _Placeholder(), _Placeholder()


class _Features:
    def __init__(self, outcomes: Outcomes, picking: int) -> None:
        self.numeric: dict[str, FloatArray] = {}  # by name; NaN where a draw has no such number
        self.discrete: list[Partition] = []
        self.shape: Partition | None = None  # by the outcome with its floats left out
        self._picking = picking
        self._most_items = min(max(_MOST_ENTRIES // len(outcomes), _FEWEST_ITEMS), _MOST_ITEMS)
        if isinstance(outcomes, list):
            self._read_values(outcomes)
        elif outcomes.ndim == 1:
            self._read_numbers(outcomes)
        else:
            self._read_rows(outcomes)
        items = [name for name in self.numeric if name.startswith("x[")]
        self.paired = items[:_ITEMS_PAIRED]
        if len(items) > 1:
            self._add_summaries(np.array([self.numeric[name] for name in items]))

    def _read_numbers(self, outcomes: NDArray[Any]) -> None:
        self.numeric["x"] = outcomes.astype(float)
        early = outcomes[: self._picking]
        if outcomes.dtype.kind in "iu" and _are_far_apart([int(early.min()), int(early.max())]):
            self.discrete += [_by_remainder(outcomes % it, it) for it in _MODULI]
        if len(np.unique(early)) < len(early):
            values, cells = np.unique(outcomes, return_inverse=True)
            self.discrete.append(
                Partition(cells, len(values), lambda cell: f"x = {describe_outcome(values[cell].item())}")
            )

    def _read_rows(self, outcomes: NDArray[Any]) -> None:
        columns = outcomes.T[: self._most_items]
        self.numeric = {f"x[{place}]": it.astype(float) for place, it in enumerate(columns)}
        if len(columns) < outcomes.shape[1]:
            self.numeric["the last of x"] = outcomes[:, -1].astype(float)
        self.numeric["sum(x)"] = outcomes.sum(axis=1, dtype=float)
        if len(np.unique(outcomes[: self._picking, 0])) < self._picking:  # so whole rows may repeat
            self.discrete.append(_by_value("x", list(map(tuple, outcomes.tolist()))))

    def _read_values(self, outcomes: list[Any]) -> None:
        """Each feature is worked out once for each distinct outcome, and then looked up for each draw."""
        whole, distinct = _by_value("x", outcomes), list(dict.fromkeys(outcomes))
        early = int(whole.cells[: self._picking].max()) + 1  # so many of the distinct ones came while picking

        def add(of_distinct: Partition) -> None:
            self.discrete.append(replace(of_distinct, cells=of_distinct.cells[whole.cells]))

        self.discrete.append(whole)
        for name, values in _parts(distinct, early, self._most_items).items():
            column = np.array([_as_float(it) for it in values])
            if not np.isnan(column[:early]).all():
                self.numeric[name] = column[whole.cells]
            if name != "x" and np.isnan(column[:early]).any():
                add(_by_value(name, list(map(_without_floats, values))))
        if _are_far_apart([it for it in distinct[:early] if type(it) is int]):
            for modulus in _MODULI:
                remainders = [it % modulus if type(it) is int else modulus for it in distinct]
                add(_by_remainder(np.array(remainders), modulus))
        shapes = _by_value("x", list(map(_without_floats, distinct)))
        if 1 < shapes.cells[:early].max() + 1 < early:
            add(shapes)
            self.shape = self.discrete[-1]

    def _add_summaries(self, items: FloatArray) -> None:
        with np.errstate(invalid="ignore", over="ignore"):
            self.numeric.setdefault("sum(x)", np.nansum(items, axis=0))
            self.numeric |= {"min(x)": np.fmin.reduce(items), "max(x)": np.fmax.reduce(items)}
            for this, that in combinations(self.paired, 2):
                self.numeric[f"{this} − {that}"] = self.numeric[this] - self.numeric[that]


def _are_far_apart(integers: list[int]) -> bool:
    """Then ranges of them hide their last digits."""
    return bool(integers) and max(integers) - min(integers) > max(_MODULI)


def _parts(outcomes: list[Any], early: int, most_items: int) -> dict[str, list[Any]]:
    """By name, a part of each outcome. The first `early` outcomes decide which parts there are."""
    rows = list(map(_items, outcomes))
    lengths = set(map(len, rows[:early]))
    parts: dict[str, list[Any]] = {"x": outcomes}
    for place in range(min(max(lengths), most_items)):
        parts[f"x[{place}]"] = [row[place] if place < len(row) else _ABSENT for row in rows]
    if len(lengths) > 1 or max(lengths) > most_items:
        parts["len(x)"] = list(map(len, rows))
        parts["the last of x"] = [row[-1] if row else _ABSENT for row in rows]
    if any(type(it) is int and abs(it) >= _LARGEST for it in outcomes[:early]):
        parts["x.bit_length()"] = [it.bit_length() if type(it) is int else _ABSENT for it in outcomes]
    return parts


def _items(outcome: Any) -> Sequence[Any]:
    """Nested tuples are flattened."""
    if isinstance(outcome, frozenset):
        return sorted(outcome, key=lambda it: (np.nan_to_num(_as_float(it)), repr(it)))
    if isinstance(outcome, complex):
        return outcome.real, outcome.imag
    if not isinstance(outcome, tuple):
        return outcome if isinstance(outcome, str | bytes) else ()
    if _NESTED.isdisjoint(map(type, outcome)):
        return outcome
    return [part for item in outcome for part in (_items(item) if type(item) in _NESTED else (item,))]


def _as_float(value: Any) -> float:
    if type(value) is float:
        return value
    if not isinstance(value, int | numbers.Real | Decimal):
        return math.nan
    return float(value) if abs(value) < _LARGEST else math.inf  # type: ignore[operator]


def _without_floats(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_without_floats, value))
    return _SOME_FLOAT if isinstance(value, float) and not value.is_integer() else value


# From features to partitions.


def _by_value(feature: str, values: list[Any]) -> Partition:
    distinct = list(dict.fromkeys(values))
    cell_of = {value: cell for cell, value in enumerate(distinct)}

    def name(cell: int) -> str:
        value = distinct[cell]
        return f"there is no {feature}" if value is _ABSENT else f"{feature} = {describe_outcome(value)}"

    return Partition(
        np.fromiter(map(cell_of.__getitem__, values), np.int64, len(values)), len(distinct), name
    )


def _by_remainder(remainders: NDArray[Any], modulus: int) -> Partition:
    def name(cell: int) -> str:
        return f"x mod {modulus} = {cell}" if cell < modulus else "x is no integer"

    return Partition(remainders.astype(np.uint16), modulus + 1, name)


def _cut_at_quantiles(feature: str, column: FloatArray, picking: int) -> Partition:
    """Equally full cells, ever smaller ones in the tails, and a last one for "no number"."""
    early = np.sort(column[:picking][~np.isnan(column[:picking])])
    edges = np.unique(early[(_QUANTILES * len(early)).astype(int)]) if len(early) else early
    cells = np.where(np.isnan(column), len(edges) + 1, np.searchsorted(edges, column)).astype(np.uint8)

    def name_range(first: int, last: int) -> str:
        if first > len(edges):
            return f"{feature} is no number"
        if last >= len(edges):
            return f"{feature} > {edges[first - 1]:.6g}" if first else f"{feature} is a number"
        up_to = f"{feature} ≤ {edges[last]:.6g}"
        return f"{edges[first - 1]:.6g} < {up_to}" if first else up_to

    return Partition(cells, len(edges) + 2, lambda cell: name_range(cell, cell), name_range)


def _coarsen(fine: Partition, size: int, picking: int) -> Partition:
    """Into about `size` equally full ranges, and "no number"."""
    counts = np.bincount(fine.cells[:picking], minlength=fine.size)[:-1]
    middles = (np.cumsum(counts) - counts / 2) / max(counts.sum(), 1)
    groups = np.append(np.minimum((middles * size).astype(int), size - 1), size)
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    lasts = np.append(firsts[1:], fine.size) - 1

    def name_range(first: int, last: int) -> str:
        assert fine.name_range
        return fine.name_range(firsts[first], lasts[last])

    cells = groups.astype(np.uint8)[fine.cells]
    return Partition(cells, len(firsts), lambda cell: name_range(cell, cell), name_range)


def _cross(this: Partition, that: Partition) -> Partition:
    def name(cell: int) -> str:
        return f"{this.name(cell // that.size)} and {that.name(cell % that.size)}"

    return Partition(this.cells.astype(np.int64) * that.size + that.cells, this.size * that.size, name)
