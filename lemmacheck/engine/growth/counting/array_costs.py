"""What numpy's operations cost: a step for each element that they read or write. A view is free."""

import math
from typing import Any

import numpy as np

from lemmacheck.engine.growth.counting.costs import of_sorting, size

_FREE = frozenset({"shape", "ndim", "size", "item", "isscalar", "result_type", "may_share_memory", "__len__"})
_BY_RESULT = frozenset({"take", "take_along_axis", "choice", "searchsorted", "digitize", "__getitem__"})
_BY_INDICES = frozenset({"at", "put", "put_along_axis"})
_SORTS = frozenset({"sort", "argsort", "lexsort", "unique", "fft", "ifft", "rfft", "irfft"})
_PRODUCTS = frozenset({"dot", "matmul", "inner", "tensordot", "einsum"})
_ALL_PAIRS = frozenset({"convolve", "correlate", "polymul", "polyval"})
_CUBIC = frozenset(
    {"solve", "inv", "pinv", "det", "slogdet", "eig", "eigh", "svd", "qr", "cholesky", "lstsq"}
)


def elements(value: Any) -> int:
    """Also of what numpy would make an array of."""
    if isinstance(value, list | tuple) and value and isinstance(value[0], list | tuple | np.ndarray):
        return sum(map(elements, value))
    return size(value)


def of_array_operator(name: str, left: Any, right: Any) -> int:
    shape, other_shape = getattr(left, "shape", ()), getattr(right, "shape", ())
    if name == "matmul":
        return elements(left) * elements(right) // max(shape[-1] if shape else 1, 1)
    if shape == other_shape or not shape or not other_shape:
        return max(elements(left), elements(right))
    rank = max(len(shape), len(other_shape))
    padded = ((1,) * (rank - len(it)) + it for it in (shape, other_shape))
    return math.prod(map(max, *padded))


def of_array_call(name: str, result: Any, operands: tuple[Any, ...], *, writes: bool) -> int:
    """`writes` if the call may return an argument that it has filled, as a ufunc does."""
    if name in _FREE or (not writes and _is_view(result, operands)):
        return 0
    read, written = list(map(elements, operands)), elements(result)
    if name in _BY_RESULT:
        return written
    if name in _BY_INDICES:
        return sum(read[1:])
    if name in _SORTS:
        return of_sorting(sum(read))
    if name in _PRODUCTS:  # m·k·n, from the sizes m·k, k·n and m·n
        factors = [it.size for it in operands if isinstance(it, np.ndarray)]
        return max(math.isqrt(math.prod(factors[:2]) * max(written, 1)), sum(read))
    if name in _ALL_PAIRS:
        return read[0] * max(read[1], 1)
    if name in _CUBIC:
        return read[0] * int(min(np.shape(operands[0])[-2:]))
    return max(sum(read), written)


def of_indexing(array: np.ndarray[Any, Any], index: Any, selected: Any) -> int:
    """The masks and lists in the index, and the elements that they copy."""
    parts = index if isinstance(index, tuple) else (index,)
    return sum(map(elements, parts)) + (0 if _is_view(selected, (array,)) else size(selected))


def _is_view(result: Any, operands: tuple[Any, ...]) -> bool:
    if not isinstance(result, np.ndarray):
        return False
    owner = result if result.base is None else result.base
    return any(it is owner or getattr(it, "base", None) is owner for it in operands)
