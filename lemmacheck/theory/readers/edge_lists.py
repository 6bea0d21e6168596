"""A graph as a list of edges, between numbers or names.

The first rows decide how many lines are titles, whether the vertices are numbers, and which two columns hold
the ends. A row is "marked" if it begins with # or % and no space, as both a comment and a hashtag do. Marked
rows are put aside until the other names show which they are. Last, a first line that could be a header or two
counts, and a file that looks like a matrix, are refused.

docs/sources/dimension.md gives the grammar.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from lemmacheck.errors import InputError
from lemmacheck.theory.readers.cells import are_consecutive
from lemmacheck.theory.readers.delimited import MARKS, MAX_CONCEPTS, MAX_TITLE_LINES, CsvRow, read_rows
from lemmacheck.theory.readers.notices import notice

MAX_FIELDS = 4  # without a header: two vertices, a weight and a time

_ADVICE = "Put `# ` before it if it is no edge, or else the header `source target` above it"
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_WEIGHT_OR_TIME = re.compile(r"[-+]?(\.?[0-9].*|inf|nan)", re.IGNORECASE)
_SOURCE = re.compile(r"[#%]?(source|src|from|(node|vertex|id)_?1)[\w ]*", re.IGNORECASE)
_TARGET = re.compile(r"(target|dst|dest|to|(node|vertex|id)_?2)[\w ]*", re.IGNORECASE)
_NO_VERTEX = re.compile(r"#?|id|index|edge(_?id)?|no\.?|weight|time", re.IGNORECASE)
_ATTRIBUTES = re.compile(r"(?<=[ \t,;|])\{.*\}[ \t]*$", re.MULTILINE)
_REMARK = re.compile(r"(?<=\S)[ \t]++#[ \t][^\n\",;|]*$", re.MULTILINE)
_TUPLE = re.compile(r"\((?:[^()\n]|\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+\))*+\)")
# Inside a tuple these separate nothing, so they hide among Unicode's noncharacters until the line is split.
_HIDE = str.maketrans(" \t,;|{", "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5")
_UNHIDE = {hidden: shown for shown, hidden in _HIDE.items()}


def end_columns(headings: Sequence[str]) -> tuple[int, int] | None:
    """The columns that a header such as `source,target` gives to the two ends of an edge."""
    source, target = (
        next((column for column, heading in enumerate(headings) if pattern.fullmatch(heading)), None)
        for pattern in (_SOURCE, _TARGET)
    )
    return None if source is None or target is None else (source, target)


@dataclass
class _EdgeList:
    """The edges read so far. `ends` has two vertex numbers for each."""

    path: Path
    first: CsvRow
    columns: tuple[int, int]
    numbered: bool
    has_header: bool
    vertices: dict[int | str, int] = field(default_factory=dict)
    spellings: dict[str, int] = field(default_factory=dict)
    ends: "array[int]" = field(default_factory=lambda: array("i"))

    def add(self, row: CsvRow) -> None:
        line, cells = row
        fields = len(self.first.cells)
        if (
            len(cells) != fields
            or fields <= max(self.columns)
            or (fields > MAX_FIELDS and not self.has_header)
        ):
            expected = (
                f" in {fields} fields, as in line {self.first.line}" if 2 < fields != len(cells) else ""
            )
            found = " ".join(cells).translate(_UNHIDE)[:40]
            raise InputError(f"expected two vertices{expected}, found {found!r}", self.path, line)
        for column in self.columns:
            if (name := cells[column]) not in self.spellings:
                self._add_vertex(name, line)
            self.ends.append(self.spellings[name])
        if fields > 2 and not (self.numbered or self.has_header):
            for cell in cells[2:]:
                if not _WEIGHT_OR_TIME.fullmatch(cell):
                    cause = f"{cell[:30]!r} is no weight or time, and could belong to a vertex"
                    raise InputError(f"{cause}: separate by commas, under `source,target,…`", self.path, line)

    def _add_vertex(self, name: str, line: int) -> None:
        if not name or "\n" in name:
            raise InputError(f"expected two vertices, but one is {name[:30]!r}", self.path, line)
        if self.numbered and not _INTEGER.fullmatch(name):
            raise InputError(f"vertex {name[:30]!r} is no whole number, unlike the first", self.path, line)
        if len(self.spellings) == MAX_CONCEPTS:
            raise InputError(f"past the limit of {MAX_CONCEPTS:,} vertices", self.path, line)
        vertex = int(name) if self.numbered else name.translate(_UNHIDE)
        self.spellings[name] = self.vertices.setdefault(vertex, len(self.vertices))


def read_edge_list(text: str, path: Path) -> tuple[list[int | str], Sequence[int]]:
    """The names of the vertices, and both ends of each edge as places among those."""
    text = _TUPLE.sub(lambda name: name[0].translate(_HIDE), _REMARK.sub("", text))
    text = _ATTRIBUTES.sub("{}", text)
    marked: list[CsvRow] = []
    rows = _unmarked_rows(text, path, marked)
    head = list(islice(rows, 2 * MAX_TITLE_LINES))
    if not head:  # every name may begin with a mark
        head, marked = (
            [row for row in marked if _both_are_marked(row)],
            [row for row in marked if not _both_are_marked(row)],
        )
    count, numbered = _count_titles(head, path)
    titles, first_rows = head[:count], head[count:]
    if not first_rows:
        raise InputError("has no vertex; a line that starts with # or % is a comment", path)
    edges = _start_edge_list(titles, first_rows, numbered, path)
    for row in chain(first_rows, rows):
        edges.add(row)
    _resolve_marked_rows(marked, edges)
    for title in titles:
        if not numbered and not edges.spellings.keys().isdisjoint(title.cells[:2]):
            raise InputError("could be a heading or an edge, since it names a vertex", path, title.line)
    if not edges.has_header:
        _require_first_is_an_edge(edges)
    if len(edges.first.cells) > 2:
        _require_no_matrix(edges, text)
        notice("only the two vertices of a line are read, not its other fields", path, edges.first.line)
    for title in titles:
        notice("read as a heading, not as an edge", path, title.line)
    return list(edges.vertices), edges.ends


def _unmarked_rows(text: str, path: Path, marked: list[CsvRow]) -> Iterator[CsvRow]:
    """The rows without NetworkX's attributes. Those that are marked go to `marked` instead."""
    for row in read_rows(text, path):
        cells = row.cells[0].split() if len(row.cells) == 1 else row.cells
        if len(cells) > 2 and cells[2].startswith("{"):
            cells = cells[:2]
        if cells[0].startswith(MARKS) and cells[0] not in MARKS:
            marked.append(CsvRow(row.line, cells))
        else:
            yield row if cells is row.cells else CsvRow(row.line, cells)


