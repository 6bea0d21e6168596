"""Where models are registered: of functions that the interpreter cannot enter, and of merging two values."""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from lemmacheck.engine.proofs.smt.terms import Term

F = TypeVar("F", bound=Callable[..., Any])

NO_MODEL: Any = object()  # what a model or a merger returns for arguments that it does not cover
MODELS: dict[int, list[Callable[..., Any]]] = {}  # by the id of the function
ON_INTS_OF_ANY_SIZE = object()  # has a model `(name, a, b)` for powers, shifts and gates that lack bounds
A_STARRED_ITEM = object()  # has a model `(items_before, values)`, for values of any length
MERGERS: dict[type, Callable[[Term, Any, Any], Any]] = {}
_firsts: Counter[int] = Counter()  # how many models of each function say `first`
_modelled_functions: list[Any] = []  # kept, so that their ids are not used again


def models(*functions: Any, arguments: int | None = None, first: bool = False) -> Callable[[F], F]:
    """Registers a model, which gets the arguments of each call, whether or not any is symbolic.

    A method is named by its class, as `str.join` or `str.__contains__`, and gets its object first. A
    class method is `vars(int)["from_bytes"]`, and gets its class first. With `arguments`,
    the model is only for calls with that many and no keyword. The latest model is tried first,
    but after those that say `first`.
    """

    def register(model: F) -> F:
        def if_it_fits(*given: Any, **named: Any) -> Any:
            return model(*given) if len(given) == arguments and not named else NO_MODEL

        for function in functions:
            _modelled_functions.append(function)
            chosen = model if arguments is None else if_it_fits
            MODELS.setdefault(id(function), []).insert(0 if first else _firsts[id(function)], chosen)
            _firsts[id(function)] += first
        return model

    return register


def modelled(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """What the first model that covers the call gives, or `NO_MODEL`."""
    for model in MODELS.get(id(function), ()):
        try:
            if (result := model(*arguments, **keywords)) is not NO_MODEL:
                return result
        except TypeError as error:
            # If the model was not even entered, the arguments do not fit it, but may fit the function.
            if error.__traceback__ and error.__traceback__.tb_next:
                raise
    return NO_MODEL


def merges(*kinds: type) -> Callable[[F], F]:
    """Registers `merger(condition, then, otherwise)` for two immutable values of one kind, plain or not."""

    def register(merger: F) -> F:
        MERGERS.update(dict.fromkeys(kinds, merger))
        return merger

    return register
