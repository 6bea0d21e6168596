"""Codes and decoders with one mistake each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from types import SimpleNamespace
from typing import Any
from zlib import crc32

import numpy as np

from lemmacheck import mistake
from lemmacheck.impl.bits import Bits, Points, to_bits, to_number
from lemmacheck.impl.code import ConcatenatedCode, code_for
from lemmacheck.impl.code.inner import Lexicode, lexicode
from lemmacheck.properties.code.builtin import builtin_code
from lemmacheck.properties.code.decoding import code
from lemmacheck.properties.right.code import MaskedRepetition


def _override(right: Any, **changes: Any) -> SimpleNamespace:
    members = {name: getattr(right, name) for name in ("length", "radius", "encode", "decode")}
    return SimpleNamespace(**members | changes)


def _postprocessed(p: int, tidy: Callable[[Bits], Any]) -> SimpleNamespace:
    """The built-in code, with a last step applied to each decoded message."""
    right = code_for(p)
    return _override(
        right, decode=lambda word: None if (found := right.decode(word)) is None else tidy(found)
    )


def _as_subclass(kind: type[ConcatenatedCode], p: int, *more: Any) -> ConcatenatedCode:
    right = code_for(p)
    return kind(p, right.length, right.symbol_bits, *more)


@dataclass(frozen=True)
class _WrongReliabilities(ConcatenatedCode):
    doubts: tuple[int, ...]  # how a block at distance 0, 1, 2, 3, or 4 and more is ranked; 4 erases it

    @cached_property
    def inner(self) -> Lexicode:
        right = lexicode(self.symbol_bits)
        return replace(right, errors=np.array(self.doubts, np.uint8)[np.minimum(right.errors, 4)])


@mistake(code, caught_by="code.corrects")
def without_gmd(p: int) -> ConcatenatedCode:
    """Decodes each block and then the outer code, with no erasures, yet claims the full radius."""
    return _as_subclass(_WrongReliabilities, p, (0, 0, 0, 0, 0))


@mistake(code, caught_by="code.corrects")
def one_erasure_threshold(p: int) -> ConcatenatedCode:
    """Erases the blocks that do not decode, and never tries erasing the doubtful ones."""
    return _as_subclass(_WrongReliabilities, p, (0, 0, 0, 0, 4))


@mistake(code, caught_by="code.corrects")
def skips_the_strictest_threshold(p: int) -> ConcatenatedCode:
    """Starts the erasure thresholds at 1, so it never tries the undamaged blocks alone."""
    return _as_subclass(_WrongReliabilities, p, (1, 1, 2, 3, 4))


@mistake(code, caught_by="code.corrects")
def skips_a_threshold_in_large_fields(p: int) -> ConcatenatedCode:
    """Saves one pass of the outer decoder once messages pass 64 bits."""
    return _as_subclass(_WrongReliabilities, p, (0, 2, 2, 3, 4)) if p > 64 else code_for(p)


class _HalfTheDistance(ConcatenatedCode):
    @cached_property
    def radius(self) -> int:
        return code_for(self.message_bits).radius + 1


@mistake(code, caught_by="code.corrects")
def radius_of_half_the_distance(p: int) -> ConcatenatedCode:
    """Takes d/2 for the radius, where two codewords can tie."""
    return _as_subclass(_HalfTheDistance, p)


@mistake(code, caught_by="code.corrects")
def zero_is_no_message(p: int) -> SimpleNamespace:
    """Tests the decoded number for truth, so the message 0 reads as a failure."""
    return _postprocessed(p, lambda message: message if to_number(message) else None)


@mistake(code, caught_by="code.corrects")
def drops_leading_zeros(p: int) -> SimpleNamespace:
    """Prints the decoded number in binary without padding it."""
    return _postprocessed(p, lambda message: list(map(int, f"{to_number(message):b}")))


@mistake(code, caught_by="code.corrects")
def message_in_one_word(p: int) -> SimpleNamespace:
    """Collects the message in a 64-bit integer."""
    return _postprocessed(p, lambda message: to_bits(to_number(message) % 2**64, p))


@mistake(code, caught_by="code.corrects")
def demands_clean_padding(p: int) -> SimpleNamespace:
    """Refuses a word with a 1 in its padding, as if no error could fall there."""
    right = code_for(p)
    used = right.blocks * right.inner.length
    return _override(right, decode=lambda word: None if word[used:].any() else right.decode(word))


@mistake(code, caught_by="code.corrects")
def positions_in_sixteen_bits(p: int) -> SimpleNamespace:
    """Keeps a table of positions as uint16, which wraps around in long words."""
    right = MaskedRepetition(p)
    return _override(right, decode=lambda word: right.decode(word[np.arange(len(word)).astype(np.uint16)]))


@mistake(code, caught_by="code.corrects")
def syndrome_in_sixteen_bits(p: int) -> SimpleNamespace:
    """A Hamming code with its check bits last, which keeps the place of the error in 16 bits."""
    checks = next(r for r in count(2) if 2**r > p + r)
    numbers = np.arange(p + checks + 1)
    syndromes = numbers[numbers & numbers - 1 != 0][:p]

    def check_bits(message: Bits) -> Bits:
        return to_bits(int(np.bitwise_xor.reduce(syndromes * message)), checks)

    def decode(word: Bits) -> Bits:
        message: Bits = word[:p] ^ (syndromes == to_number(check_bits(word[:p]) ^ word[p:]) % 2**16)
        return message

    return SimpleNamespace(
        length=p + checks, radius=1, encode=lambda w: np.append(w, check_bits(w)), decode=decode
    )


_latest: dict[str, ConcatenatedCode] = {}


@mistake(code, caught_by="code.corrects")
def tables_shared_between_sizes(p: int) -> SimpleNamespace:
    """Keeps the decoder's tables in a global, which the next code overwrites."""
    _latest["code"] = code_for(p)
    return _override(code_for(p), decode=lambda word: _latest["code"].decode(word))