def _both_are_marked(row: CsvRow) -> bool:
    return len(row.cells) > 1 and row.cells[1].startswith(MARKS)


def _resolve_marked_rows(marked: list[CsvRow], edges: _EdgeList) -> None:
    """A line such as `#a b` is an edge if other names begin so. Else it is a comment, or unclear."""
    edge_shaped = [
        row for row in marked if len(row.cells) == len(edges.first.cells) and not end_columns(row.cells)
    ]
    names_are_marked = any(name.startswith(MARKS) for name in edges.spellings)
    names_are_marked |= not edges.numbered and any(map(_both_are_marked, edge_shaped))
    for row in edge_shaped:
        if names_are_marked:
            edges.add(row)
        elif not edges.numbered and (row.cells[1] in edges.spellings or row.line > edges.first.line):
            cause = "could be a comment or an edge: put a space after the mark, or swap the two vertices"
            raise InputError(cause, edges.path, row.line)
    if edge_shaped:
        reading = "an edge, not as a comment" if names_are_marked else "a comment, not as an edge"
        notice(f"read as {reading}, as is every such line", edges.path, edge_shaped[0].line)


def _count_titles(head: list[CsvRow], path: Path) -> tuple[int, bool]:
    """How many of the first lines are no edges, and whether the vertices are numbers."""
    numbers = [sum(bool(_INTEGER.fullmatch(cell)) for cell in row.cells[:2]) for row in head]
    if 2 in numbers[: MAX_TITLE_LINES + 1]:
        start = numbers.index(2)
        if start == 0 or set(numbers[start:]) == {2}:
            pairs = [row.cells[:2] for row in head[:start] if len(row.cells) == len(head[start].cells)]
            words = [cell for cells in pairs for cell in cells if not _INTEGER.fullmatch(cell)]
            if len(set(words)) < len(words):  # a name that recurs is a vertex
                return 0, False
            for row, count in zip(head[:start], numbers, strict=False):
                if count and len(row.cells) <= len(head[start].cells):
                    raise InputError(f"could be a count or an edge. {_ADVICE}", path, row.line)
            return start, True
    for count, row in enumerate(head[:MAX_TITLE_LINES], 1):
        below = head[count:]
        if count > 1 and not below:
            break
        others = {cell for other in head if other is not row for cell in other.cells[:2]}
        if (end_columns(row.cells) or _heads_weights(row, below)) and others.isdisjoint(row.cells[:2]):
            return count, False
    return 0, False


