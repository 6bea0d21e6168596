"""All that a parent and its worker say to each other.

The parent sends a request. The worker sends any amount of news, and then a `Reply`, or an exception for the
parent to raise. If neither comes, the parent raises `WorkerLost`, with what the news has told it.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, cast

from lemmacheck.engine.results import Counterexample, Evidence, StoredCase
from lemmacheck.running.plan import Plan, Task, hash_seed_of

# Requests


@dataclass(frozen=True)
class PlanRequest:
    plan: Plan
    fresh = False

    @property
    def hash_seed(self) -> int:
        return hash_seed_of(self.plan.seed)


class ListClaims(PlanRequest):
    """Load all that the plan names. The answer is a `ClaimListing`."""


class TearDown(PlanRequest):
    """The last request, if the plan has pytest tests: end the fixtures that they share."""


@dataclass(frozen=True)
class ClaimRequest:
    task: Task
    hash_seed: int  # of the worker that is to answer
    fresh: bool = field(default=False, kw_only=True)  # that worker must be new, and is not used again
    can_share: bool = field(default=False, kw_only=True)  # other workers may take pieces of a slow case

    @property
    def plan(self) -> Plan:
        return self.task.plan


@dataclass(frozen=True)
class CheckClaim(ClaimRequest):
    """Run the claim's checks. The answer is a `Result`."""

    only_remembered: bool = False
    first_check: int = 0  # in a survey: an earlier worker was lost in the check before this one
    seconds: float | None = None  # in place of the task's time limit
    seconds_per_check: float | None = None  # a further limit, once a survey has refuted the claim
    # With "shrink" a case runs only in a fork of the worker, and with "survive" there first.
    on_crash: Literal["die", "shrink", "survive"] = "die"


@dataclass(frozen=True)
class ReplayCase(ClaimRequest):
    """Run a stored counterexample again. The answer is a `Result`."""

    stored: Counterexample
    once: bool = False  # and never the whole claim in its place


# Sharing a slow case: see worker/pieces.py


class SharedCase(NamedTuple):
    """All that another worker needs to make the same case."""

    check_index: int
    stored: StoredCase
    seed: int
    false_alarm: float


class KnownPiece(NamedTuple):
    """A piece that the claim's own worker has run, with the digest of its result."""

    case: SharedCase
    piece: Any
    digest: str


@dataclass(frozen=True)
class RunPiece(ClaimRequest):
    """Run a piece of another worker's case. The answer is a `PieceOutcome`, or None if it cannot help."""

    case: SharedCase
    piece: Any
    known: KnownPiece


class PieceOutcome(NamedTuple):
    pickled: bytes = b""  # only a worker can read it
    crash: str = ""  # in its place, how the piece ended the helper


class Offer(NamedTuple):
    """News: these pieces may run elsewhere, until `Withdrawn`."""

    case: SharedCase
    pieces: list[Any]
    known: KnownPiece


class Withdrawn:
    """News: the case needs no more pieces."""


class NeedsPiece(NamedTuple):
    """News, to which the parent replies with an `Assignment`."""

    place: int  # among the offered pieces
    patience: float  # seconds to wait for a helper that has the piece


class Assignment(NamedTuple):
    done: dict[int, PieceOutcome]  # by helpers, since the last assignment
    yours: int | None  # the piece for the claim's own worker to run now


Request: TypeAlias = ListClaims | TearDown | CheckClaim | ReplayCase | RunPiece

# Other news


class Started(NamedTuple):
    """The first message of a worker."""

    pid: int


class Loaded:
    """The user's code is imported, so the claim's time begins."""


class Surveying:
    """The claim is refuted, and what follows only records what else fails."""


class Found(NamedTuple):
    counterexample: Counterexample  # the smallest so far


class CheckEnded(NamedTuple):
    evidence: list[Evidence]  # of the whole claim so far


class Notice(NamedTuple):
    text: str  # for the user


class Reply(NamedTuple):
    value: Any
    lines_covered: bytes = b""  # under coverage.py, all that the worker has measured so far


# In place of an answer


class RunningCase(NamedTuple):
    """The case that a worker was running, as it noted it beforehand."""

    case: StoredCase
    details: dict[str, list[str]]  # its steps, draws and notes, if it was asked for them
    evidence: Evidence  # of its check, so far

    def counterexample(self, failure: dict[str, Any]) -> Counterexample:
        return cast(Counterexample, {**self.case, **self.details, **failure})


@dataclass
class WorkerLost(Exception):
    """The worker died or ran out of time. This is what is known of the claim that it was checking."""

    status: int | None = None  # None if time ran out
    had_loaded: bool = False
    is_stalled: bool = False  # it was given up because it used no processor time
    evidence: list[Evidence] = field(default_factory=list)
    checks_finished: int = 0
    found: Counterexample | None = None
    running_case: RunningCase | None = None
    failure: dict[str, Any] = field(default_factory=dict)  # the fields of the counterexample, if it is one

    @property
    def cause(self) -> str:
        return "it takes too long" if self.status is None else str(self.failure["message"])