def _digest(bits: Bits) -> int:
    """Stands for a value, such as a syndrome, that is 0 once in 571 times."""
    return crc32(np.packbits(bits).tobytes()) % 571


def _failing_when(right: Any, is_lost: Callable[[Bits, Bits], bool]) -> SimpleNamespace:
    """Finds no message where `is_lost(message, errors)`."""

    def decode(word: Bits) -> Bits | None:
        if (found := right.decode(word)) is None:
            return None
        message = np.array(found, np.uint8)
        return None if is_lost(message, right.encode(message) ^ word) else message

    return _override(right, decode=decode)


@mistake(code, caught_by="code.corrects")
def rare_pair_of_errors(p: int) -> Any:
    """From 257 to 512 bits, gives up on the 1 pair of errors in 571 whose first syndrome is 0."""
    right = MaskedRepetition(p)
    if not 256 < p <= 512:
        return right
    return _failing_when(right, lambda _, errors: errors.sum() == right.radius and not _digest(errors))


@mistake(code, caught_by="code.corrects")
def rare_errors_in_one_field(p: int) -> Any:
    """From 65 to 128 bits, gives up on 1 in 571 patterns of exactly t errors."""
    right = code_for(p)
    if not 64 < p <= 128:
        return right
    return _failing_when(right, lambda _, errors: errors.sum() == right.radius and not _digest(errors))


@mistake(code, caught_by="code.corrects")
def rare_long_message(p: int) -> Any:
    """Past 2,048 bits, takes a checksum of 0 for a missing one, and so loses 1 message in 571."""
    right = MaskedRepetition(p)
    return _failing_when(right, lambda message, _: not _digest(message)) if p > 2048 else right


@mistake(code, caught_by="code.decoder-total")
def rarely_divides_by_zero(p: int) -> Any:
    """From 129 to 256 bits, divides by a discrepancy that is 0 on 1 far word in 571."""
    right = code_for(p)

    def decode(word: Bits) -> Bits | None:
        if (message := right.decode(word)) is None and not _digest(word):
            raise ZeroDivisionError
        return message

    return _override(right, decode=decode) if 128 < p <= 256 else right


@mistake(code, caught_by="code.decoder-total")
def raises_on_far_words(p: int) -> SimpleNamespace:
    """Lets the decoder's failure escape as an exception."""
    right = code_for(p)

    def decode(word: Bits) -> Bits:
        if (message := right.decode(word)) is None:
            raise ValueError("too many errors")
        return message

    return _override(right, decode=decode)


@mistake(code, caught_by="code.decoder-total")
def overflows_into_the_padding(p: int) -> SimpleNamespace:
    """Strips the padding of the last symbol as trailing zeros, which on a false word they need not be."""
    right = code_for(p)
    full = replace(right, message_bits=right.terms * right.symbol_bits)

    def decode(word: Bits) -> Bits | None:
        message = full.decode(word)
        return None if message is None else message[: max(p, len(np.trim_zeros(message, "b")))]

    return _override(right, decode=decode)


@mistake(builtin_code, caught_by="code.constant-rate")
def symbols_of_one_byte(p: int) -> ConcatenatedCode:
    """Stays in GF(256), which has too few points for a long outer code."""
    right = code_for(p)
    return replace(right, symbol_bits=min(right.symbol_bits, 8))


@mistake(builtin_code, caught_by="code.constant-rate")
def length_rounded_past_a_power_of_two(p: int) -> ConcatenatedCode:
    """Rounds 8p up by its bit length, which doubles a power of two."""
    return replace(code_for(p), length=1 << (8 * p).bit_length())


class _Whitened(ConcatenatedCode):
    def encode_many(self, messages: Points) -> Points:
        return super().encode_many(messages) ^ np.resize(np.array([0, 1], np.uint8), self.length)


@mistake(builtin_code, caught_by="code.constant-rate")
def whitened(p: int) -> ConcatenatedCode:
    """Adds a fixed pattern to every codeword, which keeps the distance and loses linearity."""
    return _as_subclass(_Whitened, p)


class _Trusting(ConcatenatedCode):
    def decode_many(self, words: Points) -> tuple[Points, Any]:
        return super().decode_many(words)[0], np.ones(len(words), np.bool_)


@mistake(builtin_code, caught_by="code.bounded-distance")
def every_word_counts_as_decoded(p: int) -> ConcatenatedCode:
    """Loses the flags of a batch, so a far word passes for the message 0."""
    return _as_subclass(_Trusting, p)
