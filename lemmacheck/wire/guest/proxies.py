"""Stand-ins for the functions and objects that stay in the other process."""

from __future__ import annotations

import copy
import pickle
import types
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NoReturn, Protocol

from .values import CannotCarry

_NOT_FORWARDED = {
    f"__{name}__"
    for name in """array_function array_ufunc class class_getitem copy deepcopy del dir get getattr
    getattribute getstate init init_subclass new reduce reduce_ex repr setattr setstate
    subclasshook""".split()  # noqa: SIM905
}
# What a proxy may ask for besides a method. No method has such a name.
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "copy()": copy.copy,
    "deepcopy()": copy.deepcopy,
    "getattr()": getattr,
    "repr()": repr,
    "setattr()": setattr,
}


class RemoteCall(Protocol):
    def __call__(
        self, handle: int, member: str, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any: ...


class Proxy:
    """A subclass for each remote class forwards the methods that it has, and no others."""

    _call_remotely: RemoteCall
    _release: Callable[[int], None]
    _handle: int

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__array"):  # numpy would read the other side's addresses
            raise AttributeError(name)
        return self._call_remotely(self._handle, "getattr()", (name,), {})

    def __setattr__(self, name: str, value: Any) -> None:
        self._call_remotely(self._handle, "setattr()", (name, value), {})

    def __copy__(self) -> Any:
        return self._call_remotely(self._handle, "copy()", (), {})

    def __deepcopy__(self, memo: object) -> Any:
        return self._call_remotely(self._handle, "deepcopy()", (), {})

    def __repr__(self) -> str:
        try:
            return str(self._call_remotely(self._handle, "repr()", (), {}))
        except BaseException:  # a counterexample may describe an object whose process has ended
            return f"<{type(self).__name__}>"

    def __reduce__(self) -> NoReturn:
        raise pickle.PicklingError("a function or an object of another interpreter cannot be pickled")

    def __del__(self) -> None:
        self._release(self._handle)


@lru_cache(maxsize=1024)
def forwarded_methods(kind: type) -> str:
    """Their names in one string, which is cheap to send and to look up."""
    members: dict[str, Any] = {"__eq__": object.__eq__, "__hash__": object.__hash__}
    for base in reversed(kind.__mro__[:-1]):
        members.update(vars(base))
    routines = (types.FunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)
    return " ".join(
        name for name, it in members.items() if isinstance(it, routines) and name not in _NOT_FORWARDED
    )


@lru_cache(maxsize=1024)
def proxy_class(name: str, methods: str) -> type[Proxy]:
    def forwarder(method: str) -> Callable[..., Any]:
        def forward(self: Proxy, /, *arguments: Any, **keywords: Any) -> Any:
            return self._call_remotely(self._handle, method, arguments, keywords)

        return forward

    return type(name, (Proxy,), {method: forwarder(method) for method in methods.split()})


def carry_out(lent: Any, member: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Does to an object of ours what the other side has asked of its proxy."""
    if member == "__call__":
        return lent(*arguments, **keywords)
    if member == "__eq__" and isinstance(arguments[0], Proxy) and not callable(lent):
        raise CannotCarry(f"a {type(lent).__name__} cannot be compared with an object of another interpreter")
    if member in _OPERATIONS:
        return _OPERATIONS[member](lent, *arguments)
    return getattr(lent, member)(*arguments, **keywords)
