"""Languages and instances as JSON data: how to draw them, and how to build them.

Data is one of these, and stands for an instance and for the language of its shape:

    {"kind": "sat", "variables": 2, "clauses": [[1, -2], []]}
    {"kind": "colouring", "vertices": 3, "edges": [[0, 1]], "colours": 2}
    {"kind": "universal", "rules": [[1, 0, 1], ...], "tape": [0, 1, 2]}
    {"kind": "table", "n": 2, "p": 3, "accepted": [[1, 5], [1, 7]], "z": 1}
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, count
from operator import and_
from typing import Any, TypeAlias

import numpy as np
from hypothesis import strategies as st

from lemmacheck import observe, tally
from lemmacheck.impl.bits import Bits, to_bits
from lemmacheck.impl.language import Instance, Language, table_language
from lemmacheck.impl.lex import first_certificate
from lemmacheck.impl.universal import RULES_PER_STATE, Machine, universal_instance
from lemmacheck.impl.verifier.colouring import Graph, colouring_instance
from lemmacheck.impl.verifier.sat import Formula, sat_instance
from lemmacheck.impl.wires import TRUE, Wire, Wires, any_of
from lemmacheck.properties.generators.formulas import literals_of
from lemmacheck.spec.language import Verifier

Data: TypeAlias = dict[str, Any]

_PLURALS = {"sat": "formulas", "colouring": "graphs", "universal": "machines", "table": "relations"}


def build_instance(data: Data) -> Instance:
    match data["kind"]:
        case "sat":
            return sat_instance(Formula(data["variables"], data["clauses"]))
        case "colouring":
            return colouring_instance(Graph(data["vertices"], data["edges"]), data["colours"])
        case "universal":
            return universal_instance(Machine(data["rules"]), data["tape"])
    return Instance(build_language(data), to_bits(data["z"], data["n"]))


def build_language(data: Data) -> Language:
    if data["kind"] == "table":
        return table_language(data["n"], data["p"], data["accepted"])
    return build_instance(data).language


def instance_data(source: Formula | Graph) -> list[Data]:
    """What `--instance` read. A graph gives a member and, if it has an edge, a non-member."""
    if isinstance(source, Formula):
        return [{"kind": "sat", "variables": source.variables, "clauses": [list(c) for c in source.clauses]}]
    edges = [list(edge) for edge in source.edges]
    return [
        {"kind": "colouring", "vertices": source.vertices, "edges": edges, "colours": colours}
        for colours in _easy_numbers_of_colours(source)
    ]


def file_instances(source: Formula | Graph) -> list[Data]:
    """The cases of an `--instance` file, for a check whose one argument is `instance`."""
    return [{"instance": data} for data in instance_data(source)]


def observe_instance(data: Data) -> None:
    """Records the instance's language and certificate length in the evidence."""
    tally(**{_PLURALS[data["kind"]]: 1})
    observe(largest_p=build_language(data).certificate_bits)


def cached_first_certificate(instance: Instance) -> Bits | None:
    """w*, found by the oracle that `lex.first-certificate` checks. A large instance is solved only once."""
    return _first_certificate(instance.language, instance.z.tobytes())


@lru_cache(maxsize=64)
def _first_certificate(language: Language, z: bytes) -> Bits | None:
    return first_certificate(language, np.frombuffer(z, np.uint8))


def _easy_numbers_of_colours(graph: Graph) -> list[int]:
    """A number of colours that suffices, by greedy colouring, and one that does not: 2, or else 1.

    Between those, the answer can be out of a solver's reach even on a hundred vertices.
    """
    neighbours: list[set[int]] = [set() for _ in range(graph.vertices)]
    for u, v in graph.edges:
        neighbours[u].add(v)
        neighbours[v].add(u)
    greedy: dict[int, int] = {}
    for vertex, adjacent in enumerate(neighbours):
        taken = {greedy.get(other) for other in adjacent}
        greedy[vertex] = next(colour for colour in count() if colour not in taken)
    enough = max(greedy.values(), default=0) + 1
    too_few = 2 if cached_first_certificate(colouring_instance(graph, 2)) is None else 1
    return sorted({enough, min(too_few, enough)}, reverse=True)


