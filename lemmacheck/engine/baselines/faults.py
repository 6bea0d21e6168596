"""Crash triage: after a refutation the check goes on, and its failures are sorted into distinct faults.

Method. Two failures are different faults if they have different origins: the type of error and the text of
the line that raised it. But two wrong answers have the same origin, the check's own assertion. So their
coverage is compared too, as a fuzzer does to tell crashes apart. A failure is another fault if it runs a
block of code that no passing case and no known failure runs, and most of its neighbours pass once they leave
that block. The last test keeps a harmless new branch from being blamed for a common old fault.

Limits. Compiled code has no blocks. There, only a case that passed in the baseline shows a second fault.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import cast

from lemmacheck.engine.baselines.recording import digest_of
from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.cases.encoding import abbreviate
from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.failures import origin_of
from lemmacheck.engine.origins import is_same_origin
from lemmacheck.engine.results import CheckRecord, Counterexample, KnownFault, Phase, StoredCase
from lemmacheck.engine.search.feedback.coverage import Coverage

_DIGESTS_KEPT = 8192
_PATHS_KEPT = 200
_MOST_FAULTS = 12
_MOST_GUIDED_FAILURES = 300  # each costs several runs, and by then the common faults are known
_SECONDS_GUIDED = 3  # after a failure; `deep` must not keep a refutation waiting
_NEIGHBOURS = 60
_SHARE_THAT_PASS = 0.75


@dataclass
class _FailedCase:
    run: CaseRun
    origin: str
    blocks: frozenset[int]


class _CaseDigests:
    """Which of the cases that do not depend on the code passed and failed, then and now."""

    def __init__(self, earlier: CheckRecord | None) -> None:
        self.failed_then = set(earlier.get("failing", "").split() if earlier else ())
        self.passed_then = set(earlier.get("passing", "").split() if earlier else ()) - self.failed_then
        self.failing: list[str] = []
        self.passing: list[str] = []
        self.now_declined = 0  # of those that failed then

    def add(self, run: CaseRun, judgement: Judgement) -> None:
        digests = {"passed": self.passing, "refuted": self.failing}.get(judgement.status)
        if digests is None:
            self.now_declined += _digest(run) in self.failed_then
        elif len(digests) < _DIGESTS_KEPT:
            digests.append(_digest(run))


class FaultTriage:
    """Hears of each case of one check through `note`. Then `write` completes the check's record."""

    def __init__(self, earlier: CheckRecord | None, coverage: Coverage, *, is_guided: bool) -> None:
        self._coverage, self._is_guided = coverage, is_guided
        # None if there is no baseline, or if it did not run this check to its end.
        self.known = earlier.get("faults") if earlier else None
        self._digests = _CaseDigests(earlier)
        self._failures_by_phase: Counter[Phase] = Counter()
        self._deadline = 0.0
        self._failures: dict[tuple[str, frozenset[int]], _FailedCase] = {}  # the smallest on each path
        self._regressed: _FailedCase | None = None  # the smallest that passed in the baseline
        self._blocks_passed: set[int] = set()
        self._blocks_known: set[int] = set()  # of failures that the faults found so far explain

    def has_seen_enough(self) -> bool:
        """Whether to end the guided search."""
        if self._failures and not self._deadline:
            self._deadline = time.process_time() + _SECONDS_GUIDED
        is_late = bool(self._deadline) and time.process_time() > self._deadline
        return not self._is_guided or is_late or self._failures_by_phase["guided"] >= _MOST_GUIDED_FAILURES

    def note(self, run: CaseRun, judgement: Judgement, phase: Phase) -> None:
        """Takes each case, just after it has run."""
        blocks = () if phase == "remembered" else self._coverage.blocks  # those run without probes
        if phase not in ("guided", "remembered"):
            self._digests.add(run, judgement)
        if judgement.status == "passed":
            self._blocks_passed.update(blocks)
        elif judgement.status == "refuted":
            self._failures_by_phase[phase] += 1
            self._note_failure(_FailedCase(run, _origin(judgement), frozenset(blocks)))

    def _note_failure(self, failure: _FailedCase) -> None:
        digest = _digest(failure.run)
        if digest in self._digests.failed_then:
            self._blocks_known |= failure.blocks
        if digest in self._digests.passed_then:
            self._regressed = min(self._regressed or failure, failure, key=_size)
        path = failure.origin, failure.blocks if len(self._failures) < _PATHS_KEPT else frozenset[int]()
        self._failures[path] = min(self._failures.get(path, failure), failure, key=_size)

    def write(
        self, record: CheckRecord, first: Counterexample | None, find: Callable[[StoredCase], CaseRun | None]
    ) -> Counterexample | None:
        """Returns a failure that the baseline does not excuse, if there is one.

        `first` is the check's own counterexample. `find` makes a stored case again, if the check still can.
        """
        record["faults"] = []
        if self._digests.now_declined:
            record["dodged"] = self._digests.now_declined
        if not first:
            return None
        record["failed"] = self._failures_by_phase["listed"] + self._failures_by_phase["drawn"]
        record["failing"] = " ".join(self._digests.failing)
        record["passing"] = " ".join(self._digests.passing)
        origins = {first.get("origin", ""), *(failure.origin for failure in self._failures.values())}
        faults = _still_there(map(_as_fault, self.known or [_as_fault(first)]), origins)
        with self._coverage:
            for fault in faults if self._coverage.is_measured else ():
                if "choices" in fault and (run := find(fault)):
                    self._blocks_known |= self._blocks_if_it_fails(run)
            regressed = None
            if failure := self._regressed:
                regressed = self._shrink(failure, keeps_its_blocks=_has_origin(faults, failure.origin))
            other = self._add_other_faults(faults)
        record["faults"] = list(map(abbreviate, faults or [_as_fault(first)]))
        if self.known == []:  # the check passed in the baseline
            return first
        found = regressed or other
        return self._without_probes(found, find) if found and self._coverage.is_measured else found

    def _without_probes(
        self, found: Counterexample, find: Callable[[StoredCase], CaseRun | None]
    ) -> Counterexample:
        """Probes show in a failure's text, such as pytest's account of an assert."""
        if not (run := find(found)):
            return found
        judgement = self._coverage.judge_without_learning(run := run.again(with_details=True))
        return found | run.counterexample(judgement) if judgement.status == "refuted" else found

    def _blocks_if_it_fails(self, run: CaseRun) -> frozenset[int]:
        has_failed = self._coverage.judge_without_learning(run).status == "refuted"
        return frozenset(self._coverage.blocks if has_failed else ())

    def _add_other_faults(self, faults: list[KnownFault]) -> Counterexample | None:
        """Appends those that are not yet in `faults`. Returns the first, if the baseline has faults too."""
        shown = None
        for failure in sorted(self._failures.values(), key=_size):
            if not failure.blocks and self._coverage.is_measured:
                failure.blocks = self._blocks_if_it_fails(failure.run.again())
            is_known_origin = _has_origin(faults, failure.origin)
            if not is_known_origin or (len(faults) < _MOST_FAULTS and self._has_its_own_cause(failure)):
                fault = cast(KnownFault, {**failure.run.note().stored(), "origin": failure.origin})
                if not self.known:
                    faults.append(fault)
                elif self._fails_without_probes(failure):
                    faults.append(fault | {"is_new": True})
                    shown = shown or self._shrink(failure, keeps_its_blocks=is_known_origin)
            self._blocks_known |= failure.blocks
        return shown

    def _fails_without_probes(self, failure: _FailedCase) -> bool:
        with self._coverage.paused():
            return self._coverage.judge_without_learning(failure.run.again()).status == "refuted"

    def _has_its_own_cause(self, failure: _FailedCase) -> bool:
        if not (own := failure.blocks - self._blocks_known - self._blocks_passed):
            return False
        passes = []
        for case in _neighbours(failure.run.case):
            neighbour = replace(failure.run, case=case, is_fast=False)
            status = self._coverage.judge_without_learning(neighbour).status
            if status in ("passed", "refuted") and not own.issubset(self._coverage.blocks):
                passes.append(status == "passed")
        return sum(passes) > _SHARE_THAT_PASS * len(passes)

    def _shrink(self, failure: _FailedCase, *, keeps_its_blocks: bool) -> Counterexample | None:
        """Plain shrinking would slip to the known fault, so this keeps to the blocks of this one."""
        own = failure.blocks - self._blocks_known
        own = (own - self._blocks_passed or own) if keeps_its_blocks else frozenset()

        def judge(run: CaseRun) -> Judgement:
            judgement = self._coverage.judge_without_learning(run)
            return judgement if own.issubset(self._coverage.blocks) else Judgement()

        judgement = self._coverage.judge_without_learning(run := failure.run.again(with_details=True))
        if judgement.status != "refuted":
            return None
        if run.case.choices is None:
            return run.counterexample(judgement)
        if keeps_its_blocks and not own:
            return run.counterexample(judgement) | {"shrunk": False}
        from lemmacheck.engine.search.shrinking import Shrinker

        return Shrinker(run, judgement, judge, lambda _: None, failure.origin).shrink()


