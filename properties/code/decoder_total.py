"""A decoder ends with an answer on any word, however far from the code: Merlin chooses it."""

from itertools import islice
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, by_profile, case_rng, observe, plain, require, tally
from lemmacheck.impl.bits import Bits, from_text, to_text
from lemmacheck.properties.code.attacks import random_choice
from lemmacheck.properties.code.decoding import (
    CheckedCode,
    affordable_words,
    code,
    describe_sizes,
    far_words,
    messages,
    size_cases,
    varied_messages,
)
from lemmacheck.properties.code.rare_faults import (
    codes_and_messages,
    describe_timed_cases,
    random_errors,
    random_word,
    timed_cases,
)
from lemmacheck.properties.generators.bitstrings import flip_bits
from lemmacheck.spec import code as spec

claim = Claim(
    "code.decoder-total",
    'On any word Dec ends with p bits or with "no message"',
    source="Lemma 7.2",
    lemmas=[spec.is_message_or_none],
    roles=[code],
)


def _integers(given: Any, most: int) -> tuple[int, ...]:
    """The first items of a decoder's answer, which may be endless. Arrays and lists are read in bulk."""
    if isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind in "iu":
        return tuple(given[:most].tolist())
    if type(given) is list and set(map(type, given)) <= {int, bool}:
        return tuple(given[:most])
    return tuple(map(plain.integer, islice(given, most)))


def _require_an_answer(codec: CheckedCode, word: Bits) -> None:
    tally(words=1)
    p, where = codec.message_bits, f"on the word {to_text(word)}"
    try:
        given = codec.given.decode(word.copy())  # not tidied, since its shape is what the lemma is about
        answer = None if given is None else _integers(given, 2 * p)
    except Exception as error:
        error.add_note(where)
        raise
    require(
        spec.is_message_or_none(answer, p), f"no answer {where}", expected=f"{p} bits or None", got=answer
    )


@claim.search(
    {"message_bits": st.integers(1, 24), "pattern": messages(64)},
    draws=(15, 100, 1000),
    scope="words that repeat a pattern",
)
def any_pattern_gets_an_answer(message_bits: int, pattern: str) -> None:
    codec = code(message_bits)
    _require_an_answer(codec, np.resize(from_text(pattern), codec.length))
    observe(largest_p=message_bits)


@claim.search(size_cases, scope=describe_sizes)
def far_words_get_an_answer(message_bits: int) -> None:
    codec, rng = code(message_bits), case_rng()
    for word in islice(far_words(codec, message_bits, rng), affordable_words(codec, by_profile(12, 36, 300))):
        _require_an_answer(codec, word)


@claim.search(
    lambda: [{"message_bits": p} for p in range(1, by_profile(12, 34, 130))],
    scope="codewords of a message one bit longer, which may fill the last symbol's padding",
)
def longer_messages_get_an_answer(message_bits: int) -> None:
    codec, longer = code(message_bits), code(message_bits + 1)
    for message in islice(varied_messages(message_bits + 1, case_rng()), 4):
        _require_an_answer(codec, np.resize(longer.encode(message), codec.length))


@claim.search(timed_cases, scope=lambda: f"noise, or just over t errors: {describe_timed_cases()}")
def many_far_words_get_an_answer(sizes: list[int], turn: int, words: int) -> None:
    rng = case_rng()
    for codec, message in codes_and_messages(sizes, words, rng):
        if rng.random() < 0.5:
            _require_an_answer(codec, random_word(codec.length, rng))
        else:
            errors = min(codec.radius + random_choice(rng, 1, 1, 2), codec.length)
            positions = random_errors(codec.length, errors, rng)
            _require_an_answer(codec, flip_bits(codec.encode(message), positions))
