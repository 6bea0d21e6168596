"""A run of the decider of Cor 7.3 with the learner of Claim 6.2, recorded for `lemmacheck decide`."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from lemmacheck.errors import InputError
from lemmacheck.impl.bits import Bits, Code, Function, Points, from_text, to_numbers, to_text
from lemmacheck.impl.code import code_for
from lemmacheck.impl.language import Instance
from lemmacheck.impl.limits import reading_seconds, require_within, search_seconds
from lemmacheck.impl.metered import CountingLanguage, Decoding, RecordingCode
from lemmacheck.impl.pac import Learner, sample_size, searching_learner
from lemmacheck.impl.protocol import tolerated_error
from lemmacheck.impl.protocol.decider import Draw, decide

# A smaller δ would take more examples, and each of those doubles the proofs. Repeating is cheaper.
DELTA = Fraction(1, 3)
DRAWS = next(draws for draws in count() if DELTA**draws <= Fraction(1, 10**6))


class Round(NamedTuple):
    draw: Draw[list[int]]
    decodings: list[Decoding]  # one for each proof tried
    errors: list[int]  # the indices at which the learner was made wrong


@dataclass(frozen=True)
class Transcript:
    code: Code
    samples: int
    rounds: list[Round]
    learner_calls: int  # to the verifier

    @property
    def certificate(self) -> Bits | None:
        """The decoded word that the verifier accepted, if there is one."""
        last = self.rounds[-1]
        message = last.decodings[-1].message
        return from_text(message) if last.draw.accepted and message else None

    def true_labels(self, indices: list[int]) -> Bits:
        """Cert_z at the points (z, i). This learner misses no member, so a rejected z is a non-member."""
        certificate = self.certificate
        if certificate is None:
            return np.zeros(len(indices), np.uint8)
        return self.code.encode(certificate)[indices]

    def errors_corrected(self, decoding: Decoding) -> int | None:
        """How far the word was from the codeword that it decoded to."""
        if decoding.message is None:
            return None
        return int(
            np.count_nonzero(self.code.encode(from_text(decoding.message)) != from_text(decoding.word))
        )


def noisy_learner(learner: Learner, n: int, errors: list[int], points: Points, labels: Bits) -> Function:
    """The learner's hypothesis, with the opposite answer at these indices."""
    hypothesis = learner(points, labels)
    return lambda queries: hypothesis(queries) ^ np.isin(to_numbers(queries[:, n:]), errors)


def decide_with_transcript(
    instance: Instance, rng: np.random.Generator, limit_seconds: int, noise: int = 0
) -> Transcript:
    """Runs the decider on fresh coins until it accepts, or a member's chance of being missed is 1e-6.

    On each draw the learner's hypothesis is made wrong at `noise` random ones of the N points (z, i).
    """
    p = instance.language.certificate_bits
    searching = search_seconds(instance, 1 << p)
    require_within(limit_seconds, searching, f"the learner would make up to 2^{p} verifier calls")
    code = code_for(p)
    if noise > code.radius:
        raise InputError(f"the noise can be at most t = {code.radius}, the errors that this code corrects")
    samples = sample_size(1, tolerated_error(code), DELTA)
    queries = DRAWS * code.length << samples
    reading = reading_seconds(queries * len(instance.z))
    require_within(limit_seconds, searching + reading, f"Arthur would make {queries:,} queries as long as z")

    counting = CountingLanguage(instance.language)
    # Every proof with a 1 sends the learner on the same search, so it remembers how it ended.
    search = cache(lambda z: counting.scan(from_text(z)).certificate)
    learner = partial(searching_learner, lambda z: search(to_text(z)), code)
    verifier = partial(instance.language.accepts, instance.z)
    rounds: list[Round] = []
    (noise_rng,) = rng.spawn(1)  # so that Arthur's coins are the same with noise and without
    while len(rounds) < DRAWS and not any(one_round.draw.accepted for one_round in rounds):
        recording = RecordingCode(code)
        errors = sorted(noise_rng.choice(code.length, noise, replace=False).tolist())
        erring = partial(noisy_learner, learner, len(instance.z), errors) if errors else learner
        # This learner ends on any labels, within the limit above, and a clock would slow its search.
        draw = decide(instance.z, verifier, recording, erring, samples, rng, clock=None)
        if len(recording.decodings) < draw.proofs_tried:
            raise RuntimeError("the learner failed, so Arthur's rejection says nothing about the instance")
        rounds.append(Round(draw, recording.decodings, errors))
    return Transcript(code, samples, rounds, counting.calls)
