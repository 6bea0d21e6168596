"""Values between two Python interpreters, for `--python`. Both ends use this file.

Method: data is pickled, in forms that every version of Python and numpy reads. Any other object stays where
it is, and the other side gets a proxy that forwards its calls. A large pickle goes ahead as raw bytes, after
a notification `attach`, and its number stands in its place.

Limits: it may use only the standard library of Python 3.8, and numpy once an array arrives.
Reference: "Custom Reduction for Types, Functions, and Other Objects" in the documentation of `pickle`.
"""

from __future__ import annotations

import builtins
import copy
import importlib
import importlib.util
import io
import itertools
import json
import pickle
import sys
import threading
import traceback
import types
import weakref
from binascii import a2b_base64, b2a_base64
from collections import deque, namedtuple
from collections.abc import Callable, Iterator
from functools import lru_cache, partial, reduce
from typing import Any, NoReturn

DECLINED, FAILED, NOT_CARRIED, NEEDS_NUMPY = 1, 2, 3, 4  # codes of errors
TARGET = 0  # its handle

_BUILT_IN = (bool, int, float, complex, str, bytes, bytearray, tuple, list, set, frozenset, dict)
_COPIED_MODULES = ("array", "collections", "datetime", "decimal", "fractions")
_COPIED = (complex, range, slice, type(NotImplemented), type(...))
_NOT_FORWARDED = {
    f"__{name}__"
    for name in """array_function array_ufunc class class_getitem copy deepcopy del dir get getattr
    getattribute getstate init init_subclass new reduce reduce_ex repr setattr setstate
    subclasshook""".split()  # noqa: SIM905
}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "copy()": copy.copy,
    "deepcopy()": copy.deepcopy,
    "getattr()": getattr,
    "repr()": repr,
    "setattr()": setattr,
}
_BITS_WORTH_PACKING = 2048
_BYTES_WORTH_ATTACHING = 1 << 13
_CAUSES_KEPT = 4
_FRAMES_KEPT = 100
_OUR_FILES = (__file__, __file__[: -len("packing.py")] + "main.py")


class CannotCarry(BaseException):
    """The wire cannot do this, which says nothing about the code."""


class NeedsNumpy(BaseException):
    pass


@lru_cache(maxsize=1024)
def require_concrete(kind: type) -> None:
    """An unknown of a proof, or a generator whose outcomes are being walked, means something only here."""
    if any(f"{base.__module__}.".startswith(("lemmacheck.engine.", "z3.")) for base in kind.__mro__):
        raise CannotCarry(f"only concrete values can go to another process, and not this {kind.__name__}")


def fresh_seed(rng: Any) -> int:
    return int(rng.integers(2**53))


class Proxy:
    """An object or a function of the other side. Its subclasses forward the methods of its class."""

    _packer: Packer
    _handle: int

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__array"):  # numpy would read the other side's addresses
            raise AttributeError(name)
        return self._packer.call(self._handle, "getattr()", (name,), {})

    def __setattr__(self, name: str, value: Any) -> None:
        self._packer.call(self._handle, "setattr()", (name, value), {})

    def __copy__(self) -> Any:
        return self._packer.call(self._handle, "copy()", (), {})

    def __deepcopy__(self, memo: object) -> Any:
        return self._packer.call(self._handle, "deepcopy()", (), {})

    def __repr__(self) -> str:
        try:
            return str(self._packer.call(self._handle, "repr()", (), {}))
        except BaseException:  # a counterexample may describe an object whose process has ended
            return f"<{type(self).__name__}>"

    def __reduce__(self) -> NoReturn:
        raise pickle.PicklingError("a function or an object of another interpreter cannot be pickled")

    def __del__(self) -> None:
        self._packer.released.append(self._handle)


@lru_cache(maxsize=1024)
def _proxy_class(name: str, methods: str) -> type[Proxy]:
    def forwarding(method: str) -> Callable[..., Any]:
        return lambda self, /, *arguments, **keywords: self._packer.call(
            self._handle, method, arguments, keywords
        )

    return type(name, (Proxy,), {method: forwarding(method) for method in methods.split()})


