"""The class of a graph is that of its closed neighbourhoods."""

from itertools import combinations

from hypothesis import strategies as st

from lemmacheck import Claim, expect, observe, part
from lemmacheck.impl import dimension as impl
from lemmacheck.impl.dimension.classes import ConceptClass, closed_neighbourhoods
from lemmacheck.properties.dimension.classes import Case
from lemmacheck.spec import dimension as spec

class_of_graph = part(closed_neighbourhoods, name="dimension_classes.closed_neighbourhoods")


claim = Claim(
    "dimension.graphs",
    "A graph's sparse matrix holds its closed neighbourhoods, and has their dimensions",
    lemmas=[spec.closed_neighbourhoods],
    roles=[class_of_graph],
)


@st.composite
def small_graphs(draw: st.DrawFn) -> Case:
    vertices = draw(st.integers(1, 9))
    ends = st.integers(0, vertices - 1)
    return {"vertices": vertices, "edges": draw(st.lists(st.tuples(ends, ends), max_size=20))}


@claim.search(
    small_graphs(),
    draws=(6, 60, 600),
    examples=[
        {"vertices": 2, "edges": [(0, 1)] * 256},
        {"vertices": 10, "edges": [(u, v) for u, v in combinations(range(10), 2) if (u * v + u) % 3]},
    ],
    scope="drawn graphs, with loops and repeated edges",
)
def graph_has_dimensions_of_its_neighbourhoods(vertices: int, edges: list[list[int]]) -> None:
    concepts = spec.closed_neighbourhoods(vertices, {(u, v) for u, v in edges})
    matrix = class_of_graph(vertices, edges)
    expect("neighbourhoods", got=matrix.toarray(), expected=concepts)
    sparse = ConceptClass.of(matrix)
    expect("distinct concepts", got=len(sparse.rows), expected=len(set(concepts)))
    vc = impl.final_bounds(impl.vc_bounds(sparse))
    littlestone = impl.final_bounds(impl.littlestone_bounds(sparse))
    expect("VC dimension", got=vc.exact, expected=spec.vc_dimension(concepts))
    expect("Littlestone dimension", got=littlestone.exact, expected=spec.littlestone_dimension(concepts))
    observe(most_vertices=vertices)


@claim.search([{"vertices": 257}, {"vertices": 65_537}], scope="a star on the last of up to 65,537 vertices")
def numbers_every_vertex(vertices: int) -> None:
    last = vertices - 1
    matrix = class_of_graph(vertices, [(v, last) for v in range(last)])
    expect("sizes of the neighbourhoods", got=matrix.sum(axis=1, dtype=int), expected=[2] * last + [vertices])
    expect("neighbourhood of a leaf", got=matrix[[last - 1]].nonzero()[1], expected=[last - 1, last])
