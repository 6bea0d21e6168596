"""Runs a claim on the code as it is, and keeps the cases that are worth running again on each mutant."""

import time
from itertools import zip_longest
from random import Random
from typing import NamedTuple, cast

from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.exceptions import MisusedClaim
from lemmacheck.engine.results import FAILURES, Evidence, StoredCase
from lemmacheck.engine.state import active
from lemmacheck.engine.tracebacks import describe_error
from lemmacheck.errors import InputError
from lemmacheck.reports.failure_text import cause
from lemmacheck.strength.loaded_claims import LoadedClaims

_MOST_NEW = 600
_FIRST_OTHERS = 100  # after these, the nth other case is kept with probability 100/n


class KeptCases(NamedTuple):
    covering: list[StoredCase]  # each was the first to enter some block of the code
    further: list[StoredCase]  # by turns: one that was new to the search in another way, and any other
    slowest_case: float  # the processor seconds of the slowest case that ran, kept or not


def collect_cases(claims: LoadedClaims, claim_id: str) -> KeptCases | None:
    """None for a test that pytest skips."""
    collector = _Collector()
    try:
        result = claims.run(claim_id, collector, "whole")
    except (Exception, MisusedClaim) as error:
        raise InputError(f"the claim {claim_id} cannot run: {describe_error(error)}") from None
    error_in_teardown = claims.close()
    if result["verdict"] in FAILURES:
        raise fails_already(claim_id, cause(result))
    if error_in_teardown:
        raise fails_already(claim_id, error_in_teardown)
    return None if result["verdict"] == "skipped" else collector.kept()


def fails_already(claim_id: str, why: str) -> InputError:
    return InputError(f"{claim_id} does not hold on the code as it is, so no mutant can be judged: {why}")


def choices_of(case: CaseRun) -> StoredCase:
    """Without its input, which takes time to compare, and which a mutant in a strategy may change."""
    stored = dict(case.note().stored())
    del stored["input"]
    return cast(StoredCase, stored)


class _Collector(Watcher):
    def __init__(self) -> None:
        self._blocks: set[int] = set()
        self._covering: list[StoredCase] = []
        self._new: list[StoredCase] = []
        self._others: list[StoredCase] = []
        self._others_seen = 0
        self._random = Random(0)
        self._slowest_case = 0.0

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        started = time.process_time()
        judgement = case.judge()
        self._slowest_case = max(self._slowest_case, time.process_time() - started)
        return judgement

    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        if judgement.status != "passed" or case.case.choices is None or not case.check.kind.is_guided:
            return
        if not self._blocks.issuperset(active.block_hits):
            self._blocks.update(active.block_hits)
            self._covering.append(choices_of(case))
        elif is_new and len(self._new) < _MOST_NEW:
            self._new.append(choices_of(case))
        else:
            self._others_seen += 1
            if self._random.randrange(self._others_seen) < _FIRST_OTHERS:
                self._others.append(choices_of(case))

    def kept(self) -> KeptCases:
        shortest_first = sorted(self._new, key=lambda case: len(case["choices"]))
        by_turns = [case for pair in zip_longest(shortest_first, self._others) for case in pair if case]
        return KeptCases(self._covering, by_turns, self._slowest_case)
