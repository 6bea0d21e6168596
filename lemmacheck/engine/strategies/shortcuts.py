"""For each strategy, a function that draws from it.

The commonest strategies get a quick one that makes the same choices and the same value as their own
`do_draw`. A test compares the two. All others run their own code.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from hypothesis.errors import InvalidArgument, UnsatisfiedAssumption
from hypothesis.strategies import SearchStrategy

from lemmacheck.engine.copies import LITERAL_TYPES
from lemmacheck.engine.strategies import choices, internals
from lemmacheck.engine.strategies.context import InteractiveData

Drawer: TypeAlias = Callable[[Any], Any]  # from a `Drawing` to a value

_STRATEGIES_KEPT = 10_000
_TRY = 3  # the label of the span of one try at a new item
_TRIES = 3  # as in Hypothesis: of a map that calls `assume`, and of an item that must be new
# A cache, by the strategy's id. It holds the strategy too, so that the id is not used again.
_drawers: dict[int, tuple[SearchStrategy[Any], Drawer]] = {}


def drawer_of(strategy: SearchStrategy[Any]) -> Drawer:
    if known := _drawers.get(id(strategy)):
        return known[1]
    if len(_drawers) > _STRATEGIES_KEPT:
        _drawers.clear()
    strategy.validate()
    drawer: Drawer
    if strategy.is_empty:
        drawer = _reject
    elif (inner := internals.unwrap_strategies(strategy)) is not strategy:
        drawer = drawer_of(inner)
    else:
        # A recursive strategy meets itself while its drawer is being made.
        _drawers[id(strategy)] = strategy, lambda drawing: drawer_of(strategy)(drawing)
        try:
            shortcut = _SHORTCUTS.get(type(strategy))
            drawer = (shortcut and shortcut(strategy)) or _by_its_own_code(strategy)
        finally:
            _drawers.pop(id(strategy), None)
    _drawers[id(strategy)] = strategy, drawer
    return drawer


def _reject(drawing: Any) -> Any:
    drawing.mark_invalid()


def _by_its_own_code(strategy: SearchStrategy[Any]) -> Drawer:
    label, do_draw = strategy.label, strategy.do_draw

    def draw(drawing: Any) -> Any:
        drawing.is_literal = False
        drawing.slow_draws += 1
        drawing.start_span(label)
        value = do_draw(drawing)
        drawing.stop_span()
        return value

    return draw


def _booleans(strategy: Any) -> Drawer:
    domain = choices.booleans(0.5)
    return lambda drawing: drawing.choose(domain, "boolean")


def _integers(strategy: Any) -> Drawer:
    domain = choices.integers(strategy.start, strategy.end, 0)
    return lambda drawing: drawing.choose(domain, "integer")


def _floats(strategy: Any) -> Drawer:
    bounds = strategy.min_value, strategy.max_value, strategy.allow_nan, strategy.smallest_nonzero_magnitude
    domain = choices.floats(*bounds)
    return lambda drawing: drawing.choose(domain, "floating")


def _text(strategy: Any) -> Drawer | None:
    characters = internals.unwrap_strategies(strategy.element_strategy)
    if not isinstance(characters, internals.OneCharStringStrategy):
        return None
    longest = internals.COLLECTION_DEFAULT_MAX_SIZE if strategy.max_size is None else strategy.max_size
    domain = choices.texts(characters.intervals, strategy.min_size, longest)
    return lambda drawing: drawing.choose_string(domain, "text")


def _sampled(strategy: Any) -> Drawer | None:
    elements = strategy.elements
    if internals.transformations(strategy):
        return None
    domain = choices.integers(0, len(elements) - 1, 0)

    def draw(drawing: Any) -> Any:
        value = elements[drawing.choose(domain, "integer")]
        if type(value) not in LITERAL_TYPES:
            drawing.is_literal = False
        return value

    return draw


def _one_of(strategy: Any) -> Drawer | None:
    branches = strategy.element_strategies
    may_be_empty = any(
        type(it).is_currently_empty is not SearchStrategy.is_currently_empty for it in branches
    )
    if may_be_empty or len(branches) == 1:
        return None
    label, drawers = strategy.label, list(map(drawer_of, branches))
    domain = choices.integers(0, len(branches) - 1, 0)

    def draw(drawing: Any) -> Any:
        drawing.start_span(label)
        value = drawers[drawing.choose(domain, "integer" if drawing.leaves_wanted > 0 else "first")](drawing)
        drawing.stop_span()
        return value

    return draw


def _tuples(strategy: Any) -> Drawer:
    label, drawers = strategy.label, list(map(drawer_of, strategy.element_strategies))

    def draw(drawing: Any) -> Any:
        drawing.start_span(label)
        values = tuple([drawer(drawing) for drawer in drawers])
        drawing.stop_span()
        return values

    return draw


def _list_sizes(strategy: Any) -> tuple[choices.BooleanDomain, int, float] | None:
    """The choice to go on, and the least and most items. None if no length is chosen."""
    shortest = strategy.min_size
    longest = math.inf if strategy.max_size is None else strategy.max_size
    if strategy.element_strategy.is_empty or shortest == longest:
        return None
    chance = internals.chance_of_another_item(strategy.average_size - shortest, longest - shortest)
    return choices.booleans(chance), shortest, longest


def _lists(strategy: Any) -> Drawer | None:
    if not (sizes := _list_sizes(strategy)):
        return None
    label, item = strategy.label, drawer_of(strategy.element_strategy)

    def draw(drawing: Any) -> Any:
        drawing.start_span(label)
        values = drawing.draw_items(item, *sizes)
        drawing.stop_span()
        return values

    return draw


def _unique_lists(strategy: Any) -> Drawer | None:
    """Those behind sets and dicts. A dict's item is its key, and then its value as a suffix."""
    sizes, element = _list_sizes(strategy), strategy.element_strategy
    # Hypothesis joins a filter of the items with its own, so that they share their tries.
    if not sizes or len(strategy.keys) > 1 or isinstance(element, internals.FilteredStrategy):
        return None
    (more, shortest, longest), (key_of,) = sizes, strategy.keys
    label, item = strategy.label, drawer_of(element)
    suffix = None if strategy.tuple_suffixes is None else drawer_of(strategy.tuple_suffixes)

    def draw(drawing: Any) -> Any:
        drawing.start_span(label)
        values: dict[Any, Any] = {}  # by their keys
        rejected, most = 0, longest
        while True:
            drawing.start_span(choices.ITEM)
            is_optional = shortest <= len(values) < most
            if not (drawing.choose_more(more) if is_optional else drawing.force(len(values) < shortest)):
                break
            for _ in range(_TRIES):
                drawing.start_span(_TRY)
                is_repeat = (key := key_of(value := item(drawing))) in values
                drawing.stop_span(discard=is_repeat)
                if not is_repeat:
                    values[key] = (value, *suffix(drawing)) if suffix else value
                    break
            drawing.stop_span(discard=is_repeat)
            rejected += is_repeat
            if is_repeat and rejected > max(_TRIES, 2 * len(values)):
                if len(values) < shortest:
                    drawing.mark_invalid()
                most = 0
        drawing.stop_span()
        drawing.stop_span()
        return list(values.values())

    return draw


