"""A call of anything: it goes to a model, to the interpreter, or to compiled code."""

import operator
from types import (
    BuiltinMethodType,
    ClassMethodDescriptorType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any

from lemmacheck.engine.proofs.interpreter import operators
from lemmacheck.engine.proofs.interpreter.functions import call_python
from lemmacheck.engine.proofs.interpreter.native import policy
from lemmacheck.engine.proofs.interpreter.native.callbacks import hook_class
from lemmacheck.engine.proofs.interpreter.native.invoke import call_native
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.classes import (
    MISSING,
    attributes_of,
    class_attribute,
    is_written_in_python,
)
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import MODELS, NO_MODEL, try_models
from lemmacheck.engine.proofs.symbolic.values import SIGNS, is_symbolic, kind_of

_OPERATORS = {id(getattr(operator, name)): name for name in SIGNS}
_UNBOUND = (FunctionType, MethodDescriptorType, WrapperDescriptorType)


def call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return apply(function, arguments, keywords)


def apply(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    kind = type(function)
    if kind is MethodType:
        return apply(function.__func__, (function.__self__, *arguments), keywords)
    if issubclass(kind, BuiltinMethodType) or kind is MethodWrapperType:
        if id(function) in _OPERATORS and len(arguments) == 2 and not keywords:
            return operators.binary(_OPERATORS[id(function)], *arguments)
        function, arguments = _unbind(function, arguments)
    if id(function) in MODELS and (result := try_models(function, *arguments, **keywords)) is not NO_MODEL:
        return result
    if kind is FunctionType:
        return call_python(function, arguments, keywords)
    if is_symbolic(function):
        return function.sample()()  # it raises
    method = class_attribute(kind, "__call__")
    if method is MISSING:
        return function()  # it raises
    if method is type.__call__:
        return instantiate(function, *arguments, **keywords)
    if type(method) is WrapperDescriptorType and id(method) not in MODELS:
        return call_native(function, policy.of_compiled(function), arguments, keywords)
    return call_method(method, function, *arguments, **keywords)


def _unbind(method: Any, arguments: tuple[Any, ...]) -> tuple[Any, tuple[Any, ...]]:
    """`items.append(x)` is known to the models as `list.append(items, x)`."""
    owner = method.__self__
    if owner is None or type(owner) is ModuleType:
        return method, arguments
    for kind in type(owner).__mro__:
        found = vars(kind).get(method.__name__)
        if type(found) in _UNBOUND and found.__get__(owner, kind) == method:  # type: ignore[union-attr]
            return found, (owner, *arguments)
    found = class_attribute(owner, method.__name__) if isinstance(owner, type) else None
    if type(found) is ClassMethodDescriptorType and id(found) in MODELS:
        return found, (owner, *arguments)
    return method, arguments


def call_method(method: Any, value: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """`method` is as `class_attribute` finds it on the value's class."""
    if type(method) in _UNBOUND:
        return apply(method, (value, *arguments), keywords)
    hook_class(type(value))
    bound = method.__get__(value, type(value)) if hasattr(type(method), "__get__") else method
    return apply(bound, arguments, keywords)


def interpreted_method(value: Any, name: str) -> Any:
    """The value's method of that name if it comes from a class that the interpreter enters, or else None."""
    for owner in type(value).__mro__:
        if name in owner.__dict__:
            return owner.__dict__[name] if is_written_in_python(owner) and policy.is_entered(owner) else None
    return None


def instantiate(kind: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """What `type.__call__` does."""
    if not is_written_in_python(kind):
        return call_native(kind, policy.of_compiled(kind), arguments, keywords)
    if not policy.is_entered(kind):
        return call_native(kind, policy.of_module(kind.__module__), arguments, keywords)
    hook_class(kind)
    if type(class_attribute(kind, "__del__")) is FunctionType:
        current.path.refuse(f"when {kind.__name__}.__del__ runs depends on how Python frees memory")
    if kind.__new__ is object.__new__:
        if (arguments or keywords) and kind.__init__ is object.__init__:
            raise TypeError(f"{kind.__name__}() takes no arguments")
        value = note_new_instance(object.__new__(kind))
    else:
        value = apply(kind.__new__, (kind, *arguments), keywords)
        if kind not in kind_of(value).__mro__:
            return value
        if type(kind.__new__) is not FunctionType:  # one in Python may return an old object
            note_new_instance(value)
    initialiser = class_attribute(type(value), "__init__")
    if initialiser is object.__init__:
        return value
    if call_method(initialiser, value, *arguments, **keywords) is not None:
        raise TypeError("__init__() should return None")
    return value


def note_new_instance(value: Any) -> Any:
    if (attributes := attributes_of(value)) is not None:
        heap.note_new(attributes)
    return heap.note_new(value)
