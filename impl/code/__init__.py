"""The code of Def 5.8: a Reed–Solomon code, concatenated with a binary lexicode of distance 8.

Encoding is an additive FFT (`field.py`) and a table of inner blocks (`inner.py`). Decoding is Forney's
generalised minimum distance decoding (`kernels/code.py`), which corrects up to half the product of the two
distances. It takes quadratic time, so it is practical up to about 100,000 message bits.

docs/sources/code.md has the argument. See Forney, "Generalized minimum distance decoding" (1966).
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from lemmacheck.errors import InputError
from lemmacheck.impl.bits import Bits, Points
from lemmacheck.impl.code.field import PRIMITIVE_TAILS, field
from lemmacheck.impl.code.inner import INNER_DISTANCE, Lexicode, lexicode

MAX_MESSAGE_BITS = 1 << 22


def _power_of_two_from(least: int) -> int:
    return 1 << (least - 1).bit_length()


@dataclass(frozen=True)
class ConcatenatedCode:
    """A linear code. The message spells a polynomial, each block holds a value of it, and zeros follow."""

    message_bits: int
    length: int
    symbol_bits: int

    # What a program in another language is sent of this object. The rest, such as `generator`, is large.
    _sent_to_programs = ("length", "radius", "encode", "decode")

    @cached_property
    def inner(self) -> Lexicode:
        return lexicode(self.symbol_bits)

    @cached_property
    def terms(self) -> int:
        """The dimension of the outer code."""
        return max(1, -(-self.message_bits // self.symbol_bits))

    @cached_property
    def blocks(self) -> int:
        """The length of the outer code."""
        return min(self.length // self.inner.length, 1 << self.symbol_bits)

    @cached_property
    def radius(self) -> int:
        """Just under half the product of the two distances."""
        return ((self.blocks - self.terms + 1) * INNER_DISTANCE - 1) // 2

    @cached_property
    def generator(self) -> Points:
        """Row j is the codeword of the message whose only 1 is bit j."""
        rows = self.encode_many(np.eye(self.message_bits, dtype=np.uint8))
        rows.flags.writeable = False
        return rows

    def encode(self, message: Bits) -> Bits:
        codeword: Bits = self.encode_many(np.asarray(message)[None])[0]
        return codeword

    def decode(self, word: Bits) -> Bits | None:
        """The message whose codeword is within `radius` of the word, if there is one."""
        messages, decoded = self.decode_many(np.asarray(word)[None])
        return messages[0] if decoded[0] else None

    def encode_many(self, messages: Points) -> Points:
        _require_rows(messages, self.message_bits, "message")
        inner, count = self.inner, len(messages)
        bits = np.zeros((count, self._padded_terms * self.symbol_bits), np.uint8)
        bits[:, : self.message_bits] = messages
        coefficients = bits.reshape(count, self._padded_terms, self.symbol_bits) @ self._place_values
        symbols = field(self.symbol_bits).evaluate(coefficients, self.blocks)
        used = self.blocks * inner.length
        codewords = np.zeros((count, self.length), np.uint8)
        codewords[:, :used] = inner.blocks.take(symbols, axis=0).reshape(count, used)
        return codewords

    def decode_many(self, words: Points) -> tuple[Points, NDArray[np.bool_]]:
        """A message for each word, and which of them count: the others are zeros."""
        from lemmacheck.impl.kernels.code import correct_words

        _require_rows(words, self.length, "word")
        inner, symbols = self.inner, field(self.symbol_bits)
        values = np.zeros((len(words), self.blocks), np.int32)
        decoded = np.zeros(len(words), np.bool_)
        correct_words(
            np.require(words, np.uint8, ["C", "W"]),
            (inner.length, inner.check_bits, inner.checks, inner.errors, inner.repairs),
            (symbols.logs.view(np.uint32), symbols.powers.view(np.uint32)),
            self.terms,
            self.radius,
            values.view(np.uint32),
            decoded,
        )
        coefficients = symbols.interpolate(values[:, : self._padded_terms])
        bits = (coefficients[:, :, None] & self._place_values).astype(np.bool_)
        bits = bits.reshape(len(words), self._padded_terms * self.symbol_bits)
        decoded &= ~bits[:, self.message_bits :].any(axis=1)
        return (bits[:, : self.message_bits] & decoded[:, None]).view(np.uint8), decoded

    @cached_property
    def _padded_terms(self) -> int:
        return _power_of_two_from(self.terms)

    @cached_property
    def _place_values(self) -> NDArray[np.int32]:
        return 1 << np.arange(self.symbol_bits, dtype=np.int32)


def _require_rows(rows: Points, width: int, kind: str) -> None:
    """The kernel indexes tables by what it reads, unchecked."""
    if rows.shape[1:] != (width,) or ((rows != 0) & (rows != 1)).any():
        raise InputError(f"a {kind} of this code is {width} bits, each 0 or 1")


@cache
def code_for(message_bits: int) -> ConcatenatedCode:
    """Of length the least power of two ≥ 8p, with the symbol size that gives the largest radius."""
    if not 0 <= message_bits <= MAX_MESSAGE_BITS:
        raise InputError(f"the code takes messages of 0 to {MAX_MESSAGE_BITS:,} bits, not {message_bits:,}")
    message_bits = int(message_bits)
    length = _power_of_two_from(8 * max(1, message_bits))
    sizes = range(1, min(length.bit_length(), len(PRIMITIVE_TAILS) + 1))
    codes = (ConcatenatedCode(message_bits, length, symbol_bits) for symbol_bits in sizes)
    return max((code for code in codes if code._padded_terms <= code.blocks), key=lambda code: code.radius)