def _mapped(strategy: Any) -> Drawer:
    label, inner, function = strategy.label, strategy.mapped_strategy, strategy.pack

    def draw(drawing: Any) -> Any:
        drawing.is_literal = False
        drawing.start_span(label)
        for tries_left in reversed(range(_TRIES)):
            try:
                value = function(drawing.draw(inner))
                break
            except UnsatisfiedAssumption:
                if not tries_left:
                    raise
        drawing.stop_span()
        return value

    return draw


def _recursive(strategy: Any) -> Drawer:
    """Hypothesis grows a tree until it has too many leaves, and starts again. This one stops it in time."""
    draw_tree = _by_its_own_code(strategy)

    def draw(drawing: Any) -> Any:
        outer = drawing.leaves_wanted
        drawing.leaves_wanted = drawing.chooser.leaves(strategy.min_leaves or 1, strategy.max_leaves)
        try:
            return draw_tree(drawing)
        finally:
            drawing.leaves_wanted = outer

    return draw


def _leaves(strategy: Any) -> Drawer:
    """The base of a recursive strategy. Its `marker` is the number of leaves that are still allowed."""
    base = drawer_of(strategy.base_strategy)

    def draw(drawing: Any) -> Any:
        if (allowed := strategy.marker) <= 0:
            raise internals.LimitReached
        strategy.marker = allowed - 1
        wanted, drawing.leaves_wanted = drawing.leaves_wanted, math.inf
        value = base(drawing)
        drawing.leaves_wanted = wanted - 1
        return value

    return draw


def _data(strategy: Any) -> Drawer:
    def draw(drawing: Any) -> Any:
        drawing.is_literal = False
        if not isinstance(drawing._shared_data_strategy, InteractiveData):
            drawing._shared_data_strategy = InteractiveData(drawing)
        return drawing._shared_data_strategy

    return draw


def _runner(strategy: Any) -> Drawer:
    draw_runner = _by_its_own_code(strategy)

    def draw(drawing: Any) -> Any:
        if drawing.hypothesis_runner is strategy.default is internals.not_set:
            raise InvalidArgument("st.runner() needs a default=, except in a state machine or a test method")
        return draw_runner(drawing)

    return draw


_SHORTCUTS: dict[type, Callable[[Any], Drawer | None]] = {
    internals.BooleansStrategy: _booleans,
    internals.DataStrategy: _data,
    internals.FloatStrategy: _floats,
    internals.IntegersStrategy: _integers,
    internals.LimitedStrategy: _leaves,
    internals.ListStrategy: _lists,
    internals.RecursiveStrategy: _recursive,
    internals.MappedStrategy: _mapped,
    internals.OneOfStrategy: _one_of,
    internals.RunnerStrategy: _runner,
    internals.SampledFromStrategy: _sampled,
    internals.TextStrategy: _text,
    internals.TupleStrategy: _tuples,
    internals.UniqueListStrategy: _unique_lists,
}
