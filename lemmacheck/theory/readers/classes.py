"""Concept classes, as a 0/1 table or as the closed neighbourhoods of a graph.

See docs/sources/dimension.md.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lemmacheck.errors import InputError
from lemmacheck.files import format_of, read_text
from lemmacheck.impl.dimension.classes import Matrix, closed_neighbourhoods
from lemmacheck.theory.readers.delimited import MAX_CONCEPTS, MAX_LINES
from lemmacheck.theory.readers.edge_lists import read_edge_list
from lemmacheck.theory.readers.matrix_market import BANNER, edges_of, read_matrix
from lemmacheck.theory.readers.tables import read_table

_PROBLEM_LINE = re.compile(r"^[ \t]*p[ \t]+[a-z]+[ \t]+[0-9]+[ \t]+[0-9]+", re.IGNORECASE | re.MULTILINE)
_HEAD_LENGTH = 1 << 16


@dataclass(frozen=True)
class ClassFile:
    matrix: Matrix
    points: Sequence[int | str]  # what the output calls each column: its number, or a vertex's name
    headings: Sequence[str] = ()
    is_graph: bool = False


def read_class(path: Path) -> ClassFile:
    match format_of(path):
        case ".csv" | ".tsv":
            matrix, headings = read_table(path)
            return ClassFile(matrix, range(matrix.shape[1]), headings)
        case ".edges" | ".edgelist" | ".txt":
            return _read_any_graph(path)
        case ".col" | ".gr":
            return _read_numbered_graph(path)
        case ".mtx":
            return _read_matrix_market(path)
    raise InputError(
        "a class is a 0/1 table (.csv, .tsv), an edge list (.edges, .txt) or a .col, .gr or .mtx graph", path
    )


def _read_any_graph(path: Path) -> ClassFile:
    """An edge list, unless the text names another format."""
    text = read_text(path)
    if BANNER.match(text):
        return _read_matrix_market(path)
    if _PROBLEM_LINE.search(text, 0, _HEAD_LENGTH):
        return _read_numbered_graph(path)
    return _graph(*read_edge_list(text, path), path)


def _read_numbered_graph(path: Path) -> ClassFile:
    from lemmacheck.theory.readers.dimacs import read_dimacs_graph

    graph = read_dimacs_graph(path, MAX_CONCEPTS, MAX_LINES)
    return _graph(range(1, graph.vertices + 1), graph.edges, path)


def _read_matrix_market(path: Path) -> ClassFile:
    matrix = read_matrix(path, MAX_CONCEPTS, MAX_LINES)
    rows, columns = matrix.shape
    if rows == columns:
        return _graph(range(1, rows + 1), edges_of(matrix, path), path)
    if not (rows and columns and (matrix.data == 1).all()):
        raise InputError("a matrix that is not square is a table, and must hold just 0 and 1", path)
    return ClassFile(matrix.astype(bool).astype("uint8").tocsr(), range(columns))


def _graph(
    names: Sequence[int | str], edges: Sequence[int] | Sequence[tuple[int, int]], path: Path
) -> ClassFile:
    if not names:
        raise InputError("has no vertex", path)
    return ClassFile(closed_neighbourhoods(len(names), edges), names, is_graph=True)