@lru_cache(maxsize=1024)
def _methods(kind: type) -> str:
    members: dict[str, Any] = {"__eq__": object.__eq__, "__hash__": object.__hash__}
    for base in reversed(kind.__mro__[:-1]):
        members.update(vars(base))
    routines = (types.FunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)
    return " ".join(
        name for name, it in members.items() if isinstance(it, routines) and name not in _NOT_FORWARDED
    )


@lru_cache(maxsize=1024)
def _plain_base(kind: type) -> type | None:
    """The built-in type to which this one adds nothing of use, but perhaps the names of fields."""
    for base in _BUILT_IN:
        if issubclass(kind, base):
            added = set(dir(kind)) - set(dir(base)) - set(getattr(kind, "_fields", ()))
            has_more = any(name[0] != "_" or name in ("__call__", "__getattr__") for name in added)
            return None if has_more else base
    return None


@lru_cache(maxsize=1024)
def _tuple_class(name: str, fields: tuple[str, ...]) -> Any:
    return namedtuple(name, fields, rename=True)


def _numpy() -> Any:
    try:
        return sys.modules.get("numpy") or importlib.import_module("numpy")
    except ImportError as error:
        raise NeedsNumpy(error) from None


def _array(dtype: Any, shape: tuple[int, ...], content: Any) -> Any:
    numpy = _numpy()
    if dtype == "bits":
        return numpy.unpackbits(numpy.frombuffer(content, "u1"), count=reduce(int.__mul__, shape)).reshape(
            shape
        )
    if dtype == "|O":
        array = numpy.empty(len(content), object)
        for place, item in enumerate(content):
            array[place] = item
        return array.reshape(shape)
    return numpy.ndarray(shape, dtype, bytearray(content))


def _scalar(dtype: str, value: Any) -> Any:
    has_numpy = "numpy" in sys.modules or importlib.util.find_spec("numpy")
    return _numpy().dtype(dtype).type(value) if has_numpy else value


def _lazily(items: Any) -> Iterator[Any]:
    """Fetches them in growing batches, since there may be no end to them."""
    size, has_ended = 256, False
    while not has_ended:
        batch, has_ended = items(size)
        yield from batch
        size = min(4 * size, 1 << 16)


class _Batches:
    def __init__(self, iterator: Iterator[Any]) -> None:
        self._iterator = iterator
        self._error: Exception | None = None

    def __call__(self, size: int) -> tuple[list[Any], bool]:
        if self._error:
            raise self._error
        batch: list[Any] = []
        try:
            for item in self._iterator:
                # It may go on to change this item, or to use it up.
                batch.append(
                    item.copy() if type(item).__name__ in ("list", "set", "dict", "ndarray") else item
                )
                if len(batch) == size or hasattr(item, "__next__"):
                    return batch, False
        except Exception as error:  # it counts only if the reader gets that far
            self._error = error
        return batch, not self._error


def _rebuilt(how: str, *parts: Any) -> Any:
    """In a pickle, this name stands for `Packer.rebuilt` of the side that reads it."""
    raise NotImplementedError


class _Pickler(pickle.Pickler):
    packer: Packer

    def reducer_override(self, value: Any) -> Any:
        """Called for all but the built-in containers, numbers and strings."""
        recipe = None if value is _rebuilt else self.packer.recipe(value)
        return NotImplemented if recipe is None else (_rebuilt, recipe)


class _Unpickler(pickle.Unpickler):
    packer: Packer

    def find_class(self, module: str, name: str) -> Any:
        return self.packer.rebuilt if name == "_rebuilt" else super().find_class(module, name)


