"""What belongs to the process and not to a value: `sys`, `eval`, weak references and locks."""

import sys
import threading
import traceback
import weakref
from types import FunctionType
from typing import Any

from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic

_LOCK: Any = type(threading.Lock())
_REENTRANT_LOCK: Any = type(threading.RLock())

# The rest of their modules may reach the world outside, but these are safe as they are.
_SAFE = (sys.exc_info, sys.exception, threading.Lock, threading.RLock, threading.get_ident)
models_each(*_SAFE, arguments=0)(lambda function: function())
models(sys.getrecursionlimit, arguments=0)(lambda: current.path.recursion_limit)
models(sys.setrecursionlimit, arguments=1)(lambda limit: None)  # a proof says nothing of it
models(traceback.clear_frames, arguments=1)(lambda frames: None)  # `assertRaises` calls it, to free memory


@models(sys.intern, arguments=1)
def _intern(text: Any) -> Any:
    return text[:] if is_symbolic(text) and text.kind is str else sys.intern(concretise(text, "intern()"))


@models(eval, exec)
def _require_a_namespace(*arguments: Any, **keywords: Any) -> Any:
    if len(arguments) < 2 or arguments[1] is None:
        current.path.refuse("eval() and exec() would see the interpreter's own variables")
    return NO_MODEL


@models_each(weakref.ref, weakref.proxy)
def _weak_reference(function: Any, value: Any, /, *callback: Any) -> Any:
    if not isinstance(value, type | FunctionType) and not is_symbolic(value):
        current.path.refuse("when a weak reference dies depends on how Python frees memory")
    return function(value.sample() if is_symbolic(value) else value, *callback)


# The run has one thread, so it always gets a lock that it may hold twice.
models(_REENTRANT_LOCK.__enter__, arguments=1)(lambda lock: True)
models(_REENTRANT_LOCK.__exit__, arguments=4)(lambda lock, *error: None)


def _held_locks() -> dict[int, Any]:
    """The run keeps its own record of them, which is undone as any other dict is."""
    held: dict[int, Any] = current.path.notes.setdefault(_LOCK, {})
    heap.before_write(held)
    return held


@models(_LOCK.__enter__, _LOCK.acquire, arguments=1)
def _acquire(lock: Any) -> bool:
    if lock.locked() or id(lock) in _held_locks():
        current.path.refuse("it waits for a lock that is held")
    _held_locks()[id(lock)] = lock
    return True


@models(_LOCK.__exit__, _LOCK.release)
def _release(lock: Any, /, *error: Any) -> None:
    if _held_locks().pop(id(lock), None) is None:
        current.path.refuse("it releases a lock that it has not taken")
