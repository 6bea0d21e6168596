"""Boolean functions: IWLS truth tables, espresso PLAs and trees. docs/sources/learn.md gives the rules."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lemmacheck.errors import InputError
from lemmacheck.files import format_of, read_text
from lemmacheck.impl.bits import Bits, Function, Points, from_text
from lemmacheck.impl.targets import Cover, Table, Tree, ask
from lemmacheck.importing import import_target
from lemmacheck.theory.readers.notices import notice
from lemmacheck.theory.readers.pla import MAX_INPUTS, read_pla, require_output

FORMATS = (".truth", ".pla", ".json")
MAX_TREE_BYTES = 32 << 20
MAX_TREE_DEPTH = 5000

_LINE = re.compile(r"^[^\S\n]*([^\s#][^#\n]*)", re.MULTILINE)
_EMPTY_CELL = re.compile(r'[01][ "]*+[,;][ "]*+[,;][\s,;"]*+[01]')
_SEPARATORS = str.maketrans(',;_"', "    ")


def read_function(path: Path, output: int = 0) -> Tree | Table | Cover:
    """One output of the function in a file, whose suffix gives the format."""
    match format_of(path):
        case ".truth":
            return _read_truth(path, output)
        case ".pla":
            return read_pla(path, output)
        case ".json":
            require_output(output, 1, path)
            return _read_tree(path)
    raise InputError(f"a function is a {', '.join(FORMATS[:-1])} or {FORMATS[-1]} file", path)


def open_function(source: str, inputs: int | None, output: int = 0) -> tuple[Function, int]:
    """The function in a file or at `file.py:name`, and its number of inputs."""
    if format_of(path := Path(source)) == ".py":
        raise InputError(f"name the function too, as in {path.name}:f --inputs N", path)
    if format_of(path) in FORMATS or ":" not in source:
        described = read_function(path, output)
        if inputs not in (None, described.inputs):
            raise InputError(f"has {described.inputs} inputs, but --inputs is {inputs}", path)
        return described, described.inputs
    if inputs is None:
        raise InputError("a Python function needs --inputs N, its number of inputs", source)
    require_output(output, 1, path)
    function = import_target(source)

    def naming_the_source(points: Points) -> Bits:
        try:
            return ask(function, points)
        except InputError as error:
            raise InputError(str(error), source) from None
        except (Exception, SystemExit) as error:
            cause = f"failed on an array of shape {points.shape}: {type(error).__name__}: {error}"
            raise InputError(cause, source) from None

    return naming_the_source, inputs


def _truth_rows(path: Path) -> Iterator[tuple[int, str, bool]]:
    """Each row's line number, its digits, and whether they stand in groups."""
    text = read_text(path).replace("\x1a", "")
    number, position = 1, 0
    for match in _LINE.finditer(text):
        number, position = number + text.count("\n", position, match.start()), match.start()
        spaced = match[1].translate(_SEPARATORS)
        if stray := re.search(r"[^01\s]", spaced):
            raise InputError(
                f"expected only 0 and 1, found {stray[0]!r}; a comment starts with #", path, number
            )
        if _EMPTY_CELL.search(match[1]):
            raise InputError("a cell between two values is empty", path, number)
        if groups := spaced.split():
            yield number, "".join(groups), len(groups) > 1


def _read_truth(path: Path, output: int) -> Table:
    outputs, width, chosen = 0, 0, ""
    for number, digits, grouped in _truth_rows(path):
        if len(digits) < 2 or len(digits).bit_count() != 1:
            cause = f"a line holds one output's 2ⁿ values, for n ≥ 1, but this one has {len(digits)}"
            raise InputError(cause, path, number)
        if width and len(digits) != width:
            raise InputError(f"this line has {len(digits)} values, but the first has {width}", path, number)
        if grouped and outputs + 2 > len(digits):
            cause = "this looks like a line for each input; a .truth file has one for each output (see .pla)"
            raise InputError(cause, path, number)
        if outputs == output:
            chosen = digits
        outputs, width = outputs + 1, len(digits)
    if not outputs:
        raise InputError("holds no truth table", path)
    require_output(output, outputs, path)
    return Table(width.bit_length() - 1, from_text(chosen[::-1]))


def _read_tree(path: Path) -> Tree:
    text, limit = read_text(path, MAX_TREE_BYTES), sys.getrecursionlimit()
    sys.setrecursionlimit(limit + MAX_TREE_DEPTH)
    try:
        return _tree(json.loads(text, object_pairs_hook=_fields), path)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg} (column {error.colno})", path, error.lineno) from None
    except RecursionError:
        raise InputError(f"is nested deeper than the limit of {MAX_TREE_DEPTH:,} levels", path) from None
    except ValueError as error:
        raise InputError(str(error), path) from None
    finally:
        sys.setrecursionlimit(limit)


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {name.strip().lower(): value for name, value in pairs}
    if len(fields) < len(pairs):
        raise InputError("an object has the same field twice")
    return fields


def _tree(document: Any, path: Path) -> Tree:
    if not isinstance(document, dict) or not {"inputs", "tree"} <= document.keys():
        raise InputError('a tree is an object with two fields, such as {"inputs": 4, "tree": [2, 0, 1]}')
    inputs = document["inputs"]
    if isinstance(inputs, bool) or inputs not in range(1, MAX_INPUTS + 1):
        raise InputError(f"inputs must be a whole number from 1 to {MAX_INPUTS:,}, not {inputs!r:.40}")
    if others := sorted(document.keys() - {"inputs", "tree"}):
        notice(f"only inputs and tree are read, not {others!r:.80}", path)
    return Tree.from_nested(int(inputs), document["tree"])
