"""Runs strategies on a tree of choices, in the place of Hypothesis's `ConjectureData`.

That class does much for Hypothesis's own engine, which takes nine tenths of the time of a cheap case. This
one only takes each choice from the source tree if it fits, asks the `Chooser` if not, and records it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NoReturn

from hypothesis.strategies import SearchStrategy

from lemmacheck.engine.strategies import choices
from lemmacheck.engine.strategies.choices import ITEM, SIMPLEST, Chooser, Span, span_of
from lemmacheck.engine.strategies.internals import (
    COLLECTION_DEFAULT_MAX_SIZE,
    MAX_DEPTH,
    ConjectureData,
    IntervalSet,
    StopTest,
    not_set,
)
from lemmacheck.engine.strategies.shortcuts import Drawer, drawer_of

_NOTHING: Iterator[Any] = iter(())
_DEEPEST_AT_RANDOM = 70  # spans; past them the simplest choices end a recursion
_SMALLEST_FLOAT = math.ulp(0.0)


def _is_immutable(literal: Any) -> bool:
    kind = type(literal)
    return kind is not list and (kind is not tuple or all(map(_is_immutable, literal)))


class Drawing(ConjectureData):
    """One case being drawn. `source` is a tree, or a flat list such as a report stores."""

    # What strategies read of Hypothesis's class, and seldom write.
    provider: Any = SimpleNamespace(avoid_realization=False)
    hypothesis_runner: Any = not_set  # the value of `st.runner()`
    observability = None
    frozen = False
    unique_element_depth = 0
    states_for_ids = seeds_to_states = _last_rejected_filter = _shared_data_strategy = None

    is_literal = True  # only shortcuts have made its values, so they are fresh, and `marshal` takes them
    slow_draws = 0  # by strategies that have no shortcut
    longest = 0  # the most items in a collection, string or bytes
    leaves_wanted = math.inf  # by the recursive strategy that is drawing
    on_choice: Callable[[Any], None] | None = None

    def __init__(self, source: Span | Sequence[Any] | None = None, chooser: Chooser = SIMPLEST) -> None:
        self.tree = self._span = span_of(0)
        self.made: list[Any] = []  # the values of the choices, as Hypothesis would list them
        self.depth = self._collections = 0
        self.events = {}
        self.target_observations = {}
        self._is_flat = source is not None and type(source) is not Span
        if self._is_flat:
            source = [(value, None) for value in source or ()]
        self._source: Iterator[Any] = iter(source or ())  # what the source has for the open span
        self.chooser = chooser
        self._outer: list[tuple[Span, Iterator[Any]]] = []  # the spans around it, each with its source
        chooser.begin(self._open_spans)

    def _open_spans(self) -> list[Span]:
        return [*[span for span, _ in self._outer], self._span]

    def draw(self, strategy: SearchStrategy[Any], *, observe_as: str | None = None) -> Any:
        depth = self.depth
        try:
            return drawer_of(strategy)(self)
        except BaseException:
            while self.depth > depth:
                self.stop_span(discard=True)
            self.chooser.too_large()
            raise

    def start_span(self, label: int) -> None:
        self._open(label, None if self._is_flat else next(self._source, None))

    def _open(self, label: int, model: Any) -> None:
        """Open a span. `model` is what the source has in its place."""
        span, parent = Span(), self._span
        span.label, span.is_discarded = label, False
        self._outer.append((parent, self._source))
        if type(model) is Span:
            self._source = iter(model)
        elif not self._is_flat:
            model = label == ITEM and self.chooser.repeated(parent, self._collections)
            self._source = iter([None, *model[1:]]) if model else _NOTHING
        parent.append(span)
        self._span = span
        self.depth += 1
        if label == ITEM:
            self._collections += 1
        if self.depth > _DEEPEST_AT_RANDOM or len(self.made) > self.chooser.room:
            self._wind_down()

    def stop_span(self, *, discard: bool = False) -> None:
        span = self._span
        self._span, self._source = self._outer.pop()
        self.depth -= 1
        if discard:
            span.is_discarded = True
        if span.label == ITEM:
            self._collections -= 1
            if len(span) < 2 and len(self._span) > self.longest + 1:
                self.longest = len(self._span) - 1

    def _wind_down(self) -> None:
        """The case is too deep or too large, so all its further choices are the simplest."""
        if self.depth > MAX_DEPTH:
            self.mark_invalid()
        self.chooser = SIMPLEST

    def choose(self, domain: Any, method: str) -> Any:
        """The source's next choice if the domain permits it. Else the chooser's `method` makes one."""
        choice: Any = next(self._source, None)
        if type(choice) is not tuple or choice[1] is not domain:
            is_permitted = type(choice) is tuple and domain.permits(choice[0])
            choice = choice[0] if is_permitted else getattr(self.chooser, method)(domain), domain
        return self._record(choice)

    def choose_string(self, domain: Any, method: str) -> Any:
        """As `choose`, for text and bytes, which count as collections."""
        choice: Any = next(self._source, None)
        if type(choice) is not tuple or choice[1] is not domain:
            if type(choice) is tuple and domain.permits(choice[0]):
                choice = choice[0], domain
            else:
                choice = getattr(self.chooser, method)(domain, self._collections), domain
        if len(choice[0]) > self.longest:
            self.longest = len(choice[0])
        return self._record(choice)

    def choose_more(self, domain: choices.BooleanDomain) -> Any:
        """As `choose`, for the first choice of an item: whether there is one."""
        choice: Any = next(self._source, None)
        if type(choice) is tuple and type(choice[0]) is bool:
            return self._record(choice if choice[1] is domain else (choice[0], domain))
        items, depth = len(self._outer[-1][0]) - 1, self._collections - 1
        more = self.leaves_wanted > 0 and self.chooser.more(domain.chance, items, depth)
        return self._record((more, domain))

    def draw_items(
        self, item: Drawer, more: choices.BooleanDomain, shortest: int, longest: float
    ) -> list[Any]:
        """Those of a list. An item that a mutation has not touched need not be drawn again."""
        values: list[Any] = []
        while True:
            model: Any = None if self._is_flat else next(self._source, None)
            is_optional = shortest <= len(values) < longest
            cached = getattr(model, "cached", None)
            if cached and cached[0] is item and is_optional and not self.on_choice:
                self._span.append(model)
                values.append(cached[1])
                self.made += cached[2]
                continue
            self._open(ITEM, model)
            start = len(self.made)
            if not (self.choose_more(more) if is_optional else self.force(len(values) < shortest)):
                self.stop_span()
                return values
            values.append(value := item(self))
            if is_optional and self.is_literal and _is_immutable(value):
                self._span.cached = item, value, self.made[start:]
            self.stop_span()

    def force(self, value: Any) -> Any:
        """Record a choice that the strategy has made itself."""
        next(self._source, None)
        return self._record((value, None))

    def _record(self, choice: tuple[Any, Any]) -> Any:
        self._span.append(choice)
        self.made.append(value := choice[0])
        if self.on_choice:
            self.on_choice(value)
        return value

    # The rest is the interface that strategies call.

    def draw_boolean(self, p: float = 0.5, *, forced: bool | None = None, observe: bool = True) -> Any:
        if forced is not None:
            return self.force(forced)
        if not self._span and self._span.label == ITEM and 0 < p < 1:
            return self.choose_more(choices.booleans(p))
        return self.choose(choices.booleans(p), "boolean")

    def draw_integer(
        self,
        min_value: int | None = None,
        max_value: int | None = None,
        *,
        weights: dict[int, float] | None = None,
        shrink_towards: int = 0,
        forced: int | None = None,
        observe: bool = True,
    ) -> Any:
        if forced is not None:
            return self.force(forced)
        return self.choose(choices.integers(min_value, max_value, shrink_towards), "integer")

    def draw_float(
        self,
        min_value: float = -math.inf,
        max_value: float = math.inf,
        *,
        allow_nan: bool = True,
        smallest_nonzero_magnitude: float = _SMALLEST_FLOAT,
        forced: float | None = None,
        observe: bool = True,
    ) -> Any:
        if forced is not None:
            return self.force(forced)
        domain = choices.floats(min_value, max_value, allow_nan, smallest_nonzero_magnitude)
        return self.choose(domain, "floating")

    def draw_string(
        self,
        intervals: IntervalSet,
        *,
        min_size: int = 0,
        max_size: int = COLLECTION_DEFAULT_MAX_SIZE,
        forced: str | None = None,
        observe: bool = True,
    ) -> Any:
        if forced is not None:
            return self.force(forced)
        return self.choose_string(choices.texts(intervals, min_size, max_size), "text")

    def draw_bytes(
        self,
        min_size: int = 0,
        max_size: int = COLLECTION_DEFAULT_MAX_SIZE,
        *,
        forced: bytes | None = None,
        observe: bool = True,
    ) -> Any:
        if forced is not None:
            return self.force(forced)
        return self.choose_string(choices.byte_strings(min_size, max_size), "binary")

    def mark_invalid(self, why: str | None = None, *, location: str | None = None) -> NoReturn:
        raise StopTest(0)

    def mark_overrun(self) -> NoReturn:
        raise StopTest(0)

    def last_rejected_filter_location(self) -> None:
        return None

    def track_arg_span(self) -> Any:
        return nullcontext(0)

    def track_arg_label(self, label: str) -> Any:
        return nullcontext({})

    @cached_property
    def _shared_strategy_draws(self) -> dict[Any, Any]:  # type: ignore[override]
        return {}

    @cached_property
    def span_comments(self) -> dict[Any, Any]:  # type: ignore[override]
        return defaultdict(str)

    @cached_property
    def _observability_predicates(self) -> Any:  # type: ignore[override]
        return ConjectureData(random=None)._observability_predicates
