"""Every private name of Hypothesis that lemmacheck uses. If one has moved, the import fails loudly."""

import inspect
from collections.abc import Callable
from typing import Any

from hypothesis import core as hypothesis_core
from hypothesis._settings import local_settings
from hypothesis.control import BuildContext, _current_build_context
from hypothesis.errors import StopTest
from hypothesis.internal.conjecture.choice import Hole, Impossible, InvertAborted, choice_from_index
from hypothesis.internal.conjecture.data import MAX_DEPTH, ConjectureData, Status
from hypothesis.internal.conjecture.engine import ConjectureRunner, RunIsComplete
from hypothesis.internal.conjecture.providers import COLLECTION_DEFAULT_MAX_SIZE, GLOBAL_CONSTANTS
from hypothesis.internal.conjecture.shrinker import sort_key
from hypothesis.internal.conjecture.utils import _calc_p_continue as chance_of_another_item
from hypothesis.internal.escalation import InterestingOrigin
from hypothesis.internal.floats import make_float_clamper, sign_aware_lte
from hypothesis.internal.intervalsets import IntervalSet
from hypothesis.lowlevel.lowlevel import _ONE_FROM_MANY_LABEL as ITEM
from hypothesis.reporting import reporter
from hypothesis.strategies._internal.collections import ListStrategy, TupleStrategy
from hypothesis.strategies._internal.core import DataObject, DataStrategy
from hypothesis.strategies._internal.deferred import DeferredStrategy
from hypothesis.strategies._internal.lazy import LazyStrategy, unwrap_strategies
from hypothesis.strategies._internal.misc import BooleansStrategy, JustStrategy
from hypothesis.strategies._internal.numbers import FloatStrategy, IntegersStrategy
from hypothesis.strategies._internal.recursive import LimitedStrategy, LimitReached, RecursiveStrategy
from hypothesis.strategies._internal.strategies import (
    FilteredStrategy,
    MappedStrategy,
    OneOfStrategy,
    SampledFromStrategy,
    check_strategy,
)
from hypothesis.strategies._internal.strings import OneCharStringStrategy, TextStrategy

current_context = _current_build_context

__all__ = [
    "COLLECTION_DEFAULT_MAX_SIZE",
    "GLOBAL_CONSTANTS",
    "ITEM",
    "MAX_DEPTH",
    "BooleansStrategy",
    "BuildContext",
    "ConjectureData",
    "ConjectureRunner",
    "DataObject",
    "DataStrategy",
    "DeferredStrategy",
    "FilteredStrategy",
    "FloatStrategy",
    "Hole",
    "Impossible",
    "IntegersStrategy",
    "InterestingOrigin",
    "IntervalSet",
    "InvertAborted",
    "JustStrategy",
    "LazyStrategy",
    "LimitReached",
    "LimitedStrategy",
    "ListStrategy",
    "MappedStrategy",
    "OneCharStringStrategy",
    "OneOfStrategy",
    "RecursiveStrategy",
    "RunIsComplete",
    "SampledFromStrategy",
    "Status",
    "StopTest",
    "TextStrategy",
    "TupleStrategy",
    "chance_of_another_item",
    "check_strategy",
    "choice_from_index",
    "hypothesis_core",
    "local_settings",
    "make_float_clamper",
    "reporter",
    "sign_aware_lte",
    "sort_key",
    "unwrap_strategies",
]


def lazy_call(strategy: Any) -> tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]:
    """The function that made a lazy strategy, and its arguments."""
    return strategy.function, strategy._LazyStrategy__args, strategy._LazyStrategy__kwargs


def transformations(strategy: Any) -> list[tuple[str, Callable[[Any], Any]]]:
    """Each "map" and "filter" that a lazy or a sampled strategy keeps for later, with its function."""
    return [(method, function) for method, function, *_ in strategy._transformations]


def machine_run_by(test: Any) -> Any:
    """The factory of the machine, if `run_state_machine_as_test` made this `@given` function."""
    if getattr(test, "_hypothesis_internal_print_given_args", True):
        return None
    return inspect.getclosurevars(test.hypothesis.inner_test).nonlocals["state_machine_factory"]
