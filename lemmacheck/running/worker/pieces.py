"""A worker's side of sharing one slow case among several workers.

Method: the claim's own worker offers the pieces, and takes their results in order, whoever ran them, so the
report is the same. A helper first repeats a piece whose result is known, and helps only if it gets the same.

Limits: code with state or a generator of its own fails that probe, and stays in one process.
"""

import base64
import hashlib
import io
import os
import pickle
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lemmacheck.engine.case_run import CaseRun, run_piece
from lemmacheck.engine.checking.claim_run import RunConfig
from lemmacheck.engine.checking.replay import restore_case
from lemmacheck.engine.claims import Check, Claim
from lemmacheck.engine.exceptions import Undecided, Unshareable
from lemmacheck.engine.kinds import Work
from lemmacheck.engine.state import CaseRecord, active
from lemmacheck.engine.tracebacks import describe_error
from lemmacheck.running.worker.shared_files import BlackBox

_SECONDS_WORTH_SHARING = 0.1


@dataclass
class PieceResult:
    """Of a piece that ran ahead of its turn, here or in another worker."""

    result: Any
    record: CaseRecord
    output: str
    failure: str


class Spreader:
    def __init__(
        self, claim: Claim, box: BlackBox, tell: Callable[..., None], ask: Callable[..., Any]
    ) -> None:
        self._claim, self._box, self._tell, self._ask = claim, box, tell, ask
        self._slow_check: Check | None = None  # its last case was worth sharing
        self._probe: list[Any] = []  # a case of that check, a request, and the digest of its result

    def spread(self, case: CaseRun, work: Work, requests: Sequence[Any]) -> Iterator[Any]:
        started = time.perf_counter()
        try:
            done = 0 if case.check is self._slow_check else (yield from self._alone(case, work, requests))
            if done < len(requests):
                yield from self._shared(case, work, requests[done:])
        finally:
            if time.perf_counter() - started < _SECONDS_WORTH_SHARING / 4:
                self._slow_check = None

    def _alone(self, case: CaseRun, work: Work, requests: Sequence[Any]) -> Generator[Any, None, int]:
        """Until what is left looks worth sharing. The first piece may be slow only because it imports."""
        previous = None
        for index, request in enumerate(requests):
            started = time.perf_counter()
            result = run_piece(work, request, case.seed)
            seconds_left = (time.perf_counter() - started) * max(len(requests) - index - 1, 1)
            if index and seconds_left > _SECONDS_WORTH_SHARING and (digest := _digest(previous)):
                self._slow_check, self._probe = case.check, [self._place(case), requests[index - 1], digest]
            yield result
            if case.check is self._slow_check:
                return index + 1
            previous = result
        return len(requests)

    def _place(self, case: CaseRun) -> list[Any]:
        return [self._claim.checks.index(case.check), case.note().stored(), case.seed, case.false_alarm]

    def _shared(self, case: CaseRun, work: Work, requests: Sequence[Any]) -> Iterator[Any]:
        self._tell(offer={"case": self._place(case), "probe": self._probe, "requests": list(requests)})
        outcomes: dict[int, PieceResult] = {}
        started = time.perf_counter()
        try:
            for index, request in enumerate(requests):
                while index not in outcomes:
                    patience = (time.perf_counter() - started) / max(index, 1) / 2
                    reply = self._ask(needs_piece=index, patience=patience)
                    outcomes |= {int(done): _unpacked(packed) for done, packed in reply["done"].items()}
                    if (mine := reply["yours"]) == index:
                        break
                    if mine is not None:
                        outcomes[mine] = _run_ahead(work, requests[mine], case.seed, self._box)
                yield _take_in_order(outcomes.pop(index, None), work, request, case.seed)
        finally:
            self._tell(offer=None)


def _take_in_order(outcome: PieceResult | None, work: Work, request: Any, seed: int) -> Any:
    if outcome and not outcome.failure:
        active.record.add(outcome.record)
        os.write(1, outcome.output.encode())
        return outcome.result
    result = run_piece(work, request, seed)  # a failure comes again here, with its traceback
    if outcome:
        raise Undecided(f"a trial failed, and did not fail again: {outcome.failure}")
    return result


def _run_ahead(work: Work, request: Any, seed: int, box: BlackBox) -> PieceResult:
    noted, printed = len(active.strays.errors), box.output_size()
    outcome = PieceResult(None, CaseRecord(), "", "")
    try:
        with active.recording(outcome.record):
            outcome.result = run_piece(work, request, seed)
    except Unshareable:
        raise
    except BaseException as error:
        active.strays.errors.append(error)
    if failures := active.strays.errors[noted:]:
        outcome.failure = describe_error(failures[0])
    del active.strays.errors[noted:]
    outcome.output = box.output(since=printed)
    os.ftruncate(box.output_file, min(printed, box.output_size()))
    return outcome


class Helper:
    """Runs pieces of another worker's case."""

    def __init__(self, box: BlackBox) -> None:
        self._box = box
        self._probe: Any = None
        self._is_probe_passed = False
        self._case: Any = None
        self._work: Work | None = None

    def _work_on(self, claim: Claim, run: RunConfig, place: list[Any]) -> Work:
        if not self._work or [claim, run, place] != self._case:
            index, stored, seed, false_alarm = place
            if not (restored := restore_case(claim.checks[index], stored, run)):
                raise Unshareable
            case = CaseRun(claim.checks[index], restored, seed, false_alarm)
            self._work, self._case = case.check.kind.work(case.call()), [claim, run, place]
        return self._work

    def piece(self, claim: Claim, run: RunConfig, offer: dict[str, Any], request: Any) -> str | None:
        """The packed outcome, or None if this worker cannot help."""
        with run.activate(claim.checks[offer["case"][0]]):
            active.strays.start()
            try:
                if [claim, run, offer["probe"]] != self._probe:
                    self._probe, self._is_probe_passed = [claim, run, offer["probe"]], False
                    # Code with state or chance of its own gives here another result than it gave there.
                    place, earlier, digest = offer["probe"]
                    result = run_piece(self._work_on(claim, run, place), earlier, place[2])
                    self._is_probe_passed = _digest(result) == digest
                if not self._is_probe_passed:
                    return None
                outcome = _run_ahead(
                    self._work_on(claim, run, offer["case"]), request, offer["case"][2], self._box
                )
                return base64.b64encode(pickle.dumps(outcome)).decode()
            except BaseException:  # the claim's own worker then runs the piece, and meets any fault itself
                return None
            finally:
                active.strays.finish()


def _unpacked(packed: str) -> PieceResult:
    if packed.startswith("!"):
        return PieceResult(None, CaseRecord(), "", failure=packed[1:])
    outcome: PieceResult = pickle.loads(base64.b64decode(packed))
    return outcome


def _digest(result: Any) -> str:
    """Empty if the result cannot travel."""
    try:
        pickler = pickle.Pickler(packed := io.BytesIO())
        pickler.fast = True  # or equal results would differ in which of their parts are one object
        pickler.dump(result)
        return hashlib.sha256(packed.getvalue()).hexdigest()
    except (pickle.PicklingError, AttributeError, TypeError, ValueError, RecursionError):
        return ""
