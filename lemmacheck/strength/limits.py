"""Limits on the time and memory of a mutant, set from what its claims cost on the code as it is.

The kernel enforces them, so they work in compiled code too. A timer that runs out ends the process.
"""

import resource
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.results import Evidence
from lemmacheck.engine.tracebacks import describe_exit

_TIMES_SLOWER = 10  # a case has hung if it takes this many times as long as it did under the tracer
_LEAST_SECONDS_OF_WORK = 0.5
_LEAST_SECONDS_OF_WAITING = 10
_SECONDS_BETWEEN_CASES = 3
_BYTES_TO_SPARE = 1 << 30


@dataclass
class ClaimCost:
    """Measured on the code as it is. Times are the processor's, but for `longest_wait`."""

    seconds: float = 0
    slowest_case: float = 0  # of those that were traced
    slowest_searched: float = 0  # in the whole search, whose longest inputs may not have been kept
    longest_wait: float = 0  # for one case, on the clock
    by_seed: dict[int, float] = field(default_factory=dict)  # the seconds of each kept case
    memory: int = 0  # bytes of address space
    has_numba: bool = False


class TimedWatcher(Watcher):
    """Gives each case its time limit."""

    def __init__(self, cost: ClaimCost, *, is_searching: bool = False) -> None:
        self._cost = cost
        self._slowest = max(cost.slowest_case, cost.slowest_searched if is_searching else 0)
        self._allow_time_between_cases()

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        usual = self._cost.by_seed.get(case.seed, self._slowest)
        # Any case may be the first here, and pay for what is imported on first use.
        seconds = max(_LEAST_SECONDS_OF_WORK, _TIMES_SLOWER * usual) + 2 * self._slowest
        allow_seconds(seconds, self._cost.longest_wait)
        judgement = case.judge()
        self._allow_time_between_cases()
        return judgement

    def _allow_time_between_cases(self) -> None:
        """For the engine, the fixtures and the strategies."""
        allow_seconds(_SECONDS_BETWEEN_CASES + 2 * self._cost.seconds, self._cost.longest_wait)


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