def _neighbours(case: AnyCase) -> Iterator[AnyCase]:
    """Small mutations of a drawn case. A listed case has none."""
    if case.choices is None:
        return
    from lemmacheck.engine.cases.drawn import DrawnCase
    from lemmacheck.engine.search.inputs.dictionary import Dictionary
    from lemmacheck.engine.search.inputs.generation import RandomChooser, Style
    from lemmacheck.engine.search.inputs.mutation import Mutator
    from lemmacheck.engine.strategies.trees import ChoiceTree

    assert isinstance(case, DrawnCase)
    random, tree = Random(0), ChoiceTree(case.drawing.tree)
    mutator = Mutator(random, Dictionary(random))
    for _ in range(_NEIGHBOURS):
        other = DrawnCase(case.strategies, mutator.mutate(tree, tree), RandomChooser(random, Style()))
        if not other.is_rejected and not other.error:
            yield other


def _origin(judgement: Judgement) -> str:
    if judgement.crash:
        return judgement.crash.get("origin", "")
    assert judgement.error
    return origin_of(judgement.error)


def _still_there(known: Iterable[KnownFault], origins: set[str]) -> list[KnownFault]:
    """The known faults that have one of today's origins, each under today's name for it."""
    return [
        fault | {"origin": origin}
        for fault in known
        for origin in sorted(origins)
        if is_same_origin(fault["origin"], origin)
    ]


def _has_origin(faults: list[KnownFault], origin: str) -> bool:
    return any(fault["origin"] == origin for fault in faults)


def _as_fault(found: Counterexample | KnownFault) -> KnownFault:
    case = {name: value for name, value in found.items() if name in StoredCase.__annotations__}
    return cast(KnownFault, case | {"origin": found.get("origin", "")})


def _size(failure: _FailedCase) -> int:
    return len(failure.run.case.choices or failure.run.case.text)


def _digest(run: CaseRun) -> str:
    return f"{digest_of(run):08x}"
