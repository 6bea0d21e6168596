"""The hook for calls: `f(x)` becomes `callee(f)(x)`.

A Python function is rewritten and then called as it is, so the stack is no deeper than it would be.
A compiled one is wrapped, to charge its cost. If no rule gives that cost, its name goes into the evidence.
"""

import copy
import re
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from functools import lru_cache, partial, reduce
from heapq import heappop, heappush, heappushpop, heapreplace
from operator import length_hint
from types import (
    BuiltinFunctionType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any

import numpy as np

from lemmacheck.engine.growth.counting import costs, operators
from lemmacheck.engine.growth.counting.array_costs import of_array_call
from lemmacheck.engine.growth.counting.costs import Cost
from lemmacheck.engine.growth.counting.functions import HEAP_TYPE, is_opaque
from lemmacheck.engine.growth.counting.meter import meter
from lemmacheck.engine.growth.counting.nested_costs import of_comparing, of_finding
from lemmacheck.engine.growth.counting.operators import (
    BINARY,
    IN_PLACE,
    charge_result,
    follow,
    is_in,
    tick_each,
)
from lemmacheck.engine.growth.counting.regex_costs import charge_backtracking

Function = Callable[..., Any]

FREE_METHODS = frozenset({"append", "appendleft", "popleft", "popitem", "items", "keys", "values"})
KEYED_METHODS = frozenset({"add", "get", "setdefault", "discard", "move_to_end", "pop", "remove"})
_HASHED_RECEIVERS = frozenset({dict, set, defaultdict, OrderedDict, Counter})
_COMMON_RECEIVERS = _HASHED_RECEIVERS | {list, deque}
_WORD = 8  # the methods of a string this short are one step
_READ_THEIR_ARGUMENTS = frozenset({"join", "format", "format_map", "center", "ljust", "rjust", "zfill"})
# What `costs` does not list of these modules is free.
_CHEAP_MODULES = frozenset(
    "builtins sys math cmath time datetime operator _operator itertools functools _functools collections"  # noqa: SIM905
    " _collections _heapq _random _thread _warnings _weakref _abc _struct _io posix gc array".split()
)
# These take a function first.
_TAKE_A_FUNCTION = frozenset(
    "map filter _functools.reduce functools.partial _functools.cmp_to_key collections.defaultdict"  # noqa: SIM905
    " itertools.starmap itertools.filterfalse itertools.dropwhile itertools.takewhile".split()
)
# These lazily skip items of the argument at this position, which no loop then counts.
_SKIP_ITEMS = {"filter": 1, "itertools.filterfalse": 1, "itertools.dropwhile": 1, "itertools.islice": 0}
_SKIP_ITEMS |= {"itertools.compress": 0, "itertools.groupby": 0}

_BOUND = (BuiltinFunctionType, MethodType, MethodWrapperType)
_PLAIN = frozenset({int, float, str, bytes, bool, dict, set, type(None)})

# Two caches.
_wrappers: dict[int, tuple[Any, Function]] = {}  # by the id of a compiled function that is bound to no object
_method_costs: dict[tuple[type, str], Cost | None] = {}  # by the receiver's class and the method's name


def callee(function: Any) -> Any:
    """`function`, or one that does the same and charges its cost. The common cases come first, for speed."""
    kind = type(function)
    if kind is FunctionType:
        if id(function.__code__) in meter.functions.counting:
            return function
    elif kind is BuiltinFunctionType:
        receiver, name = function.__self__, function.__name__
        if type(receiver) is str and len(receiver) <= _WORD and name not in _READ_THEIR_ARGUMENTS:
            return function
        if type(receiver) is np.ndarray:
            return partial(_call_numpy, function, (receiver,))
        if type(receiver) is not ModuleType and (key := (type(receiver), name)) in _method_costs:
            cost = _method_costs[key]
            return partial(_call, function, cost, (receiver,)) if cost else function
    elif kind is MethodType:
        code = getattr(function.__func__, "__code__", None)
        if id(code) in meter.functions.counting and type(function.__self__) in meter.functions.classes:
            return function
    if known := _wrappers.get(id(function)):
        return known[1]
    return _wrap(function) if meter.functions.transform and callable(function) else function


def free_method(method: Any) -> Any:
    """A quicker `callee`, for a name that costs nothing on Python's own containers."""
    if type(method) is BuiltinFunctionType and type(method.__self__) in _COMMON_RECEIVERS:
        return method
    return callee(method)


def keyed_method(method: Any) -> Any:
    """Likewise, for a name that costs a dict or a set only the hashing of a key."""
    if type(method) is BuiltinFunctionType and type(method.__self__) in _HASHED_RECEIVERS:
        return partial(_call_with_key, method)
    return callee(method)


# Choosing the wrapper.


def _wrap(function: Any) -> Any:
    owner = function.__self__ if isinstance(function, _BOUND) else None
    is_bound = owner is not None and not isinstance(owner, ModuleType | type)
    home = type(owner) if is_bound else getattr(function, "__objclass__", function)
    module = str(getattr(home, "__module__", None) or getattr(owner or type(function), "__module__", ""))
    # Libraries with rules of their own.
    if module.startswith("numpy") or isinstance(function, np.ufunc):
        wrapper = partial(_call_numpy, function, (owner,) if is_bound else ())
        if vars(np).get(getattr(function, "__name__", "")) is function:
            _wrappers[id(function)] = function, wrapper
        return wrapper
    if is_opaque(module) and not module.startswith("numba"):
        return partial(
            _call_uncounted, function, "" if isinstance(function, type) else _name(function, module)
        )
    # Python code, and what wraps it.
    if isinstance(function, MethodType) and not isinstance(function.__func__, FunctionType):
        return partial(callee(function.__func__), follow(owner))
    if isinstance(function, partial):
        return partial(callee(function.func), *function.args, **function.keywords)
    if isinstance(function, FunctionType | MethodType) or hasattr(type(function), "cache_clear"):
        follow(owner)
        meter.functions.follow(function)
        if _is_a_cache_of_results(function):
            meter.functions.reached.caches[id(function)] = function
        return function
    # Compiled code.
    if module.startswith("numba") or isinstance(getattr(function, "py_func", None), FunctionType):
        return partial(_call_kernel, function)
    if is_bound:
        return _wrap_compiled_method(function, owner)
    if isinstance(function, MethodDescriptorType | WrapperDescriptorType):  # such as list.count
        return lambda receiver, *rest, **named: callee(function.__get__(receiver))(*rest, **named)
    if isinstance(function, BuiltinFunctionType) or (isinstance(function, type) and _is_compiled(function)):
        return _wrap_compiled_function(function, module)
    # A class, or an object with `__call__`.
    if isinstance(function, type):
        meter.functions.follow_class(function)
    elif isinstance(type(follow(function)).__call__, FunctionType):
        meter.functions.follow(type(function).__call__)
    elif module not in _CHEAP_MODULES:
        return partial(_call_uncounted, function, _name(function, module))
    return function


def _is_a_cache_of_results(function: Any) -> bool:
    """A cached function with no parameters makes a singleton, which must stay."""
    if not hasattr(type(function), "cache_clear"):
        return False
    return bool(getattr(getattr(function.__wrapped__, "__code__", None), "co_argcount", 1))


@lru_cache(1024)
def _is_compiled(kind: type) -> bool:
    """The statement `class` gives a class weak references, unless it has slots."""
    members = [it for base in kind.__mro__ for it in vars(base).items()]
    if issubclass(kind, BaseException) or any(isinstance(it, FunctionType) for _, it in members):
        return False
    return not kind.__flags__ & HEAP_TYPE or not {"__weakref__", "__slots__"} & dict(members).keys()


def _name(function: Any, module: str) -> str:
    name = getattr(function, "__qualname__", type(function).__qualname__)
    return str(name) if module == "builtins" else f"{module}.{name}"


def _wrap_compiled_function(function: Any, module: str) -> Function:
    name = _name(function, module)
    cost = costs.of_streaming if module in costs.STREAMING_MODULES else costs.FUNCTIONS.get(name)
    wrapper: Function
    if name in _REPLACED:
        wrapper = _REPLACED[name]
    elif name in _TAKE_A_FUNCTION or name in _SKIP_ITEMS:
        wrapper = partial(_call_higher_order, function, name, cost)
    elif cost:
        wrapper = partial(_call, function, cost, ())
    elif module in _CHEAP_MODULES or (isinstance(function, type) and module in sys.stdlib_module_names):
        wrapper = function
    else:
        wrapper = partial(_call_uncounted, function, name)
    if not isinstance(getattr(function, "__self__", None), type):  # a class method is made anew each time
        _wrappers[id(function)] = function, wrapper
    return wrapper


def _wrap_compiled_method(method: Any, receiver: Any) -> Function:
    name = method.__name__
    if name == "__contains__" and not isinstance(receiver, dict) and type(receiver).__module__ == "builtins":
        return lambda item: is_in(item, receiver)
    if name == "remove" and isinstance(receiver, costs.SEQUENCES):
        return partial(_remove, method)
    for kinds, by_name, default in costs.METHODS:
        if isinstance(receiver, kinds):
            cost = by_name.get(name, default)
            if cost and isinstance(receiver, re.Pattern):
                return partial(_call_pattern, method, cost)
            if type(receiver).__module__ in ("builtins", "collections"):
                _method_costs[type(receiver), name] = cost
            return partial(_call, method, cost, (receiver,)) if cost else method
    home = next((it for it in type(receiver).__mro__ if name in vars(it)), type(receiver)).__module__
    if home in costs.STREAMING_MODULES:
        return partial(_call, method, costs.of_streaming, ())
    return method if home in _CHEAP_MODULES else partial(_call_uncounted, method, _name(method, home))


# The wrappers. `receiver` holds the object of a bound method, or nothing.


def _call(function: Function, cost: Cost, receiver: tuple[Any, ...], /, *given: Any, **named: Any) -> Any:
    arguments = given
    for argument in given:
        if type(argument) not in _PLAIN:
            arguments = tuple(map(_follow_argument, given))
            break
    if named and callable(named.get("key")):
        named["key"] = callee(named["key"])
    result = None
    try:
        result = function(*arguments, **named)
    finally:
        try:
            items = cost(result, *receiver, *arguments, **named)
        except Exception:  # the call itself was wrong, and its own error is the one to show
            items = 0
        meter.charge(items)
    return result


def _follow_argument(argument: Any) -> Any:
    """Compiled code may call it, go through it, or compare its items."""
    if type(argument) in _PLAIN:
        return argument
    if type(argument) is list or type(argument) is tuple:
        if argument and type(argument[0]) not in meter.functions.classes:
            follow(argument[0])
        return argument
    meter.functions.follow(argument)
    if isinstance(argument, costs.CONTAINERS):  # the cost rule charges for its size
        return argument
    return tick_each(argument) if isinstance(follow(argument), Iterator) else argument


def _call_higher_order(function: Function, name: str, cost: Cost | None, /, *given: Any, **named: Any) -> Any:
    arguments = list(given)
    if name in _TAKE_A_FUNCTION and arguments:
        counting = callee(arguments[0])
        # These two keep the function where the code can see it.
        arguments[0] = arguments[0] if name in ("functools.partial", "collections.defaultdict") else counting
    if (place := _SKIP_ITEMS.get(name, len(arguments))) < len(arguments):
        arguments[place] = tick_each(arguments[place])
    return _call(function, cost, (), *arguments, **named) if cost else function(*arguments, **named)


def _call_with_key(method: Function, /, *arguments: Any, **named: Any) -> Any:
    if arguments and type(arguments[0]) not in operators.QUICK_KEYS:
        operators.charge_key(arguments[0])
    return method(*arguments, **named)


def _call_pattern(method: Any, cost: Cost, /, *arguments: Any, **named: Any) -> Any:
    """`cost` is for the characters that it passes over."""
    pattern = method.__self__
    meter.functions.reached.patterns[pattern.pattern] = None
    charge_backtracking(method.__name__, pattern, arguments, named)
    return _call(method, cost, (pattern,), *arguments, **named)


def _call_uncounted(function: Function, name: str, /, *arguments: Any, **named: Any) -> Any:
    if name:
        meter.functions.reached.uncounted.add(name)
    for argument in (*arguments, *named.values()):
        meter.functions.follow(argument)
    return function(*arguments, **named)


def _call_numpy(function: Any, receiver: tuple[Any, ...], /, *arguments: Any, **named: Any) -> Any:
    operands = (*receiver, *arguments, *named.values())
    for operand in operands:
        if callable(operand):
            meter.functions.follow(operand)
    result = function(*arguments, **named)
    meter.array_calls += 1
    writes = "out" in named or isinstance(function, np.ufunc)
    if receiver and isinstance(receiver[0], np.ufunc):
        operands = operands[1:]
    meter.charge(of_array_call(getattr(function, "__name__", ""), result, operands, writes=writes))
    return result


def _call_kernel(kernel: Any, /, *arguments: Any, **named: Any) -> Any:
    """A numba kernel gives the result, and its Python body, run on copies, gives the steps."""
    if not isinstance(source := getattr(kernel, "py_func", None), FunctionType):
        return kernel(*arguments, **named)  # one of numba's own helpers, such as prange
    body = meter.functions.counting_copy(source)
    if body and meter.is_in_kernel:
        return body(*arguments, **named)
    if not body or not _run_on_copies(body, arguments, named):
        meter.functions.reached.uncounted.add(f"{source.__module__}.{source.__name__}")
    return meter.run_uncounted(lambda: kernel(*arguments, **named))


def _run_on_copies(body: Function, arguments: tuple[Any, ...], named: dict[str, Any]) -> bool:
    meter.is_in_kernel = True
    try:
        copies, named_copies = meter.run_uncounted(lambda: copy.deepcopy((arguments, named)))
        with np.errstate(all="ignore"):
            body(*copies, **named_copies)
    except Exception:  # it uses what only the compiler has
        return False
    finally:
        meter.is_in_kernel = False
    return True


# Built-ins that need more than a cost rule, or a quicker way.


def _sum(items: Any, /, start: Any = 0) -> Any:
    if isinstance(start, list | tuple):  # each addition copies all that came before
        return reduce(BINARY["add"], tick_each(items), start)
    return _call(sum, costs.of_scan, (), items, start)


def _min_or_max(choose: Function, /, *arguments: Any, **named: Any) -> Any:
    """They are mostly given two numbers."""
    if len(arguments) > 1 and not named and type(arguments[0]) in (int, float):
        return choose(arguments)
    return _call(choose, costs.of_choosing, (), *arguments, **named)


def _on_heap(operate: Function, heap: Any, /, *item: Any) -> Any:
    """Only one comparison is charged in full: of a new item with its parent, or of the root's children."""
    first = (heap[(len(heap) - 1) // 2], *item) if operate is heappush and heap else heap[1:3]
    compared = of_comparing(*first, is_equality=False) if len(first) == 2 else 0
    result = operate(heap, *item)
    meter.charge(len(heap).bit_length() + compared)
    return result


def _remove(method: Any, item: Any, /) -> Any:
    """It touches every item: those before this one are compared, and those after it move."""
    meter.charge(of_finding(item, method.__self__))
    return _call(method, costs.of_scan, (method.__self__,), item)


def _any_or_all(decide: Function, items: Any) -> Any:
    """They stop early."""
    if type(items) not in (list, tuple):
        return decide(tick_each(items))
    answer = decide(rest := iter(items))
    meter.charge(len(items) - length_hint(rest))
    return answer


_HEAP_OPERATIONS = (heappush, heappop, heapreplace, heappushpop)
_REPLACED: dict[str, Function] = {
    "sum": _sum,
    "abs": lambda value: charge_result(abs(follow(value))),
    "min": partial(_min_or_max, min),
    "max": partial(_min_or_max, max),
    **{f"_heapq.{it.__name__}": partial(_on_heap, it) for it in _HEAP_OPERATIONS},
    "any": partial(_any_or_all, any),
    "all": partial(_any_or_all, all),
    "_operator.contains": lambda container, item: is_in(item, container),
    "_operator.concat": BINARY["add"],
    "_operator.iconcat": IN_PLACE["add"],
    **{f"_operator.{name}": counted for name, counted in BINARY.items()},
    **{f"_operator.i{name.rstrip('_')}": IN_PLACE[name] for name in operators.ARITHMETIC},
}
