"""What a `for` goes through, and loops whose paths are merged after each round.

A round can be run again on another path only if its item can be read by its place, since an iterator cannot
be wound back. That holds for a list, and also for a `zip` of lists that nothing but the loop has got hold of.
"""

import itertools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.interpreter.frames import Frame, Signal
from lemmacheck.engine.proofs.interpreter.operations import PLAIN_SEQUENCES, apply
from lemmacheck.engine.proofs.symbolic import merging
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ATOMS, VIEWS, is_symbolic

_MOST_MERGED_ROUNDS = 64
_CONTAINERS = (*PLAIN_SEQUENCES, bytes, dict, set, frozenset, *VIEWS)
_PAIR_UP = (enumerate, zip, reversed, itertools.pairwise)
_ENDED = object()


@dataclass
class IndexedItems:
    """The items of a loop, by place. As Python's own iterators do, it sees what the loop does to a list."""

    columns: tuple[Any, ...]
    is_zipped: bool  # whether an item is a tuple with a value from each column

    def __len__(self) -> int:
        return min(map(len, self.columns))

    def at(self, place: int) -> Any:
        return tuple([it[place] for it in self.columns]) if self.is_zipped else self.columns[0][place]


class LoopSource(NamedTuple):
    iterable: Any
    is_inert: bool  # whether drawing more items than Python would has no effect
    zipped: IndexedItems | None = None  # for a `zip` or an `enumerate`

    def indexed(self) -> IndexedItems | None:
        """None if the items cannot be read by place, or if merging the rounds is not worth it."""
        path, items = current.path, self.zipped
        if not (path.proof.merges and path.has_unknowns) or path.is_abstract:
            return None
        if items is None and (column := _column_of(self.iterable)) is not None:
            items = IndexedItems((column,), is_zipped=False)
        return items if items is not None and 1 < len(items) <= _MOST_MERGED_ROUNDS else None


def is_container(value: Any) -> bool:
    """Whether going through it runs no code and changes nothing."""
    return type(value) in _CONTAINERS or is_symbolic(value)


def source_of_value(iterable: Any) -> LoopSource:
    return LoopSource(iterable, is_container(iterable))


def source_of_call(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> LoopSource:
    """Makes a call that is written in the head of the loop."""
    result = apply(function, arguments, keywords)
    if is_container(result) or not any(function is it for it in _PAIR_UP):
        return source_of_value(result)
    columns = arguments if function is zip else arguments[:1]
    options = [*arguments[len(columns) :], *keywords.values()]
    if not columns or not {*map(type, columns)} <= {*PLAIN_SEQUENCES} or not {*map(type, options)} <= ATOMS:
        return LoopSource(result, False)
    if function is enumerate:
        start = options[0] if options else 0
        columns = range(start, start + sys.maxsize), *columns
    elif function is not zip or keywords.get("strict"):
        return LoopSource(result, True)
    is_indexed = all(_column_of(it) is not None for it in columns)
    return LoopSource(result, True, IndexedItems(columns, is_zipped=True) if is_indexed else None)


def _column_of(iterable: Any) -> Any:
    """A sequence with a plain length, or None."""
    if type(iterable) in PLAIN_SEQUENCES:
        is_too_long_for_len = type(iterable) is range and iterable[sys.maxsize :]
        return None if is_too_long_for_len else iterable
    is_fixed = is_symbolic(iterable) and not iterable.is_mutable and hasattr(iterable.kind, "__len__")
    return tuple(iterable) if is_fixed and type(iterable.length()) is int else None


def run_for_each(site: object, frame: Frame, items: IndexedItems, run: Callable[[Any], Signal]) -> Signal:
    """Up to the first round that gives a signal."""

    def run_round(place: int) -> Signal:
        if place >= len(items):
            return _ENDED
        frame.path.step()
        return run(items.at(place))

    place = len(items)
    signal = merging.run_rounds(site, place, run_round, frame)
    while signal is None:  # the list may have grown
        signal, place = run_round(place), place + 1
    return None if signal is _ENDED else signal
