"""A function that was given as `--instance`, as the JSON data of a case."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from lemmacheck.impl.bits import from_text, to_text
from lemmacheck.impl.targets import Cover, Nested, Table, Tree
from lemmacheck.properties.generators.targets import Case, Target

FunctionFile: TypeAlias = Tree | Table | Cover

MAX_TERMS = 1 << 13


def subtrees(tree: Tree, most: int) -> Iterator[Target]:
    """Its subtrees with at most so many leaves, largest first, on the columns that they use.

    A leaf at depth d brings up to 2ᵈ terms, so a deep subtree is left out: its spectrum cannot be listed.
    """
    sizes, terms = [1, 1], [1, 1]
    for if_zero, if_one in tree.children[2:].tolist():
        sizes.append(sizes[if_zero] + sizes[if_one])
        terms.append(2 * (terms[if_zero] + terms[if_one]))

    def nested(node: int, places: dict[int, int]) -> Nested:
        if node < 2:
            return node
        place = places.setdefault(int(tree.columns[node]), len(places))
        return [place, *(nested(child, places) for child in tree.children[node].tolist())]

    for node in sorted(range(2, len(sizes)) or [tree.root], key=lambda node: -sizes[node]):
        if sizes[node] <= most and terms[node] <= MAX_TERMS:
            places: dict[int, int] = {}
            yield {"tree": nested(node, places), "inputs": len(places) or 1}


def as_data(f: FunctionFile) -> Case:
    """The whole function as JSON data. Unlike a `Target`, it may be of any size."""
    if isinstance(f, Table):
        return {"inputs": f.inputs, "values": to_text(f.values)}
    if isinstance(f, Cover):
        return {"inputs": f.inputs, "cubes": [to_text(cube) for cube in f.cubes]}
    return {"inputs": f.inputs, "nodes": np.column_stack([f.columns, f.children]).tolist(), "root": f.root}


def from_data(data: Case) -> FunctionFile:
    """The inverse of `as_data`."""
    if "values" in data:
        return Table(data["inputs"], from_text(data["values"]))
    if "cubes" in data:
        cubes = np.frombuffer("".join(data["cubes"]).encode(), np.uint8) - ord("0")
        return Cover(data["inputs"], cubes.astype(np.uint8).reshape(-1, data["inputs"]))
    nodes = np.array(data["nodes"], np.int64)
    return Tree(data["inputs"], nodes[:, 0].copy(), nodes[:, 1:].copy(), data["root"])
