"""Arthur's side of the protocol of Lemma 7.2.

Arthur draws indices, and Merlin labels them. Arthur runs the learner on that sample, reads a word off its
hypothesis, decodes the word, and asks the verifier about the result.

Merlin's labels may fit no concept, so the learner runs under a budget of lines of Python, counted by
`sys.settrace`. The budget cannot stop a loop in compiled code.
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from types import FrameType
from typing import Any, TypeAlias, TypeVar

import numpy as np

from lemmacheck.impl.bits import Bits, Code, Function, Points
from lemmacheck.impl.cert import useful_points
from lemmacheck.impl.pac import Learner

Verifier: TypeAlias = Callable[[Bits], bool]  # V(z, ·)
T = TypeVar("T")

# The N queries of a real formula would fill gigabytes, so they are made this many bits at a time.
_BATCH_BITS = 1 << 20
# T(n) of Lemma 7.2, in lines of Python, for a learner that does not state its own. It is a few seconds.
CLOCK = 10_000_000
_LOADERS = ("importlib", "numba", "llvmlite")  # what they do once in a process is no part of T(n)


def tolerated_error(code: Code) -> Fraction:
    """An ε just under (t + 1)/N. On N equally likely points, an error up to it is at most t wrong bits."""
    return (code.radius + Fraction(1023, 1024)) / code.length


def draw_indices(samples: int, code: Code, rng: np.random.Generator) -> list[int]:
    """Step 1: Arthur's coins."""
    indices: list[int] = rng.integers(code.length, size=samples).tolist()
    return indices


def arthur(
    z: Bits,
    verifier: Verifier,
    code: Code,
    learner: Learner,
    indices: Sequence[int],
    proof: Bits,
    clock: int | None = CLOCK,
) -> bool:
    """Steps 3 to 6: learn from Merlin's labels, read a word off the hypothesis, decode it, and verify."""
    batch, everywhere = max(1, _BATCH_BITS // len(z)), np.arange(code.length)
    queries = (useful_points(z, everywhere[start : start + batch], code) for start in everywhere[::batch])
    return verdict(
        verifier, code, learnt_word(learner, useful_points(z, indices, code), proof, queries, clock)
    )


def learnt_word(
    learner: Learner, examples: Points, proof: Bits, queries: Iterable[Points], clock: int | None = CLOCK
) -> Bits | None:
    """Steps 3 and 4: the word that the hypothesis gives on the queries.

    It is None if the learner raises, overruns the clock or gives anything but bits, as it may on false
    labels. Pass `clock=None` only for a learner that ends on any labels.
    """
    try:
        hypothesis = (learner if clock is None else clocked(learner, clock))(examples, proof.copy())
        return np.concatenate([_one_bit_a_point(hypothesis, points) for points in queries])
    except Exception:
        return None


def _one_bit_a_point(hypothesis: Function, points: Points) -> Bits:
    answers = np.asarray(hypothesis(points))
    ones = answers == 1
    if answers.shape != (len(points),) or not (ones | (answers == 0)).all():
        raise ValueError("the hypothesis does not give one bit a point")
    bits: Bits = ones.view(np.uint8)
    return bits


def verdict(verifier: Verifier, code: Code, word: Bits | None) -> bool:
    """Steps 5 and 6. Only the verifier can say yes, which is why soundness is perfect."""
    certificate = None if word is None else code.decode(word)
    return certificate is not None and verifier(certificate)


def clocked(learner: Learner, steps: int) -> Learner:
    """The learner under a budget: past so many lines of Python it raises, as does its hypothesis."""
    return lambda points, labels: partial(_run_for, steps, _run_for(steps, learner, points, labels))


class _OutOfTime(BaseException):
    """Not an `Exception`, which the learner might catch and go on."""


def _run_for(steps: int, function: Callable[..., T], *arguments: Any) -> T:
    def tick(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal steps
        if event == "line":
            steps -= 1
            if steps < 0:
                raise _OutOfTime
        return tick

    def enter(frame: FrameType, event: str, argument: object) -> Any:
        return None if str(frame.f_globals.get("__name__")).startswith(_LOADERS) else tick

    outer = sys.gettrace()
    sys.settrace(enter)
    try:
        result = function(*arguments)
    except _OutOfTime:
        pass
    finally:
        sys.settrace(outer)
    if steps < 0:
        raise TimeoutError("the learner is past its step budget")
    return result
