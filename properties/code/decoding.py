"""The role `code`, and the messages and damaged words that its decoder is tried on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import cycle, islice
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Implementation, by_profile, plain, require, role, tally
from lemmacheck.impl.bits import Bits, Code, to_text
from lemmacheck.impl.code import code_for
from lemmacheck.properties.code.attacks import (
    ATTACKS,
    AttackInput,
    CodeStructure,
    Positions,
    random_below,
    random_choice,
)
from lemmacheck.properties.generators.bitstrings import as_string, flip_bits, random_bits
from lemmacheck.spec import code as spec

_LONGEST_WORD = 1 << 22
_SHRINKING_DECODES = 60


@dataclass(frozen=True)
class CheckedCode:
    """Hands an implementation copies, and reads what it returns as plain data."""

    given: Any
    message_bits: int
    length: int
    radius: int

    def encode(self, message: Bits) -> Bits:
        return plain.bits(self.given.encode(message.copy()), self.length)

    def decode(self, word: Bits) -> Bits | None:
        message = self.given.decode(word.copy())
        return None if message is None else plain.bits(message, self.message_bits)


@role(builtin=code_for)
def code(implementation: Implementation, message_bits: int) -> CheckedCode:
    """A code with `length`, `radius` ≥ 0, `encode` and `decode`. Decoding undoes any `radius` errors, and
    on any word gives a message or None. It need not be linear, short or of power-of-two length."""
    given = implementation(message_bits)
    length, radius = plain.integer(given.length), plain.integer(given.radius)
    if length > _LONGEST_WORD:
        raise NotImplementedError
    require(length >= message_bits, "the code is too short", expected=f"≥ {message_bits}", got=length)
    require(0 <= 2 * radius < length, "no code has that radius", expected=f"0 ≤ 2t < {length}", got=radius)
    return CheckedCode(given, message_bits, length, radius)


def messages(longest: int) -> st.SearchStrategy[str]:
    @cache
    def of_size(p: int) -> st.SearchStrategy[str]:
        return st.integers(0, 2**p - 1).map(lambda number: f"{number:0{p}b}")

    return st.integers(1, longest).flatmap(of_size)


def varied_messages(p: int, rng: np.random.Generator) -> Iterator[Bits]:
    """Random ones, the two constant ones, and some with a long run of zeros or ones, often at an end."""
    for turn in cycle(range(7)):
        message = random_bits(rng, p)
        low, high = sorted(rng.integers(p + 1, size=2))
        if turn:
            runs = slice(p), slice(p), slice(high), slice(low, p), slice(low, high), slice(low, high)
            message[runs[turn - 1]] = turn % 2 if turn <= 2 else rng.integers(2)
        yield message


def require_corrected(codec: Code, message: Bits, codeword: Bits, errors: Positions) -> None:
    """Def 5.8 on one word. A failure is first shrunk to as few of the errors as a short search can find."""

    def fails(errors: Positions) -> bool:
        answer = codec.decode(flip_bits(codeword, errors))
        decoded = None if answer is None else as_string(answer)
        return not spec.corrects(as_string(message), errors, codec.radius, decoded)

    tally(words=1)
    if not fails(errors):
        return
    step, start = len(errors), 0
    for _ in range(_SHRINKING_DECODES):
        if start >= len(errors):
            step, start = step // 2, 0
        if step and fails(rest := np.delete(errors, slice(start, start + step))):
            errors = rest
        else:
            start += step
    answer = codec.decode(flip_bits(codeword, errors))
    cause = f"to errors at {np.sort(errors).tolist()}" if len(errors) else "with no error at all"
    where = f"{cause}, where t = {codec.radius} and N = {codec.length}"
    got = None if answer is None else to_text(answer)
    require(False, f"the message is lost {where}", expected=to_text(message), got=got)


def run_attacks(codec: Code, p: int, sent: Iterable[Bits], words: int, rng: np.random.Generator) -> None:
    """Sends so many of the messages, with t errors from each of the `ATTACKS` in turn."""
    structure = CodeStructure(codec, p, rng)
    for attack, message in islice(zip(cycle(ATTACKS), sent), words):
        codeword = codec.encode(message)
        errors = attack(AttackInput(structure, message, codeword, codec.radius), rng)[: codec.radius]
        require_corrected(codec, message, codeword, errors)


def affordable_words(codec: Code, words: int) -> int:
    """`words`, or fewer for a long code, whose decoder may take quadratic time."""
    return min(words, max(4, by_profile(8_000, 70_000, 700_000) // codec.length))


def sizes() -> list[int]:
    """Every small size, then those around where a byte, a word, a field or a block runs out."""
    quick = [*range(1, 10), 16, 17, 33, 54, 65, 129, 257]
    ci = [*range(1, 67), 100, 127, 128, 129, 200, 255, 256, 257, 300, 513, 1025, 4100]
    return by_profile(quick=quick, ci=ci, deep=sorted({*range(1, 301), *ci, 512, 1024, 2048, 4096, 8200}))


def size_cases() -> list[dict[str, int]]:
    return [{"message_bits": p} for p in sizes()]


def describe_sizes() -> str:
    return f"{len(sizes())} sizes, up to p = {sizes()[-1]:,}"


def far_words(codec: Code, p: int, rng: np.random.Generator) -> Iterator[Bits]:
    """Words beyond the radius: noise, damaged codewords, and words that are nearly right in other ways."""
    structure, noise = CodeStructure(codec, p, rng), varied_messages(codec.length, rng)
    for attack, message in zip(cycle(ATTACKS), varied_messages(p, rng)):
        codeword = codec.encode(message)
        errors = codec.radius + 1 + random_choice(rng, 0, random_below(rng, codec.length - codec.radius))
        yield next(noise)
        yield flip_bits(codeword, attack(AttackInput(structure, message, codeword, errors), rng)[:errors])
        rotated = np.roll(codeword, 1 + random_below(rng, 32))
        yield random_choice(rng, codeword ^ np.uint8(1), rotated, codeword[::-1])
