"""DIMACS formulas (`p cnf`), and graphs as DIMACS and PACE write them.

docs/sources/languages.md gives the rules.
"""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from lemmacheck.errors import InputError
from lemmacheck.files import format_of, read_text
from lemmacheck.impl.language import Instance
from lemmacheck.impl.verifier.colouring import Graph, colouring_instance
from lemmacheck.impl.verifier.sat import Formula, sat_instance
from lemmacheck.impl.wires import width_for
from lemmacheck.theory.readers.matrix_market import edges_of, read_matrix
from lemmacheck.theory.readers.notices import notice

MAX_BYTES = 64 << 20
MAX_VARIABLES = 100_000
MAX_CLAUSES = 1_000_000
MAX_LITERALS = 2_000_000
MAX_VERTICES = 10_000
MAX_EDGES = 800_000
MAX_COLOURS = 1024
MAX_COMPARISONS = 400_000  # edges times the bits of a colour: each costs the oracle a few gates and clauses
MAX_TITLE_LINES = 100
GRAPH_FORMATS = (".col", ".gr", ".mtx")

_PACE_KINDS = ("tw", "td", "ds", "vc", "cep", "tww")
_GRAPH_KINDS = ("edge", "edges", "col", "sp", *_PACE_KINDS)
_LINE = re.compile(r"^[^\S\n]*([^\scC#].*)", re.MULTILINE)
_REMARK = re.compile(r"\s(?:#|[cC]\s)")
_DATA = re.compile(r"p\s|(?:[aeh]\s|x)?[-+\s]*[0-9][-+0-9\s]*$", re.IGNORECASE)
_WORD = re.compile(r"\S+")
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_NOT_CNF = {
    "x": "XOR lines are not supported: expand them into clauses",
    "a": "quantifier lines (QDIMACS) are not supported",
    "e": "quantifier lines (QDIMACS) are not supported",
    "h": "hard clauses belong to weighted CNF (wcnf), which is not supported",
}


class _Line(NamedTuple):
    path: Path
    number: int
    text: str

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.path, self.number)

    def integer(self, word: str) -> int:
        if not _INTEGER.fullmatch(word):
            raise self.error(f"expected a whole number of at most 18 digits, found {word[:30]!r}")
        return int(word)

    def declared(self, word: str, things: str, limit: int) -> int:
        if not 0 <= (count := self.integer(word)) <= limit:
            raise self.error(f"the header declares {count} {things}; the limit is 0 to {limit:,}")
        return count


def _lines(path: Path) -> Iterator[_Line]:
    """The lines that say something. The end-of-file mark of DOS says nothing."""
    text = read_text(path, MAX_BYTES).replace("\x1a", "")
    number, position = 1, 0
    for match in _LINE.finditer(text):
        number, position = number + text.count("\n", position, match.start()), match.start()
        yield _Line(path, number, _REMARK.split(match[1], maxsplit=1)[0])


def _split_at_header(path: Path, form: str, *kinds: str) -> tuple[_Line, str, str, Iterator[_Line]]:
    """The header, its two counts, and the lines below it. Text above the header is a title."""
    lines = _lines(path)
    for line in islice(lines, MAX_TITLE_LINES):
        match line.text.lower().split(maxsplit=4):
            case ["p", kind, first, second] if kind in kinds:
                return line, first, second, _without_repeats(line, lines)
            case ["p", "wcnf", *_] | ["h", _, *_] if _DATA.match(line.text):
                raise line.error("weighted CNF (wcnf) is not supported")
        if _DATA.match(line.text):
            raise line.error(f"expected the header `{form}`, found {line.text[:40]!r}")
    raise InputError(f"has no header `{form}`", path)


def _without_repeats(header: _Line, lines: Iterator[_Line]) -> Iterator[_Line]:
    for line in lines:
        if line.text[0] not in "pP":
            yield line
        elif line.text.lower().split() != header.text.lower().split():
            raise line.error(f"a second header, unlike that of line {header.number}: {line.text[:40]!r}")


def _up_to_percent(lines: Iterator[_Line]) -> Iterator[_Line]:
    """SATLIB ends its formulas with a `%` and a 0."""
    for line in lines:
        if line.text[0] == "%":
            if late := next(
                (rest for rest in lines if _DATA.match(rest.text) and rest.text.strip() != "0"), None
            ):
                notice(
                    f"not read, since the % of line {line.number} ends the formula", late.path, late.number
                )
            return
        yield line


