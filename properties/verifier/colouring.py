"""The claim that the verifier of graph colouring is right."""

from hypothesis import strategies as st

from lemmacheck import Claim, Unknowns, by_profile, expect, observe, part
from lemmacheck.impl.bits import to_rows
from lemmacheck.impl.verifier.colouring import ColouringLanguage, Graph, colouring_instance
from lemmacheck.impl.wires import TRUE, Wire, width_for
from lemmacheck.properties.generators.common_checks import OVERFLOW_WIDTHS
from lemmacheck.properties.generators.languages import (
    Data,
    cached_first_certificate,
    file_instances,
    symbolic_lookup,
)
from lemmacheck.spec.verifier.colouring import is_proper

verifier_on_wires = part(ColouringLanguage.verifier)

claim = Claim(
    "verifier.colouring",
    "The verifier of k-colouring accepts exactly the proper colourings",
    source="Def 5.6",
    lemmas=[is_proper],
    roles=[verifier_on_wires],
)


def _shapes() -> list[Data]:
    shapes = [(2, 1, 1), (3, 2, 3), (4, 4, 2), (5, 3, 5), (8, 3, 4)]
    return [{"vertices": v, "edges": e, "colours": k} for v, e, k in shapes[: by_profile(2, 4, 5)]]


@claim.proof(
    _shapes,
    scope=lambda: (
        f"all graphs and colourings of {len(_shapes())} shapes, up to {by_profile(3, 5, 8)} vertices"
    ),
)
def every_graph_of_a_shape(unknown: Unknowns, vertices: int, edges: int, colours: int) -> Wire:
    colouring = [unknown.bits(f"colour {vertex}", width_for(colours)) for vertex in range(vertices)]
    ends = [[unknown.bits(f"{end}{edge}", width_for(vertices)) for end in "uv"] for edge in range(edges)]
    allowed = unknown.all(symbolic_lookup(colour, [[TRUE]] * colours)[0] for colour in colouring)
    clash = unknown.any(
        unknown.same(symbolic_lookup(u, colouring), symbolic_lookup(v, colouring)) for u, v in ends
    )
    z, w = [bit for u, v in ends for bit in u + v], [bit for colour in colouring for bit in colour]
    return ~(verifier_on_wires(ColouringLanguage(vertices, edges, colours), z, w) ^ (allowed & ~clash)) & 1


@st.composite
def coloured_graphs(draw: st.DrawFn) -> Data:
    """Colourings that are proper but for at most one edge, or for a colour past the last."""
    colours = draw(st.integers(1, 9) | st.sampled_from([16, 17, 257]))
    colouring = draw(st.lists(st.integers(0, colours - 1), max_size=20))
    edges = []
    if colouring:
        vertices = st.integers(0, len(colouring) - 1)
        pairs = st.tuples(vertices, vertices)
        edges = [(u, v) for u, v in draw(st.lists(pairs, max_size=8)) if colouring[u] != colouring[v]]
        edges += draw(st.lists(pairs, max_size=1))
        if draw(st.booleans()):
            colouring[draw(vertices)] = min(colours, (1 << width_for(colours)) - 1)
    return {"edges": edges, "colours": colours, "colouring": colouring}


@claim.search(
    coloured_graphs(),
    scope="colourings that are proper, or nearly so",
    draws=(15, 100, 1000),
    examples=[
        {"edges": [], "colours": 3, "colouring": []},
        {"edges": [], "colours": 1, "colouring": [1]},
        {"edges": [[0, 2], [1, 0]], "colours": 3, "colouring": [1, 2, 0]},
        {"edges": [[0, 299]], "colours": 2, "colouring": [1] * 299 + [0]},
    ],
)
def given_colouring(edges: list[tuple[int, int]], colours: int, colouring: list[int]) -> None:
    instance = colouring_instance(Graph(len(colouring), edges), colours)
    language, w = instance.language, to_rows(colouring, width_for(colours)).ravel()
    assert isinstance(language, ColouringLanguage)
    lengths = language.instance_bits, language.certificate_bits
    expect("n and p", got=lengths, expected=(2 * len(edges) * width_for(len(colouring)) or 1, len(w) or 1))
    expect(
        "reading of no certificate",
        got=language.describe(None),
        expected={"certificate": None, "colouring": None},
    )
    expect("reading of the certificate", got=language.describe(w)["colouring"], expected=colouring)
    accepted = verifier_on_wires(language, instance.z.tolist(), w.tolist() or [1]) & 1
    expect("verdict", got=bool(accepted), expected=is_proper(edges, colours, colouring))
    observe(most_vertices=len(colouring), most_colours=colours)


@claim.search(
    file_instances,
    instance=Graph,
    scope="this graph: its first colouring, or all zeros, and that with one vertex changed",
)
def colourings_near_the_first(instance: Data) -> None:
    vertices, edges, colours = instance["vertices"], instance["edges"], instance["colours"]
    built = colouring_instance(Graph(vertices, edges), colours)
    centre = built.language.describe(cached_first_certificate(built))["colouring"] or [0] * vertices
    given_colouring(edges, colours, centre)
    for vertex in range(0, vertices, vertices // 20 + 1):
        changed = (centre[vertex] + 1) % (1 << width_for(colours))
        given_colouring(edges, colours, [*centre[:vertex], changed, *centre[vertex + 1 :]])


@claim.search(
    lambda: [{"edges": edges} for edges in (*OVERFLOW_WIDTHS, 257, by_profile(513, 4097, 65_537))],
    scope=lambda: f"paths of up to {by_profile(513, 4097, 65_537):,} edges, with a clash at one end or none",
)
def long_path(edges: int) -> None:
    path, colouring = [(v, v + 1) for v in range(edges)], [v % 2 for v in range(edges + 1)]
    for changed in colouring, [1, *colouring[1:]], [*colouring[:-1], colouring[-2]]:
        given_colouring(path, 2, changed)
