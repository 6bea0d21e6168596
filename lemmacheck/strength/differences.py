"""Differential testing: looks for a small input on which a surviving mutant and the code differ.

Method. Each case of a claim runs twice, on the mutant and on the code, and `call_log` notes the calls into
the code. A case whose two logs differ counts as a failure, so the claim's own search shrinks it.

Limits. Only a few cases are tried. A change to a global, or to a file, is not seen.
"""

import os
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.exceptions import Refutation
from lemmacheck.engine.results import Evidence
from lemmacheck.strength.call_log import CallLog, LoggedCall
from lemmacheck.strength.findings import Finding
from lemmacheck.strength.limits import ClaimCost, TimedWatcher
from lemmacheck.strength.loaded_claims import LoadedClaims, StopClaim
from lemmacheck.strength.mutants.swapping import Swap
from lemmacheck.strength.planning import ClaimPlan

_CASES_TRIED = 120  # for one mutant, over all its claims
_CASES_TO_SHRINK = 60
_MOST_CHARACTERS = 50_000  # of arguments logged, for one claim
_CHARACTERS_SHOWN = 90
_CHARACTERS_BEFORE = 30  # the first that differs


def find_difference(
    plans: Sequence[ClaimPlan],
    claims: LoadedClaims,
    files: Collection[str],
    swap: Swap,
    send: Callable[[Finding], None],
) -> None:
    """Sends a finding for each smaller input that it finds. The swap must have been applied."""
    cases_left = _CASES_TRIED
    for place, plan in enumerate(plans):
        share = max(cases_left // min(len(plans) - place, 3), 1)
        comparer = _Comparer(plan.cost, files, swap, send, share)
        with suppress(StopClaim):
            evenly_spread = plan.cases[:: len(plan.cases) // share + 1]
            claims.run(plan.id, comparer, "kept", evenly_spread)
            if plan.runs_undrawn and comparer.smallest is None:
                claims.run(plan.id, comparer, "undrawn")
        cases_left -= comparer.cases
        if comparer.smallest is not None or cases_left <= 0:
            break
    claims.close()


class _Comparer(TimedWatcher):
    def __init__(
        self, cost: ClaimCost, files: Collection[str], swap: Swap, send: Callable[[Finding], None], cases: int
    ) -> None:
        super().__init__(cost)
        self._files, self._swap, self._send, self._most_cases = files, swap, send, cases
        self._characters = 0
        self.cases = 0
        self.smallest: int | None = None  # the size of the smallest call that differs

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        if case.check.kind.name not in ("search", "exhaustive"):
            return Judgement()
        self.cases += 1
        if self.cases > self._most_cases or self._characters > _MOST_CHARACTERS:
            raise StopClaim
        judgement, mutant_calls = self._run_logged(case, so_far)
        if judgement.status != "passed":  # an input outside the premise tells the user nothing
            return judgement
        self._characters += sum(call.size for call in mutant_calls)
        with self._swap.undone():
            _, code_calls = self._run_logged(case.again(), so_far)
            place = _first_difference(code_calls, mutant_calls)
            if place is None:
                return judgement
            _, again = self._run_logged(case.again(), so_far, keeps_data=True)
        if again != code_calls:  # the code differs from itself, as with a clock
            return judgement
        self._report(again[place], mutant_calls[place])
        return Judgement("refuted", error=Refutation("the mutant differs"))

    def _run_logged(
        self, case: CaseRun, so_far: Evidence, *, keeps_data: bool = False
    ) -> tuple[Judgement, list[LoggedCall]]:
        log = CallLog(self._files, case.check.function, keeps_data=keeps_data)
        case.is_fast = False  # both runs must get the same random numbers
        sys.settrace(log.on_call)
        try:
            return super().judge(case, so_far), log.calls
        finally:
            sys.settrace(None)

    def _report(self, code: LoggedCall, mutant: LoggedCall) -> None:
        if self.smallest is None:
            self._most_cases = self.cases + _CASES_TO_SHRINK
        elif code.size > self.smallest:
            return
        self.smallest = code.size
        arguments = ", ".join(f"{name}={_shorten(text)}" for name, text in code.before.items())
        self._send(
            Finding(
                outcome="survived",
                differs_on=code.as_data,
                call=f"{code.function}({arguments})",
                code_does=_describe(code, unlike=mutant),
                mutant_does=_describe(mutant, unlike=code),
                returns_the_same=code.ending == mutant.ending,
            )
        )


def _first_difference(code_calls: list[LoggedCall], mutant_calls: list[LoggedCall]) -> int | None:
    """The place of the first call that has the same arguments in both logs, and another effect."""
    for place, (code, mutant) in enumerate(zip(code_calls, mutant_calls, strict=False)):
        if (code.function, code.before) != (mutant.function, mutant.before):
            return None
        if code != mutant:
            return place
    return None


def _describe(call: LoggedCall, unlike: LoggedCall) -> str:
    """How it ends, and the arguments that it leaves in another state."""
    words = _shorten(call.ending, unlike.ending, keeps=len("returns "))
    for name, value in call.after.items():
        if value != (other := unlike.after.get(name, "")):
            words += f", and leaves {name} as {_shorten(value, other)}"
    return words


def _shorten(text: str, other: str = "", keeps: int = 0) -> str:
    """What is left shows where the text first differs from the other. Its first `keeps` characters stay."""
    common = len(os.path.commonprefix([text, other]))  # noqa: RUF071 (they are no paths)
    if text != other and common > _CHARACTERS_SHOWN - _CHARACTERS_BEFORE:
        text = f"{text[:keeps]}…{text[common - _CHARACTERS_BEFORE :]}"
    return text if len(text) <= _CHARACTERS_SHOWN else f"{text[:_CHARACTERS_SHOWN]}…"
