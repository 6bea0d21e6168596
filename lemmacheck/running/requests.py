"""What a worker is asked."""

from dataclasses import dataclass, field
from typing import Any, cast

from lemmacheck.engine.results import Counterexample, Evidence, StoredCase


@dataclass(frozen=True)
class RunningCase:
    """The case that was running."""

    case: StoredCase
    story: dict[str, list[str]]  # its steps, draws and notes, if it was asked for them
    evidence: Evidence  # of its check, so far

    def counterexample(self, failure: dict[str, Any]) -> Counterexample:
        return cast(Counterexample, {**self.case, **self.story, **failure})


@dataclass
class WorkerLost(Exception):
    """The worker died or ran out of time. This is what is known of the claim that it was checking."""

    status: int | None = None  # None if time ran out
    is_stalled: bool = False  # it was given up because it used no processor time
    evidence: list[Evidence] = field(default_factory=list)
    checks_finished: int = 0
    found: Counterexample | None = None
    running_case: RunningCase | None = None
    fault: dict[str, Any] = field(default_factory=dict)  # the fields of the counterexample, if it is one
