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
    status: Status = "passed"
    reason: str = ""  # why it is undecided
    error: BaseException | None = None  # what refuted it
    crash: Counterexample | None = None  # in its place, if the case ended another process
    output: str = ""  # what a refuted case printed
    findings: dict[str, Any] = field(default_factory=dict)  # as in `Call`
    details: dict[str, Any] = field(default_factory=dict)
    record: CaseRecord = field(default_factory=CaseRecord)
    used_global_rng: bool = False  # known only where it matters: see `CaseRun.judge`


def run_piece(work: Work, request: Any, case_seed: int) -> Any:
    seed_global_generators(derive_seed(case_seed, json.dumps(request)))
    return work(request)


@dataclass(slots=True)
class CaseRun:
    check: Check
    case: AnyCase
    seed: int
    false_alarm: float
    stored: Counterexample | None = None
    # One of a guided search's many. To save time, `random` is not seeded, and output is not kept apart.
    is_fast: bool = False

    def again(self, *, with_details: bool = False) -> "CaseRun":
        return replace(self, case=self.case.again(with_details=with_details), is_fast=False)

    def call(self, spread: Spread | None = None) -> CheckCall:
        if not self.is_fast:
            if self.check.kind.needs_numpy:
                import numpy  # noqa: F401
            seed_global_generators(self.seed)
        return CheckCall(
            self._call_check, self.seed, self.false_alarm, self.stored, spread or self._one_by_one
        )

    def judge(self, spread: Spread | None = None) -> Judgement:
        call, context, had_numpy = self.call(spread), self.case.context, "numpy" in sys.modules
        judgement = Judgement(findings=call.findings, details=call.details)
        error = None
        active.strays.start()
        if context:
            context.__enter__()
        try:
            with active.recording(judgement.record):
                self.check.kind.judge(call)
        except BaseException as raised:
            error = raised
        finally:
            stray = active.strays.finish(getattr(self.check.function, "__globals__", None), error)
            if context:
                context.__exit__()
                context.clean_up()
        if not had_numpy and "numpy" in sys.modules and not error:  # so its generator was not seeded
            return self.again().judge(spread)
        if active.strays.take_role_call_in_fork():
            judgement.record.roles_called.update(role.name for role in self.check.roles)
        if judgement.record.terms and not self.is_fast:
            judgement.used_global_rng = has_used_global_rng(self.seed)
        if error:
            self._take_error(error, judgement)
        if stray and (judgement.status in ("passed", "unmet", "declined") or isinstance(stray, MisusedClaim)):
            self._take_error(stray, judgement)
        if judgement.error and (excuse := active.strays.find_excuse()):
            judgement.error = None
            self._take_error(excuse, judgement)
        return judgement

    def _take_error(self, error: BaseException, judgement: Judgement) -> None:
        if error is getattr(self.case, "error", None) and not self.check.is_a_test:
            raise error
        judgement.status, judgement.reason = status_after(error)
        if judgement.status == "declined" and self.check.is_a_test:
            judgement.status = "refuted"
        if judgement.status == "refuted":
            judgement.error = error

    def note(self) -> CaseNote:
        level, case = self.false_alarm if self.check.kind.has_false_alarms else None, self.case
        return CaseNote(self.check.name, self.seed, level, case.snapshot, case.choices, case.place)

    def counterexample(self, judgement: Judgement) -> Counterexample:
        """Formatting a failure is slow, so it waits until the case is to be reported."""
        if judgement.crash:
            return judgement.crash
        assert judgement.error
        story: Any = self.case.context.story if self.case.context else {}
        found: dict[Any, Any] = {
            **self.note().stored(),
            **failure_of(judgement.error),
            **story,
            **judgement.details,
        }
        return cast(Counterexample, found | ({"output": judgement.output} if judgement.output else {}))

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

    def _one_by_one(self, work: Work, requests: Sequence[Any]) -> Iterator[Any]:
        return (run_piece(work, request, self.seed) for request in requests)


class Watcher:
    """Follows a claim's run. A worker's tells its parent, since the code may end or hang the worker."""

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        return case.judge()

    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        """Once for each case. `is_new`: it reached new code, or came nearer to turning a comparison."""

    def found(self, counterexample: Counterexample) -> None:
        """The smallest so far."""

    def surveying(self) -> None:
        """The claim is refuted, and what follows only records what else fails."""

    def gathered(self, evidence: list[Evidence]) -> None:
        """A check has ended. This is the claim's evidence so far."""
