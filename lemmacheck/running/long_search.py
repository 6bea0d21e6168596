"""`--for`: goes on searching the claims that passed, in turns of some seconds, until the time is up.

A turn starts from the claim's saved corpus, and saves what it adds. So several cores can search one claim, a
night's run holds no more memory than a turn does, and the next run begins where this one ended.
"""

import logging
import time
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace

from lemmacheck.engine.results import PASSES, Evidence, FunctionCoverage, Result
from lemmacheck.engine.search.saved_corpus import Turn
from lemmacheck.running.plan import Task
from lemmacheck.running.pools.pool import Pool
from lemmacheck.running.saved import file_name_for, hide_from_git, own_folder

_SHORTEST_TURN, _LONGEST_TURN = 0.5, 30
_TURNS_FOR_A_CLAIM = 6
_SHARE_WITHOUT_PROGRESS = 0.1  # of the time that a claim gets while it still reaches something new
_SECONDS_BETWEEN_LINES = 60


@dataclass
class _SearchedClaim:
    task: Task
    result: Result
    charged: float = 0  # its seconds so far, counted dearer while it made no progress
    makes_progress: bool = True
    is_over: bool = False


class LongSearch:
    def __init__(self, pool: Pool, finished: list[tuple[Task, Result]], seconds: float) -> None:
        self._pool, self._seconds = pool, max(seconds, 1e-3)
        self._claims = [
            _SearchedClaim(_for_turns(task), result)
            for task, result in finished
            if result["verdict"] in PASSES and any(map(_is_searched, result["evidence"]))
        ]
        self._started = self._last_line = time.monotonic()
        self._cases = 0

    def results(self, show: Callable[[float, str], None]) -> Generator[tuple[Task, Result], None, None]:
        """A claim's whole result so far, after each of its turns."""
        threads = ThreadPoolExecutor(self._pool.jobs)
        running: dict[Future[Result], _SearchedClaim] = {}
        try:
            while True:
                while len(running) < self._pool.jobs and (turn := self._next_turn()):
                    claim, task = turn
                    running[threads.submit(self._pool.result, task)] = claim
                # A turn that goes on with a claim that another has refuted is not waited for.
                if all(claim.result["counterexample"] for claim in running.values()):
                    return
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    self._take(claim := running.pop(future), future.result())
                    yield claim.task, claim.result
                self._show(show)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _next_turn(self) -> tuple[_SearchedClaim, Task] | None:
        left = self._started + self._seconds - time.monotonic()
        claims = [claim for claim in self._claims if not claim.is_over]
        if not claims or left < _SHORTEST_TURN / 2:
            return None
        claim = min(claims, key=lambda it: it.charged)
        fair = self._seconds * min(self._pool.jobs / len(claims), 1) / _TURNS_FOR_A_CLAIM
        seconds = min(max(fair, _SHORTEST_TURN), _LONGEST_TURN, left)
        claim.charged += seconds / (1 if claim.makes_progress else _SHARE_WITHOUT_PROGRESS)
        hide_from_git(own_folder())
        # Numbered by the clock, since another night must not repeat this one, whatever the seed.
        turn = Turn(seconds, time.time_ns(), str(own_folder() / "corpus" / file_name_for(claim.result["id"])))
        return claim, replace(claim.task, turn=turn)

    def _take(self, claim: _SearchedClaim, turn: Result) -> None:
        searched = list(filter(_is_searched, turn["evidence"]))
        self._cases += sum(entry["cases"] for entry in searched)
        claim.makes_progress = any(entry.get("discoveries") for entry in searched)
        claim.is_over |= all(entry.get("exhausted") for entry in searched)
        result = claim.result = claim.result.copy()
        result["evidence"] = [_add_turn(entry, searched) for entry in result["evidence"]]
        result["seconds"] = round(result["seconds"] + turn["seconds"], 3)
        result.pop("unchanged", None)
        has_stalled = turn["verdict"] not in PASSES and any(it.get("unfinished") for it in turn["evidence"])
        if not result["counterexample"] and (turn["counterexample"] or has_stalled or "error" in turn):
            claim.result = {**result, **turn, "evidence": result["evidence"], "seconds": result["seconds"]}
            claim.is_over = True

    def _show(self, show: Callable[[float, str], None]) -> None:
        now = time.monotonic()
        growing = sum(claim.makes_progress and not claim.is_over for claim in self._claims)
        refuted = sum(bool(claim.result["counterexample"]) for claim in self._claims)
        line = f"{self._cases:,} more cases; claims still reaching new code: {growing}; refuted: {refuted}"
        show(min((now - self._started) / self._seconds, 1), line)
        if now > self._last_line + min(_SECONDS_BETWEEN_LINES, max(self._seconds / 4, 2)):
            self._last_line = now
            logging.getLogger("lemmacheck").info(
                f"{max(self._started + self._seconds - now, 0):.0f} s left: {line}."
            )


def _for_turns(task: Task) -> Task:
    """Without all that only the claim's first run needs."""
    return Task(task.plan, task.claim, task.is_own, task.every_check, task.confirms)


def _is_searched(entry: Evidence) -> bool:
    return entry["kind"] == "search" and "draws" in entry


def _add_turn(entry: Evidence, searched: list[Evidence]) -> Evidence:
    """The entry with its check's cases from a turn. Those depend on the clock, so they count as guided."""
    place = entry["check"], entry.get("instance")
    turns = [it for it in searched if (it["check"], it.get("instance")) == place]
    if not turns or not _is_searched(entry) or any(it.get("exhausted") for it in turns):
        return entry
    entry, turn = entry.copy(), turns[0]
    entry["cases"] += turn["premise_met"]
    entry["premise_met"] += turn["premise_met"]
    entry["guided"] = entry.get("guided", 0) + turn["premise_met"]
    if "coverage" in entry and "coverage" in turn:
        entry["coverage"] = _join_coverage(entry["coverage"], turn["coverage"])
    return entry


def _join_coverage(before: list[FunctionCoverage], turn: list[FunctionCoverage]) -> list[FunctionCoverage]:
    """What neither ran. A branch is listed only where its condition was reached."""
    functions = {(it["file"], it["line"]): it for it in before}
    for new in turn:
        old = functions.get((new["file"], new["line"]), new)
        branches = [
            branch
            for this, other in ((old, new), (new, old))
            for branch in this["branches_missed"]
            if branch in other["branches_missed"] or branch[0] in other["lines_missed"]
        ]
        functions[new["file"], new["line"]] = {
            **new,
            "lines_missed": sorted(set(old["lines_missed"]) & set(new["lines_missed"])),
            "branches_missed": sorted({(line, value) for line, value in branches}),
        }
    return list(functions.values())
