"""Prop 6.4: Cert_z has a small decision tree."""

from functools import partial

from lemmacheck import Claim, Unknowns, count, expect, part
from lemmacheck.impl.cert import tree
from lemmacheck.impl.targets import Tree
from lemmacheck.impl.verifier.colouring import Graph
from lemmacheck.impl.verifier.sat import Formula
from lemmacheck.impl.wires import FALSE, TRUE, Wire, Wires, choose
from lemmacheck.properties.cert.tree_cases import (
    computes_cert,
    edge_cases,
    file_scope,
    proved_concepts,
    proved_scope,
)
from lemmacheck.properties.generators.bitstrings import as_string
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

cert_tree = part(tree.cert_tree, name="cert_tree.cert_tree")


claim = Claim(
    "cert.tree",
    "A decision tree with n + N leaves computes Cert_z; for a non-member one leaf does",
    source="Prop 6.4",
    lemmas=[spec.tree_size, spec.cert],
    roles=[cert_tree],
)


def _node_by_node(made: Tree, x: Wires) -> Wire:
    values = [FALSE, TRUE]
    for column, (if_zero, if_one) in zip(made.columns[2:].tolist(), made.children[2:].tolist(), strict=True):
        values.append(choose(x[column], values[if_zero], values[if_one]))
    return values[made.root]


@claim.proof(proved_concepts, scope=proved_scope)
@claim.proof(file_concepts, instance=Formula | Graph, scope=file_scope)
def tree_at_every_point(unknown: Unknowns, concept: Data) -> Wire:
    built = build_concept(concept)
    return computes_cert(unknown, partial(_node_by_node, cert_tree(*built)), built)


@claim.search(
    {"concept": concepts(12, 12)},
    scope="drawn concepts: points (z, i) and near misses",
    draws=(10, 100, 1000),
    examples=edge_cases,
)
@claim.search(file_concepts, instance=Formula | Graph, scope="this instance: points (z, i) and near misses")
def tree_and_its_leaves(concept: Data) -> None:
    built = build_concept(concept)
    made = cert_tree(*built)
    compare_labels(made, built, points_to_check(built, 1 << 16))
    below = [1, 1]
    for if_zero, if_one in made.children[2:].tolist():
        below.append(below[if_zero] + below[if_one])
    count("leaves", below[made.root], exactly=spec.tree_size(as_string(built.z), built.codeword))
    expect(
        "inputs and leaves that the tree reports",
        got=(made.inputs, made.leaves),
        expected=(built.inputs, below[made.root]),
    )
    observe_concept(built)