class Packer:
    """Data is copied. Anything else stays where it is, for as long as the other side holds its proxy."""

    def __init__(self, call: Callable[..., Any], attach: Callable[[bytes], None]) -> None:
        self.call, self._attach = call, attach
        self.attached: dict[int, bytes | bytearray] = {}
        self.lent: dict[int, Any] = {}
        self.released: deque[int] = deque()  # the other side hears of these with the next message
        self._taking = threading.Lock()
        self._handles = itertools.count(TARGET + 1)
        self._proxies: weakref.WeakValueDictionary[int, Proxy] = weakref.WeakValueDictionary()
        self._makers: dict[str, Callable[..., Any]] = {
            "array": _array,
            "iterator": _lazily,
            "named tuple": lambda name, fields, items: _tuple_class(name, fields)(*items),
            "object": self._proxy,
            "plain": _same,
            "rng": lambda seed: _numpy().random.default_rng(seed),
            "scalar": _scalar,
            "transposed": lambda array: array.T,
            "yours": self.lent.__getitem__,
        }

    def packed(self, value: Any) -> str:
        """As JSON."""
        released, file = self._take_released() if self.released else [], io.BytesIO()
        pickler = _Pickler(file, 4)
        pickler.packer = self
        try:
            pickler.dump((released, value))
        except RecursionError:
            raise CannotCarry("a value is nested too deeply to go to another process") from None
        if len(content := file.getvalue()) < _BYTES_WORTH_ATTACHING:
            return f'"{b2a_base64(content, newline=False).decode()}"'
        number = next(self._handles)
        notice = f'{{"jsonrpc": "2.0", "method": "attach", "params": [{number}, {len(content)}]}}\n'
        self._attach(notice.encode() + len(content).to_bytes(8, "big") + content)
        return str(number)

    def _take_released(self) -> list[int]:
        with self._taking:
            return [self.released.popleft() for _ in range(len(self.released))]

    def unpacked(self, packed: str | int) -> Any:
        content = a2b_base64(packed) if isinstance(packed, str) else self.attached.pop(packed)
        unpickler = _Unpickler(io.BytesIO(content))
        unpickler.packer = self
        released, value = unpickler.load()
        for handle in released:
            del self.lent[handle]
        return value

    def recipe(self, value: Any) -> tuple[Any, ...] | None:
        """The arguments of `rebuilt`, or None where pickle's own way suits every version of Python."""
        kind: Any = type(value)
        numpy = sys.modules.get("numpy")
        require_concrete(kind)
        if numpy and issubclass(kind, numpy.ndarray):
            array = numpy.asarray(value)
            if (
                array.ndim == 2
                and array.size > _BITS_WORTH_PACKING
                and 0 < array.strides[0] < array.strides[1]
            ):
                return "transposed", array.T  # it is stored by columns, and reading it by rows is slow
            dtype = array.dtype.descr if array.dtype.names else array.dtype.str
            if dtype == "|u1" and array.size > _BITS_WORTH_PACKING and array.max() <= 1:
                return "array", "bits", array.shape, numpy.packbits(array).tobytes()
            return "array", dtype, array.shape, array.ravel().tolist() if dtype == "|O" else array.tobytes()
        if numpy and issubclass(kind, numpy.generic) and value.dtype.kind in "biufcSU":
            return "scalar", value.dtype.str, float(value) if kind is numpy.longdouble else value.item()
        if issubclass(kind, getattr(sys.modules.get("numpy.random"), "Generator", ())):
            return "rng", fresh_seed(value)
        if issubclass(kind, Proxy) and value._packer is self:
            return "yours", value._handle
        named = value if issubclass(kind, (type, types.BuiltinFunctionType)) else kind
        is_standard = named in _COPIED or (kind is type and value in _BUILT_IN)
        if is_standard or (named.__module__ in _COPIED_MODULES and not hasattr(named, "_fields")):
            return None
        if base := _plain_base(kind):
            if hasattr(kind, "_fields"):
                return "named tuple", kind.__name__, value._fields, tuple(value)
            return "plain", base(value)
        if hasattr(kind, "__next__") and not any(name[0] != "_" for name in _extra_members(value)):
            return "iterator", _Batches(value)
        handle = next(self._handles)
        self.lent[handle] = value
        return "object", handle, id(value), kind.__name__, _methods(kind)

    def rebuilt(self, how: str, *parts: Any) -> Any:
        return self._makers[how](*parts)

    def _proxy(self, handle: int, identity: int, name: str, methods: str) -> Proxy:
        if (proxy := self._proxies.get(identity)) is not None:
            self.released.append(handle)
        else:
            proxy = self._proxies[identity] = _proxy_class(name, methods)()
            vars(proxy).update(_packer=self, _handle=handle)
        return proxy

    def serve(self, handle: int, member: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Does what the other side has asked of its proxy."""
        lent = self.lent[handle]
        if member == "__call__":
            return lent(*arguments, **keywords)
        if member == "__eq__" and isinstance(arguments[0], Proxy) and not callable(lent):
            raise CannotCarry(
                f"a {type(lent).__name__} cannot be compared with an object of another interpreter"
            )
        if member in _OPERATIONS:
            return _OPERATIONS[member](lent, *arguments)
        return getattr(lent, member)(*arguments, **keywords)

    # Errors

    def error_for(self, error: BaseException) -> dict[str, Any]:
        codes = {NotImplementedError: DECLINED, CannotCarry: NOT_CARRIED, NeedsNumpy: NEEDS_NUMPY}
        code = next((code for kind, code in codes.items() if isinstance(error, kind)), FAILED)
        data = self._described(error, _CAUSES_KEPT)
        return {"code": code, "message": data["text"], "data": data}

    def _described(self, error: BaseException, causes: int) -> dict[str, Any]:
        steps = traceback.walk_tb(error.__traceback__)
        frames = [(it.f_code.co_filename, line or 1, it.f_code.co_name) for it, line in steps]
        cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        kind, original = type(error), vars(error).get("_original")
        return {
            "name": kind.__name__,
            "module": kind.__module__,
            "base": next(it.__name__ for it in kind.__mro__ if vars(builtins).get(it.__name__) is it),
            "text": _text_of(error),
            "errno": error.errno if isinstance(error, OSError) and type(error.errno) is int else None,
            "frames": [frame for frame in frames if frame[0] not in _OUR_FILES][-_FRAMES_KEPT:],
            "cause": self._described(cause, causes - 1) if cause and causes and original is None else None,
            "is_direct_cause": error.__cause__ is not None,
            "original": json.loads(self.packed(original or partial(_same, error))),
        }

    def error_in(self, told: dict[str, Any]) -> BaseException:
        """An error of the same name and type or, if it began on this side, that error itself."""
        data = told["data"]
        original = self.unpacked(data["original"])
        if not isinstance(original, Proxy):
            return original()  # type: ignore[no-any-return]
        built_in = Exception if data["base"].endswith("Group") else getattr(builtins, data["base"], Exception)
        known = getattr(sys.modules.get(data["module"]), data["name"], None)
        is_known = type(known) is type and issubclass(known, built_in) and issubclass(known, Exception)
        members = {"__module__": data["module"], "__str__": lambda self: data["text"]}
        base: Any = known if is_known and not data["base"].endswith("Group") else built_in
        kind: Any = type(data["name"], (base,), members)
        error: BaseException = built_in.__new__(kind, data["text"])
        error.args = (data["text"],)
        vars(error)["_original"] = original
        if isinstance(error, OSError):
            error.errno = data["errno"]
        if isinstance(error, SyntaxError):
            error.msg = data["text"]
        if data["cause"]:
            cause = self.error_in({"data": data["cause"]})
            setattr(error, "__cause__" if data["is_direct_cause"] else "__context__", cause)
        return error


def _same(value: Any) -> Any:
    return value


def _extra_members(iterator: Any) -> set[str]:
    return set() if isinstance(iterator, types.GeneratorType) else set(dir(iterator))


def _text_of(error: BaseException) -> str:
    try:
        return str(error)[:10_000]
    except Exception:
        return "<exception str() failed>"
