"""The built-in decoder answers just within its radius."""

from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, InputError, by_profile, case_rng, expect, observe, require
from lemmacheck.impl.bits import Points, to_text
from lemmacheck.impl.code import MAX_MESSAGE_BITS, ConcatenatedCode
from lemmacheck.properties.code.builtin import builtin_code, whole_codebook
from lemmacheck.properties.code.decoding import far_words, run_attacks, varied_messages
from lemmacheck.properties.generators.bitstrings import as_bits, as_string, as_string_or_none, random_bits
from lemmacheck.properties.generators.common_checks import ALIASING_SCOPE, require_no_aliasing
from lemmacheck.spec import code as spec
from lemmacheck.spec.language import strings

claim = Claim(
    "code.bounded-distance",
    "The built-in code decodes just the words within t of a codeword, singly, in batches and in every field",
    source="ours, after Def 5.8",
    lemmas=[spec.message_within],
    roles=[builtin_code],
)


def _expect_bounded_distance(codec: ConcatenatedCode, words: Points) -> None:
    codebook = whole_codebook(codec)
    for word, message, decoded in zip(words, *codec.decode_many(words), strict=True):
        expected = spec.message_within(codebook, codec.radius, as_string(word))
        expect(f"decoding of {to_text(word)}", got=as_string(message) if decoded else None, expected=expected)
        require(decoded or not message.any(), "a word that has no message gives ones", got=message)


@claim.exhaustive([{"p": 0}, {"p": 1}], scope="p ≤ 1: every word")
def every_word_decodes_as_defined(p: int) -> None:
    codec = builtin_code(p)
    _expect_bounded_distance(codec, np.array(list(map(as_bits, strings(codec.length)))))


@claim.search(
    lambda: [{"p": p} for p in range(2, by_profile(6, 8, 11))],
    scope="small p: words around the radius, and codewords of longer messages",
)
def far_words_decode_as_defined(p: int) -> None:
    codec, rng = builtin_code(p), case_rng()
    near = codec.encode_many(random_bits(rng, 20, p))
    near ^= rng.permuted(np.tile(np.arange(codec.length) < codec.radius, (len(near), 1)), axis=1)
    # The same outer code with no bit of its last symbol left unused.
    full = ConcatenatedCode(codec.terms * codec.symbol_bits, codec.length, codec.symbol_bits)
    far = islice(far_words(codec, p, rng), by_profile(30, 120, 600))
    _expect_bounded_distance(codec, np.vstack([near, full.generator, *far]))


@claim.search({"p": st.integers(1, 200)}, draws=(5, 30, 300), scope="drawn sizes")
def batches_agree_with_single_words(p: int) -> None:
    codec = builtin_code(p)
    messages = np.array(list(islice(varied_messages(p, case_rng()), 5)))
    codewords = np.array([codec.encode(message) for message in messages])
    expect("batch of codewords", got=codec.encode_many(messages), expected=codewords)
    expect("product with the generator", got=messages @ codec.generator & 1, expected=codewords)
    require(not codec.generator.flags.writeable, "one caller can change the generator that all of them share")
    expect("batch of messages", got=codec.decode_many(codewords)[0], expected=messages)
    observe(largest_p=p)


def _is_refused(call: Callable[[Any], object], argument: object) -> bool:
    try:
        call(argument)
    except InputError:
        return True
    return False


@claim.search([{"p": 3}], scope="sizes out of range, wrong lengths and values that are not bits")
def anything_else_is_refused(p: int) -> None:
    for size in (-1, 0, MAX_MESSAGE_BITS, MAX_MESSAGE_BITS + 1):
        expect(f"refusal of p = {size}", got=_is_refused(builtin_code, size), expected=not 0 <= size <= 2**22)
    codec = builtin_code(p)
    for call, width in ((codec.encode, p), (codec.decode, codec.length)):
        for given in ([0] * (width - 1), [0] * (width + 1), [2] * width, [-1] * width):
            require(_is_refused(call, np.array(given)), f"{call.__name__} takes {given}")


@claim.search(
    lambda: [{"symbol_bits": bits} for bits in range(5, by_profile(10, 21, 21))],
    scope=lambda: f"short codes with symbols of 5 to {by_profile(9, 20, 20)} bits, which long messages use",
)
def every_field_corrects(symbol_bits: int) -> None:
    p, rng = 5 * symbol_bits - 1, case_rng()
    codec = ConcatenatedCode(p, 1024, symbol_bits)
    run_attacks(codec, p, varied_messages(p, rng), by_profile(5, 22, 220), rng)


@claim.search([{"p": 3}, {"p": 65}], scope=ALIASING_SCOPE)
def shares_no_array(p: int) -> None:
    codec, rng = builtin_code(p), np.random.default_rng(p)
    messages = random_bits(rng, 2, p)
    noisy = codec.encode_many(messages) ^ (np.arange(codec.length) < codec.radius)
    require_no_aliasing(codec.encode, [messages[0]])
    require_no_aliasing(codec.encode_many, [messages])
    require_no_aliasing(codec.decode, [noisy[0]], as_string_or_none)
    require_no_aliasing(lambda words: codec.decode_many(words)[0], [noisy])
