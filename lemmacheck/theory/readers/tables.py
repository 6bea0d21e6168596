"""A concept class as a table of labels, with optional titles, header, row names and columns of notes.

Nothing marks these parts, so they are inferred from the cells. The first rows decide where the titles end.
Every cell below is then parsed to a `Cell`, and a column that holds other text is either skipped as names or
notes, or refused. A header that is just `0,1` cannot be told from a concept.

docs/sources/dimension.md gives the grammar.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from lemmacheck.errors import InputError
from lemmacheck.files import read_text
from lemmacheck.impl.bits import Points
from lemmacheck.theory.readers.cells import (
    Cell,
    are_consecutive,
    are_names,
    is_label,
    is_missing,
    is_number,
    is_word_label,
    parse_cell,
)
from lemmacheck.theory.readers.delimited import (
    COMMENT,
    MARKS,
    MAX_CONCEPTS,
    MAX_TITLE_LINES,
    CsvRow,
    read_rows,
)
from lemmacheck.theory.readers.edge_lists import end_columns
from lemmacheck.theory.readers.notices import notice

_NOTE_HEADING = re.compile(
    r"#|(name|id|index|row|concept|hypothesis|note|comment|remark|description)s?", re.IGNORECASE
)


@dataclass(frozen=True)
class _Body:
    """The rows below the titles. Their text is not kept, but read again where it matters."""

    text: str
    path: Path
    titles: int

    def rows(self) -> Iterator[CsvRow]:
        return islice(_rows(self.text, self.path), self.titles, None)

    def column(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows()]

    def error(self, row: int, column: int, cause: str) -> InputError:
        line, cells = next(islice(self.rows(), row, None))
        found = f"holds {cells[column][:30]!r}" if cells[column] else "is empty"
        return InputError(f"column {column + 1} {found}; {cause}", self.path, line)


def read_table(path: Path) -> tuple[Points, Sequence[str]]:
    """The matrix of 0 and 1, and the headings of its columns if all have one."""
    text = read_text(path)
    rows = _rows(text, path)
    head = list(islice(rows, MAX_TITLE_LINES + 2))
    titles = _title_rows(head, path)
    body, first = _Body(text, path, len(titles)), head[len(titles)]
    width, margin = len(first.cells), next(i for i, cell in enumerate(first.cells) if cell)
    for title in titles[:-1]:
        if sum(map(bool, title.cells)) >= max(width - margin, 3):
            raise InputError("a second row of names: only one may head the table", path, title.line)
    parsed, leading = _parse_cells(chain(head[len(titles) :], rows), first, margin, path)

    header = titles[-1].cells if titles else []
    corner = header[margin] if len(header) == width else None
    named = margin + 1 < width and _are_row_names(leading, corner)
    if named and len(header) == width - 1:  # R leaves out the heading of the row names
        header = ["", *header]
    has_header = len(header) == width
    headings = header if has_header else [""] * width
    unlabelled = (parsed == Cell.OTHER).all(axis=0)
    if (ends := end_columns(headings)) and unlabelled[list(ends)].any():
        raise InputError("looks like a list of edges, not a 0/1 table: name it .edges", path, titles[-1].line)

    note_columns = _find_note_columns(body, first, headings, parsed, {margin: leading} if named else {})
    points = [column for column in range(width) if column not in note_columns] or [margin]
    matrix = _label_matrix(parsed[:, points], points, body)

    filled = {column: cells for column, cells in note_columns.items() if any(cells)}
    _notice_what_was_skipped(body, titles, has_header, filled, margin)
    shown = [headings[column] for column in points]
    return matrix, shown if all(shown) else ()


def _rows(text: str, path: Path) -> Iterator[CsvRow]:
    return (row for row in read_rows(text, path) if not _is_comment(row.cells))


def _is_comment(cells: list[str]) -> bool:
    """A line such as `#7,0,1` is a row, and `#,a,b` a header."""
    if not cells[0].startswith(MARKS):
        return False
    rest = cells[1:]
    if rest and (cells[0] in MARKS or all(map(is_missing, rest))):
        return False
    return not any(is_label(cell) or is_number(cell) for cell in rest)


def _title_rows(head: list[CsvRow], path: Path) -> list[CsvRow]:
    """The rows above the first concept. The last row at hand shows which columns hold labels."""
    reference_row = next((row.cells for row in reversed(head) if any(map(is_label, row.cells))), None)
    for count, row in enumerate(head[: MAX_TITLE_LINES + 1]):
        if reference_row and not _is_title(row.cells, reference_row):
            return head[:count]
    found = f", only cells such as {head[-1].cells[-1][:30]!r}" if head else ""
    raise InputError(f"has no row of 0 and 1{found}", path, head[-1].line if head else None)


def _is_title(cells: list[str], reference_row: list[str]) -> bool:
    """Whether a row is a title or header, judged by its cells above the labels of the reference row."""
    corner, *rest = cells
    if corner.startswith(MARKS) and len(cells) != len(reference_row):
        return True
    heads_names = not corner or _NOTE_HEADING.fullmatch(corner)
    if rest and are_consecutive(rest) and not is_label(corner) and (heads_names or not is_label(rest[-1])):
        return True
    if len(cells) > 2 and are_consecutive(cells):
        return True
    judged = [
        _as_heading(cell, below) for cell, below in zip(cells, reference_row, strict=False) if is_label(below)
    ]
    if len(cells) != len(reference_row) and not any(map(is_label, judged)):
        return not all(map(is_missing, cells))
    return are_names(judged)


def _as_heading(cell: str, below: str) -> str:
    """The cell, disguised if it is a word such as `y` above labels of another kind, where it is a name."""
    return f"column {cell}" if is_word_label(cell) and not is_word_label(below) else cell


def _parse_cells(rows: Iterator[CsvRow], first: CsvRow, margin: int, path: Path) -> tuple[Points, list[str]]:
    """A `Cell` for each cell, and the text of the first column that is not a blank margin."""
    width, parsed, leading = len(first.cells), bytearray(), list[str]()
    for line, cells in rows:
        if len(cells) != width:
            hint = "; a comment needs a space after its mark" if cells[0].startswith(MARKS) else ""
            cause = f"a row of length {len(cells)}, but line {first.line} has {width}{hint}"
            raise InputError(cause, path, line)
        if len(leading) == MAX_CONCEPTS:
            raise InputError(f"past the limit of {MAX_CONCEPTS:,} concepts", path, line)
        parsed.extend(map(parse_cell, cells))
        leading.append(cells[margin])
    return np.frombuffer(parsed, np.uint8).reshape(-1, width), leading


def _are_row_names(cells: list[str], heading: str | None) -> bool:
    """Whether the first column holds row names. `heading` is None if there is no header above it."""
    if heading is not None:
        says_so = bool(_NOTE_HEADING.fullmatch(heading))
        # Only the header tells one or two numbered rows from labels.
        if are_consecutive(cells) and (says_so or not heading or cells[-1] == "2"):
            return True
        if says_so and not all(map(is_label, cells)):
            return True
        if (says_so or not heading) and len(set(cells)) == len(cells) and any(map(is_word_label, cells)):
            return True
    return are_names(cells)


def _find_note_columns(
    body: _Body, first: CsvRow, headings: list[str], parsed: Points, known: dict[int, list[str]]
) -> dict[int, list[str]]:
    """The cells of each column of names or notes, with the `known`. Refuses one that could be a point."""
    note_columns = dict(known)
    for column in np.flatnonzero((parsed == Cell.OTHER).any(axis=0)).tolist():
        if column not in note_columns and _may_hold_notes(headings[column], first.cells[column]):
            cells = body.column(column)
            if not _holds_notes(headings[column], cells):
                break  # the table is refused below
            note_columns[column] = cells
    for column, cells in note_columns.items():
        if _could_be_a_point(cells) and not _NOTE_HEADING.fullmatch(headings[column]):
            raise body.error(0, column, "it could be a point. Write 0 and 1, or head it `name` or `note`")
    return note_columns


def _may_hold_notes(heading: str, first_cell: str) -> bool:
    return first_cell[:1].isalpha() if heading else not first_cell


def _holds_notes(heading: str, cells: list[str]) -> bool:
    """Whether a column is a blank margin, or words under a heading."""
    if not heading:
        return not any(cells)
    if _NOTE_HEADING.fullmatch(heading):
        return True
    labels = [cell for cell in cells if is_label(cell)]
    return are_names(cells) and all(map(is_word_label, labels))


def _could_be_a_point(cells: list[str]) -> bool:
    """Values that repeat, of which there are two, or which are numbers."""
    values = {cell.lower() for cell in cells if not is_missing(cell)}
    if len(set(cells)) == len(cells):
        return False
    if len(values) == 1:
        return any(map(is_missing, cells))
    return len(values) == 2 or (len(values) > 2 and all(map(is_number, values)))


def _label_matrix(parsed: Points, points: list[int], body: _Body) -> Points:
    """Refuses the first cell that is no label, and a column with three values."""
    if (strays := parsed == Cell.OTHER).any():
        row, point = divmod(int(strays.argmax()), len(points))
        raise body.error(row, points[point], "expected 0 or 1, ±1, yes or no, or true or false")
    if (minus := parsed == Cell.MINUS_ONE).any():
        minus &= np.isin(parsed, [Cell.ZERO, Cell.NO]).any(axis=0)
        if minus.any():
            row, point = divmod(int(minus.argmax()), len(points))
            raise body.error(row, points[point], "it also holds 0, and a point has just two labels")
    return parsed & np.uint8(1)


def _notice_what_was_skipped(
    body: _Body, titles: list[CsvRow], has_header: bool, note_columns: dict[int, list[str]], margin: int
) -> None:
    """Gives a notice for each skipped row and column, except a header or row names in plain words."""
    for title in titles:
        if title is not titles[-1] or not has_header:
            notice("read as a title, not as a concept", body.path, title.line)
        elif not _are_clearly_names([cell for cell in title.cells if cell]):
            notice("read as the header, not as a concept", body.path, title.line)
    for column, cells in note_columns.items():
        if column != margin or not _are_clearly_names(cells):
            notice(f"column {column + 1} is read as names or notes, not as a point", body.path)
    for comment in COMMENT.finditer(body.text):
        _, *rest = re.split(r"[,;|\t]", comment[0])
        if rest and all(is_label(cell.strip()) for cell in rest):
            line = body.text.count("\n", 0, comment.start()) + 1
            notice("read as a comment, not as a concept, as is every such line", body.path, line)
            break


def _are_clearly_names(cells: list[str]) -> bool:
    distinct = len(set(cells)) == len(cells)
    return distinct and not any(is_number(cell) or is_missing(cell) or is_label(cell) for cell in cells)
