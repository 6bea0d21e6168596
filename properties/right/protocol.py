"""Another right filler of the role `arthur`."""

from collections.abc import Sequence
from typing import Any

from lemmacheck import alternative
from lemmacheck.impl.bits import Bits
from lemmacheck.properties.protocol.roles import arthur


@alternative(arthur)
def on_lists_from_the_end(
    z: Bits, verifier: Any, code: Any, learner: Any, indices: Sequence[int], proof: Bits
) -> int:
    """Works on Python lists, and queries 37 points at a time from the last index down."""
    prefix, width = z.tolist(), code.length.bit_length() - 1

    def points(some: Sequence[int]) -> list[list[int]]:
        return [prefix + [i >> shift & 1 for shift in reversed(range(width))] for i in some]

    word: list[int] = []
    try:
        hypothesis = learner(points(indices), proof.tolist())
        for end in range(code.length, 0, -37):
            batch = range(max(0, end - 37), end)[::-1]
            word += (bit for _, bit in zip(batch, hypothesis(points(batch)), strict=True))
    except Exception:
        return 0
    certificate = code.decode(word[::-1]) if set(word) <= {0, 1} else None
    return int(certificate is not None and verifier(list(certificate)))
