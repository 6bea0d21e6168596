"""What rewritten code calls in place of a function: `f(x)` becomes `callee(f)(x)`.

A Python function is rewritten and then called as it is, so the stack is no deeper than it would be.
A compiled one is wrapped, to charge its cost. If no rule gives that cost, its name goes into the evidence.
"""

import copy
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from functools import partial, reduce
from heapq import heappop, heappush, heappushpop, heapreplace
from operator import length_hint
from types import (
    BuiltinFunctionType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any

import numpy as np

from lemmacheck.engine.growth.counting import costs, operators
from lemmacheck.engine.growth.counting.array_costs import of_array_call
from lemmacheck.engine.growth.counting.costs import Cost
from lemmacheck.engine.growth.counting.functions import HEAP_TYPE, functions, is_opaque
from lemmacheck.engine.growth.counting.meter import meter
from lemmacheck.engine.growth.counting.operators import BINARY, IN_PLACE, consumed, is_in, made, met, ticking

Function = Callable[..., Any]

FREE_METHODS = frozenset(
    "append appendleft popleft add get setdefault discard popitem move_to_end items keys values".split()  # noqa: SIM905
)
_COMMON_RECEIVERS = frozenset({list, dict, set, deque, defaultdict, OrderedDict, Counter})
_WORD = 8  # the methods of a string this short are one step
_READ_THEIR_ARGUMENTS = frozenset({"join", "format", "format_map", "center", "ljust", "rjust", "zfill"})
# What `costs` does not list of these modules is free.
_CHEAP_MODULES = frozenset(
    "builtins sys math cmath time datetime operator _operator itertools functools _functools collections"  # noqa: SIM905
    " _collections _heapq _random _thread _warnings _weakref _abc _struct _io posix gc array".split()
)
# These take a function first, or else lazily skip items of their first argument.
_TAKE_A_FUNCTION = frozenset(
    "map filter _functools.reduce functools.partial _functools.cmp_to_key collections.defaultdict"  # noqa: SIM905
    " itertools.starmap itertools.filterfalse itertools.dropwhile itertools.takewhile".split()
)
_SKIP_ITEMS = {"filter": 1, "itertools.filterfalse": 1, "itertools.dropwhile": 1, "itertools.islice": 0}
_SKIP_ITEMS |= {"itertools.compress": 0, "itertools.groupby": 0}

_wrappers: dict[int, tuple[Any, Function]] = {}  # by the id of a function that is not bound to an object
_method_costs: dict[tuple[type, str], Cost | None] = {}  # by the receiver's class and the name
caches: dict[int, Any] = {}  # those of `functools` that counted code has called, by their ids


def callee(function: Any) -> Any:
    kind = type(function)
    if kind is FunctionType:
        if id(function.__code__) in functions.counting:
            return function
    elif kind is BuiltinFunctionType:
        receiver = function.__self__
        if (
            type(receiver) is str
            and len(receiver) <= _WORD
            and function.__name__ not in _READ_THEIR_ARGUMENTS
        ):
            return function
        if type(receiver) is not ModuleType and (key := (type(receiver), function.__name__)) in _method_costs:
            cost = _method_costs[key]
            return partial(_call, function, cost, (receiver,)) if cost else function
    elif kind is MethodType:
        code = getattr(function.__func__, "__code__", None)
        if id(code) in functions.counting and type(function.__self__) in functions.classes:
            return function
    if known := _wrappers.get(id(function)):
        return known[1]
    return _counting(function) if functions.transform and callable(function) else function


def free_method(method: Any) -> Any:
    """A quicker `callee`, for a name that costs nothing on Python's own containers."""
    if type(method) is BuiltinFunctionType and type(method.__self__) in _COMMON_RECEIVERS:
        return method
    return callee(method)


def _counting(function: Any) -> Function:
    """`function`, or one that does the same and charges its cost."""
    owner = getattr(function, "__self__", None) if isinstance(function, _BOUND) else None
    is_bound = owner is not None and not isinstance(owner, ModuleType | type)
    home = type(owner) if is_bound else getattr(function, "__objclass__", function)
    module = str(getattr(home, "__module__", None) or getattr(owner or type(function), "__module__", ""))
    if module.startswith("numpy") or isinstance(function, np.ufunc):
        return partial(_call_numpy, function, (owner,) if is_bound else ())
    if is_opaque(module) and not module.startswith("numba"):
        return partial(
            _call_unseen, function, "" if isinstance(function, type) else _name_of(function, module)
        )
    if isinstance(function, MethodType) and not isinstance(function.__func__, FunctionType):
        return partial(callee(function.__func__), met(owner))
    if isinstance(function, FunctionType | MethodType):
        met(owner)
        functions.follow_callable(function)
        return function
    if isinstance(function, partial):
        return partial(callee(function.func), *function.args, **function.keywords)
    if hasattr(type(function), "cache_clear"):
        if getattr(getattr(function.__wrapped__, "__code__", None), "co_argcount", 1):  # else a singleton
            caches[id(function)] = function
        functions.follow_callable(function)
        return function  # type: ignore[no-any-return]
    if module.startswith("numba") or isinstance(getattr(function, "py_func", None), FunctionType):
        return partial(_call_kernel, function)
    if is_bound:
        return _counting_method(function, owner)
    if isinstance(function, MethodDescriptorType | WrapperDescriptorType):
        return lambda receiver, *rest, **named: callee(function.__get__(receiver))(*rest, **named)
    if isinstance(function, BuiltinFunctionType) or (isinstance(function, type) and _is_compiled(function)):
        return _counting_function(function, module)
    if isinstance(function, type):
        functions.follow_class(function)
    elif isinstance(type(met(function)).__call__, FunctionType):
        functions.follow_callable(type(function).__call__)
    elif module not in _CHEAP_MODULES:
        return partial(_call_unseen, function, _name_of(function, module))
    return function  # type: ignore[no-any-return]


_BOUND = (BuiltinFunctionType, MethodType, type((0).__add__))


def _is_compiled(kind: type) -> bool:
    """The statement `class` gives a class weak references, unless it has slots."""
    members = [it for base in kind.__mro__ for it in vars(base).items()]
    if issubclass(kind, BaseException) or any(isinstance(it, FunctionType) for _, it in members):
        return False
    return not kind.__flags__ & HEAP_TYPE or not {"__weakref__", "__slots__"} & dict(members).keys()


def _name_of(function: Any, module: str) -> str:
    name = getattr(function, "__qualname__", type(function).__qualname__)
    return str(name) if module == "builtins" else f"{module}.{name}"


def _counting_function(function: Any, module: str) -> Function:
    name = _name_of(function, module)
    cost = costs.of_streaming if module in costs.STREAMING_MODULES else costs.FUNCTIONS.get(name)
    wrapper: Function
    if name in _REPLACED:
        wrapper = _REPLACED[name]
    elif name in _TAKE_A_FUNCTION or name in _SKIP_ITEMS:
        wrapper = partial(_call_with_function, function, name, cost)
    elif cost:
        wrapper = partial(_call, function, cost, ())
    elif module in _CHEAP_MODULES or (isinstance(function, type) and module in sys.stdlib_module_names):
        wrapper = function
    else:
        wrapper = partial(_call_unseen, function, name)
    if not isinstance(getattr(function, "__self__", None), type):  # a class method is made anew each time
        _wrappers[id(function)] = function, wrapper
    return wrapper


def _counting_method(method: Any, receiver: Any) -> Function:
    name = method.__name__
    if name == "__contains__" and not isinstance(receiver, dict) and type(receiver).__module__ == "builtins":
        return lambda item: is_in(item, receiver)
    for kinds, by_name, default in costs.METHODS:
        if isinstance(receiver, kinds):
            cost = by_name.get(name, default)
            if isinstance(receiver, costs.PATTERN):  # its rule is the least that it can cost
                functions.unseen.add("the backtracking of re")
                functions.patterns[receiver.pattern] = None
            elif type(receiver).__module__ in ("builtins", "collections"):
                _method_costs[type(receiver), name] = cost
            return partial(_call, method, cost, (receiver,)) if cost else method
    home = next((it for it in type(receiver).__mro__ if name in vars(it)), type(receiver)).__module__
    if home in costs.STREAMING_MODULES:
        return partial(_call, method, costs.of_streaming, ())
    return method if home in _CHEAP_MODULES else partial(_call_unseen, method, _name_of(method, home))


def _call(function: Function, cost: Cost, receiver: tuple[Any, ...], /, *given: Any, **named: Any) -> Any:
    arguments = given
    for argument in given:
        if type(argument) not in _PLAIN:
            arguments = tuple(map(_passed, given))
            break
    if named and named.get("key") is not None and callable(named["key"]):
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


_PLAIN = frozenset({int, float, str, bytes, bool, dict, set, type(None)})


def _passed(argument: Any) -> Any:
    """Compiled code may call it, go through it, or compare its items."""
    if type(argument) in _PLAIN:
        return argument
    if type(argument) is list or type(argument) is tuple:
        if argument and type(argument[0]) not in functions.classes:
            met(argument[0])
        return argument
    functions.follow_callable(argument)
    return consumed(argument)


def _call_with_function(
    function: Function, name: str, cost: Cost | None, /, *given: Any, **named: Any
) -> Any:
    arguments = list(given)
    if name in _TAKE_A_FUNCTION and arguments:
        counting = callee(arguments[0])
        # These two keep the function where the code can see it.
        arguments[0] = arguments[0] if name in ("functools.partial", "collections.defaultdict") else counting
    if (place := _SKIP_ITEMS.get(name, len(arguments))) < len(arguments):
        arguments[place] = ticking(arguments[place])
    return _call(function, cost, (), *arguments, **named) if cost else function(*arguments, **named)


def _call_unseen(function: Function, name: str, /, *arguments: Any, **named: Any) -> Any:
    if name:
        functions.unseen.add(name)
    for argument in (*arguments, *named.values()):
        functions.follow_callable(argument)
    return function(*arguments, **named)


def _call_numpy(function: Any, receiver: tuple[Any, ...], /, *arguments: Any, **named: Any) -> Any:
    operands = (*receiver, *arguments, *named.values())
    for operand in operands:
        if callable(operand):
            functions.follow_callable(operand)
    result = function(*arguments, **named)
    meter.array_calls += 1
    writes = "out" in named or isinstance(function, np.ufunc)
    if receiver and isinstance(receiver[0], np.ufunc):
        operands = operands[1:]
    meter.charge(of_array_call(getattr(function, "__name__", ""), result, operands, writes=writes))
    return result


_kernels_running: list[Any] = []


def _call_kernel(kernel: Any, /, *arguments: Any, **named: Any) -> Any:
    """A numba kernel gives the result, and its Python body, run on copies, gives the steps."""
    source = getattr(kernel, "py_func", None)
    body = functions.counting_copy(source) if isinstance(source, FunctionType) else None
    if body and _kernels_running:
        return body(*arguments, **named)
    if not body:
        return kernel(*arguments, **named)
    _kernels_running.append(kernel)
    try:
        copies, named_copies = meter.uncounted(lambda: copy.deepcopy((arguments, named)))
        with np.errstate(all="ignore"):
            body(*copies, **named_copies)
    except Exception:  # it uses what only the compiler has
        functions.unseen.add(f"{kernel.py_func.__module__}.{kernel.py_func.__name__}")
    finally:
        _kernels_running.pop()
    return meter.uncounted(lambda: kernel(*arguments, **named))


def _sum(items: Any, /, start: Any = 0) -> Any:
    if isinstance(start, list | tuple):  # each addition copies all that came before
        return reduce(BINARY["add"], ticking(items), start)
    return _call(sum, costs.of_scan, (), items, start)


def _extreme(choose: Function, /, *arguments: Any, **named: Any) -> Any:
    """`min` and `max`, which are mostly given two numbers."""
    if len(arguments) > 1 and not named:
        return choose(arguments)
    return _call(choose, costs.of_scan, (), *arguments, **named)


def _on_heap(operate: Function, heap: Any, /, *item: Any) -> Any:
    result = operate(heap, *item)
    meter.charge(len(heap).bit_length())
    return result


def _until_decided(decide: Function, items: Any) -> Any:
    """`any` and `all`, which stop early."""
    if type(items) not in (list, tuple):
        return decide(ticking(items))
    answer = decide(rest := iter(items))
    meter.charge(len(items) - length_hint(rest))
    return answer


_REPLACED: dict[str, Function] = {
    "sum": _sum,
    "abs": lambda value: made(abs(met(value))),
    "min": partial(_extreme, min),
    "max": partial(_extreme, max),
    **{
        f"_heapq.{it.__name__}": partial(_on_heap, it) for it in (heappush, heappop, heapreplace, heappushpop)
    },
    "any": partial(_until_decided, any),
    "all": partial(_until_decided, all),
    "_operator.contains": lambda container, item: is_in(item, container),
    "_operator.concat": BINARY["add"],
    "_operator.iconcat": IN_PLACE["add"],
    **{f"_operator.{name}": counted for name, counted in BINARY.items()},
    **{f"_operator.i{name.rstrip('_')}": IN_PLACE[name] for name in operators.ARITHMETIC},
}
