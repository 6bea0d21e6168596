"""Large matrices of bits as JSON text. A learner sends little else, and `json` is slow on them."""

import re
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Matrix: TypeAlias = NDArray[np.uint8]

LEAST_BITS = 1024
_PARAMS = re.compile(rb'"params" ?: ?\[(?=\[\[[01])')


def is_large_matrix(value: Any) -> bool:
    is_matrix = type(value) is np.ndarray and value.dtype == np.uint8 and value.ndim == 2
    return bool(is_matrix and value.size >= LEAST_BITS and value.max() <= 1)


def _row_of_zeros(width: int) -> Matrix:
    return np.frombuffer(b"[" + b"0," * (width - 1) + b"0],", np.uint8)


def to_json(matrix: Matrix) -> str:
    text = np.tile(_row_of_zeros(matrix.shape[1]), (len(matrix), 1))
    text[:, 1:-1:2] += matrix
    return f"[{text.tobytes()[:-1].decode()}]"


def take_from_line(line: bytes | bytearray) -> tuple[Matrix, bytes | bytearray] | None:
    """If the line has params that are one matrix of bits: that, and the line with its params empty."""
    if not (found := _PARAMS.search(line)) or (end := line.rfind(b"]]]")) < found.end():
        return None
    rows = line[found.end() + 1 : end + 1].translate(None, b" ") + b","
    width = rows.find(b"]") // 2
    if len(rows) % (2 * width + 2):
        return None
    # Where the text is as it should be, this leaves the bits, and zeros between them.
    differences = np.frombuffer(rows, np.uint8).reshape(-1, 2 * width + 2) ^ _row_of_zeros(width)
    matrix = np.ascontiguousarray(differences[:, 1:-1:2])
    if matrix.max() > 1 or np.count_nonzero(matrix) != np.count_nonzero(differences):
        return None
    return matrix, line[: found.end()] + line[end + 2 :]
