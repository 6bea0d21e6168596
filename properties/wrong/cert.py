"""Wrong concepts Cert_z, and wrong trees, circuits and enumerations of them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from lemmacheck import mistake
from lemmacheck.impl.bits import Bits, Code, Function, Points, to_bits, to_number
from lemmacheck.impl.cert import cert_concept, index_bits, useful_points
from lemmacheck.impl.cert import tree as impl
from lemmacheck.impl.circuit import Circuit, record_circuit
from lemmacheck.impl.language import Language
from lemmacheck.impl.targets import Tree
from lemmacheck.impl.wires import any_of, equal
from lemmacheck.properties.cert import tree as tree_claim
from lemmacheck.properties.cert.all_sizes import cert_at
from lemmacheck.properties.cert.circuit import cert_circuit
from lemmacheck.properties.cert.enumerable import enumerate_concept
from lemmacheck.properties.cert.sparse import sparsity
from lemmacheck.properties.generators import concepts as cert_cases
from lemmacheck.spec import cert as spec
from lemmacheck.spec.language import String

wrong_concept = partial(mistake, cert_cases.cert_concept)
wrong_on_wires = partial(mistake, cert_cases.concept_on_wires)


def _comparing(columns: slice, z: Bits, certificate: Bits | None, code: Code) -> Function:
    concept = cert_concept(z[columns], certificate, code)
    return lambda points: concept(np.hstack([points[:, : len(z)][:, columns], points[:, len(z) :]]))


def _matching(matches: Callable[[Points], Any], z: Bits, certificate: Bits | None, code: Code) -> Function:
    junta = _comparing(slice(0), z, certificate, code)
    return lambda points: junta(points) & matches(points[:, : len(z)])


@wrong_on_wires(caught_by="cert.definition")
@wrong_on_wires(caught_by="cert.sparse")
@wrong_on_wires(caught_by="cert.littlestone-dimension")
def skips_the_last_bit(z: Bits, certificate: Bits | None, code: Code) -> Function:
    """Compares all but the last bit of z."""
    return _comparing(slice(-1), z, certificate, code)


@wrong_on_wires(caught_by="cert.vc-dimension")
def compares_one_bit(z: Bits, certificate: Bits | None, code: Code) -> Function:
    """Leaves the loop after the first bit of z."""
    return _comparing(slice(1), z, certificate, code)


@wrong_concept(caught_by="cert.uniform-trivial")
def ignores_the_prefix(z: Bits, certificate: Bits | None, code: Code) -> Function:
    """Reads the index alone, as UnifCert does."""
    return _comparing(slice(0), z, certificate, code)


@wrong_concept(caught_by="cert.definition")
def none_as_the_zero_message(z: Bits, certificate: Bits | None, code: Any) -> Function:
    """Encodes zeros for a non-member, which gives the zero concept only if Enc(0) = 0."""
    return cert_concept(
        z, np.zeros(code.message_bits, np.uint8) if certificate is None else certificate, code
    )


@wrong_concept(caught_by="cert.definition")
def zero_message_as_none(z: Bits, certificate: Bits | None, code: Code) -> Function:
    """Takes the certificate of all zeros for no certificate."""
    return cert_concept(z, certificate if certificate is not None and certificate.any() else None, code)


@wrong_concept(caught_by="cert.definition")
def index_backwards(z: Bits, certificate: Bits | None, code: Code) -> Function:
    """Reads the index with its least significant bit first."""
    concept = cert_concept(z, certificate, code)
    return lambda points: concept(np.hstack([points[:, : len(z)], points[:, : len(z) - 1 : -1]]))


@wrong_concept(caught_by="cert.definition")
def index_in_16_bits(z: Bits, certificate: Bits | None, code: Code) -> Function:
    """Keeps the index in 16 bits."""
    concept = cert_concept(z, certificate, code)
    return lambda points: concept(
        points * ~np.isin(np.arange(points.shape[1]), range(len(z), points.shape[1] - 16))
    )


@wrong_concept(caught_by="cert.definition")
def prefix_in_a_word(z: Bits, certificate: Bits | None, code: Code) -> Function:
    """Compares z as a 64-bit number, so its earlier bits overflow."""
    return _comparing(slice(-64, None), z, certificate, code)


@wrong_concept(caught_by="cert.definition")
def prefix_in_a_float(z: Bits, certificate: Bits | None, code: Code) -> Function:
    """Compares z as a binary fraction in a float, which holds 53 bits."""
    weights = 0.5 ** np.arange(len(z))
    return _matching(lambda x: (x * weights).sum(axis=1) == (z * weights).sum(), z, certificate, code)


@wrong_concept(caught_by="cert.definition")
def prefix_by_its_hash(z: Bits, certificate: Bits | None, code: Code) -> Function:
    """Compares Python's hashes of the two numbers, which are taken modulo 2^61 − 1."""
    wanted = hash(to_number(z))
    return _matching(
        lambda x: np.array([hash(to_number(row)) == wanted for row in x], bool), z, certificate, code
    )


