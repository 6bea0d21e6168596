"""Sequences of points labelled by a Cert_z, and the mistakes that a learner makes on them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from hypothesis import strategies as st

from lemmacheck.impl import online
from lemmacheck.impl.bits import Bits, Points
from lemmacheck.impl.cert import useful_points
from lemmacheck.impl.code import code_for
from lemmacheck.properties.generators.bitstrings import as_bits, as_string
from lemmacheck.properties.generators.languages import Data, build_instance, instances, spec_verifier
from lemmacheck.spec.cert import cert
from lemmacheck.spec.language import String, first_certificate


class CertTarget:
    """Cert_z as `spec` defines it."""

    def __init__(self, data: Data) -> None:
        instance = build_instance(data)
        self.language, self.z = instance.language, instance.z
        self.code = code_for(self.language.certificate_bits)

    @cached_property
    def codeword(self) -> String | None:
        first = first_certificate(spec_verifier(self.language), as_string(self.z), self.code.message_bits)
        return None if first is None else as_string(self.code.encode(as_bits(first)))

    def labelled(self, points: Points) -> list[tuple[Bits, int]]:
        return [(point, cert(as_string(self.z), self.codeword, as_string(point))) for point in points]

    def sequence(self, opening: list[tuple[int | None, int]]) -> list[tuple[Bits, int]]:
        """Labelled points: the opening, every (z, i) twice, and the opening again.

        An item of the opening is a bit of z to flip, or None, and an index.
        """
        start = useful_points(self.z, [index % self.code.length for _, index in opening], self.code)
        for point, (flip, _) in zip(start, opening, strict=True):
            if flip is not None:
                point[flip % len(self.z)] ^= 1
        first = self.labelled(start)
        useful = self.labelled(useful_points(self.z, range(self.code.length), self.code))
        return first + useful + useful + first


def reusing_one_array(rounds: list[tuple[Bits, int]]) -> Iterator[tuple[Bits, int]]:
    """The same rounds from a caller that overwrites each point with the next."""
    buffer = rounds[0][0].copy()
    for point, label in rounds:
        buffer[:] = point
        yield buffer, label


def count_mistakes(learner: online.OnlineLearner, rounds: Iterable[tuple[Bits, int]]) -> int:
    mistakes = 0
    for point, label in rounds:
        mistakes += learner.predict(point) != label
        learner.update(point, label)
    return mistakes


def drawn_games() -> dict[str, st.SearchStrategy[Any]]:
    flips = st.none() | st.integers(-4, 40)
    return {"instance": instances(), "opening": st.lists(st.tuples(flips, st.integers(0, 31)), max_size=6)}
