"""Wrappers that count a learner's calls of the verifier, and record Arthur's calls of the decoder."""

from dataclasses import dataclass, field
from typing import NamedTuple

from lemmacheck.impl.bits import Bits, Code, Points, to_text
from lemmacheck.impl.circuit import Circuit
from lemmacheck.impl.language import Language, Scan
from lemmacheck.impl.wires import Wire, Wires


class CountingLanguage(Language):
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


class Decoding(NamedTuple):
    word: str
    message: str | None


@dataclass
class RecordingCode:
    """The same code, which notes each word that it is given to decode."""

    code: Code
    decodings: list[Decoding] = field(default_factory=list)

    @property
    def length(self) -> int:
        return self.code.length

    @property
    def radius(self) -> int:
        return self.code.radius

    def encode(self, message: Bits) -> Bits:
        return self.code.encode(message)

    def decode(self, word: Bits) -> Bits | None:
        message = self.code.decode(word)
        self.decodings.append(Decoding(to_text(word), None if message is None else to_text(message)))
        return message
