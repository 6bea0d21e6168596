"""One end's pickling: it copies data, lends all other objects, and makes proxies for those it is lent."""

from __future__ import annotations

import io
import itertools
import pickle
import threading
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

from .proxies import Proxy, RemoteCall, forwarded_methods, proxy_class
from .values import MAKERS, CannotCarry, is_standard, numpy_recipe, other_recipe, require_concrete

TARGET = 0  # the handle of the guest's target
_PROTOCOL = 4


def _rebuild(maker: str, *parts: Any) -> Any:
    """In a pickle, this name stands for `Packer.rebuild` of the side that reads it."""
    raise NotImplementedError


class _Pickler(pickle.Pickler):
    packer: Packer

    def reducer_override(self, value: Any) -> Any:
        """Called for all but the built-in containers, numbers and strings."""
        recipe = None if value is _rebuild else self.packer.recipe(value)
        return NotImplemented if recipe is None else (_rebuild, recipe)


class _Unpickler(pickle.Unpickler):
    packer: Packer

    def find_class(self, module: str, name: str) -> Any:
        return self.packer.rebuild if name == "_rebuild" else super().find_class(module, name)


class Packer:
    """An object stays lent for as long as the other side holds its proxy."""

    def __init__(self, call_remotely: RemoteCall) -> None:
        self._call_remotely = call_remotely
        self.lent: dict[int, Any] = {}  # by handle
        self._handles = itertools.count(TARGET + 1)
        self._proxies: weakref.WeakValueDictionary[int, Proxy] = weakref.WeakValueDictionary()
        self._released: deque[int] = deque()  # the other side hears of these handles with the next message
        self._taking_released = threading.Lock()
        self._makers: dict[str, Callable[..., Any]] = {
            **MAKERS,
            "mine": self._proxy,
            "yours": self.lent.__getitem__,
        }

    def pack(self, value: Any) -> bytes:
        released, file = self._take_released() if self._released else [], io.BytesIO()
        pickler = _Pickler(file, _PROTOCOL)
        pickler.packer = self
        try:
            pickler.dump((released, value))
        except RecursionError:
            raise CannotCarry("a value is nested too deeply to go to another process") from None
        return file.getvalue()

    def unpack(self, content: bytes | bytearray) -> Any:
        unpickler = _Unpickler(io.BytesIO(content))
        unpickler.packer = self
        released, value = unpickler.load()
        for handle in released:
            del self.lent[handle]
        return value

    def recipe(self, value: Any) -> tuple[Any, ...] | None:
        """The arguments of `rebuild`, or None for pickle's own way."""
        kind: Any = type(value)
        require_concrete(kind)
        if issubclass(kind, Proxy) and value._call_remotely is self._call_remotely:
            return "yours", value._handle
        if recipe := numpy_recipe(value):
            return recipe
        if is_standard(value):
            return None
        if recipe := other_recipe(value):
            return recipe
        handle = next(self._handles)
        self.lent[handle] = value
        return "mine", handle, id(value), kind.__name__, forwarded_methods(kind)

    def rebuild(self, maker: str, *parts: Any) -> Any:
        return self._makers[maker](*parts)

    def _proxy(self, handle: int, identity: int, name: str, methods: str) -> Proxy:
        """One object has one proxy, so that `is` works."""
        if (proxy := self._proxies.get(identity)) is not None:
            self._released.append(handle)
        else:
            proxy = self._proxies[identity] = proxy_class(name, methods)()
            vars(proxy).update(
                _call_remotely=self._call_remotely, _release=self._released.append, _handle=handle
            )
        return proxy

    def _take_released(self) -> list[int]:
        with self._taking_released:
            return [self._released.popleft() for _ in range(len(self._released))]
