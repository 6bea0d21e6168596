"""Cert_z as a decision tree (Prop 6.4) and as a circuit (Thm 2), and the enumeration of the class."""

import numpy as np

from lemmacheck.impl.bits import Bits, Code
from lemmacheck.impl.cert import index_bits
from lemmacheck.impl.circuit import Circuit, record_circuit
from lemmacheck.impl.language import Language
from lemmacheck.impl.lex import first_certificate
from lemmacheck.impl.targets import Tree
from lemmacheck.impl.wires import FALSE, equal, select


def cert_tree(z: Bits, certificate: Bits | None, code: Code) -> Tree:
    """A path that checks the bits of z one by one, and below it a full tree on the index."""
    n, inputs = len(z), len(z) + index_bits(code)
    if certificate is None:
        return Tree.from_nested(inputs, 0)
    level = code.encode(certificate).tolist()
    for column in reversed(range(n, inputs)):
        level = [[column, *pair] for pair in zip(level[::2], level[1::2], strict=True)]
    below = Tree.from_nested(inputs, level[0])
    # The path of a real instance is too long to nest, so its nodes are added as rows, from the bottom up.
    path = len(below.columns) + np.arange(n)
    children = np.zeros((n, 2), np.int64)
    children[np.arange(n), z[::-1]] = np.append(below.root, path[:-1])
    columns = np.append(below.columns, np.arange(n)[::-1])
    return Tree(inputs, columns, np.vstack([below.children, children]), int(path[-1]))


def cert_circuit(z: Bits, certificate: Bits | None, code: Code) -> Circuit:
    """A comparison with z, and a multiplexer over the codeword."""
    n, inputs = len(z), len(z) + index_bits(code)
    if certificate is None:
        return record_circuit(lambda x: FALSE, inputs)
    codeword = code.encode(certificate).tolist()
    return record_circuit(lambda x: equal(x[:n], z.tolist()) & select(x[n:], codeword), inputs)


def enumerate_concept(language: Language, seed: Bits, code: Code) -> Tree:
    """The machine of Def 5.10 for Claim 6.3: the seed is z, and the Lex(V) oracle finds w*."""
    return cert_tree(seed, first_certificate(language, seed), code)
