"""Every private name of Hypothesis that lemmacheck uses. If one has moved, the import fails loudly."""

from collections.abc import Callable
from typing import Any

from hypothesis import core as hypothesis_core
from hypothesis.internal.conjecture.data import ConjectureData
from hypothesis.strategies._internal.lazy import LazyStrategy
from hypothesis.strategies._internal.misc import JustStrategy
from hypothesis.strategies._internal.strategies import (
    FilteredStrategy,
    MappedStrategy,
    OneOfStrategy,
    SampledFromStrategy,
)

__all__ = [
    "ConjectureData",
    "FilteredStrategy",
    "JustStrategy",
    "LazyStrategy",
    "MappedStrategy",
    "OneOfStrategy",
    "SampledFromStrategy",
    "hypothesis_core",
]


def lazy_call(strategy: Any) -> tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]:
    """The function that made a lazy strategy, and its arguments."""
    return strategy.function, strategy._LazyStrategy__args, strategy._LazyStrategy__kwargs


def transformations(strategy: Any) -> list[tuple[str, Callable[[Any], Any]]]:
    """Each "map" and "filter" that a lazy or a sampled strategy keeps for later, with its function."""
    return [(method, function) for method, function, *_ in strategy._transformations]
