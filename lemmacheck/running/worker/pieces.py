"""A worker's side of sharing one slow case, such as many trials, among several workers.

Method: a kind of evidence splits such a case into pieces, each with its own seed. The claim's own worker
offers them, and takes their results in order, whoever ran them, so the report is the same. A helper first
repeats a piece whose result is known, and helps only if it gets the same. pools/sharing.py deals the pieces.

Limits: code with state or a generator of its own gives a helper another result, and stays in one process.
"""

import hashlib
import io
import os
import pickle
import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from lemmacheck.engine.case_run import CaseRun, run_piece
from lemmacheck.engine.checking.claim_run import RunConfig
from lemmacheck.engine.checking.replay import restore_case
from lemmacheck.engine.claims import Check, Claim
from lemmacheck.engine.exceptions import Undecided, Unshareable
from lemmacheck.engine.kinds import Work
from lemmacheck.engine.state import CaseRecord, active
from lemmacheck.engine.tracebacks import describe_error
from lemmacheck.processes.messages import Channel
from lemmacheck.running.requests import (
    Assignment,
    KnownPiece,
    NeedsPiece,
    Offer,
    PieceOutcome,
    RunPiece,
    SharedCase,
    Withdrawn,
)
from lemmacheck.running.worker.shared_files import SharedFiles

_SECONDS_WORTH_SHARING = 0.1


@dataclass
class _EarlyResult:
    """Of a piece that ran ahead of its turn, here or in another worker."""

    result: Any = None
    record: CaseRecord = field(default_factory=CaseRecord)
    output: str = ""
    failure: str = ""


class Spreader:
    """Runs the pieces of this worker's cases, with help where that pays."""

    def __init__(self, claim: Claim, files: SharedFiles, channel: Channel) -> None:
        self._claim, self._files, self._channel = claim, files, channel
        self._slow_check: Check | None = None  # its last case was worth sharing
        self._known: KnownPiece | None = None  # of that check

    def spread(self, case: CaseRun, work: Work, pieces: Sequence[Any]) -> Iterator[Any]:
        started, done = time.perf_counter(), 0
        try:
            if case.check is not self._slow_check:
                done = yield from self._run_alone(case, work, pieces)
            if done < len(pieces):
                yield from self._run_shared(case, work, pieces[done:])
        finally:
            if time.perf_counter() - started < _SECONDS_WORTH_SHARING / 4:
                self._slow_check = None

    def _run_alone(self, case: CaseRun, work: Work, pieces: Sequence[Any]) -> Generator[Any, None, int]:
        """Until what is left looks worth sharing. The first piece may be slow only because it imports."""
        previous = None
        for index, piece in enumerate(pieces):
            started = time.perf_counter()
            result = run_piece(work, piece, case.seed)
            seconds_left = (time.perf_counter() - started) * max(len(pieces) - index - 1, 1)
            if index and seconds_left > _SECONDS_WORTH_SHARING and (digest := _digest(previous)):
                self._slow_check = case.check
                self._known = KnownPiece(self._shared_case(case), pieces[index - 1], digest)
            yield result
            if case.check is self._slow_check:
                return index + 1
            previous = result
        return len(pieces)

    def _run_shared(self, case: CaseRun, work: Work, pieces: Sequence[Any]) -> Iterator[Any]:
        assert self._known
        self._channel.send(Offer(self._shared_case(case), list(pieces), self._known))
        early: dict[int, _EarlyResult] = {}
        started = time.perf_counter()
        try:
            for index, piece in enumerate(pieces):
                while index not in early:
                    half_a_piece = (time.perf_counter() - started) / max(index, 1) / 2
                    self._channel.send(NeedsPiece(index, patience=half_a_piece))
                    assignment: Assignment = self._channel.receive()
                    early |= {done: _unpack(outcome) for done, outcome in assignment.done.items()}
                    if (mine := assignment.yours) == index:
                        break
                    if mine is not None:
                        early[mine] = _run_early(work, pieces[mine], case.seed, self._files)
                yield _take_in_turn(early.pop(index, None), work, piece, case.seed)
        finally:
            self._channel.send(Withdrawn())

    def _shared_case(self, case: CaseRun) -> SharedCase:
        index = self._claim.checks.index(case.check)
        return SharedCase(index, case.note().stored(), case.seed, case.false_alarm)


class Helper:
    """Runs pieces of another worker's case."""

    def __init__(self, files: SharedFiles) -> None:
        self._files = files
        # Each is kept with what it was made from, since the next piece is likely to need the same.
        self._agreement: tuple[object, bool] = (None, False)
        self._work: tuple[object, Work] | None = None

    def run(self, claim: Claim, run: RunConfig, request: RunPiece) -> PieceOutcome | None:
        """None if this worker cannot help."""
        with run.activate(claim.checks[request.case.check_index]):
            active.strays.start()
            try:
                if not self._agrees_on(claim, run, request.known):
                    return None
                work = self._work_on(claim, run, request.case)
                early = _run_early(work, request.piece, request.case.seed, self._files)
                return PieceOutcome(pickle.dumps(early))
            except BaseException:  # the claim's own worker then runs the piece, and meets any fault itself
                return None
            finally:
                active.strays.finish()

    def _agrees_on(self, claim: Claim, run: RunConfig, known: KnownPiece) -> bool:
        if self._agreement[0] != (key := (claim, run, known)):
            self._agreement = key, False  # it stands if the piece raises
            result = run_piece(self._work_on(claim, run, known.case), known.piece, known.case.seed)
            self._agreement = key, _digest(result) == known.digest
        return self._agreement[1]

    def _work_on(self, claim: Claim, run: RunConfig, shared: SharedCase) -> Work:
        key, check = (claim, run, shared), claim.checks[shared.check_index]
        if not self._work or self._work[0] != key:
            if not (restored := restore_case(check, shared.stored, run)):
                raise Unshareable
            self._work = (
                key,
                check.kind.work(CaseRun(check, restored, shared.seed, shared.false_alarm).call()),
            )
        return self._work[1]


def _run_early(work: Work, piece: Any, seed: int, files: SharedFiles) -> _EarlyResult:
    """What the piece records, prints or raises is held back, since an earlier piece may end the case."""
    early, printed_before = _EarlyResult(), files.output_size()
    with active.strays.set_aside() as errors, active.recording(early.record):
        try:
            early.result = run_piece(work, piece, seed)
        except Unshareable:
            raise
        except BaseException as error:
            errors.append(error)
    if errors:
        early.failure = describe_error(errors[0])
    early.output = files.output(since=printed_before)
    os.ftruncate(files.output_file, min(printed_before, files.output_size()))
    return early


def _take_in_turn(early: _EarlyResult | None, work: Work, piece: Any, seed: int) -> Any:
    if early and not early.failure:
        active.record.add(early.record)
        os.write(1, early.output.encode())
        return early.result
    result = run_piece(work, piece, seed)  # a failure comes again here, with its traceback
    if early:
        raise Undecided(f"a trial failed, and did not fail again: {early.failure}")
    return result


def _unpack(outcome: PieceOutcome) -> _EarlyResult:
    early: _EarlyResult = (
        _EarlyResult(failure=outcome.crash) if outcome.crash else pickle.loads(outcome.pickled)
    )
    return early


def _digest(result: Any) -> str:
    """Empty if the result cannot travel."""
    try:
        pickler = pickle.Pickler(packed := io.BytesIO())
        pickler.fast = True  # or equal results would differ in which of their parts are one object
        pickler.dump(result)
        return hashlib.sha256(packed.getvalue()).hexdigest()
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
        return ""
