"""Loops whose items can be read by their place, so that a round can be run again on another path."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lemmacheck.engine.proofs.interpreter.frames import Frame, Signal
from lemmacheck.engine.proofs.symbolic import merging
from lemmacheck.engine.proofs.symbolic.values import is_symbolic

_MOST_MERGED_ROUNDS = 64
_INDEXED = (list, tuple, range, str)
_ENDED = object()


@dataclass
class Rows:
    """The items of a loop. As Python's own iterators do, it sees what the loop does to a list."""

    columns: tuple[Any, ...]
    is_tuple: bool  # as from `zip` and `enumerate`

    def __len__(self) -> int:
        return min(map(len, self.columns))

    def at(self, place: int) -> Any:
        return tuple([it[place] for it in self.columns]) if self.is_tuple else self.columns[0][place]


def column_of(iterable: Any) -> Any:
    """None if it cannot be read by place."""
    if type(iterable) in _INDEXED:
        return None if type(iterable) is range and iterable[sys.maxsize :] else iterable
    is_fixed = is_symbolic(iterable) and not iterable.is_mutable and hasattr(iterable.kind, "__len__")
    return tuple(iterable) if is_fixed and type(iterable.length()) is int else None


def rows_of(frame: Frame, iterable: Any, made_of: Rows | None) -> Rows | None:
    """`made_of` is what a private `zip` or `enumerate` goes through. None if it is not worth it."""
    path = frame.path
    if not (path.proof.merges and path.has_unknowns) or path.is_abstract:
        return None
    if made_of is None and (column := column_of(iterable)) is not None:
        made_of = Rows((column,), is_tuple=False)
    return made_of if made_of is not None and 1 < len(made_of) <= _MOST_MERGED_ROUNDS else None


def each_row(site: object, frame: Frame, rows: Rows, run: Callable[[Any], Signal]) -> Signal:
    """Up to the first round that gives a signal."""

    def run_round(place: int) -> Signal:
        if place >= len(rows):
            return _ENDED
        frame.path.step()
        return run(rows.at(place))

    place = len(rows)
    signal = merging.merged_rounds(site, place, run_round, frame)
    while signal is None:  # the list may have grown
        signal, place = run_round(place), place + 1
    return None if signal is _ENDED else signal