@wrong_concept(caught_by="cert.definition")
def differences_in_a_byte(z: Bits, certificate: Bits | None, code: Code) -> Function:
    """Counts the bits that differ from z in a byte, where 256 is 0."""
    return _matching(lambda x: (x ^ z).sum(axis=1, dtype=np.uint8) == 0, z, certificate, code)


@wrong_concept(caught_by="cert.definition")
def drops_the_last_batch(z: Bits, certificate: Bits | None, code: Code) -> Function:
    """Labels many points in batches of 4,096, and leaves the rest after the last full one at 0."""
    concept = cert_concept(z, certificate, code)
    return lambda points: concept(points) * (np.arange(len(points)) < (len(points) // 4096 * 4096 or 4096))


@mistake(tree_claim.cert_tree, caught_by="cert.tree")
def path_backwards(z: Bits, certificate: Bits | None, code: Code) -> Tree:
    """Builds the path from the bottom up, but reads z from the top down."""
    return impl.cert_tree(z[::-1], certificate, code)


@mistake(tree_claim.cert_tree, caught_by="cert.tree")
def path_for_a_non_member(z: Bits, certificate: Bits | None, code: Code) -> Tree:
    """Tests a bit even for a non-member, whose tree is one leaf."""
    if certificate is None:
        return Tree.from_nested(len(z) + index_bits(code), [0, 0, 0])
    return impl.cert_tree(z, certificate, code)


@mistake(cert_circuit, caught_by="cert.circuit")
def comparison_inverted(z: Bits, certificate: Bits | None, code: Code) -> Circuit:
    """Negates the inputs where z is 1, not where it is 0."""
    return impl.cert_circuit(1 - z, certificate, code)


@mistake(cert_circuit, caught_by="cert.circuit")
def a_term_for_each_one(z: Bits, certificate: Bits | None, code: Code) -> Circuit:
    """Writes Cert_z in disjunctive normal form, which takes about nN gates."""
    useful = useful_points(z, range(code.length), code)
    ones = useful[cert_concept(z, certificate, code)(useful) == 1].tolist()
    return record_circuit(lambda x: any_of(equal(x, one) for one in ones), useful.shape[1])


@mistake(enumerate_concept, caught_by="cert.enumerable")
def from_the_last_certificate(language: Language, seed: Bits, code: Code) -> Tree:
    """Keeps the last accepted certificate, not the first."""
    p = language.certificate_bits
    candidates = (to_bits(rank, p) for rank in reversed(range(1 << p)))
    return impl.cert_tree(seed, next((w for w in candidates if language.accepts(seed, w)), None), code)


@mistake(cert_at, caught_by="cert.vc-dimension")
@mistake(cert_at, caught_by="cert.littlestone-dimension")
@mistake(cert_at, caught_by="cert.sparse")
def defined_at_every_prefix(z: String, codeword: String | None, prefix: String, i: int) -> int:
    """Leaves z′ = z out of Def 6.1."""
    return spec.cert_at(z, codeword, z, i)


@mistake(cert_at, caught_by="cert.vc-dimension")
@mistake(cert_at, caught_by="cert.littlestone-dimension")
@mistake(cert_at, caught_by="cert.sparse")
def defined_without_the_codeword(z: String, codeword: String | None, prefix: String, i: int) -> int:
    """Labels every point (z, i) of a member 1, even where its codeword is 0."""
    return int(codeword is not None and prefix == z)


@mistake(sparsity, caught_by="cert.sparse")
def a_one_at_every_index(codeword: String | None) -> int:
    """Takes N, which is only the bound, for the number of ones."""
    return 0 if codeword is None else len(codeword)
