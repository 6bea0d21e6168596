"""What all commands share: their common options, and how they print."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")]
Jobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Cores to use.  [default: all]")]
ClaimFiles = Annotated[list[str] | None, typer.Option(metavar="FILE|MODULE", help="Your own claims.")]
Tests = Annotated[
    list[str] | None, typer.Option(metavar="PATH", help="Hypothesis tests that pytest collects, as claims.")
]
Implementations = Annotated[
    list[str] | None, typer.Option(metavar="ROLE=TARGET", help="Check module:name or file.py:name in a role.")
]
Python = Annotated[
    str | None, typer.Option(metavar="PATH", help="Run the --impl targets in this interpreter.")
]
Programs = Annotated[
    list[str] | None,
    typer.Option(metavar="ROLE=COMMAND", help="Check a program, in any language, in a role."),
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show the evidence of every claim.")]
Reports = Annotated[list[str] | None, typer.Option(metavar="FILE", help="Write .json, .xml, .md or .html.")]
Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="The limit for one claim.")]


def cores(jobs: int | None) -> int:
    """The number asked for, or else all the cores that this process may use."""
    return jobs or (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1)


def print_json(answer: dict[str, Any]) -> None:
    print(json.dumps(answer, allow_nan=False))


def printable(text: str) -> str:
    """The text with control characters spelled out, so that they cannot drive a terminal or break XML."""
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)


def is_in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def without_commands(text: str) -> str:
    """GitHub's runner obeys a line that starts with `::`, or that holds `##[`. JSON keeps its meaning."""
    if not is_in_actions():
        return text
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1\\u003a", text).replace("##[", "#\\u0023[")


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns, never cut or wrapped, so that the output can be searched and copied."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@contextmanager
def progress(work: str) -> Iterator[Callable[[float | None, str], None]]:
    """Gives `show(share_done, detail)`, which draws on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda share_done, detail: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    label, state = (TextColumn(field, markup=False) for field in ("{task.description}", "{task.fields[at]}"))
    columns = label, BarColumn(), TimeElapsedColumn(), state
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(work, total=None, at="")
        yield lambda share_done, detail: bar.update(
            task, total=None if share_done is None else 1, completed=share_done, at=detail
        )
