"""The role `arthur`, which the claims about the protocol of Lemma 7.2 share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lemmacheck import Implementation, part, plain, role
from lemmacheck.impl import protocol
from lemmacheck.impl.bits import Bits, Code, Function, Points
from lemmacheck.impl.pac import Learner
from lemmacheck.properties.generators.fakes import as_uint8


@role(builtin=protocol.arthur)
def arthur(
    run: Implementation,
    z: Bits,
    verifier: protocol.Verifier,
    code: Code,
    learner: Learner,
    indices: Sequence[int],
    proof: Bits,
) -> bool:
    """`(z, verifier, code, learner, indices, proof) -> bool`: Lemma 7.2 on the given coins.

    He gives the verifier's answer on the decoded word. He rejects if the learner or its hypothesis raises or
    does not give one bit a point, or if decoding gives None.
    """

    def as_points(rows: Any) -> Points:
        """An empty list, as JSON has it, does not say how wide its rows are."""
        points = as_uint8(rows)
        return points if len(points) else np.zeros((0, len(z) + code.length.bit_length() - 1), np.uint8)

    def tidy_learner(points: Any, labels: Any) -> Function:
        hypothesis = learner(as_points(points), as_uint8(labels))
        return lambda queries: hypothesis(as_points(queries))

    return plain.boolean(run(z, lambda w: verifier(as_uint8(w)), code, tidy_learner, list(indices), proof))


# For the checks that ask more of the built-in Arthur than the role promises.
builtin_arthur = part(protocol.arthur)
