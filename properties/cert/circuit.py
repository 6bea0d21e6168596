"""Thm 2: Cert_z has a small circuit."""

from functools import partial

import numpy as np

from lemmacheck import Claim, Unknowns, observe, part, require
from lemmacheck.impl.bits import Bits, Points
from lemmacheck.impl.cert import tree
from lemmacheck.impl.circuit import Circuit
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.impl.wires import Wire
from lemmacheck.properties.cert.tree_cases import (
    computes_cert,
    edge_cases,
    file_scope,
    proved_concepts,
    proved_scope,
)
from lemmacheck.properties.generators.concepts import (
    build_concept,
    compare_labels,
    concepts,
    file_concepts,
    observe_concept,
    points_to_check,
)
from lemmacheck.properties.generators.languages import Data
from lemmacheck.spec import cert as spec

cert_circuit = part(tree.cert_circuit, name="cert_tree.cert_circuit")


claim = Claim(
    "cert.circuit",
    "A circuit of at most 3(n + N) gates, each with one or two inputs, computes Cert_z",
    source="Thm 2",
    lemmas=[spec.circuit_is_small, spec.gates_allowed, spec.cert],
    roles=[cert_circuit],
)


@claim.proof(proved_concepts, scope=proved_scope)
@claim.proof(file_concepts, instance=Formula | Graph, scope=file_scope)
def circuit_at_every_point(unknown: Unknowns, concept: Data) -> Wire:
    built = build_concept(concept)
    return computes_cert(unknown, cert_circuit(*built), built)


def _on_points(circuit: Circuit, points: Points) -> Bits:
    labels: Bits = np.broadcast_to(circuit(list(points.T.astype(np.int8))) & 1, len(points))
    return labels


@claim.search(
    {"concept": concepts(12, 12)},
    scope="drawn concepts: points (z, i) and near misses",
    draws=(10, 100, 1000),
    examples=edge_cases,
)
@claim.search(file_concepts, instance=Formula | Graph, scope="this instance: points (z, i) and near misses")
def circuit_and_its_gates(concept: Data) -> None:
    built = build_concept(concept)
    made, n, code_length = cert_circuit(*built), len(built.z), built.code.length
    compare_labels(partial(_on_points, made), built, points_to_check(built, 1 << 16))
    is_small = spec.circuit_is_small(len(made.gates), n, code_length)
    require(
        is_small,
        "too many gates",
        expected=f"at most {spec.gates_allowed(n, code_length)}",
        got=len(made.gates),
    )
    observe(most_gates=len(made.gates))
    observe_concept(built)
