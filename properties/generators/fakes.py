"""Codes and learners with which to test an Arthur: simple ones, broken ones, and a spy that counts calls."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from lemmacheck.impl import protocol
from lemmacheck.impl.bits import Bits, Function, Points, to_numbers
from lemmacheck.impl.pac import Learner


def as_uint8(values: Any) -> Bits:
    """Outside code may hand over a list or an iterator in place of an array."""
    return np.asarray(list(values) if hasattr(values, "__next__") else values, np.uint8)


@dataclass(frozen=True)
class RepetitionCode:
    """A repetition code, decoded by majority. Every third bit is flipped, so that Enc(0) is not 0.

    If `strict`, the decoder gives None beyond its radius. It does not validate its input, so an Arthur cannot
    leave that to it.
    """

    message_bits: int
    length: int
    strict: bool = False

    @property
    def radius(self) -> int:
        return (self.length // self.message_bits - 1) // 2

    def encode(self, message: Bits) -> Bits:
        return np.resize(as_uint8(message), self.length) ^ self._mask()

    def decode(self, word: Bits) -> Bits | None:
        word, copies = np.resize(as_uint8(word) != 0, self.length), self.length // self.message_bits
        votes = (word ^ self._mask())[: copies * self.message_bits].reshape(copies, -1)
        message: Bits = (2 * votes.sum(axis=0) > copies).astype(np.uint8)
        return None if self.strict and (self.encode(message) != word).sum() > self.radius else message

    def _mask(self) -> Bits:
        mask = np.zeros(self.length, np.uint8)
        mask[1::3] = 1
        return mask


def word_hypothesis(z: Bits, word: Bits) -> Function:
    """The hypothesis that gives `word[i]` at (z, i), and the opposite bit under any other prefix."""
    return lambda points: word[to_numbers(points[:, len(z) :])] ^ (points[:, : len(z)] != z).any(axis=1)


def constant_learner(hypothesis: Function) -> Learner:
    """The learner that ignores its sample and returns this hypothesis."""
    return lambda points, labels: hypothesis


class OverrunError(Exception):
    """An error type of the learner's own, which no Arthur can catch by name."""


_ERRORS = {
    error.__name__: error for error in (ValueError, OverrunError, TimeoutError, RecursionError, StopIteration)
}


def _raise(error: str) -> Any:
    raise _ERRORS[error]


def _is_last(points: Points) -> Any:
    """Which points have the last index. It assumes that z has two bits."""
    return points[:, 2:].all(axis=1)


def _at_the_last_index(value: Any, answers: Bits, points: Points) -> Any:
    return np.where(_is_last(points), value, answers)


# Each turns the right answers at some points into something that is not one bit a point.
_MALFORMED_ANSWERS: dict[str, Callable[[Bits, Points], Any]] = {
    "one bit too few": lambda answers, points: answers[:-1],
    "one bit too many": lambda answers, points: np.append(answers, answers[:1]),
    "one bit for a whole batch": lambda answers, points: answers[:1] if len(answers) > 1 else answers[:0],
    "gives None": lambda answers, points: None,
    "2 and 3 for bits": lambda answers, points: answers + 2,
    # A cast to bytes turns 1/2 and 256 into bits, and a test of the maximum alone lets −1 and NaN through.
    **{
        f"{value} at the last index": partial(_at_the_last_index, value)
        for value in (np.uint8(255), np.int64(256), np.int64(-1), 0.5, np.nan)
    },
    "raises at the last index": lambda answers, points: (
        _raise("OverrunError") if _is_last(points).any() else answers
    ),
}
FAULTS = [
    *(f"{who} raises {error}" for who in ("learner", "hypothesis") for error in _ERRORS),
    *_MALFORMED_ANSWERS,
]


def faulty_learner(fault: str | None, hypothesis: Function) -> Learner:
    """The constant learner of this hypothesis, broken by one of the `FAULTS`, or by none."""
    if fault is None:
        return constant_learner(hypothesis)
    if fault in _MALFORMED_ANSWERS:
        return constant_learner(lambda points: _MALFORMED_ANSWERS[fault](hypothesis(points), points))
    who, _, error = fault.split()
    if who == "learner":
        return lambda points, labels: _raise(error)
    return constant_learner(lambda points: _raise(error))


@dataclass
class Spy:
    """Wraps a learner and a verifier, to count their calls and to record the learner's samples."""

    used: Counter[str] = field(default_factory=Counter)
    samples: list[tuple[Points, Bits]] = field(default_factory=list)

    def verifier(self, verifier: protocol.Verifier) -> protocol.Verifier:
        def verify(w: Bits) -> bool:
            self.used["verifier_calls"] += 1
            return verifier(w)

        return verify

    def learner(self, learner: Learner) -> Learner:
        def learn(points: Points, labels: Bits) -> Function:
            self.samples.append((points.copy(), labels.copy()))
            self.used.update(learner_runs=1, proof_bits=len(labels))
            hypothesis = learner(points, labels)

            def answer(queries: Points) -> Bits:
                self.used["hypothesis_queries"] += len(queries)
                return hypothesis(queries)

            return answer

        return learn
