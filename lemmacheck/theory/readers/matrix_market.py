"""Matrix Market files, by scipy's reader. docs/sources/languages.md gives the rules."""

import io
import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from lemmacheck.errors import InputError
from lemmacheck.files import read_text
from lemmacheck.theory.readers.notices import notice

BANNER = re.compile(r"\s*%%?MatrixMarket", re.IGNORECASE)  # Network Repository writes one %

_COMMENT = re.compile(r"^[ \t]*%.*", re.MULTILINE)
_INTEGER = r"[-+]?[0-9]++"
_REAL = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_VALUES = {"pattern": [], "real": [_REAL], "double": [_REAL], "complex": [_REAL, _REAL]}


def read_matrix(path: Path, max_side: int, max_entries: int) -> Any:
    """The entries that are not 0, as a `coo_array`."""
    from scipy.io import mminfo, mmread
    from scipy.sparse import coo_array

    text = read_text(path).replace("\x1a", "")
    if not (banner := BANNER.match(text)):
        raise InputError("expected the banner `%%MatrixMarket matrix …`", path, 1)
    text = "%%MatrixMarket" + _COMMENT.sub("", text[banner.end() :]) + "\n"
    skipped = banner[0].count("\n")
    try:
        rows, columns, entries, layout, field, symmetry = mminfo(io.BytesIO(text.encode()))
        if max(rows, columns) > max_side or entries > max_entries:
            size = f"{rows:,} by {columns:,} with {entries:,} entries"
            raise ValueError(f"the matrix is {size}; the limit is {max_side:,} a side and {max_entries:,}")
        if not (rows and columns) or (rows != columns and symmetry != "general"):
            raise ValueError(f"a {symmetry} matrix cannot be {rows} by {columns}")
        if layout == "array" and symmetry != "general":  # a triangle, which scipy would fill up with zeros
            entries = rows * (rows - 1 if symmetry == "skew-symmetric" else rows + 1) // 2
        if (listed := _count_entries(text, layout, field)) != entries:
            raise ValueError(f"the header calls for {entries} entries, but the file lists {listed}")
        matrix = coo_array(mmread(io.BytesIO(text.encode())))
    except (ValueError, OverflowError) as error:
        if place := re.match(r"Line (\d+): (.*)", str(error)):
            raise InputError(place[2], path, int(place[1]) + skipped) from None
        raise InputError(str(error), path) from None
    if not matrix.data.all():
        notice("entries that are 0 are left out", path)
    matrix.eliminate_zeros()
    return matrix


def _count_entries(text: str, layout: str, field: str) -> int:
    """Refuses a bad one: scipy passes over the rest of a line, and would read 0.5 as the integer 0."""
    place = [_INTEGER, _INTEGER] if layout == "coordinate" else []
    entry = re.compile(r"\s+".join(place + _VALUES.get(field, [_INTEGER])))
    lines = ((number, line.strip()) for number, line in enumerate(io.StringIO(text), 1) if line.strip())
    count = 0
    for number, line in islice(lines, 2, None):  # below the banner and the size
        if not entry.fullmatch(line):
            raise ValueError(f"Line {number}: expected an entry of a {field} matrix, found {line[:40]!r}")
        count += 1
    return count


def edges_of(matrix: Any, path: Path) -> list[tuple[int, int]]:
    """The undirected edges of a square matrix, each once."""
    pattern = matrix.astype(bool).tocsr()
    if (pattern != pattern.T).nnz:
        notice("the matrix is not symmetric; each entry is read as an undirected edge", path)
    low, high = np.minimum(matrix.row, matrix.col), np.maximum(matrix.row, matrix.col)
    return list(dict.fromkeys(zip(low.tolist(), high.tolist(), strict=True)))
