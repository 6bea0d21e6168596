"""What the built-in code promises beyond its role."""

from collections.abc import Callable
from itertools import islice, product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, InputError, by_profile, case_rng, expect, observe, part, require, tally
from lemmacheck.impl.bits import Points, to_rows
from lemmacheck.impl.code import MAX_MESSAGE_BITS, ConcatenatedCode, code_for
from lemmacheck.properties.code import attack, varied_messages
from lemmacheck.properties.code_any_word import far_words
from lemmacheck.properties.language import as_bits, as_string
from lemmacheck.spec import code as spec
from lemmacheck.spec.language import String, strings

builtin_code = part(code_for)

constant_rate = Claim(
    "code.constant-rate",
    "The built-in code is linear, with N a power of two, N < 16p and ε* ≥ 0.1 for every p from 1 to 4,096",
    source="Def 5.8",
    lemmas=[spec.has_constant_rate, spec.has_constant_radius, spec.is_additive, spec.add],
    roles=[builtin_code],
)


def _codebook(ours: ConcatenatedCode, messages: Points) -> dict[String, String]:
    return dict(zip(map(as_string, messages), map(as_string, ours.encode_many(messages)), strict=True))


def _whole_codebook(ours: ConcatenatedCode) -> dict[String, String]:
    return _codebook(ours, to_rows(range(2**ours.message_bits), ours.message_bits))


@constant_rate.exhaustive([{"up_to": 2**power} for power in range(13)], scope="every p from 1 to 4,096")
def rate_and_radius_hold(up_to: int) -> None:
    for p in range(up_to // 2 + 1, up_to + 1):
        ours = builtin_code(p)
        found = f"N = {ours.length}, t = {ours.radius}"
        require(spec.has_constant_rate(p, ours.length), f"wrong length at p = {p}", got=found)
        require(spec.has_constant_radius(ours.radius, ours.length), f"ε* < 0.1 at p = {p}", got=found)
        observe(**{"N/p": round(ours.length / p, 3), "1/ε*": round(ours.length / ours.radius, 3)})
        tally(sizes=1)


@constant_rate.search(
    [{"p": 100_000, "least": 0.1}, {"p": 2**22, "least": 0.083}],
    scope="up to the limit of p = 2²², where ε* is smaller",
)
def the_radius_stays_large(p: int, least: float) -> None:
    ours = builtin_code(p)
    require(ours.radius >= least * ours.length, f"ε* < {least}", got=ours.radius / ours.length)


@constant_rate.exhaustive([{"p": p} for p in range(1, 6)], scope="p ≤ 5: every pair of messages")
def every_sum_is_a_codeword(p: int) -> None:
    codebook = _whole_codebook(builtin_code(p))
    for u, v in product(strings(p), repeat=2):
        require(spec.is_additive(codebook, u, v), "Enc(u + v) is not Enc(u) + Enc(v)", got={"u": u, "v": v})


@constant_rate.search(
    {"p": st.integers(1, 300) | st.integers(1, 4096)},
    draws=(8, 80, 4000),
    scope="p ≤ 4,096: a random pair of messages",
)
def sums_are_codewords(p: int) -> None:
    u, v = case_rng().integers(2, size=(2, p), dtype=np.uint8)
    codebook = _codebook(builtin_code(p), np.array([u, v, u ^ v]))
    require(spec.is_additive(codebook, as_string(u), as_string(v)), "Enc(u + v) is not Enc(u) + Enc(v)")


bounded_distance = Claim(
    "code.bounded-distance",
    "The built-in code decodes just the words within t of a codeword, singly, in batches and in every field",
    source="ours, after Def 5.8",
    lemmas=[spec.message_within],
    roles=[builtin_code],
)


def _expect_bounded_distance(ours: ConcatenatedCode, words: Points) -> None:
    codebook = _whole_codebook(ours)
    for word, message, decoded in zip(words, *ours.decode_many(words), strict=True):
        expected = spec.message_within(codebook, ours.radius, as_string(word))
        expect(f"decoding of {word}", got=as_string(message) if decoded else None, expected=expected)
        require(decoded or not message.any(), "a word that has no message gives ones", got=message)


@bounded_distance.exhaustive([{"p": 0}, {"p": 1}], scope="p ≤ 1: every word")
def every_word_decodes_as_defined(p: int) -> None:
    ours = builtin_code(p)
    _expect_bounded_distance(ours, np.array(list(map(as_bits, strings(ours.length)))))


@bounded_distance.search(
    lambda: [{"p": p} for p in range(2, by_profile(6, 8, 11))],
    scope="small p: words around the radius, and codewords of longer messages",
)
def far_words_decode_as_defined(p: int) -> None:
    ours, rng = builtin_code(p), case_rng()
    near = ours.encode_many(rng.integers(2, size=(20, p), dtype=np.uint8))
    near ^= rng.permuted(np.tile(np.arange(ours.length) < ours.radius, (len(near), 1)), axis=1)
    # The same outer code with no bit of its last symbol left unused.
    full = ConcatenatedCode(ours.terms * ours.symbol_bits, ours.length, ours.symbol_bits)
    far = islice(far_words(ours, p, rng), by_profile(30, 120, 600))
    _expect_bounded_distance(ours, np.vstack([near, full.generator, *far]))


@bounded_distance.search({"p": st.integers(1, 200)}, draws=(5, 30, 300), scope="p ≤ 200")
def batches_agree_with_single_words(p: int) -> None:
    ours = builtin_code(p)
    messages = np.array(list(islice(varied_messages(p, case_rng()), 5)))
    codewords = np.array([ours.encode(message) for message in messages])
    expect("batch of codewords", got=ours.encode_many(messages), expected=codewords)
    expect("product with the generator", got=messages @ ours.generator & 1, expected=codewords)
    require(not ours.generator.flags.writeable, "one caller can change the generator that all of them share")
    expect("batch of messages", got=ours.decode_many(codewords)[0], expected=messages)


def _is_refused(call: Callable[[Any], object], argument: object) -> bool:
    try:
        call(argument)
    except InputError:
        return True
    return False


@bounded_distance.search([{"p": 3}], scope="sizes out of range, wrong lengths and values that are not bits")
def anything_else_is_refused(p: int) -> None:
    for size in (-1, 0, MAX_MESSAGE_BITS, MAX_MESSAGE_BITS + 1):
        expect(f"refusal of p = {size}", got=_is_refused(builtin_code, size), expected=not 0 <= size <= 2**22)
    ours = builtin_code(p)
    for call, width in ((ours.encode, p), (ours.decode, ours.length)):
        for given in ([0] * (width - 1), [0] * (width + 1), [2] * width, [-1] * width):
            require(_is_refused(call, np.array(given)), f"{call.__name__} takes {given}")


@bounded_distance.search(
    lambda: [{"symbol_bits": bits} for bits in range(5, by_profile(10, 21, 21))],
    scope=lambda: f"short codes with symbols of 5 to {by_profile(9, 20, 20)} bits, which long messages use",
)
def every_field_corrects(symbol_bits: int) -> None:
    p, rng = 5 * symbol_bits - 1, case_rng()
    attack(ConcatenatedCode(p, 1024, symbol_bits), p, varied_messages(p, rng), by_profile(5, 22, 220), rng)
