"""The run of one check on one case."""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from types import CoroutineType
from typing import Any, cast

from lemmacheck.engine.cases.encoding import CaseNote
from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.claims import Check
from lemmacheck.engine.data import derived_seed
from lemmacheck.engine.failures import Status, failure_of, status_after
from lemmacheck.engine.kinds import Call, Spread, Work
from lemmacheck.engine.results import Counterexample, Evidence
from lemmacheck.engine.signals import MisusedClaim, Refutation
from lemmacheck.engine.state import Record, active
from lemmacheck.engine.strays.errors import strays

_WORDS_OF_A_MERSENNE_TWISTER = 624


@dataclass(slots=True)
class Judgement:
    status: Status = "passed"
    reason: str = ""  # why it is undecided
    error: BaseException | None = None  # what refuted it
    crash: Counterexample | None = None  # in its place, if the case ended another process
    output: str = ""  # what a refuted case printed
    findings: dict[str, Any] = field(default_factory=dict)  # as in `Call`
    details: dict[str, Any] = field(default_factory=dict)
    record: Record = field(default_factory=Record)
    used_global_rng: bool = False  # known only where it matters: see `CaseRun.judge`


def seed_global_generators(seed: int) -> None:
    """Code that uses them gets fresh numbers for each case, and the same ones on a replay."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
    active.global_seed, active.seedings = seed, active.seedings + 1


def has_used_global_rng(seed: int) -> bool:
    if (numpy := sys.modules.get("numpy")) and numpy.random.get_state()[2] != _WORDS_OF_A_MERSENNE_TWISTER:
        return True
    return random.getrandbits(64) != random.Random(seed).getrandbits(64)


def run_piece(work: Work, request: Any, case_seed: int) -> Any:
    seed_global_generators(derived_seed(case_seed, json.dumps(request)))
    return work(request)


@dataclass(slots=True)
class CaseRun:
    check: Check
    case: AnyCase
    seed: int
    false_alarm: float
    stored: Counterexample | None = None
    # One of a guided search's many. To save time, `random` is not seeded, and output is not kept apart.
    is_hurried: bool = False

    def again(self, *, tells_story: bool = False) -> "CaseRun":
        return replace(self, case=self.case.again(tells_story=tells_story), is_hurried=False)

    def call(self, spread: Spread | None = None) -> Call:
        if not self.is_hurried:
            if self.check.kind.needs_numpy:
                import numpy  # noqa: F401
            seed_global_generators(self.seed)
        return Call(self._call_check, self.seed, self.false_alarm, self.stored, spread or self._one_by_one)

    def judge(self, spread: Spread | None = None) -> Judgement:
        call, context, had_numpy = self.call(spread), self.case.context, "numpy" in sys.modules
        judgement = Judgement(findings=call.findings, details=call.details)
        error = None
        strays.watch()
        if context:
            context.__enter__()
        try:
            with active.recording(judgement.record):
                self.check.kind.judge(call)
        except BaseException as raised:
            error = raised
        finally:
            stray = strays.first(getattr(self.check.function, "__globals__", None), error)
            if context:
                context.__exit__()
                context.clean_up()
        if not had_numpy and "numpy" in sys.modules and not error:  # so its generator was not seeded
            return self.again().judge(spread)
        if strays.has_a_fork_called_a_role():
            judgement.record.roles_called.update(role.name for role in self.check.roles)
        if judgement.record.terms and not self.is_hurried:
            judgement.used_global_rng = has_used_global_rng(self.seed)
        if error:
            self._take_error(error, judgement)
        if stray and (judgement.status in ("passed", "unmet", "declined") or isinstance(stray, MisusedClaim)):
            self._take_error(stray, judgement)
        if judgement.error and (excuse := strays.excuse()):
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
            strays.errors.clear()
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
