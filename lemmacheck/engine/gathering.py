"""Running one check on all its cases, and counting what that established."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Protocol

from hypothesis.strategies import SearchStrategy

from lemmacheck.engine.assertions import MisusedClaim, by_profile, running
from lemmacheck.engine.claims import Check
from lemmacheck.engine.data import derived_seed, described, encoded
from lemmacheck.engine.drawing import Enough, draw_cases
from lemmacheck.engine.judging import Attempt, Judgement
from lemmacheck.engine.results import Case, Counterexample, Evidence, Power

# Shrinking ends after this many further cases. A statistical case that passes costs all its trials.
_SHRINK_STEPS = {"statistical": 60, "proof": 60, "search": 1500, "exhaustive": 1500}


class Watcher(Protocol):
    """Keeps the state of a claim outside its process, which the code under test may end or hang."""

    def watch(self, attempt: Attempt, so_far: Evidence) -> Judgement: ...

    def found(self, counterexample: Counterexample) -> None: ...

    def gathered(self, evidence: list[Evidence]) -> None: ...


class Gathering:
    def __init__(self, check: Check, seed: int, false_alarm: float, watcher: Watcher) -> None:
        self.check, self.seed, self.false_alarm, self.watcher = check, seed, false_alarm, watcher
        self.evidence = Evidence(
            kind=check.kind, check=check.name, scope=check.scope_text, cases=0, premise_met=0, declined=0
        )
        self.counterexample: Counterexample | None = None
        self.undecided = ""
        self._powers: list[Power] = []
        self._failed: dict[int, bool] = {}
        self._case_false_alarm = false_alarm
        self._shrink_steps = _SHRINK_STEPS[check.kind]

    def run(self, *instance: object) -> None:
        check = self.check
        running.scope, running.observed, running.counted = self.evidence["scope"], {}, {}
        cases: Any = check.cases(*instance) if callable(check.cases) else check.cases
        examples = check.examples() if callable(check.examples) else check.examples
        is_drawn = isinstance(cases, SearchStrategy | Mapping)
        if is_drawn and check.kind == "exhaustive":
            raise MisusedClaim("strategies give a sample, so they belong under `search`, not `exhaustive`")
        draws = 0 if not is_drawn else by_profile(*_by_profile(check.draws))
        listed: list[Iterable[Case]] = [examples] if is_drawn else [cases, examples]
        if check.kind == "statistical":
            known = [case for cases in listed for case in cases]
            listed, self._case_false_alarm = [known], self.false_alarm / max(draws + len(known), 1)
        if draws:
            draw_cases(cases, self._fails, draws, self.seed)
            if not self.evidence["cases"]:
                self.undecided = "Hypothesis could draw no case"
        with suppress(Enough):
            if not self.counterexample:
                any(self._fails(case) for cases in listed for case in cases)

    def _fails(self, case: Case) -> bool:
        text = encoded(case)
        seed = derived_seed(self.seed, text)
        # A case is judged once, so it is counted once, and Hypothesis sees even flaky code as steady.
        if seed not in self._failed:
            if self.counterexample:
                self._shrink_steps -= 1
                if self._shrink_steps < 0:
                    raise Enough
            judgement = self.watcher.watch(
                Attempt(self.check, text, seed, self._case_false_alarm), self.evidence
            )
            self._failed[seed] = judgement.status == "refuted"
            if not self.counterexample:
                self._count(judgement)
            if (found := judgement.counterexample) and self._is_smallest(text):
                self.counterexample = found
                self.watcher.found(found)
        return self._failed[seed]

    def _is_smallest(self, case: str) -> bool:
        return not self.counterexample or len(case) <= len(encoded(self.counterexample["input"]))

    def _count(self, judgement: Judgement) -> None:
        evidence = self.evidence
        evidence["cases"] += 1
        evidence["premise_met"] += judgement.status in ("passed", "refuted")
        evidence["declined"] += judgement.status == "declined"
        self.undecided = self.undecided or judgement.reason
        if self.check.kind == "statistical":
            evidence["trials"] = evidence.get("trials", 0) + judgement.trials
            evidence["failures"] = evidence.get("failures", 0) + judgement.failures
            self._powers += [judgement.power] if judgement.power else []

    def entries(self) -> list[Evidence]:
        """The check's own evidence, followed by that of the resources it counted."""
        evidence = self.evidence.copy()
        evidence["scope"] = running.scope
        entries = [evidence]
        if running.counted:
            shared: Any = {key: value for key, value in evidence.items() if key not in ("trials", "failures")}
            entries.append(shared | {"kind": "count", "counted": running.counted})
        if running.observed:
            evidence["observed"] = described(running.observed)
        if self.check.kind == "statistical":
            powers = sorted(self._powers, key=lambda power: power["catches"])
            evidence["false_alarm"] = self.false_alarm
            evidence["power"] = powers[:1] + [power for power in powers[-1:] if power != powers[0]]
        return entries

    def shortfall(self) -> str:
        """Why a check that refuted nothing is still no pass, or nothing if it is one."""
        cases, met = self.evidence["cases"], self.evidence["premise_met"]
        answered = cases - self.evidence["declined"]
        if self.undecided:
            return self.undecided
        if not cases:
            return "there were no cases"
        if 10 * met < answered:
            return f"only {met} of {answered} cases met the premise"
        if self.check.kind == "statistical" and met and not self._powers:
            return "the trials were too few to catch any failure rate"
        return ""


def _by_profile(draws: int | tuple[int, int, int]) -> tuple[int, int, int]:
    return (max(draws // 10, 1), draws, 10 * draws) if isinstance(draws, int) else draws
