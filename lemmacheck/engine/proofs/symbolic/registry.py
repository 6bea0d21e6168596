"""The models of compiled functions, and the rules for merging two values of one type.

A model is a Python function that gives what a compiled one would, for arguments that may be symbolic.
`models/__init__.py` shows how to write one.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar

from lemmacheck.engine.proofs.smt.terms import Term

F = TypeVar("F", bound=Callable[..., Any])

NO_MODEL: Any = object()  # what a model or a merger returns for arguments that it does not cover

# Operations that have no function of their own, and are modelled under these keys.
ON_INTS_OF_ANY_SIZE = (
    object()
)  # `(name, a, b)`: a power, a shift or a bitwise operator on ints with no bounds
A_STARRED_ITEM = object()  # `(items_before, values)`: `[*items_before, *values]`, for values of any length


class _Registration(NamedTuple):
    function: Any  # it is kept, so that its id is not used again
    model: Callable[..., Any]
    arguments: int | None
    first: bool


MODELS: dict[int, list[_Registration]] = {}  # by the id of the function, in the order in which they are tried
MERGERS: dict[type, Callable[[Term, Any, Any], Any]] = {}


def models(*functions: Any, arguments: int | None = None, first: bool = False) -> Callable[[F], F]:
    """Registers a model, which gets the arguments of each call, whether or not any is symbolic.

    A method is named by its class, as `str.join` is, and gets its object first. A class method is named as
    `vars(int)["from_bytes"]`, and gets its class first. With `arguments`, the model is only for calls with
    that many and no keyword. A later model is tried before an earlier one, but after those that say `first`.
    """

    def register(model: F) -> F:
        for function in functions:
            registered = MODELS.setdefault(id(function), [])
            registered.insert(0, _Registration(function, model, arguments, first))
            registered.sort(key=lambda it: not it.first)
        return model

    return register


def models_each(*functions: Any, arguments: int | None = None, first: bool = False) -> Callable[[F], F]:
    """As `models`, but the model gets the function that was called, and then its arguments."""

    def register(model: F) -> F:
        for function in functions:
            models(function, arguments=arguments, first=first)(partial(model, function))
        return model

    return register


def try_models(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """What the first model that covers the call gives, or `NO_MODEL`."""
    for _, model, count, _ in MODELS.get(id(function), ()):
        if count is not None and (count != len(arguments) or keywords):
            continue
        try:
            if (result := model(*arguments, **keywords)) is not NO_MODEL:
                return result
        except TypeError as error:
            # If the model was not even entered, the arguments do not fit it, but may fit the function.
            if count is not None or (error.__traceback__ and error.__traceback__.tb_next):
                raise
    return NO_MODEL


def merges(*kinds: type) -> Callable[[F], F]:
    """Registers `merger(condition, then, otherwise)` for two immutable values of one kind, plain or not."""

    def register(merger: F) -> F:
        MERGERS.update(dict.fromkeys(kinds, merger))
        return merger

    return register