def spec_verifier(language: Language) -> Verifier:
    """V as `spec` calls it. It runs the verifier itself, with no circuit in between."""
    return lambda z, w: bool(language.verifier(z, w) & 1)


def symbolic_lookup(number: Wires, rows: Sequence[Wires]) -> list[Wire]:
    """`rows[number]` on symbolic bits, or zeros past the last row.

    It is written independently of `wires.select`, so that a proof can compare the two.
    """
    is_row = [TRUE]
    for bit in number:
        literals = ~bit, bit
        is_row = [prefix & literal for prefix in is_row for literal in literals]
    return [any_of(map(and_, is_row, column)) & 1 for column in zip(*rows, strict=True)]


def all_tables(n: int, p: int) -> Iterator[Data]:
    """Every relation V(z, w) of that size, as a language: there are 2^(2^(n + p))."""
    pairs = [[z, w] for z in range(1 << n) for w in range(1 << p)]
    for size in range(len(pairs) + 1):
        for accepted in combinations(pairs, size):
            yield {"kind": "table", "n": n, "p": p, "accepted": list(accepted)}


@st.composite
def table_instances(draw: st.DrawFn, max_n: int = 3, max_p: int = 4) -> Data:
    """Small relations, whose whole class can be listed. About half of the drawn z are members."""
    n, p = draw(st.integers(1, max_n)), draw(st.integers(1, max_p))
    zs, ws = st.integers(0, (1 << n) - 1), st.integers(0, (1 << p) - 1)
    z = draw(zs)
    accepted = draw(st.lists(st.tuples(st.just(z) | zs, ws).map(list), max_size=10))
    return {"kind": "table", "n": n, "p": p, "accepted": accepted, "z": z}


@st.composite
def sat_instances(draw: st.DrawFn, max_p: int = 4) -> Data:
    variables = draw(st.integers(1, max_p))
    literals = literals_of(tuple(range(1, variables + 1)))
    clauses = draw(st.lists(st.lists(literals, min_size=1, max_size=3), max_size=2 * variables + 2))
    return {"kind": "sat", "variables": variables, "clauses": clauses}


@st.composite
def colouring_instances(draw: st.DrawFn, max_p: int = 4) -> Data:
    colours = draw(st.integers(1, 2 if max_p < 4 else 4))
    vertices = draw(st.integers(1, max_p // (1 if colours <= 2 else 2)))
    pairs = [[u, v] for u in range(vertices) for v in range(vertices) if u != v]
    edges = draw(st.lists(st.sampled_from([*pairs, [0, 0]]), max_size=2 * vertices))
    return {"kind": "colouring", "vertices": vertices, "edges": edges, "colours": colours}


@st.composite
def machines(draw: st.DrawFn, max_states: int = 4) -> list[list[int]]:
    """The rules of a machine. Few of them accept, so that runs go on long enough to use the tape."""
    states = draw(st.integers(2, max_states))
    working = [0, *range(2, states)]
    size = states * RULES_PER_STATE
    octets = draw(st.binary(min_size=size, max_size=size))
    rules = [[working[(octet >> 3) % len(working)], octet >> 1 & 3, ~octet & 1] for octet in octets]
    for place in draw(st.lists(st.integers(0, size - 1), max_size=5)):
        rules[place][0] = 1
    return rules


@st.composite
def universal_instances(draw: st.DrawFn, max_p: int = 4) -> Data:
    tape = draw(st.lists(st.integers(0, 3), min_size=1, max_size=max_p))
    return {"kind": "universal", "rules": draw(machines()), "tape": tape}


def instances(max_p: int = 4) -> st.SearchStrategy[Data]:
    """Members and non-members of all four kinds, with certificates of at most `max_p` bits."""
    kinds = sat_instances, colouring_instances, universal_instances
    return st.one_of(table_instances(max_p=max_p), *(kind(max_p) for kind in kinds))
