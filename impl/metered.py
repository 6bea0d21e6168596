"""Counting the verifier calls of a learner, from outside it."""

from lemmacheck.impl.bits import Bits, Points
from lemmacheck.impl.circuit import Circuit
from lemmacheck.impl.language import Language, Scan
from lemmacheck.impl.wires import Wire, Wires


class Metered(Language):
    """The same language. `calls` is the number of certificates that it has been asked about."""

    def __init__(self, language: Language) -> None:
        self.language, self.calls = language, 0

    @property
    def instance_bits(self) -> int:
        return self.language.instance_bits

    @property
    def certificate_bits(self) -> int:
        return self.language.certificate_bits

    def verifier(self, z: Wires, w: Wires) -> Wire:
        self.calls += 1
        return self.language.verifier(z, w)

    def circuit(self, z: Bits) -> Circuit:
        return self.language.circuit(z)

    def accepts(self, z: Bits, w: Bits) -> bool:
        self.calls += 1
        return super().accepts(z, w)

    def accepts_many(self, z: Bits, ws: Points) -> Bits:
        self.calls += len(ws)
        return super().accepts_many(z, ws)

    def scan(self, z: Bits, origin: Bits | None = None, basis: Points | None = None) -> Scan:
        scan = super().scan(z, origin, basis)
        self.calls += scan.calls
        return scan
