"""What Python's built-in operations cost: a step for each item, character or 64-bit word that they touch.

The rules follow CPython. A look-up in a dict or a set costs only the hashing of its key, and the amortised
resizing of a container is free. To give a function or a method a cost, add it to a table at the end.
"""

import bisect
import re
from array import array
from collections import deque
from collections.abc import Callable
from io import IOBase
from itertools import islice, repeat
from typing import Any, TypeAlias

import numpy as np

from lemmacheck.engine.growth.counting.nested_costs import (
    of_comparing,
    of_hashing,
    of_looking_for,
    of_ordering,
)

Cost: TypeAlias = Callable[..., int]  # takes a call's result, which is None if it raised, and its arguments

TEXTS = (str, bytes, bytearray)
SEQUENCES = (*TEXTS, list, tuple, deque, array)
SETS: tuple[type[Any], ...] = (set, frozenset, type({}.keys()), type({}.items()))
CONTAINERS: tuple[type[Any], ...] = (*SEQUENCES, *SETS, dict, range, type({}.values()))
_EXACT_CONTAINERS = frozenset(CONTAINERS)
_IMMUTABLE = (str, bytes, tuple, frozenset)
_HASHED: tuple[type[Any], ...] = (*SETS, dict)
COMPARISONS = frozenset({"eq", "ne", "lt", "le", "gt", "ge"})
_KARATSUBA = 0.585  # log2(3) − 1


def size(value: Any) -> int:
    """Its items, characters or words. Anything else has none, since it counts its own steps or has few."""
    if (kind := type(value)) in _EXACT_CONTAINERS:
        return len(value)
    if issubclass(kind, int):
        return int(value).bit_length() >> 6
    if issubclass(kind, np.ndarray):
        return int(value.size)
    return len(value) if issubclass(kind, CONTAINERS) else 0


def of_sorting(items: int) -> int:
    return items * items.bit_length()


def _of_multiplying(words: int, other_words: int) -> int:
    return int(max(words, other_words) * max(1, min(words, other_words)) ** _KARATSUBA)


# Operators. They are charged beforehand, so that a huge result is never built.


def of_operator(name: str, left: Any, right: Any, *, in_place: bool) -> int:
    """`name` is the operator's in the module `operator`. Arrays have their own rule."""
    if name in COMPARISONS and not isinstance(left, (int, *SETS)):
        return of_comparing(left, right, is_equality=name in ("eq", "ne"))
    if isinstance(left, SEQUENCES):
        return _of_sequences(name, left, right, in_place and not isinstance(left, _IMMUTABLE))
    if isinstance(left, _HASHED) and isinstance(right, _HASHED):
        return _of_sets(name, len(left), len(right), in_place and not isinstance(left, _IMMUTABLE))
    if isinstance(left, int) and isinstance(right, int):
        return of_ints(name, left, right)
    return _of_sequences(name, right, left, False) if isinstance(right, SEQUENCES) and name == "mul" else 0


def of_ints(name: str, left: int, right: int) -> int:
    words, other_words = left.bit_length() >> 6, right.bit_length() >> 6
    match name:
        case "mul":
            return _of_multiplying(words, other_words)
        case "floordiv" | "mod" if words >= other_words:
            return (words - other_words + 1) * (other_words + 1) - 1
        case "pow" if abs(left) > 1 and right > 0:
            result = min((abs(left) - 1).bit_length() * right >> 6, 2**60)
            return result if left == 2 else _of_multiplying(result, result)
        case "lshift" if left and right > 0:
            return words + (right >> 6)
        case "rshift":
            return max(0, words - (max(right, 0) >> 6))
        case "and_" if left >= 0 and right >= 0:
            return min(words, other_words)
        case _ if name in COMPARISONS:
            return words if words == other_words and left == right else 0
    return max(words, other_words)


def _of_sequences(name: str, left: Any, right: Any, in_place: bool) -> int:
    if name == "add":
        return size(right) if in_place else len(left) + size(right)
    if name == "mul" and isinstance(right, int | np.integer):
        return len(left) * max(int(right), 0)
    if name == "mod":
        return len(left) + (sum(map(size, right)) if isinstance(right, tuple) else size(right))
    return 0