def _heads_weights(row: CsvRow, below: list[CsvRow]) -> bool:
    """Such as `u v weight`, above numbers."""
    if len(row.cells) < 3 or not below or _WEIGHT_OR_TIME.fullmatch(row.cells[2]):
        return False
    return all(
        len(other.cells) == len(row.cells) and _WEIGHT_OR_TIME.fullmatch(other.cells[2]) for other in below
    )


def _start_edge_list(titles: list[CsvRow], first_rows: list[CsvRow], numbered: bool, path: Path) -> _EdgeList:
    """An empty list of edges, with the columns of the two ends taken from the header."""
    first, header = first_rows[0], titles[-1].cells if titles else []
    fields, named = len(first.cells), end_columns(header)
    if fields > 2:
        short = len(header) == fields - 1 and named and are_consecutive([row.cells[0] for row in first_rows])
        if short or (len(header) == fields and not named and _NO_VERTEX.fullmatch(header[0])):
            cause = (
                "the first column may number the edges: head all columns, two of them `source` and `target`"
            )
            raise InputError(cause, path, titles[-1].line)
    columns = named if named and len(header) == fields else (0, 1)
    if columns != (0, 1):
        numbered = len(first.cells) == fields and all(_INTEGER.fullmatch(first.cells[end]) for end in columns)
    return _EdgeList(path, first, columns, numbered, has_header=len(header) == fields or bool(named))


def _require_first_is_an_edge(edges: _EdgeList) -> None:
    """Refuses a first line that could be the counts of vertices and edges, or a header."""
    others, lines = edges.ends[2:], len(edges.ends) // 2 - 1
    if not lines:
        return
    if edges.numbered:
        names = list(map(int, edges.vertices))
        a, b = (names[end] for end in edges.ends[:2])
        readings = [(a, b), (b, a)] if lines > 2 else [(a, b)]
        for vertices, count in readings:
            if lines in (count, 2 * count):
                used = {names[end] for end in set(others)}
                if len(used) <= vertices and all(0 <= name <= vertices for name in used):
                    cause = f"could be an edge, or count {vertices} vertices and {count} edges. {_ADVICE}"
                    raise InputError(cause, edges.path, edges.first.line)
        return
    apart = edges.ends[0] not in others and edges.ends[1] not in others and edges.ends[0] != edges.ends[1]
    if apart and len(set(others)) < len(others) and not edges.first.cells[0].endswith(")"):
        cause = f"could be a header or an edge, since neither name recurs. {_ADVICE}"
        raise InputError(cause, edges.path, edges.first.line)


def _require_no_matrix(edges: _EdgeList, text: str) -> None:
    """Refuses a file whose further fields look like labels or neighbours, and not weights."""
    if edges.has_header and edges.vertices.keys() - {0, 1}:
        return
    if edges.vertices.keys() <= {-1, 0, 1}:
        raise InputError("looks like a 0/1 table, not a list of edges: name it .csv", edges.path)
    if len(edges.ends) == 2 * len(edges.vertices):
        rows = [row.cells for row in _unmarked_rows(text, edges.path, []) if row.line >= edges.first.line]
        pairs = {(vertex, other) for vertex, *others in rows for other in others}
        if all((other, vertex) in pairs for vertex, other in pairs):
            raise InputError(
                "looks like a list of each vertex's neighbours: write one edge a line", edges.path
            )
