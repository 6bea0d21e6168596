"""What a check may say about the case in hand."""

import random
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from lemmacheck.engine.results import Profile, Resource

T = TypeVar("T")


# Neither of these is an Exception, so that code under test which catches its errors lets them through.
class Refutation(BaseException):
    def __init__(self, message: str, expected: object = None, got: object = None) -> None:
        super().__init__(message)
        self.expected, self.got = expected, got


class PremiseUnmet(BaseException):
    pass


class MisusedClaim(BaseException):
    """The claim itself is written wrongly, which says nothing about the code under test."""


@dataclass
class Running:
    """The check that this process is running, and what it has recorded."""

    profile: Profile = "ci"
    implementations: Mapping[str, Callable[..., Any]] | None = None
    scope: str = ""
    observed: dict[str, Any] = field(default_factory=dict)
    counted: dict[str, Resource] = field(default_factory=dict)


running = Running()


def by_profile(quick: T, ci: T, deep: T) -> T:
    """The value for the profile of this run. Call it inside a function, not at import."""
    return {"quick": quick, "ci": ci, "deep": deep}[running.profile]


def case_rng() -> np.random.Generator:
    """Coins that depend on the run's seed and on the case, and that a replay tosses again."""
    return np.random.default_rng(random.getrandbits(64))


def require(holds: object, message: str, *, expected: object = None, got: object = None) -> None:
    """Refute the claim unless `holds`. The message says what went wrong."""
    if not holds:
        raise Refutation(message, expected, got)


def expect(what: str, *, got: Any, expected: Any) -> None:
    """Refute the claim unless the two are equal. Lists, tuples and arrays are equal if their items are."""
    if not _are_equal(got, expected):
        raise Refutation(f"wrong {what}", expected, got)


def _are_equal(this: Any, that: Any) -> bool:
    if isinstance(this, np.ndarray) or isinstance(that, np.ndarray):
        return np.array_equal(this, that)
    if isinstance(this, list | tuple) and isinstance(that, list | tuple):
        with suppress(ValueError):  # they hold arrays
            if this == that:
                return True
        return len(this) == len(that) and all(map(_are_equal, this, that))
    return bool(this == that)


def premise(met: object) -> None:
    """Go on only if the lemma's premise is met. Too few such cases make the claim inconclusive."""
    if not met:
        raise PremiseUnmet


def count(resource: str, used: int, *, at_most: int | None = None, exactly: int | None = None) -> None:
    """Bound a resource that was counted from outside the code under test. This adds `count` evidence."""
    limit = exactly if at_most is None else at_most
    if limit is None or None not in (at_most, exactly):
        raise MisusedClaim("count takes one of at_most and exactly")
    if used > limit or (exactly is not None and used < limit):
        raise Refutation(
            f"wrong number of {resource}", f"at most {limit}" if exactly is None else limit, used
        )
    if resource not in running.counted or used > running.counted[resource]["used"]:
        running.counted[resource] = {"used": int(used), "limit": int(limit)}


def observe(**facts: float | str) -> None:
    """Put figures in the evidence. Over the cases, each keeps its largest value."""
    for name, value in facts.items():
        running.observed[name] = max(value, running.observed.get(name, value))


def state_scope(scope: str) -> None:
    """Replace the check's scope in the evidence, where only the case can tell what it covers."""
    running.scope = scope


def tally(**amounts: int) -> None:
    """Put totals in the evidence, summed over the cases."""
    for name, amount in amounts.items():
        running.observed[name] = running.observed.get(name, 0) + int(amount)
