"""Def 5.8: a code corrects any errors up to its radius."""

from contextlib import suppress
from itertools import accumulate, combinations, product, repeat, takewhile
from math import comb

import numpy as np

from lemmacheck import Claim, by_profile, case_rng, observe, premise, tally
from lemmacheck.impl.bits import from_text, to_bits, to_text
from lemmacheck.properties.code.decoding import (
    affordable_words,
    code,
    describe_sizes,
    messages,
    require_corrected,
    run_attacks,
    size_cases,
    varied_messages,
)
from lemmacheck.properties.code.rare_faults import (
    codes_and_messages,
    describe_timed_cases,
    random_errors,
    timed_cases,
)
from lemmacheck.properties.generators.bitstrings import as_bits
from lemmacheck.spec import code as spec

_MAX_BURSTS = 1000


claim = Claim(
    "code.corrects",
    "Dec(Enc(w) + e) = w whenever e has at most t ones",
    source="Def 5.8",
    lemmas=[spec.corrects],
    roles=[code],
)


def _patterns() -> int:
    return by_profile(150, 700, 50_000)


@claim.exhaustive(
    lambda: [{"message": to_text(to_bits(w, p))} for p in (1, 2, 3) for w in range(2**p)],
    scope=lambda: f"p ≤ 3: every message, with every e of each weight that fits in {_patterns():,} words",
)
def every_light_error(message: str) -> None:
    codec, sent = code(len(message)), from_text(message)
    codeword = codec.encode(sent)
    totals = accumulate(comb(codec.length, weight) for weight in range(codec.radius + 1))
    weights = len(list(takewhile(lambda total: total <= _patterns(), totals)))
    for weight in range(weights):
        for errors in combinations(range(codec.length), weight):
            require_corrected(codec, sent, codeword, np.array(errors, np.int64))
    tally(**{"messages taken to weight t": weights > codec.radius})


@claim.search(
    {"message": messages(40)},
    draws=(5, 60, 600),
    scope="drawn messages: errors in bursts, packed in blocks, and toward another codeword",
)
def drawn_messages_survive_attack(message: str) -> None:
    codec, p = code(len(message)), len(message)
    with suppress(NotImplementedError):
        code(p + 9)  # codes of two sizes are often in use at once
    words = affordable_words(codec, by_profile(33, 44, 110))
    run_attacks(codec, p, repeat(from_text(message)), words, case_rng())
    observe(largest_p=p)


@claim.search(size_cases, scope=describe_sizes)
def every_size_survives_attack(message_bits: int) -> None:
    codec, rng = code(message_bits), case_rng()
    words = affordable_words(codec, by_profile(22, 55, 330))
    run_attacks(codec, message_bits, varied_messages(message_bits, rng), words, rng)


@claim.search(
    lambda: [{"message_bits": p} for p in by_profile(quick=[8], ci=[8, 10], deep=[8, 10, 12, 14])],
    scope="every message of a few sizes, each attacked once",
)
def every_message_survives_attack(message_bits: int) -> None:
    codec, sent = code(message_bits), map(as_bits, product((0, 1), repeat=message_bits))
    run_attacks(codec, message_bits, sent, 2**message_bits, case_rng())


@claim.search(
    lambda: [
        {"message_bits": p}
        for p in by_profile(quick=[12], ci=[12, 35, 70, 300], deep=[12, 35, 70, 300, 1100])
    ],
    scope="a few sizes: bursts of t errors, end to end along the word",
)
def every_position_survives_a_burst(message_bits: int) -> None:
    codec = code(message_bits)
    starts = range(0, codec.length, max(1, codec.radius))[:_MAX_BURSTS]
    for start, message in zip(starts, varied_messages(message_bits, case_rng()), strict=False):
        errors = np.arange(start, min(start + codec.radius, codec.length))
        require_corrected(codec, message, codec.encode(message), errors)


@claim.search(
    [{"message_bits": 40}, {"message_bits": 66_000}],
    scope="a short message, and a very long one if the radius stays small",
)
def long_messages_survive_attack(message_bits: int) -> None:
    # With a radius that grows with p, decoding so long a word takes even good code minutes.
    premise(message_bits <= 500 or code(500).radius <= 8)
    codec, rng = code(message_bits), case_rng()
    run_attacks(codec, message_bits, varied_messages(message_bits, rng), 4, rng)
    # Few positions lie past 65,535, so chance rarely finds them. The last may hold only a check bit.
    message = next(varied_messages(message_bits, rng))
    codeword = codec.encode(message)
    for end in message_bits, codec.length:
        require_corrected(codec, message, codeword, np.arange(max(end - codec.radius, 0), end))
    observe(largest_p=message_bits)


@claim.search(timed_cases, scope=lambda: f"t random errors: {describe_timed_cases()}")
def many_words_of_full_weight(sizes: list[int], turn: int, words: int) -> None:
    rng = case_rng()
    for codec, message in codes_and_messages(sizes, words, rng):
        errors = random_errors(codec.length, codec.radius, rng)
        require_corrected(codec, message, codec.encode(message), errors)