def read_formula(path: Path) -> Formula:
    header, first, second, lines = _split_at_header(path, "p cnf VARIABLES CLAUSES", "cnf")
    variables = header.declared(first, "variables", MAX_VARIABLES)
    declared = header.declared(second, "clauses", MAX_CLAUSES)
    clauses: list[list[int]] = []
    clause: list[int] = []
    literals = 0
    for line in _up_to_percent(lines):
        if cause := _NOT_CNF.get(line.text[0].lower()):
            raise line.error(cause)
        for word in _WORD.finditer(line.text):
            literal = line.integer(word[0])
            if abs(literal) > variables:
                raise line.error(f"variable {abs(literal)} is above the {variables} that the header declares")
            if literal:
                clause.append(literal)
                literals += 1
            else:
                clauses.append(clause)
                clause = []
            if literals > MAX_LITERALS or len(clauses) > MAX_CLAUSES + 1:
                raise line.error(f"past the limit of {MAX_LITERALS:,} literals in {MAX_CLAUSES:,} clauses")
    closed = len(clauses)
    if clause:
        clauses.append(clause)
    elif clauses[declared:] == [[]]:
        clauses.pop()
    if len(clauses) != declared:
        rest = " and leaves one more open" if clause else ""
        raise header.error(
            f"the header declares {declared} clauses, but the file closes {closed} with a 0{rest}"
        )
    return Formula(variables, clauses)


def read_graph(path: Path) -> Graph:
    """A graph that is to be coloured."""
    if format_of(path) == ".mtx":
        matrix = read_matrix(path, MAX_VERTICES, 2 * MAX_EDGES)
        if matrix.shape[0] != matrix.shape[1]:
            raise InputError("is no graph, since the matrix is not square", path)
        graph = Graph(matrix.shape[0], edges_of(matrix, path))
        if len(graph.edges) > MAX_EDGES:
            raise InputError(f"past the limit of {MAX_EDGES:,} edges", path)
    else:
        graph = read_dimacs_graph(path, MAX_VERTICES, MAX_EDGES)
    if loop := next((low + 1 for low, high in graph.edges if low == high), None):
        notice(f"vertex {loop} has a loop, so no colouring is proper", path)
    return graph


def read_dimacs_graph(path: Path, max_vertices: int, max_edges: int) -> Graph:
    header, first, second, lines = _split_at_header(path, "p edge VERTICES EDGES", *_GRAPH_KINDS)
    vertices = header.declared(first, "vertices", max_vertices)
    declared = header.declared(second, "edges", max_edges)
    kind = header.text.lower().split()[1]
    listed: list[tuple[int, int]] = []
    for seen, line in enumerate(line for line in lines if line.text[0] != "%"):
        if seen == max_edges + vertices:
            raise line.error(f"past the limit of {max_edges:,} edges")
        match line.text.lower().split(maxsplit=4):
            case ["n", _, _] | [
                "0"
            ]:  # a vertex's weight, which has no bearing on colourings; SATLIB's trailer
                continue
            case ["e", one, other] | [one, other] if one != "e":
                low, high = sorted([line.integer(one), line.integer(other)])
            case ["a", one, other, _] if kind == "sp":  # an arc and its length
                low, high = sorted([line.integer(one), line.integer(other)])
            case _:
                form = "VERTEX VERTEX" if kind in _PACE_KINDS else "e VERTEX VERTEX"
                raise line.error(f"expected an edge `{form}`, found {line.text[:40]!r}")
        if low < 1 or high > vertices:
            raise line.error(f"vertex {low if low < 1 else high} is outside the header's 1 to {vertices}")
        listed.append((low - 1, high - 1))
    edges = list(dict.fromkeys(listed))
    counts = {len(listed), len(edges)}
    if kind not in _PACE_KINDS:  # some published files list each edge once, but count it in both directions
        counts.add(2 * len(edges))
    if declared not in counts:
        raise header.error(f"the header declares {declared} edges, but the file lists {len(listed)}")
    return Graph(vertices, edges)


def read_instance(path: Path, colours: int | None) -> Instance:
    """A formula, or with `colours` a graph, as an instance of its language."""
    if colours is None:
        if format_of(path) in GRAPH_FORMATS:
            raise InputError("is a graph: give the number of colours with --colours K", path)
        return sat_instance(read_formula(path))
    if format_of(path) == ".cnf":
        raise InputError("is a formula, and --colours applies only to a graph", path)
    if not 1 <= colours <= MAX_COLOURS:
        raise InputError(f"--colours is {colours}; the limit is 1 to {MAX_COLOURS:,}")
    graph, width = read_graph(path), width_for(colours)
    if len(graph.edges) * width > MAX_COMPARISONS:
        work = f"{len(graph.edges):,} edges times {width} bits a colour"
        raise InputError(f"{work} is past the limit of {MAX_COMPARISONS:,}", path)
    return colouring_instance(graph, colours)
