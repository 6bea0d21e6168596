"""Reading and changing attributes. Python does the lookup itself, once the class's methods are hooked."""

from collections.abc import Callable
from functools import cached_property
from types import (
    ClassMethodDescriptorType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from lemmacheck.engine.proofs.interpreter.calls import call
from lemmacheck.engine.proofs.interpreter.native.callbacks import hook_class, hook_member, without_hooks
from lemmacheck.engine.proofs.interpreter.native.effects import before_attribute_write, is_opaque
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.classes import MISSING, class_attribute, slots_of
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import MODELS
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic

_SHOW_THE_INTERPRETER = frozenset(
    {"ag_frame", "cr_frame", "gi_frame", "gi_yieldfrom", "tb_frame", "tb_lineno"}
)
_CANNOT_BE_UNDONE = ("__bases__", "__class__", "__code__", "__defaults__", "__dict__")


def get_attribute(value: Any, name: str) -> Any:
    kind = type(value)
    if kind is ModuleType:  # it may import something
        return without_hooks(getattr, value, name)
    if is_symbolic(value):
        return _attribute_of_symbolic(value, name)
    is_another_types = heap.is_a_stand_in(value) and name not in ("__iter__", "__next__")
    if is_another_types and (hasattr(value, name) or hasattr(iter(()), name)):
        current.path.refuse(f".{name} of an iterator over unknowns is not modelled")
    hook_class(kind)
    if issubclass(kind, type) or kind is super:
        hook_class(value.__self_class__ if kind is super else value)
        if kind is super:
            before_caching(value.__self__, name)
    elif name in _SHOW_THE_INTERPRETER:
        current.path.refuse(f".{name} would show the interpreter's own frames")
    elif isinstance(found := class_attribute(kind, name), cached_property):
        before_attribute_write(value)
    elif type(found) is property and found.fget and type(found.fget) is not FunctionType:
        return call(found.fget, value)  # such as an `attrgetter`, which cannot be hooked
    return getattr(value, name)


def before_caching(value: Any, name: str) -> None:
    """If any base has a `cached_property` of that name, reading the attribute may store it."""
    if any(isinstance(vars(it).get(name), cached_property) for it in type(value).__mro__):
        before_attribute_write(value)


def _attribute_of_symbolic(value: Any, name: str) -> Any:
    if name == "__class__":
        return value.kind
    if not hasattr(value.kind, name):
        return getattr(value.sample(), name)  # it raises
    if name in value.modelled:
        return getattr(value, name)
    if name in value.refused:
        value.refuse(f".{name}")
    if id(method := class_attribute(value.kind, name)) in MODELS:
        return MethodType(method, value.kind if type(method) is ClassMethodDescriptorType else value)
    return getattr(value.concretise(f".{name}"), name)


def set_attribute(target: Any, name: str, value: Any, setter: Callable[..., None] = setattr) -> None:
    descriptor = _before_change(target, name, "fset")
    if isinstance(target, type):
        hook_member(value)
    elif type(descriptor) is GetSetDescriptorType:
        value = concretise(value, f".{name}")
    setter(target, name, value)


def delete_attribute(target: Any, name: str, deleter: Callable[..., None] = delattr) -> None:
    _before_change(target, name, "fdel")
    deleter(target, name)


def _before_change(target: Any, name: str, accessor: str) -> Any:
    """Saves whatever holds the attribute, and returns what the target's class has under its name."""
    before_attribute_write(target)
    found = class_attribute(type(target), name)
    if name in _CANNOT_BE_UNDONE and found is not MISSING:
        current.path.refuse(f"a change to {name} cannot be undone")
    if type(found) is property and type(getattr(found, accessor)) not in (FunctionType, type(None)):
        current.path.refuse(f"the code that changes {name} is not written in Python")
    is_compiled_field = type(found) in (GetSetDescriptorType, MemberDescriptorType)
    if is_compiled_field and found not in slots_of(type(target)) and not is_opaque(target):
        heap.before_field_write(target, found)
    return found
