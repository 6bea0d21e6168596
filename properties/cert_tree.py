"""The claims that a small tree and a small circuit compute Cert_z."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from lemmacheck import Claim, Unknowns, by_profile, count, expect, observe, part, require
from lemmacheck.impl import cert_tree as impl
from lemmacheck.impl.bits import Bits, Points
from lemmacheck.impl.circuit import Circuit, record
from lemmacheck.impl.colouring import Graph
from lemmacheck.impl.sat import Formula
from lemmacheck.impl.targets import Tree
from lemmacheck.impl.wires import FALSE, TRUE, Wire, Wires, choose, select
from lemmacheck.properties.cert import compare_labels
from lemmacheck.properties.cert_cases import Concept, build_concept, concepts, probes, real_concepts
from lemmacheck.properties.language import Data, as_string
from lemmacheck.spec import cert as spec

cert_tree = part(impl.cert_tree)
cert_circuit = part(impl.cert_circuit)

_MAX_CODE_PROVED = 1 << 14


def _proved_concepts() -> Iterator[Data]:
    rows = [("1", None, 1), ("1101", "10", 3), ("0", "1", 1), ("0010110" * 10, "01101", None)]
    for z, certificate, index_bits in rows[: by_profile(2, 4, 4)]:
        yield {
            "concept": {
                "z": z,
                "certificate": certificate,
                "p": len(certificate or z),
                "index_bits": index_bits,
            }
        }


def _proved_scope() -> str:
    return f"all points, for {by_profile(2, 4, 4)} concepts up to n = {by_profile(4, 70, 70)}"


def _free_bits() -> int:
    return by_profile(500, 5000, 50_000)


def _real_scope() -> str:
    return f"this instance: all points, with at most {_free_bits():,} bits of z left free"


def _computes(unknown: Unknowns, function: Callable[[Wires], Wire], concept: Concept) -> Wire:
    """Whether a function on wires is Cert_z at an unknown point."""
    n, code_length = len(concept.z), concept.code.length
    if code_length > _MAX_CODE_PROVED:
        raise NotImplementedError(f"N is past {_MAX_CODE_PROVED:,}, too long for a proof")
    free = np.linspace(0, n - 1, min(n, _free_bits())).round().astype(int).tolist()
    prefix, index = unknown.bits("x", len(free)), unknown.bits("i", concept.inputs - n)

    def on_free_bits(bits: Wires) -> Wire:
        given = dict(zip(free, bits, strict=False))
        return function(
            [*(given.get(place, bit) for place, bit in enumerate(concept.z.tolist())), *bits[len(free) :]]
        )

    # Recording folds the known bits away, which saves building most of the terms.
    value = record(on_free_bits, len(prefix) + len(index))(prefix + index)
    # `verifier.sat` proves that `select` looks a bit up.
    bit = record(lambda i: select(i, concept.codeword or ()), len(index))(index)
    return ~(value ^ (unknown.same(prefix, concept.z[free].tolist()) & bit))


tree = Claim(
    "cert.tree",
    "A decision tree with n + N leaves computes Cert_z; for a non-member one leaf does",
    source="Prop 6.4",
    lemmas=[spec.tree_size, spec.cert],
    roles=[cert_tree],
)


def _node_by_node(tree: Tree, x: Wires) -> Wire:
    values = [FALSE, TRUE]
    for column, (if_zero, if_one) in zip(tree.columns[2:].tolist(), tree.children[2:].tolist(), strict=True):
        values.append(choose(x[column], values[if_zero], values[if_one]))
    return values[tree.root]


@tree.proof(_proved_concepts, scope=_proved_scope)
@tree.proof(real_concepts, instance=Formula | Graph, scope=_real_scope)
def tree_at_every_point(unknown: Unknowns, concept: Data) -> Wire:
    built = build_concept(concept)
    return _computes(unknown, partial(_node_by_node, cert_tree(*built)), built)


_EDGES = [
    {"concept": {"z": z, "certificate": certificate, "p": 4, "index_bits": None}}
    for z, certificate in [("01", None), ("011" * 400, "1011")]
]


@tree.search(
    {"concept": concepts(12, 12)}, scope="n, p ≤ 12, and n = 1,200", draws=(10, 100, 1000), examples=_EDGES
)
@tree.search(real_concepts, instance=Formula | Graph, scope="this instance: points (z, i) and near misses")
def tree_and_its_leaves(concept: Data) -> None:
    built = build_concept(concept)
    made = cert_tree(*built)
    compare_labels(made, built, probes(built, 1 << 16))
    below = [1, 1]
    for if_zero, if_one in made.children[2:].tolist():
        below.append(below[if_zero] + below[if_one])
    count("leaves", below[made.root], exactly=spec.tree_size(as_string(built.z), built.codeword))
    expect(
        "inputs and leaves that the tree reports",
        got=(made.inputs, made.leaves),
        expected=(built.inputs, below[made.root]),
    )


circuit = Claim(
    "cert.circuit",
    "A circuit of at most 3(n + N) gates, each with one or two inputs, computes Cert_z",
    source="Thm 2",
    lemmas=[spec.circuit_is_small, spec.cert],
    roles=[cert_circuit],
)


@circuit.proof(_proved_concepts, scope=_proved_scope)
@circuit.proof(real_concepts, instance=Formula | Graph, scope=_real_scope)
def circuit_at_every_point(unknown: Unknowns, concept: Data) -> Wire:
    built = build_concept(concept)
    return _computes(unknown, cert_circuit(*built), built)


def _on_points(circuit: Circuit, points: Points) -> Bits:
    labels: Bits = np.broadcast_to(circuit(list(points.T.astype(np.int8))) & 1, len(points))
    return labels


@circuit.search(
    {"concept": concepts(12, 12)}, scope="n, p ≤ 12, and n = 1,200", draws=(10, 100, 1000), examples=_EDGES
)
@circuit.search(real_concepts, instance=Formula | Graph, scope="this instance: points (z, i) and near misses")
def circuit_and_its_gates(concept: Data) -> None:
    built = build_concept(concept)
    made, n, code_length = cert_circuit(*built), len(built.z), built.code.length
    compare_labels(partial(_on_points, made), built, probes(built, 1 << 16))
    is_small = spec.circuit_is_small(len(made.gates), n, code_length)
    require(is_small, "too many gates", expected=f"at most {3 * (n + code_length)}", got=len(made.gates))
    observe(gates=len(made.gates))
