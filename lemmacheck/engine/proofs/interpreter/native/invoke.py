"""Calls a function that the interpreter does not enter and has no model of."""

import decimal
import random
from types import FunctionType
from typing import Any

import numpy as np

from lemmacheck.engine.instrument.definitions import code_within
from lemmacheck.engine.proofs.interpreter.native import effects, policy, reach
from lemmacheck.engine.proofs.interpreter.native.callbacks import hook_class, unhooked
from lemmacheck.engine.proofs.interpreter.native.policy import Treatment, name_of
from lemmacheck.engine.proofs.interpreter.native.trampolines import SUSPENDS
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.classes import is_iterator
from lemmacheck.engine.proofs.symbolic.locations import place
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import ATOMS

# These would show the engine's iterator, where Python has one of its own.
_LOOK_AT_AN_ITERATOR = ("ascii", "dir", "dump", "dumps", "format", "length_hint", "repr", "str")
_RETURN_A_NEW_OBJECT = (
    *("__add__", "__mul__", "__iter__", "__reversed__", "copy"),
    *("__anext__", "__await__", "aclose", "asend", "athrow"),
)


def call_native(
    function: Any, treatment: Treatment, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    if treatment is Treatment.ENGINE:
        return function(*arguments, **keywords)
    if treatment in (Treatment.MOVES, Treatment.OPERATES):
        return _call_on_symbolic_values(function, treatment, arguments, keywords)
    effects.require_allowed(function, treatment)
    if treatment is not Treatment.PURE:
        current.path.cannot_undo()
    if treatment is not Treatment.OUTSIDE:
        return _call_pure(function, arguments, keywords)
    before = _random_states()
    result = _call_pure(function, arguments, keywords)
    if _random_states() != before:
        current.path.refuse(f"{name_of(function)}() draws on chance")
    return result


def _random_states() -> tuple[Any, ...]:
    _, key, *others = np.random.get_state()
    return random.getstate(), key.tobytes(), others  # type: ignore[attr-defined]


def _call_on_symbolic_values(
    function: Any, treatment: Treatment, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    name = name_of(function)
    for value in (*arguments, *keywords.values()):
        if treatment is Treatment.OPERATES and name != "__init__":
            reach.expose(value)
        else:
            hook_class(type(value))
    if type(function) is FunctionType and name == "__init__":
        _expose_default_factories(function)
        effects.before_attribute_write(arguments[0])
    elif policy.may_change_first_argument(function):
        for value in arguments[:1] or keywords.values():
            effects.before_compiled_write(value)
    result = function(*arguments, **keywords)
    is_new = isinstance(function, type) or name in _RETURN_A_NEW_OBJECT
    return heap.note_new(result) if is_new and type(result) is not tuple else result


def _expose_default_factories(initialiser: FunctionType) -> None:
    """A dataclass's `__init__` calls each `default_factory` itself."""
    for name, cell in zip(initialiser.__code__.co_freevars, initialiser.__closure__ or (), strict=True):
        if "dflt" in name and callable(cell.cell_contents):
            reach.expose_callable(cell.cell_contents)


def _call_pure(function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if not keywords and ATOMS.issuperset(map(type, arguments)):
        return _note_result(function(*arguments), ())
    name = name_of(function)
    looks_at_its_first = policy.is_method(function) or name in _LOOK_AT_AN_ITERATOR
    if looks_at_its_first and arguments and reach.is_built_in_iterator(arguments[0]):
        current.path.refuse(f"{name}() is not modelled on an iterator")
    arguments, keywords = reach.Concretiser(f"{name}()").visit_call(arguments, keywords)
    given = (*arguments, *keywords.values())
    for value in () if policy.only_reads(function) else given:
        effects.before_compiled_write(value)
        for item in value if type(value) in (list, tuple) else ():  # as in `out=(array,)`
            if type(item) is np.ndarray:
                effects.before_compiled_write(item)
    return _note_result(call_on_plain_values(function, *arguments, **keywords), given)


def call_on_plain_values(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """The arguments are plain already. While it runs, what its callbacks return is concretised too."""
    path = current.path
    before, path.callbacks_are_concretised = path.callbacks_are_concretised, True
    try:
        return function(*arguments, **keywords)
    except ValueError:  # which is how numpy objects to a change to a read-only array
        if path.has_copied_an_array:
            path.refuse(f"{name_of(function)}() fails, perhaps because an unknown array cannot be changed")
        raise
    finally:
        path.callbacks_are_concretised = before


def _note_result(result: Any, given: tuple[Any, ...]) -> Any:
    """An object that the heap cannot save counts as new, or else it could not be used at all."""
    path = current.path
    if type(result) is memoryview:
        path.refuse("a memoryview could change an object unseen")
    if isinstance(result, type) and result.__module__ == __name__:
        # `namedtuple` and `make_dataclass` take their caller's module. A class of ours would be trusted.
        frame: Any = path.position
        result.__module__ = frame.globals.get("__name__", "__main__") if frame else "__main__"
    is_known_to_be_older = id(result) in path.births or type(result) is decimal.Context
    if effects.has_hidden_state(result) and not is_known_to_be_older:
        heap.note_derived(result, filter(is_iterator, given))
    return result


def call_without_source(function: FunctionType, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Python runs it on plain values, once all that its code names is known to be safe and is saved."""
    path, original, namespace = current.path, unhooked(function), function.__globals__
    code = original.__code__
    where = place(code.co_filename, code.co_firstlineno)
    operation = f"{function.__qualname__}() ({where}), whose source is not found or has changed,"
    names = {name for it in (code, *code_within(code)) for name in it.co_names}
    if unsafe := sorted(filter(policy.is_unsafe_name, names - namespace.keys())):
        path.refuse(f"{operation} uses {unsafe[0]}")
    if code.co_flags & SUSPENDS:
        path.refuse(f"{operation} is a generator")
    concretiser = reach.SavingConcretiser(operation)
    heap.before_write(namespace)
    for name in sorted(names & namespace.keys()):
        namespace[name] = concretiser.visit(namespace[name], is_held=True)
    concretiser.visit((function.__closure__, function.__defaults__, function.__kwdefaults__), is_held=True)
    arguments, keywords = concretiser.visit_call(arguments, keywords)
    return _note_result(call_on_plain_values(original, *arguments, **keywords), ())
