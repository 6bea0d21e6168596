"""`lemmacheck dimension`: exact VC and Littlestone dimension, with witnesses."""

from __future__ import annotations

import math
import signal
import sys
import time
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lemmacheck.errors import InputError
from lemmacheck.terminal import AsJson, print_json, print_table, printable, progress

if TYPE_CHECKING:
    from lemmacheck.impl.dimension import Bounds
    from lemmacheck.impl.dimension.littlestone import MistakeTree
    from lemmacheck.theory.readers.classes import ClassFile

GRAPH_GRACE_SECONDS = 10
DEEPEST_TREE_SHOWN = 4


class Dimension(StrEnum):
    VC = "vc"
    LITTLESTONE = "littlestone"


TITLES = {Dimension.VC: "VC dimension", Dimension.LITTLESTONE: "Littlestone dimension"}


def dimension(
    file: Annotated[
        Path, typer.Argument(help="A 0/1 table (.csv) or a graph (.edges, .txt, .col, .gr, .mtx).")
    ],
    only: Annotated[
        Dimension | None, typer.Option(case_sensitive=False, help="Compute just this one.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop searching, and print the bounds reached.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Exact VC and Littlestone dimension of a class or a graph, with witnesses.

    A table has a row for each concept and a column for each point. The concepts of a graph are its closed
    neighbourhoods. Ctrl-C prints the bounds reached.
    """
    from lemmacheck.impl.dimension import littlestone_bounds, vc_bounds
    from lemmacheck.impl.dimension.classes import ConceptClass
    from lemmacheck.theory.readers.classes import read_class

    if timeout is not None and not timeout > 0:
        raise InputError(f"--timeout is {timeout}; it must be above 0")
    source = read_class(file)
    concepts = ConceptClass.of(source.matrix)
    searches: dict[Dimension, Iterator[Bounds[Any]]] = {}
    if only is not Dimension.LITTLESTONE:
        searches[Dimension.VC] = vc_bounds(concepts)
    if only is not Dimension.VC:
        searches[Dimension.LITTLESTONE] = littlestone_bounds(concepts)
    # Of a large graph one mostly wants the VC dimension, and the other can take far longer.
    grace = GRAPH_GRACE_SECONDS if source.is_graph and timeout is None else math.inf
    known, status = _search_by_turns(searches, timeout or math.inf, grace)
    if as_json:
        print_json(_as_json(source, len(concepts.rows), known))
    else:
        _print_answer(source, len(concepts.rows), known)
    if any(bounds.exact is None for bounds in known.values()):
        advice = "Stopped" if status else f"Stopped after {grace} s; --only littlestone searches to the end"
        print(f"{advice}. The bounds shown are certain.", file=sys.stderr)
        raise typer.Exit(status)


def _search_by_turns(
    searches: dict[Dimension, Iterator[Bounds[Any]]], seconds: float, grace: float
) -> tuple[dict[Dimension, Bounds[Any]], int]:
    """The bounds reached, and the exit status. The search ends `grace` seconds after the VC dimension's."""
    known = {name: next(search) for name, search in searches.items()}
    deadline, status = time.monotonic() + seconds, 3
    # A flag, since KeyboardInterrupt is lost or garbled when it strikes inside numba's compiler.
    interrupts: list[int] = []
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, frame: interrupts.append(number))
    with progress("Searching") as show:
        while unsettled := [name for name, bounds in known.items() if bounds.exact is None]:
            if interrupts or time.monotonic() > deadline:
                return known, 130 if interrupts else status
            if Dimension.VC in known.keys() - unsettled and time.monotonic() + grace < deadline:
                deadline, status = time.monotonic() + grace, 0
            state = ", ".join(f"{TITLES[name]} {_in_words(bounds)}" for name, bounds in known.items())
            show(min(known[name].searched for name in unsettled), state)
            known |= {name: next(searches[name]) for name in unsettled}
    return known, 0


def _in_words(bounds: Bounds[Any]) -> str:
    return f"at least {bounds.lower}, at most {bounds.upper}" if bounds.exact is None else str(bounds.exact)


def _as_json(source: ClassFile, distinct: int, known: dict[Dimension, Bounds[Any]]) -> dict[str, Any]:
    concepts, points = source.matrix.shape
    vc, littlestone = known.get(Dimension.VC), known.get(Dimension.LITTLESTONE)
    return {
        "concepts": concepts,
        "distinct_concepts": distinct,
        "points": points,
        "vc": vc and vc.exact,
        "littlestone": littlestone and littlestone.exact,
        "bounds": {name: [bounds.lower, bounds.upper] for name, bounds in known.items()},
        "shattered": vc and sorted(source.points[column] for column in vc.witness),
        "tree": littlestone and _tree_as_json(littlestone.witness, source),
    }


def _tree_as_json(tree: MistakeTree, source: ClassFile) -> Any:
    if isinstance(tree, int):
        return source.points[tree] if source.is_graph else tree
    column, if_zero, if_one = tree
    return [source.points[column], _tree_as_json(if_zero, source), _tree_as_json(if_one, source)]


def _print_answer(source: ClassFile, distinct: int, known: dict[Dimension, Bounds[Any]]) -> None:
    concepts, points = source.matrix.shape
    rows = [("Concepts", f"{concepts:,} ({distinct:,} distinct) on {points:,} points")]
    rows += [(TITLES[name], _in_words(bounds)) for name, bounds in known.items()]
    if vc := known.get(Dimension.VC):
        columns = sorted(vc.witness, key=source.points.__getitem__)
        names = ", ".join(_point_name(column, source) for column in columns)
        rows.append(("Shattered set", names or "empty"))
    littlestone = known.get(Dimension.LITTLESTONE)
    shown = littlestone is not None and littlestone.lower <= DEEPEST_TREE_SHOWN
    if littlestone:
        paths = "one path a line:" if shown else f"{1 << littlestone.lower:,} paths, in --json"
        rows.append(("Shattered tree", paths))
    print_table(rows)
    if littlestone and shown:
        for path in _paths(littlestone.witness, source):
            print(" ", printable(path))


def _point_name(column: int, source: ClassFile) -> str:
    if source.is_graph:
        return f"vertex {source.points[column]}"
    return source.headings[column] if source.headings else f"column {column}"


def _paths(tree: MistakeTree, source: ClassFile) -> list[str]:
    if isinstance(tree, int):
        return [f"→ around vertex {source.points[tree]}" if source.is_graph else f"→ concept {tree}"]
    column, *subtrees = tree
    return [
        f"{_point_name(column, source)} = {label}  {path}"
        for label, subtree in enumerate(subtrees)
        for path in _paths(subtree, source)
    ]
