"""The run of one check on one case."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from types import CoroutineType
from typing import Any, cast

from lemmacheck.engine.cases.encoding import CaseNote
from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.claims import Check
from lemmacheck.engine.exceptions import MisusedClaim, Refutation
from lemmacheck.engine.failures import Status, failure_of, status_after
from lemmacheck.engine.kinds import CheckCall, Spread, Work
from lemmacheck.engine.results import Counterexample, Evidence
from lemmacheck.engine.seeds import derive_seed, has_used_global_rng, seed_global_generators
from lemmacheck.engine.state import CaseRecord, active


@dataclass(slots=True)
class Judgement:
    """How one case ended."""

    status: Status = "passed"
    reason: str = ""  # why it is undecided
    error: BaseException | None = None  # what refuted it
    crash: Counterexample | None = None  # in place of `error`, if the case ended another process
    output: str = ""  # what a refuted case printed
    findings: dict[str, Any] = field(default_factory=dict)  # as in `CheckCall`
    details: dict[str, Any] = field(default_factory=dict)  # likewise
    record: CaseRecord = field(default_factory=CaseRecord)
    used_global_rng: bool = False  # found out only if it noted terms, which may then depend on chance


@dataclass(slots=True)
class CaseRun:
    """A check, a case and a seed. It is good for one call of `judge`; `again` gives another."""

    check: Check
    case: AnyCase
    seed: int
    false_alarm: float  # the most probability with which this case may refute right code
    stored: Counterexample | None = None  # on a replay
    is_fast: bool = False  # in a guided search: `random` is not seeded, and output is not kept apart

    def again(self, *, with_details: bool = False) -> "CaseRun":
        return replace(self, case=self.case.again(with_details=with_details), is_fast=False)

    def call(self, spread: Spread | None = None) -> CheckCall:
        """Seed the global generators, and give what the check's kind needs to run the case."""
        if not self.is_fast:
            if self.check.kind.needs_numpy:
                import numpy  # noqa: F401
            seed_global_generators(self.seed)
        spread = spread or self._run_pieces_here
        return CheckCall(self._call_check, self.seed, self.false_alarm, self.stored, spread)

    def judge(self, spread: Spread | None = None) -> Judgement:
        """Run the case. Raises what ends the whole claim, such as `MisusedClaim`."""
        call, had_numpy = self.call(spread), "numpy" in sys.modules
        judgement = Judgement(findings=call.findings, details=call.details)
        error, stray = self._run(call, judgement.record)
        if not had_numpy and "numpy" in sys.modules and not error:  # so its generator was not seeded
            judgement = self.again().judge(spread)
            if not stray or judgement.status == "refuted":
                return judgement
        if active.strays.take_role_call_in_fork():
            judgement.record.roles_called.update(role.name for role in self.check.roles)
        if judgement.record.terms and not self.is_fast:
            judgement.used_global_rng = has_used_global_rng(self.seed)
        if error:
            self._judge_error(error, judgement)
        if stray and (judgement.status in ("passed", "unmet", "declined") or isinstance(stray, MisusedClaim)):
            self._judge_error(stray, judgement)
        if judgement.error and (excuse := active.strays.find_excuse()):
            self._judge_error(excuse, judgement)
        return judgement

    def _run(self, call: CheckCall, record: CaseRecord) -> tuple[BaseException | None, BaseException | None]:
        """Gives the error that the check raised, and the first that did not reach it."""
        context, error = self.case.context, None
        active.strays.start()
        if context:
            context.__enter__()
        outer, active.record = active.record, record  # `active.recording` is too slow for every case
        try:
            self.check.kind.judge(call)
        except BaseException as raised:
            error = raised
        active.record = outer
        stray = active.strays.finish(getattr(self.check.function, "__globals__", None), error)
        if context:
            context.__exit__()
            context.clean_up()
        return error, stray

    def _judge_error(self, error: BaseException, judgement: Judgement) -> None:
        status, judgement.reason = status_after(error)
        if error is self.case.error and not self.check.is_a_test:
            raise error  # a strategy raised it, so the fault is the claim's
        judgement.status = "refuted" if status == "declined" and self.check.is_a_test else status
        judgement.error = error if judgement.status == "refuted" else None

    def _call_check(self, *leading: Any) -> Any:
        arguments = self.case.arguments()
        try:
            returned = self.check.function(*leading, **arguments)
            if type(returned) is CoroutineType:
                import asyncio

                returned = asyncio.run(returned)
        except self.case.raises:
            active.strays.errors.clear()
            return None
        except TypeError:
            if self.check.takes(arguments):
                raise
            wanted = ", ".join([*self.check.kind.leading_parameters, *arguments])
            raise MisusedClaim(f"the parameters of {self.check.name} must be ({wanted})") from None
        if self.case.raises and returned is not False:
            raise Refutation("an example that is expected to fail has passed", "an error", returned)
        return None if self.case.raises else returned

    def _run_pieces_here(self, work: Work, requests: Sequence[Any]) -> Iterator[Any]:
        return (run_piece(work, request, self.seed) for request in requests)

    def note(self) -> CaseNote:
        false_alarm = self.false_alarm if self.check.kind.has_false_alarms else None
        case = self.case
        return CaseNote(self.check.name, self.seed, false_alarm, case.snapshot, case.choices, case.place)

    def counterexample(self, judgement: Judgement) -> Counterexample:
        """Formatting a failure is slow, so it waits until the case is to be reported."""
        if judgement.crash:
            return judgement.crash
        assert judgement.error
        found: dict[Any, Any] = {**self.note().stored(), **failure_of(judgement.error)}
        if self.case.context:
            found |= self.case.context.details
        found |= judgement.details
        if judgement.output:
            found["output"] = judgement.output
        return cast(Counterexample, found)


def run_piece(work: Work, request: Any, case_seed: int) -> Any:
    """One piece of a case that `spread` shares out. It gives the same result in any process."""
    seed_global_generators(derive_seed(case_seed, json.dumps(request)))
    return work(request)


class Watcher:
    """Follows a claim's run. A worker's subclass tells its parent, since the code may crash or hang."""

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        """Every run of a case goes through this, counted or not."""
        return case.judge()

    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        """A case has entered the evidence. `is_new`: it reached new code, or came nearer to some."""

    def found(self, counterexample: Counterexample) -> None:
        """This is the smallest counterexample so far."""

    def surveying(self) -> None:
        """The claim is refuted, and what follows only records what else fails."""

    def gathered(self, evidence: list[Evidence]) -> None:
        """A check has ended. This is the claim's evidence so far."""
