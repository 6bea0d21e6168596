"""Every private name of Hypothesis that lemmacheck uses. If one has moved, the import fails loudly."""

import inspect
from collections.abc import Callable
from typing import Any

from hypothesis import core as hypothesis_core
from hypothesis._settings import local_settings
from hypothesis.control import BuildContext
from hypothesis.control import _current_build_context as current_context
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
from hypothesis.lowlevel.lowlevel import _ONE_FROM_MANY_LABEL as ITEM_LABEL
from hypothesis.reporting import reporter
from hypothesis.strategies._internal.collections import ListStrategy, TupleStrategy, UniqueListStrategy
from hypothesis.strategies._internal.core import DataObject, DataStrategy, RunnerStrategy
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
from hypothesis.utils.conventions import not_set


def lazy_call(strategy: Any) -> tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]:
    """The function that made a lazy strategy, and its arguments."""
    return strategy.function, strategy._LazyStrategy__args, strategy._LazyStrategy__kwargs


def transformations(strategy: Any) -> list[tuple[str, Callable[[Any], Any]]]:
    """Each "map" and "filter" that a lazy or a sampled strategy keeps for later, with its function."""
    return [(method, function) for method, function, *_ in strategy._transformations]


def choices_for(strategy: Any, value: Any) -> list[Any] | None:
    """Choices that draw this value, if Hypothesis can invert the strategy. A guess: draw it, and compare."""
    invert = strategy._invert
    try:
        choices = invert(value)
    except (InvertAborted, Exception):  # it may run the user's filters on a value that they do not expect
        return None
    if isinstance(choices, Impossible) or any(isinstance(choice, Hole) for choice in choices):
        return None
    return list(choices)


def machine_run_by(test: Any) -> Any:
    """The factory of the machine, if `run_state_machine_as_test` made this `@given` function."""
    if getattr(test, "_hypothesis_internal_print_given_args", True):
        return None
    return inspect.getclosurevars(test.hypothesis.inner_test).nonlocals["state_machine_factory"]
