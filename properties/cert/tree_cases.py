"""Proving that a tree or a circuit computes Cert_z, and the concepts on which that is done."""

from collections.abc import Callable, Iterator

import numpy as np

from lemmacheck import Unknowns, by_profile, observe
from lemmacheck.impl.circuit import record_circuit
from lemmacheck.impl.wires import Wire, Wires, select
from lemmacheck.properties.generators.concepts import CertArguments
from lemmacheck.properties.generators.languages import Data

_MAX_CODE_PROVED = 1 << 14


def proved_concepts() -> Iterator[Data]:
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


def proved_scope() -> str:
    lengths = [len(case["concept"]["z"]) for case in proved_concepts()]
    return f"all points, for {len(lengths)} concepts up to n = {max(lengths)}"


def _free_bits() -> int:
    return by_profile(500, 5000, 50_000)


def file_scope() -> str:
    return f"this instance: all points that differ from z in at most {_free_bits():,} given places"


def computes_cert(unknown: Unknowns, function: Callable[[Wires], Wire], concept: CertArguments) -> Wire:
    """Whether a function on wires is Cert_z at an unknown point."""
    n, code_length = len(concept.z), concept.code.length
    if code_length > _MAX_CODE_PROVED:
        raise NotImplementedError(f"N is past {_MAX_CODE_PROVED:,}, too long for a proof")
    free = np.linspace(0, n - 1, min(n, _free_bits())).round().astype(int).tolist()
    observe(largest_n=n, free_bits_of_z=len(free))
    prefix, index = unknown.bits("x", len(free)), unknown.bits("i", concept.inputs - n)

    def on_free_bits(bits: Wires) -> Wire:
        given = dict(zip(free, bits, strict=False))
        return function(
            [*(given.get(place, bit) for place, bit in enumerate(concept.z.tolist())), *bits[len(free) :]]
        )

    # Recording folds the known bits away, which saves building most of the terms.
    value = record_circuit(on_free_bits, len(prefix) + len(index))(prefix + index)
    # `verifier.sat` proves that `select` looks a bit up.
    bit = record_circuit(lambda i: select(i, concept.codeword or ()), len(index))(index)
    return ~(value ^ (unknown.same(prefix, concept.z[free].tolist()) & bit)) & 1


def edge_cases() -> list[Data]:
    """A non-member, a long certificate, and a z of many thousand bits, as a real formula has."""
    rows = [("01", None), ("011" * 400, "1011"), ("10", "110" * 11)]
    rows += by_profile(quick=[], ci=[("011" * 21_900, "1011")], deep=[("011" * 50_000, "1011")])
    return [
        {"concept": {"z": z, "certificate": w, "p": len(w) if w else 4, "index_bits": None}} for z, w in rows
    ]
