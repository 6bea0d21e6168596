"""The run of one check on one case."""

import errno
import json
import random
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from lemmacheck.engine.asserts import operands
from lemmacheck.engine.cases import Place, decoded
from lemmacheck.engine.claims import Check
from lemmacheck.engine.data import derived_seed, described
from lemmacheck.engine.kinds import Call, Spread, Work
from lemmacheck.engine.results import Counterexample
from lemmacheck.engine.signals import (
    MisusedClaim,
    PremiseUnmet,
    Refutation,
    Skipped,
    Undecided,
    WantsDebugger,
)
from lemmacheck.engine.state import Record, running
from lemmacheck.engine.stray_errors import strays
from lemmacheck.engine.tracebacks import is_installed, is_ours, raised_where, users_traceback

_WORDS_OF_A_MERSENNE_TWISTER = 624
_MACHINE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.ENOMEM, errno.EMFILE, errno.ENFILE)


@dataclass(slots=True)
class Judgement:
    status: Literal["passed", "unmet", "declined", "undecided", "refuted"] = "passed"
    counterexample: Counterexample | None = None
    reason: str = ""
    error: BaseException | None = None  # what refuted it, for a debugger
    findings: dict[str, Any] = field(default_factory=dict)
    record: Record = field(default_factory=Record)
    tossed_coins: bool = False


def seed_global_generators(seed: int) -> None:
    """Code that uses them gets fresh coins for each case, and the same ones on a replay."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    running.global_seed, running.seedings = seed, running.seedings + 1


def run_piece(work: Work, request: Any, case_seed: int) -> Any:
    seed_global_generators(derived_seed(case_seed, json.dumps(request)))
    return work(request)


@dataclass(frozen=True, slots=True)
class CaseRun:
    """A check and its case. The case is text, so the check sees now what it would see on a replay."""

    check: Check
    case: str
    seed: int
    false_alarm: float
    stored: Counterexample | None = None

    def call(self, spread: Spread | None = None) -> Call:
        seed_global_generators(self.seed)
        return Call(self._call_check, self.seed, self.false_alarm, self.stored, spread or self._one_by_one)

    def judge(self, spread: Spread | None = None) -> Judgement:
        call, judgement = self.call(spread), Judgement()
        outer, running.record = running.record, judgement.record
        error = None
        strays.watch()
        try:
            self.check.kind.judge(call)
        except BaseException as raised:
            error = raised
        finally:
            running.record = outer
        stray = strays.first(getattr(self.check.function, "__globals__", None), error)
        if strays.has_a_fork_called_a_role():
            judgement.record.roles_called.update(role.name for role in self.check.roles)
        judgement.findings = call.findings
        judgement.tossed_coins = bool(judgement.record.terms) and self._has_used_global_coins()
        if error:
            _judge_error(error, judgement)
        if stray and (judgement.status in ("passed", "unmet", "declined") or isinstance(stray, MisusedClaim)):
            _judge_error(stray, judgement)
        if judgement.error and (excuse := strays.excuse()):
            judgement.error = None
            _judge_error(excuse, judgement)
        if judgement.error:
            judgement.counterexample = self.counterexample(**fault_of(judgement.error), **call.details)
        return judgement

    def counterexample(self, **fault: Any) -> Counterexample:
        return self.place().counterexample(**fault)

    def place(self) -> Place:
        level = self.false_alarm if self.check.kind.has_false_alarms else None
        return Place(self.check.name, self.case, self.seed, level)

    def _call_check(self, *leading: Any) -> Any:
        try:
            return self.check.function(*leading, **decoded(self.case))
        except TypeError:
            if self.check.takes(case := decoded(self.case)):
                raise
            wanted = ", ".join([*self.check.kind.leading_parameters, *case])
            raise MisusedClaim(f"the parameters of {self.check.name} must be ({wanted})") from None

    def _one_by_one(self, work: Work, requests: Sequence[Any]) -> Iterator[Any]:
        return (run_piece(work, request, self.seed) for request in requests)

    def _has_used_global_coins(self) -> bool:
        numpys_place = np.random.get_state()[2]  # type: ignore[index]
        is_numpys_fresh = numpys_place == _WORDS_OF_A_MERSENNE_TWISTER
        return not is_numpys_fresh or random.getrandbits(64) != random.Random(self.seed).getrandbits(64)


def _is_a(error: BaseException, module: str, name: str) -> bool:
    """Without importing the module: if it is not loaded, it has raised nothing."""
    return isinstance(error, getattr(sys.modules.get(module), name, ()))


def _judge_error(error: BaseException, judgement: Judgement) -> None:
    if isinstance(error, MisusedClaim | WantsDebugger) or _is_a(error, "_pytest.outcomes", "Exit"):
        raise error
    if _is_a_bad_call_of_ours(error):
        raise MisusedClaim(raised_where(error))
    if isinstance(error, KeyboardInterrupt) and running.has_terminal:
        raise error
    if _is_a(error, "bdb", "BdbQuit"):
        raise KeyboardInterrupt if running.has_terminal else WantsDebugger
    if _is_a(error, "_pytest.outcomes", "XFailed"):
        raise Skipped(f"it is expected to fail: {error}")
    if _is_a(error, "_pytest.outcomes", "Skipped") or _is_a(error, "unittest.case", "SkipTest"):
        raise Skipped(str(error))
    if isinstance(error, PremiseUnmet) or _is_a(error, "hypothesis.errors", "UnsatisfiedAssumption"):
        judgement.status = "unmet"
    elif isinstance(error, NotImplementedError):
        judgement.status = "declined"
    elif isinstance(error, Undecided):
        judgement.status, judgement.reason = "undecided", str(error)
    elif _is_not_the_codes_fault(error):
        judgement.status, judgement.reason = "undecided", f"it could not run here: {raised_where(error)}"
    else:
        judgement.status, judgement.error = "refuted", error


def _is_a_bad_call_of_ours(error: BaseException) -> bool:
    """Python raises that in the caller's frame, and begins the message with the function's name."""
    if type(error) is not TypeError or not (called := re.match(r"(\w+)(\.__init__)?\(\) ", str(error))):
        return False
    caller = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-1:]
    names = caller[0].f_globals if caller and not is_ours(caller[0].f_code.co_filename) else {}
    function = names.get(called[1]) or getattr(names.get("lemmacheck"), called[1], None)
    return str(getattr(function, "__module__", "")).startswith("lemmacheck.engine.")


def _is_not_the_codes_fault(error: BaseException) -> bool:
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno in _MACHINE_FAULTS):
        return True
    # With none of the user's code on the stack, these come from how lemmacheck is installed.
    files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
    is_from_setup = isinstance(error, ImportError | OSError)
    return is_from_setup and all(is_ours(file) or is_installed(file) for file in files)


def fault_of(error: BaseException) -> dict[str, Any]:
    """The fields of a counterexample that say what went wrong, and where."""
    if isinstance(error, Refutation):
        message, expected, got = str(error), error.expected, error.got
    else:
        message, expected, got = f"it raised {raised_where(error)}", "an answer", type(error).__name__
    fault = {"message": described(message), "expected": described(expected), "got": described(got)}
    raised = "assertion" if isinstance(error, AssertionError) else "raised"
    fault["fault"] = error.fault if isinstance(error, Refutation) else raised
    if isinstance(error, AssertionError) and (values := operands(error)):
        fault["values"] = {text: described(value) for text, value in values.items()}
    if where := users_traceback(error, with_error=not isinstance(error, Refutation)):
        fault["traceback"] = where
    return fault
