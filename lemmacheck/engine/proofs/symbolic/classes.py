"""Questions about a class or an object that are answered without running any of its code."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from types import MemberDescriptorType, MethodDescriptorType, WrapperDescriptorType
from typing import Any, TypeVar

T = TypeVar("T")

MISSING: Any = object()  # in place of an attribute, a slot's value or an item that is not there
IMMUTABLE_TYPE = 1 << 8  # in `type.__flags__`


def _cached_by_class(function: Callable[[type], T]) -> Callable[[type], T]:
    return lru_cache(maxsize=4096)(function)


def class_attribute(kind: type, name: str) -> Any:
    """As Python finds the method of an operator: on the class and its bases, unbound. Or else `MISSING`."""
    for owner in kind.__mro__:
        if name in owner.__dict__:
            return owner.__dict__[name]
    return MISSING


def own_methods(kinds: Iterable[type], *names: str) -> list[Any]:
    """The methods of these names that each class defines itself, as `@models` needs them."""
    return [vars(kind)[name] for kind in kinds for name in names if name in vars(kind)]


def is_written_in_python(kind: type) -> bool:
    return built_in_base(kind) is not kind


@_cached_by_class
def built_in_base(kind: type) -> type:
    """The first class in its ancestry that is not written in Python."""
    return next(it for it in kind.__mro__ if it.__flags__ & IMMUTABLE_TYPE or _has_compiled_methods(it))


def _has_compiled_methods(kind: type) -> bool:
    compiled = (MethodDescriptorType, WrapperDescriptorType)
    return any(type(it) in compiled and it.__objclass__ is kind for it in vars(kind).values())


@_cached_by_class
def slots_of(kind: type) -> tuple[Any, ...]:
    """The descriptors that `__slots__` has made, in the class and its bases."""
    owners = (it for it in kind.__mro__ if "__slots__" in vars(it))
    return tuple(it for owner in owners for it in vars(owner).values() if type(it) is MemberDescriptorType)


def attributes_of(value: Any) -> dict[str, Any] | None:
    """The `__dict__` of an instance, if it has one."""
    if not type(value).__dictoffset__ or isinstance(value, type):
        return None
    try:
        return object.__getattribute__(value, "__dict__")  # type: ignore[no-any-return]
    except AttributeError:
        return None


def is_iterator(value: object) -> bool:
    return hasattr(type(value), "__next__")
