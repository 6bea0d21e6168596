"""Lemma 7.2: Arthur follows the six steps."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, by_profile, expect, observe, require
from lemmacheck.impl.bits import Bits, Code, Function, Points, from_text, to_text
from lemmacheck.properties.generators.bitstrings import as_bits, as_string, as_string_or_none, random_bits
from lemmacheck.properties.generators.fakes import (
    FAULTS,
    OverrunError,
    RepetitionCode,
    Spy,
    constant_learner,
    faulty_learner,
    word_hypothesis,
)
from lemmacheck.properties.protocol.roles import arthur, builtin_arthur
from lemmacheck.spec import protocol as spec
from lemmacheck.spec.language import String

claim = Claim(
    "protocol.definition",
    "On any coins and proof, Arthur shows the learner Merlin's sample, and gives the verifier's answer on "
    "the decoded word. He rejects if the learner breaks, or if the word does not decode",
    source="Lemma 7.2",
    lemmas=[spec.merlins_sample, spec.arthur, spec.arthur_accepts],
    roles=[arthur],
)


@cache
def _message_lengths(length: int) -> st.SearchStrategy[int]:
    return st.just(length) | st.integers(1, length)


@cache
def _samples(length: int) -> st.SearchStrategy[list[tuple[int, int]]]:
    """Arthur's indices, each with Merlin's label."""
    return st.lists(st.tuples(st.integers(0, length - 1), st.integers(0, 1)), max_size=6)


@st.composite
def _runs(draw: st.DrawFn) -> dict[str, Any]:
    length = 1 << draw(st.integers(1, 5))
    return {
        "z": draw(st.text("01", min_size=1, max_size=10)),
        "word": f"{draw(st.integers(0, (1 << length) - 1)):0{length}b}",
        "message_bits": draw(_message_lengths(length)),
        "strict": draw(st.booleans()),
        "sample": draw(_samples(length)),
    }


def _plain_runs() -> Iterator[dict[str, Any]]:
    """The words that decode to all zeros or all ones, the constant words, and the plainest samples."""
    for word in "0100", "1011", "0000", "1111":
        for message_bits, sample in (
            (1, []),
            (2, [[0, 0]]),
            (4, [[3, 1], [3, 1]]),
            (4, [[2, 0], [2, 1], [0, 0]]),
        ):
            yield {"z": word[0], "word": word, "message_bits": message_bits, "strict": True, "sample": sample}


@claim.search(_runs(), scope="drawn words, coins and proofs", draws=(30, 400, 4000), examples=_plain_runs)
def follows_the_six_steps(
    z: str, word: str, message_bits: int, strict: bool, sample: list[list[int]]
) -> None:
    """The verifier accepts the decoded word alone, and then everything else."""
    prefix, code = from_text(z), RepetitionCode(message_bits, len(word), strict)
    indices, proof = [i for i, _ in sample], np.array([label for _, label in sample], np.uint8)
    message = code.decode(from_text(word))
    decoded = None if message is None else as_string(message)
    merlins = spec.merlins_sample(as_string(prefix), len(word).bit_length() - 1, indices, as_string(proof))
    for wanted in True, False:
        spy, verifier = Spy(), partial(_accepts_just, decoded, wanted)
        learner = spy.learner(constant_learner(word_hypothesis(prefix, from_text(word))))
        got = arthur(prefix, partial(_on_bits, verifier), code, learner, indices, proof)
        expect("answer", got=got, expected=_by_definition(prefix, verifier, code, word, indices, proof))
        for points, labels in spy.samples:
            shown = sorted(zip(map(as_string, points), labels.tolist(), strict=True))
            require(
                shown == sorted(merlins), "wrong sample for the learner", expected=sorted(merlins), got=shown
            )
    observe(largest_n=len(z), largest_N=len(word), largest_m=len(sample))


def _by_definition(
    z: Bits, verifier: Callable[[String], bool], code: Code, word: str, indices: list[int], proof: Bits
) -> bool:
    """The answer of `spec.arthur`, whose learner spells the word."""

    def decode(y: String) -> String | None:
        return as_string_or_none(code.decode(as_bits(y)))

    def learner(*sample: object) -> spec.Hypothesis:
        return lambda prefix, i: int(word[i]) ^ (prefix != string)

    string = as_string(z)
    return spec.arthur(
        string, lambda z, w: verifier(w), decode, learner, len(word), indices, as_string(proof)
    )


def _accepts_just(certificate: object, wanted: bool, w: object) -> bool:
    """A verifier that accepts only this certificate, or if not `wanted`, all but this one."""
    return (w == certificate) == wanted


def _on_bits(verifier: Any, w: Bits) -> bool:
    return bool(verifier(as_string(w)))


@claim.search(
    [{"fault": fault, "length": length} for length in (16, 2048) for fault in FAULTS],
    scope=f"{len(FAULTS)} ways for a learner to break",
)
def rejects_a_broken_learner(fault: str, length: int) -> None:
    """Every word would decode, and the verifier would accept anything."""
    z, code = from_text("10"), RepetitionCode(2, length)
    learner = faulty_learner(fault, word_hypothesis(z, code.encode(from_text("01"))))
    expect("answer", got=arthur(z, lambda w: True, code, learner, [5, 0], from_text("10")), expected=False)


@claim.search([{"who": "learner"}, {"who": "hypothesis"}], scope="a learner that raises only once")
def gives_no_second_chance(who: str) -> None:
    z, code, yet_to_raise = from_text("10"), RepetitionCode(2, 16), {who}

    def hypothesis(points: Points) -> Bits:
        start("hypothesis")
        return word_hypothesis(z, code.encode(from_text("01")))(points)

    def learner(points: Points, labels: Bits) -> Function:
        start("learner")
        return hypothesis

    def start(player: str) -> None:
        if player in yet_to_raise:
            yet_to_raise.clear()
            raise OverrunError

    expect("answer", got=arthur(z, lambda w: True, code, learner, [5, 0], from_text("10")), expected=False)


def _large_sizes() -> list[dict[str, int]]:
    sizes = [
        (8, 3, 8),
        (17, 6, 33),
        (33, 7, 9),
        (54, 8, 65),
        (65, 9, 257),
        (129, 3, 129),
        (300, 10, 20),
        (1100, 11, 5),
    ]
    longest = [(70_000, 4, 3), (2, 4, 66_000)]
    sizes += by_profile(quick=[], ci=longest, deep=longest)
    return [{"n": n, "index_bits": width, "samples": m} for n, width, m in [*sizes, (3, 17, 40)]]


@claim.search(_large_sizes, scope="long instances, words and proofs")
def follows_them_at_large_sizes(n: int, index_bits: int, samples: int) -> None:
    """The code has radius 0, so one bit read wrongly changes the answer."""
    rng, length = np.random.default_rng(n), 1 << index_bits
    z, word = (to_text(random_bits(rng, size)) for size in (n - 1, length))
    sample = [[length - 1, 1], *rng.integers([length, 2], size=(samples - 1, 2)).tolist()]
    follows_the_six_steps(z + "1", word, length, True, sample)


@claim.search([{"n": 5}], scope="a learner that overwrites all that it is given", roles=[builtin_arthur])
def lends_the_learner_none_of_his_arrays(n: int) -> None:
    """The decider uses z and the coins again, and reports the proof."""
    z, code, indices, proof = from_text("1" * n), RepetitionCode(2, 16), [5, 0], from_text("10")
    right = word_hypothesis(z.copy(), code.encode(from_text("01")))

    def hypothesis(points: Points) -> Bits:
        answers = right(points)
        points ^= 1
        return answers

    def learner(points: Points, labels: Bits) -> Function:
        points ^= 1
        labels ^= 1
        return hypothesis

    accepted = builtin_arthur(z, lambda w: to_text(w) == "01", code, learner, indices, proof)
    expect("answer", got=accepted, expected=True)
    expect("z, coins and proof", got=(to_text(z), indices, to_text(proof)), expected=("1" * n, [5, 0], "10"))
