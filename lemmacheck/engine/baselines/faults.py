"""After a refutation the check goes on, and this sorts its failures into faults.

Method: two failures are different faults if they have different origins. Two wrong answers have the same
origin, the check's own assertion, so their paths are compared too, as a fuzzer does to tell crashes apart. A
failure is another fault if it runs a block of code that no passing case and no known failure runs, and most
of its neighbours pass once they leave that block. The last test keeps a harmless new branch from being
blamed for a common old fault.

Limits: compiled code has no blocks. There, only a case that passed in the baseline shows a second fault.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import cast

from lemmacheck.engine.baselines.recording import digest_of
from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.cases.encoding import abbreviate
from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.failures import origin_of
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
class _Failure:
    run: CaseRun
    origin: str
    blocks: frozenset[int]


class FaultTriage:
    def __init__(self, earlier: CheckRecord | None, coverage: Coverage, *, is_guided: bool) -> None:
        self._coverage, self._is_guided = coverage, is_guided
        # None if there is no baseline, or if it did not run this check to its end.
        self.known = earlier.get("faults") if earlier else None
        self._failed_then = _digests(earlier.get("failing", "") if earlier else "")
        self._passed_then = _digests(earlier.get("passing", "") if earlier else "") - self._failed_then
        self._failing: list[int] = []
        self._passing: list[int] = []
        self._dodged = self._failed = self._guided_failures = 0
        self._deadline = 0.0
        self._failures: dict[tuple[str, frozenset[int]], _Failure] = {}  # the smallest on each path
        self._regressed: _Failure | None = None
        self._blocks_passed: set[int] = set()
        self._blocks_known: set[int] = set()  # of failures that the faults found so far explain

    def has_seen_enough(self) -> bool:
        """Whether to end the guided search."""
        if self._failures and not self._deadline:
            self._deadline = time.process_time() + _SECONDS_GUIDED
        is_late = bool(self._deadline) and time.process_time() > self._deadline
        return not self._is_guided or is_late or self._guided_failures >= _MOST_GUIDED_FAILURES

    def note(self, run: CaseRun, judgement: Judgement, phase: Phase) -> None:
        """Takes each case, just after it has run."""
        is_unguided = phase not in ("guided", "remembered")
        blocks = () if phase == "remembered" else self._coverage.blocks  # those run without probes
        if judgement.status == "passed":
            self._blocks_passed.update(blocks)
            if is_unguided and len(self._passing) < _DIGESTS_KEPT:
                self._passing.append(digest_of(run))
        elif judgement.status == "refuted":
            self._note_failure(_Failure(run, _origin(judgement), frozenset(blocks)), digest := digest_of(run))
            self._guided_failures += phase == "guided"
            self._failed += phase in ("listed", "drawn")
            if is_unguided and len(self._failing) < _DIGESTS_KEPT:
                self._failing.append(digest)
        elif is_unguided:
            self._dodged += digest_of(run) in self._failed_then

    def _note_failure(self, failure: _Failure, digest: int) -> None:
        if digest in self._failed_then:
            self._blocks_known |= failure.blocks
        if digest in self._passed_then:
            self._regressed = min(self._regressed or failure, failure, key=_size)
        path = failure.origin, failure.blocks if len(self._failures) < _PATHS_KEPT else frozenset[int]()
        self._failures[path] = min(self._failures.get(path, failure), failure, key=_size)

    def write(
        self, record: CheckRecord, first: Counterexample | None, find: Callable[[StoredCase], CaseRun | None]
    ) -> Counterexample | None:
        """Completes the record. Gives a failure that the baseline does not excuse, if there is one."""
        record["faults"] = []
        if self._dodged:
            record["dodged"] = self._dodged
        if not first:
            return None
        record |= {"failed": self._failed, "failing": _text(self._failing), "passing": _text(self._passing)}
        origins = {first.get("origin", ""), *(failure.origin for failure in self._failures.values())}
        faults = [it for it in map(_stored, self.known or [_stored(first)]) if it["origin"] in origins]
        with self._coverage:
            for fault in faults if self._coverage.is_measured else ():
                if "choices" in fault and (run := find(fault)):
                    self._blocks_known |= self._blocks_if_it_fails(run)
            regressed = None
            if failure := self._regressed:
                regressed = self._shrunk(failure, by_path=_has_origin(faults, failure.origin))
            other = self._add_other_faults(faults)
        record["faults"] = list(map(abbreviate, faults or [_stored(first)]))
        if self.known == []:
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
        """Gives the first of them, if the baseline has faults to compare with."""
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
                    shown = shown or self._shrunk(failure, by_path=is_known_origin)
            self._blocks_known |= failure.blocks
        return shown

    def _fails_without_probes(self, failure: _Failure) -> bool:
        with self._coverage.paused():
            return self._coverage.judge_without_learning(failure.run.again()).status == "refuted"

    def _has_its_own_cause(self, failure: _Failure) -> bool:
        if not (own := failure.blocks - self._blocks_known - self._blocks_passed):
            return False
        passes = []
        for case in _neighbours(failure.run.case):
            status = self._coverage.judge_without_learning(
                replace(failure.run, case=case, is_fast=False)
            ).status
            if status in ("passed", "refuted") and not own.issubset(self._coverage.blocks):
                passes.append(status == "passed")
        return sum(passes) > _SHARE_THAT_PASS * len(passes)

    def _shrunk(self, failure: _Failure, *, by_path: bool = True) -> Counterexample | None:
        """Plain shrinking would slip to the known fault, so this keeps to the blocks of this one."""
        own = failure.blocks - self._blocks_known
        own = (own - self._blocks_passed or own) if by_path else frozenset()

        def judge(run: CaseRun) -> Judgement:
            judgement = self._coverage.judge_without_learning(run)
            return judgement if own.issubset(self._coverage.blocks) else Judgement()

        judgement = self._coverage.judge_without_learning(run := failure.run.again(with_details=True))
        if judgement.status != "refuted":
            return None
        if run.case.choices is None:
            return run.counterexample(judgement)
        if by_path and not own:
            return run.counterexample(judgement) | {"shrunk": False}
        from lemmacheck.engine.search.shrinking import Shrinker

        return Shrinker(run, judgement, judge, lambda _: None, failure.origin).shrink()


def _neighbours(case: AnyCase) -> Iterator[AnyCase]:
    """A listed case has none."""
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


def _has_origin(faults: list[KnownFault], origin: str) -> bool:
    return any(fault["origin"] == origin for fault in faults)


def _stored(found: Counterexample | KnownFault) -> KnownFault:
    case = {name: value for name, value in found.items() if name in StoredCase.__annotations__}
    return cast(KnownFault, case | {"origin": found.get("origin", "")})


def _size(failure: _Failure) -> int:
    return len(failure.run.case.choices or failure.run.case.text)


def _digests(text: str) -> set[int]:
    return {int(word, 16) for word in text.split()}


def _text(digests: list[int]) -> str:
    return " ".join(f"{digest:08x}" for digest in digests)
