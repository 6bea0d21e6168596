"""Reading and changing attributes. Python does the lookup itself, once the class's methods are hooked."""

from functools import cached_property
from types import (
    ClassMethodDescriptorType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

from lemmacheck.engine.proofs.interpreter import callbacks, native, operations
from lemmacheck.engine.proofs.interpreter.operators import binary as binary
from lemmacheck.engine.proofs.interpreter.operators import in_place as in_place
from lemmacheck.engine.proofs.interpreter.operators import unary as unary
from lemmacheck.engine.proofs.symbolic import classes, heap
from lemmacheck.engine.proofs.symbolic.classes import attributes_of
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import MODELS
from lemmacheck.engine.proofs.symbolic.values import ATOMS, concretise, is_symbolic

_HAVE_PLAIN_ATTRIBUTES = (object, type, ModuleType, SimpleNamespace, FunctionType)
_SHOW_THE_INTERPRETER = frozenset(
    {"ag_frame", "cr_frame", "gi_frame", "gi_yieldfrom", "tb_frame", "tb_lineno"}
)


def get_attribute(value: Any, name: str) -> Any:
    kind = type(value)
    if kind is ModuleType:  # it may import something
        return callbacks.hooks.paused(getattr, value, name)
    if is_symbolic(value):
        if name == "__class__":
            return value.kind
        if not hasattr(value.kind, name):
            return getattr(value.sample(), name)
        if name not in value.modelled and id(method := operations.special(value.kind, name)) in MODELS:
            return MethodType(method, value.kind if type(method) is ClassMethodDescriptorType else value)
        return getattr(value if name in value.modelled else value.concretise(f".{name}"), name)
    if (
        heap.is_a_stand_in(value)
        and name not in ("__iter__", "__next__")
        and (hasattr(value, name) or hasattr(iter(()), name))
    ):
        current.path.refuse(f".{name} of an iterator over unknowns is not modelled")
    if id(kind) not in callbacks.hooks.classes:
        callbacks.hooks.members_of(kind)
    if issubclass(kind, type) or kind is super:
        callbacks.hooks.members_of(value.__self_class__ if kind is super else value)
    elif name in _SHOW_THE_INTERPRETER:
        current.path.refuse(f".{name} would show the interpreter's own frames")
    elif isinstance(found := operations.special(kind, name), cached_property):
        changing_attributes(value)
    elif type(found) is property and found.fget and type(found.fget) is not FunctionType:
        return operations.call(found.fget, value)
    return getattr(value, name)


def changing_attributes(value: Any) -> None:
    kind, path = type(value), current.path
    if is_symbolic(value):
        path.refuse("an attribute of an unknown cannot be changed")
    callbacks.hooks.members_of(kind)
    attributes, base = attributes_of(value), classes.built_in_base(kind)
    if base not in _HAVE_PLAIN_ATTRIBUTES and base is kind and attributes is None and kind.__hash__ is None:
        native.may_change(value)
    if base is not object and base is kind and attributes is None and not isinstance(value, type):
        if kind not in ATOMS and path.has_unknowns and heap.birth_of(value) == heap.OLDER_THAN_THE_RUN:
            path.refuse(f"a change to an attribute of this {kind.__name__} cannot be undone")
        path.cannot_undo(max(heap.birth_of(value), 0))
    if attributes is not None:
        heap.before_write(attributes)
    if isinstance(value, type | dict | list) or classes.slots_of(
        kind
    ):  # as with `__setattr__ = dict.__setitem__`
        heap.before_write(value)


def set_attribute(target: Any, name: str, value: Any, setter: Any = setattr) -> None:
    changing_attributes(target)
    found = operations.special(type(target), name)
    if (
        name in ("__class__", "__code__", "__dict__", "__defaults__", "__bases__")
        and found is not operations.MISSING
    ):
        current.path.refuse(f"a change to {name} cannot be undone")
    if type(found) is property and found.fset and type(found.fset) is not FunctionType:
        current.path.refuse(f"the setter of {name} is not written in Python")
    if isinstance(target, type):
        callbacks.hooks.member(value)
    elif type(found).__name__ == "getset_descriptor":
        value = concretise(value, f".{name}")
    is_a_field = type(found) in (GetSetDescriptorType, MemberDescriptorType)
    if is_a_field and found not in classes.slots_of(type(target)) and _keeps_fields(target):
        heap.before_field_write(target, found)
    setter(target, name, value)


def _keeps_fields(value: Any) -> bool:
    """Of the others, `changing_attributes` has said that they cannot be undone."""
    return isinstance(value, type) or attributes_of(value) is not None