def _of_sets(name: str, items: int, other_items: int, in_place: bool) -> int:
    if name in ("eq", "ne"):
        return items if items == other_items else 0
    if name == "and_" or name in COMPARISONS:
        return min(items, other_items)
    if in_place:
        return other_items
    return items if name == "sub" else items + other_items


# Functions and methods. They are charged afterwards, and the first argument of a method is its receiver.
# A rule is named for what the call goes through, or for what it does.


def of_scan(result: Any, receiver: Any, *_: Any, **__: Any) -> int:
    """It goes through its first argument."""
    return size(receiver)


def _arguments(result: Any, receiver: Any, *arguments: Any, **_: Any) -> int:
    return sum(map(size, arguments))


def _operands(result: Any, *operands: Any, **_: Any) -> int:
    return sum(map(size, operands))


def _result(result: Any, *_: Any, **__: Any) -> int:
    return size(result)


def _conversion(result: Any, *operands: Any, **_: Any) -> int:
    """Such as `tuple(items)`, which is free if they are a tuple already."""
    if operands and result is operands[0]:
        return 0
    return max(size(result), sum(map(size, operands)))


def _search(result: Any, sequence: Any, wanted: Any, start: Any = None, stop: Any = None) -> int:
    first, last, _ = slice(start, stop).indices(len(sequence))
    tried = max(0, (last if result is None or result < 0 else result + 1) - first)
    if isinstance(sequence, TEXTS):
        return tried
    return tried + of_looking_for(wanted, islice(sequence, first, None), tried)


def _hashing_all(result: Any, keys: Any = (), *_: Any) -> int:
    """Such as `set(keys)`. A set or a dict has the hashes of its keys already."""
    has_tuples = isinstance(keys, list | tuple) and keys and isinstance(keys[0], tuple)
    return _conversion(result, keys) + (sum(map(of_hashing, keys)) if has_tuples else 0)


def _search_backwards(result: Any, text: Any, wanted: Any, start: Any = None, stop: Any = None) -> int:
    first, last, _ = slice(start, stop).indices(len(text))
    return max(0, last - (first if result is None or result < 0 else result))


def _count(result: Any, sequence: Any, *arguments: Any) -> int:
    return _search(None, sequence, *arguments)


def _sort(items: Any, key: Any) -> int:
    """`items` are in order now, and every sort must compare the neighbours in that order."""
    return of_sorting(len(items)) + (0 if key else of_ordering(items, islice(items, 1, None)))


def of_choosing(result: Any, *operands: Any, key: Any = None, **_: Any) -> int:
    """`min` or `max`. Comparing an item with the result costs no more than with the item that beat it."""
    items = operands[0] if len(operands) == 1 else operands
    if key or not isinstance(items, list | tuple | deque | set | frozenset):
        return size(items)
    return len(items) + of_ordering(items, repeat(result))


def items_moved(sequence: Any, place: Any) -> int:
    """The items that move when one goes in or out at this place."""
    length = len(sequence)
    after = int(-place if place < 0 else length - place)
    after = 0 if after < 0 else length if after > length else after
    return min(length - after, after) if type(sequence) is deque else after


def _insort(result: Any, items: Any, item: Any, *_: Any, key: Any = None, **__: Any) -> int:
    return len(items) - bisect.bisect_right(items, key(item) if key else item, key=key)


def _logarithm(result: Any, items: Any, *_: Any, **__: Any) -> int:
    return size(items).bit_length()


def _product(result: Any, *operands: Any, **_: Any) -> int:
    return _of_multiplying(size(result), size(result)) + sum(map(size, operands))


def _power(result: Any, base: Any, exp: Any, mod: Any = None) -> int:
    if mod is None:
        return of_operator("pow", base, exp, in_place=False)
    return int(exp.bit_length() * (size(mod) + 1) ** 2)


def _match(found: re.Match[Any] | None, pattern: Any, text: Any, pos: int = 0, *_: Any, **__: Any) -> int:
    return found.end() - pos if found else 0


def _find(found: re.Match[Any] | None, pattern: Any, text: Any, pos: int = 0, endpos: Any = None) -> int:
    return _search(found and found.end(), text, pattern, pos, endpos)


