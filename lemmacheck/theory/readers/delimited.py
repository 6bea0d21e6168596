"""Rows of cells, from text that is separated by tabs, semicolons, bars, commas or spaces."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lemmacheck.errors import InputError

MAX_CONCEPTS = 1 << 22
MAX_LINES = 1 << 24
MAX_LINE_LENGTH = 1 << 22
MAX_TITLE_LINES = 20
MARKS = ("#", "%")

# "#7,0,1" may be a row, so only the reader of the format can tell. With a space it is always a comment.
COMMENT = re.compile(r"^[ \t]*[#%]+(?:[ \t].*)?$", re.MULTILINE)
_NO_CONTENT = re.compile(r"^\"?sep=.\"?$|\x1a", re.MULTILINE)
_UNMARKED = re.compile(r"^[ \t]*+[^\s#%].*", re.MULTILINE)
_MARKED = re.compile(r"^[ \t]*+[#%].*[,;|\t].*", re.MULTILINE)
_NOT_A_SEPARATOR = re.compile(r'"[^"]*"|\{.*|(?<=[;|,])\s+|\s+(?=[;|,])')


class CsvRow(NamedTuple):
    line: int
    cells: list[str]


def read_rows(text: str, path: Path) -> Iterator[CsvRow]:
    """The rows that hold something, without comments, space around cells, or empty cells at their end."""
    if text.count("\n") > MAX_LINES:
        raise InputError(f"has more than the limit of {MAX_LINES:,} lines", path)
    if "\0" in text:
        raise InputError("is not a text file", path)
    text = COMMENT.sub("", _NO_CONTENT.sub("", text))
    separator = _separator(text)
    if separator == " ":
        text = text.replace("\t", " ")
    reader = csv.reader(_lines(text, path), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for raw in reader:
            cells = list(map(str.strip, raw))
            if reader.line_num > line and any(_swallows_rows(cell, separator) for cell in raw):
                raise csv.Error("a cell runs on over other rows")
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield CsvRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{error}; is a quotation mark left open?", path, line) from None


def _swallows_rows(cell: str, separator: str) -> bool:
    """A spreadsheet may break a name over lines, but then its first line is not a row of cells."""
    first, broken, _ = cell.partition("\n")
    return bool(broken) and separator in first


def _lines(text: str, path: Path) -> Iterator[str]:
    for number, line in enumerate(re.finditer(".*\n?", text), 1):
        if line.end() - line.start() > MAX_LINE_LENGTH:
            raise InputError(f"the line is longer than the limit of {MAX_LINE_LENGTH:,}", path, number)
        yield line[0]


def _separator(text: str) -> str:
    """The mark that most of the first lines hold. A comma comes last, as it may be a decimal point."""
    lines = list(islice(_UNMARKED.finditer(text), 50))
    if len(lines) < 2:  # every row's name may begin with a mark
        lines += islice(_MARKED.finditer(text), 50)
    starts = (re.sub(" +", " ", line[0][:1000]).strip() for line in lines)
    sample = [_NOT_A_SEPARATOR.sub("", start) for start in starts]
    lines_with = {mark: sum(mark in line for line in sample) for mark in "\t;|,"}
    likeliest = max(lines_with, key=lines_with.__getitem__)
    return likeliest if 2 * lines_with[likeliest] >= len(sample) else " "
