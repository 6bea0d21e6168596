"""What compiled code could change or depend on: it is saved first, or else the call is refused."""

import array
import collections
import datetime
import decimal
import enum
import functools
import operator
import random
import re
import struct
import types
import weakref
from fractions import Fraction
from typing import Any

import numpy as np

from lemmacheck.engine.proofs.interpreter.native import policy
from lemmacheck.engine.proofs.interpreter.native.callbacks import hook_class
from lemmacheck.engine.proofs.interpreter.native.policy import Treatment, named
from lemmacheck.engine.proofs.refusals import Unclear
from lemmacheck.engine.proofs.symbolic import heap, keys
from lemmacheck.engine.proofs.symbolic.classes import (
    attributes_of,
    built_in_base,
    is_iterator,
    is_written_in_python,
    slots_of,
)
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ATOMS, VIEWS, is_symbolic

# The heap can save and restore all that these hold.
COPYABLE = (list, dict, set, collections.deque, bytearray, array.array, np.ndarray, random.Random)
COMPILED_FUNCTIONS = (
    types.BuiltinFunctionType,
    types.MethodDescriptorType,
    types.MethodWrapperType,
    types.WrapperDescriptorType,
)
# No call changes these, but for the attributes of a subclass.
_UNCHANGING: tuple[Any, ...] = (
    *ATOMS,
    *VIEWS,
    *COMPILED_FUNCTIONS,
    *(tuple, frozenset, slice, type, BaseException, property, staticmethod, classmethod, super),
    *named(types, "CellType CodeType FunctionType GenericAlias GetSetDescriptorType MappingProxyType"),
    *named(types, "MemberDescriptorType MethodType ModuleType SimpleNamespace TracebackType UnionType"),
    *named(datetime, "date time timedelta tzinfo"),
    *(np.generic, np.dtype, np.ufunc, re.Pattern, re.Match, struct.Struct, decimal.Decimal, Fraction),
    *(enum.Enum, functools.partial, operator.attrgetter, operator.itemgetter, weakref.ref),
)


def require_allowed(function: Any, treatment: Treatment) -> None:
    path = current.path
    if treatment is Treatment.CHANCE or (treatment is Treatment.OUTSIDE and path.has_unknowns):
        module = policy.module_of(function)
        if module.partition(".")[0] == "z3":
            path.refuse("an unknown is no term of z3's", Unclear)
        if module.startswith("lemmacheck.wire"):
            path.refuse("a program in another process cannot take unknowns")
        what = "chance or a clock" if treatment is Treatment.CHANCE else "chance, time or the world outside"
        path.refuse(f"{policy.name_of(function)}(), of {module or 'no module'}, may depend on {what}")


def has_hidden_state(value: Any) -> bool:
    """Whether a call may change something in it that the heap cannot save, as in an iterator or a hash."""
    kind = type(value)
    if kind in ATOMS or issubclass(kind, _UNCHANGING) or issubclass(kind, COPYABLE) or is_symbolic(value):
        return False
    if built_in_base(kind) is object:
        return policy.of_module(kind.__module__) is Treatment.OUTSIDE
    return not callable(value)


def before_compiled_write(value: Any) -> None:
    """Call it before compiled code gets an object that it may change."""
    if type(value).__module__.startswith("numpy") and (attributes := attributes_of(value)):
        heap.before_write(attributes)  # as of a masked array, whose Python code is not entered
        for part in attributes.values():
            if isinstance(part, np.ndarray):
                before_compiled_write(part)
    if isinstance(value, set):
        keys.before_set_write(value)
    elif isinstance(value, type) and is_written_in_python(value):
        heap.before_write(value)
    elif isinstance(value, np.void):  # a row of a structured array
        before_compiled_write(value.base)
    elif isinstance(value, COPYABLE):
        if not isinstance(value, np.ndarray) or value.flags.writeable:
            heap.before_write(value)
    elif has_hidden_state(value) and (current.path.has_unknowns or is_iterator(value)):
        heap.before_lasting_write(value)


def is_opaque(value: Any) -> bool:
    """Whether it is of a compiled class and has no `__dict__`, so that the heap cannot save it."""
    kind = type(value)
    if kind is object or isinstance(value, type):
        return False
    return built_in_base(kind) is kind and attributes_of(value) is None


def before_attribute_write(value: Any) -> None:
    kind, path = type(value), current.path
    if is_symbolic(value):
        path.refuse("an attribute of an unknown cannot be changed")
    hook_class(kind)
    if isinstance(value, np.ndarray | np.void):  # the attribute may be its items, as in a record array
        before_compiled_write(value)
    if (attributes := attributes_of(value)) is not None:
        heap.before_write(attributes)
    elif is_opaque(value):
        if kind.__hash__ is None:
            before_compiled_write(value)
        if kind not in ATOMS and path.has_unknowns and heap.birth_of(value) == heap.OLDER_THAN_THE_RUN:
            path.refuse(f"a change to an attribute of this {kind.__name__} cannot be undone")
        heap.stop_merging_since(value)
    # The attributes of a dict may be its items, as with `__setattr__ = dict.__setitem__`.
    if isinstance(value, type | dict | list) or slots_of(kind):
        heap.before_write(value)
