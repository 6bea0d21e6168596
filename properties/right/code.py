"""Right codes that have nothing in common with the built-in one."""

from functools import cache

import numpy as np

from lemmacheck import alternative
from lemmacheck.impl.bits import Bits, to_bits, to_number
from lemmacheck.properties.code.decoding import code


@alternative(code)
class MaskedRepetition:
    """Five copies of the message under a fixed mask, decoded by majority. It never says "no message"."""

    radius = 2

    def __init__(self, message_bits: int) -> None:
        self.length = 5 * message_bits
        self.mask = np.resize(np.array([1, 0, 0], np.uint8), self.length)

    def encode(self, message: Bits) -> Bits:
        return np.tile(message, 5) ^ self.mask

    def decode(self, word: Bits) -> list[bool]:
        bits: list[bool] = ((word ^ self.mask).reshape(5, -1).sum(axis=0) > self.radius).tolist()
        return bits


@alternative(code)
@cache
class RandomCodebook:
    """Random codewords, so not linear, decoded by trying them all. It declines messages past 10 bits."""

    def __init__(self, message_bits: int) -> None:
        if message_bits > 10:
            raise NotImplementedError
        self.message_bits, self.length = message_bits, 6 * message_bits + 3
        self.codewords = np.random.default_rng(0).integers(2, size=(2**message_bits, self.length))
        self.radius = (min(np.sort(self._distances(word))[1] for word in self.codewords) - 1) // 2

    def _distances(self, word: Bits) -> Bits:
        distances: Bits = (self.codewords != word).sum(axis=1)
        return distances

    def encode(self, message: Bits) -> Bits:
        codeword: Bits = self.codewords[to_number(message)]
        return codeword

    def decode(self, word: Bits) -> Bits:
        return to_bits(int(self._distances(word).argmin()), self.message_bits)
