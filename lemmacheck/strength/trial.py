"""Runs claims on the mutant that this process holds, until one notices it.

A mutant that hangs or takes all the memory ends the process. Timers of the kernel see to that, so it works in
compiled code too.
"""

import resource
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol, TypeAlias

from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.exceptions import MisusedClaim, Refutation
from lemmacheck.engine.results import FAILURES, Counterexample, Evidence, Result, StoredCase
from lemmacheck.engine.tracebacks import describe_error, describe_exit

# A case has hung when it takes this many times as long as on the code as it is, under the tracer.
_TIMES_SLOWER = 10
_LEAST_SECONDS_OF_WORK = 0.5
_LEAST_SECONDS_OF_WAITING = 10
_SECONDS_BETWEEN_CASES = 3
_CHARACTERS_KEPT = 300
_BYTES_TO_SPARE = 1 << 30


# What runs of a claim: drawn cases that were kept; all but what its searches draw; or all, as in `check`.
Part: TypeAlias = Literal["kept", "rest", "all"]


class RunClaim(Protocol):
    def __call__(
        self, claim_id: str, watcher: Watcher, part: Part, kept: Sequence[StoredCase] = ()
    ) -> Result: ...


@dataclass
class Needs:
    """Of a claim, on the code as it is."""

    seconds: float = 0  # of the processor
    slowest_case: float = 0
    longest_wait: float = 0  # for a case, on the clock
    by_case: dict[int, float] = field(default_factory=dict)  # the seconds of each kept case, by its seed
    memory: int = 0  # bytes of address space
    has_numba: bool = False


@dataclass(frozen=True)
class Witness:
    """A claim that reaches the mutant."""

    claim: str
    cases: list[StoredCase]  # some that reached its line
    has_a_rest: bool  # that reaches it too
    not_passed: int  # in that rest, on the code as it is
    needs: Needs


@dataclass(frozen=True)
class Noticed:
    claim: str
    how: str


class Stop(BaseException):
    """Ends the run of a claim from its watcher. The message says why."""


class TimedWatcher(Watcher):
    def __init__(self, witness: Witness) -> None:
        self._needs = witness.needs
        self.passed = self.not_passed = 0
        self._allow_the_engine_time()

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        needs = self._needs
        own = needs.by_case.get(case.seed, needs.slowest_case)
        # Any case may be the first here, and pay for what is imported on first use.
        seconds = max(_LEAST_SECONDS_OF_WORK, _TIMES_SLOWER * own) + 2 * needs.slowest_case
        allow_seconds(seconds, needs.longest_wait)
        judgement = case.judge()
        self._allow_the_engine_time()
        return judgement

    def _allow_the_engine_time(self) -> None:
        """And the fixtures and strategies."""
        allow_seconds(_SECONDS_BETWEEN_CASES + 2 * self._needs.seconds, self._needs.longest_wait)

    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        self.passed += judgement.status == "passed"
        self.not_passed += judgement.status != "passed"


class _FirstFailure(TimedWatcher):
    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        super().counted(case, judgement, is_new=is_new)
        if error := judgement.error:
            raise Stop(str(error) if isinstance(error, Refutation) else f"it raised {describe_error(error)}")

    def found(self, counterexample: Counterexample) -> None:
        raise Stop(counterexample["message"])


def first_to_notice(
    witnesses: Sequence[Witness], run_claim: RunClaim, announce: Callable[[str], None], *, is_thorough: bool
) -> Noticed | None:
    """`announce` hears which claim runs next, in case that one ends the process."""
    attempts: list[tuple[Witness, Part]] = [(witness, "kept") for witness in witnesses if witness.cases]
    for witness in witnesses:
        if is_thorough or not (witness.cases or witness.has_a_rest):
            attempts.append((witness, "all"))
        elif witness.has_a_rest:
            attempts.append((witness, "rest"))
    for witness, part in attempts:
        announce(witness.claim)
        watcher = TimedWatcher(witness) if part == "all" else _FirstFailure(witness)
        try:
            result = run_claim(witness.claim, watcher, part, witness.cases if part == "kept" else ())
        except (Stop, MisusedClaim) as stop:
            return Noticed(witness.claim, str(stop)[:_CHARACTERS_KEPT])
        except Exception as error:  # in a strategy that calls the code
            return Noticed(witness.claim, f"it raised {type(error).__name__}: {error}")
        if part == "all" and result["verdict"] in FAILURES:
            found = result["counterexample"]
            return Noticed(witness.claim, found["message"] if found else result["reason"])
        # Only the whole claim can tell whether enough cases still count, or whether a test minds an error.
        has_fewer = (
            watcher.passed < len(witness.cases) if part == "kept" else watcher.not_passed > witness.not_passed
        )
        if (has_fewer or "error" in result) and (witness, "all") not in attempts:
            attempts.append((witness, "all"))
    return None


def allow_seconds(seconds: float, of_waiting: float = 0) -> None:
    """Of the processor. On the clock it may take longer, since the machine may be busy."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, _LEAST_SECONDS_OF_WAITING + _TIMES_SLOWER * (seconds + of_waiting))


def limit_memory(bytes_needed: int) -> None:
    """To what the process has now, twice what a claim needed on the code as it is, and some to spare."""
    if sys.platform == "linux":
        limit = address_space() + 2 * bytes_needed + _BYTES_TO_SPARE
        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))


def address_space(field: str = "VmSize") -> int:
    """In bytes. `VmPeak` is the most so far."""
    lines = Path("/proc/self/status").read_text().splitlines() if sys.platform == "linux" else []
    return sum(1024 * int(line.split()[1]) for line in lines if line.startswith(field))


def how_it_died(status: int) -> str:
    if -status in (signal.SIGPROF, signal.SIGALRM):
        return "it hangs"
    return f"it ended the process with {describe_exit(status)}"