def _by_name(costs: dict[str, Cost | None]) -> dict[str, Cost | None]:
    """Each key lists several names."""
    return {name: cost for names, cost in costs.items() for name in names.split()}


# By the function's name, which is qualified outside `builtins`. What is not listed is free.
FUNCTIONS = _by_name(
    {
        "set frozenset dict.fromkeys": _hashing_all,
        "hash": lambda result, key: of_hashing(key),
        "list tuple dict bytes bytearray str repr ascii format int float bin hex oct"
        " collections.deque collections.OrderedDict collections.defaultdict array.array": _conversion,
        "_heapq.heapify math.fsum": of_scan,
        "_collections._count_elements _functools.reduce": _arguments,
        "sorted": lambda result, *_, key=None, **__: _sort(result, key),
        "divmod": lambda result, left, right: of_operator("mod", left, right, in_place=False),
        "pow": _power,
        "math.prod math.factorial math.comb math.perm math.isqrt math.lcm": _product,
        "math.gcd": lambda result, *numbers: max(map(size, numbers)) * (min(map(size, numbers)) + 1),
        "math.dist math.sumprod itertools.product itertools.permutations itertools.combinations": _operands,
        "_operator.countOf": _count,
        "_operator.indexOf": _search,
        "_bisect.bisect_left _bisect.bisect_right": _logarithm,
        "_bisect.insort_left _bisect.insort_right": _insort,
        "int.from_bytes bytes.fromhex": _operands,
    }
)
# The compiled modules of Python's library whose functions read all that they are given, and write the result.
STREAMING_MODULES = frozenset(
    {"binascii", "zlib", "_hashlib", "_blake2", "_codecs", "_json", "_pickle", "unicodedata", "marshal"}
)


def of_streaming(result: Any, *operands: Any, **_: Any) -> int:
    return size(result) + sum(map(size, operands))


_OF_SEQUENCES = _by_name(
    {
        "append appendleft popleft clear": None,
        "index find": _search,
        "count": _count,
        "pop": lambda result, items, place=None: 0 if place is None else items_moved(items, place),
        "insert": lambda result, items, place, item: items_moved(items, place),
        "extend extendleft": _arguments,
        "sort": lambda result, items, key=None, **_: _sort(items, key),
        "rotate": lambda result, items, places=1: items_moved(items, places % max(len(items), 1)),
        "__getitem__ __setitem__ __len__ __iter__ __reversed__ __hash__": None,
    }
)
_OF_TEXTS = _OF_SEQUENCES | _by_name(
    {
        "rindex rfind": _search_backwards,
        "startswith endswith": lambda result, text, part, *_: size(part) if result else 0,
        "join format format_map center ljust rjust zfill": _result,
        "strip lstrip rstrip removeprefix removesuffix": _conversion,
        "isascii": None,
    }
)
_OF_SETS = _by_name(
    {
        "copy difference": of_scan,
        "union symmetric_difference": _operands,
        "update difference_update symmetric_difference_update issuperset": _arguments,
        "intersection intersection_update issubset isdisjoint": lambda result, *sets: (
            min([size(it) for it in sets if isinstance(it, SETS)])
            + sum(size(it) for it in sets if not isinstance(it, SETS))
        ),
    }
)
_OF_PATTERNS = _by_name({"match fullmatch": _match, "search": _find})

# For each kind of receiver: its methods by name, and the cost of the others. None is free.
METHODS: list[tuple[Any, dict[str, Cost | None], Cost | None]] = [
    (TEXTS, _OF_TEXTS, of_scan),
    (SEQUENCES, _OF_SEQUENCES, of_scan),
    (SETS, _OF_SETS, None),
    (dict, _by_name({"copy": of_scan, "update __init__": _arguments}), None),
    (int, _by_name({"bit_count": of_scan, "to_bytes": _result}), None),
    (re.Pattern, _OF_PATTERNS, lambda result, pattern, *rest, **_: max(map(size, rest))),
    (re.Match, _by_name({"group": _result}), None),
    (IOBase, _by_name({"read readline readlines getvalue": _result, "write writelines": _arguments}), None),
]
