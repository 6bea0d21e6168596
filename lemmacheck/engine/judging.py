"""Running one check on one case."""

import json
import random
import traceback
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from hypothesis.errors import UnsatisfiedAssumption

from lemmacheck.engine.assertions import MisusedClaim, PremiseUnmet, Refutation, require
from lemmacheck.engine.claims import Check
from lemmacheck.engine.data import described
from lemmacheck.engine.results import Counterexample, Power
from lemmacheck.engine.statistics import Trials, rate_caught, run_trials
from lemmacheck.engine.unknowns import Unknowns


@dataclass
class Judgement:
    status: Literal["passed", "unmet", "declined", "undecided", "refuted"] = "passed"
    counterexample: Counterexample | None = None
    reason: str = ""
    trials: int = 0
    failures: int = 0
    power: Power | None = None


@dataclass(frozen=True)
class Attempt:
    """A check and its case. The case is JSON text, so the check sees now what it would see on a replay."""

    check: Check
    case: str
    seed: int
    false_alarm: float
    model: dict[str, Any] | None = None

    def judge(self) -> Judgement:
        if self.check.kind == "proof" and self.model is None:
            return self._prove()
        # Code that uses the global generators gets fresh coins for each case, and the same ones on a replay.
        random.seed(self.seed)
        np.random.seed(self.seed % 2**32)
        judgement = Judgement()
        try:
            self._run(judgement)
        except (PremiseUnmet, UnsatisfiedAssumption):
            judgement.status = "unmet"
        except NotImplementedError:
            judgement.status = "declined"
        except MisusedClaim:
            raise
        except BaseException as error:
            if not isinstance(error, Refutation):
                error = Refutation(f"it raised {_raised(error)}", "an answer", type(error).__name__)
            judgement.status, judgement.counterexample = "refuted", self.as_counterexample(error)
        return judgement

    def as_counterexample(self, refutation: Refutation) -> Counterexample:
        found = Counterexample(
            check=self.check.name,
            input=json.loads(self.case),
            seed=self.seed,
            message=described(str(refutation)),
            expected=described(refutation.expected),
            got=described(refutation.got),
        )
        if self.model is not None:
            found["model"] = self.model
        if self.check.kind == "statistical":
            found["false_alarm"] = self.false_alarm
        return found

    def _call(self, *unknowns: Unknowns) -> Any:
        try:
            return self.check.function(*unknowns, **json.loads(self.case))
        except TypeError:
            if self.check.takes(case := json.loads(self.case)):
                raise
            wanted = ", ".join(["unknown"] * len(unknowns) + list(case))
            raise MisusedClaim(f"the parameters of {self.check.name} must be ({wanted})") from None

    def _conclusion(self, unknowns: Unknowns) -> Any:
        if (conclusion := self._call(unknowns)) is None:
            raise MisusedClaim("a proof returns its conclusion, and does not assert it")
        return conclusion

    def _run(self, judgement: Judgement) -> None:
        if self.model is not None:
            holds = int(self._conclusion(Unknowns(self.model))) & 1
            require(holds, "z3 found values that break it", expected=True, got=False)
        elif self.check.kind == "statistical":
            self._test(judgement)
        elif (returned := self._call()) is not None:
            # A generator, a list or Trials would be true whatever the code does.
            if not isinstance(returned, int | np.integer | np.bool_) or returned not in (0, 1):
                kind = type(returned).__name__
                raise MisusedClaim(
                    f"a {self.check.kind} check returns True, False or nothing, not this {kind}"
                )
            require(returned, "the check returned False", expected=True, got=returned)

    def _test(self, judgement: Judgement) -> None:
        trials = self._call()
        if not isinstance(trials, Trials):
            raise MisusedClaim("a statistical check returns Trials")
        promised = float(trials.at_most)
        outcome = run_trials(trials, self.false_alarm, np.random.default_rng(self.seed))
        judgement.trials, judgement.failures = outcome.trials, outcome.failures
        if outcome.refuted:
            found = f"{outcome.failures} failures in {outcome.trials} trials"
            raise Refutation("it fails too often", f"a failure rate of at most {promised:.3g}", found)
        if caught := rate_caught(trials.runs, promised, self.false_alarm):
            judgement.power = {"promised": promised, "catches": caught}

    def _prove(self) -> Judgement:
        from lemmacheck.engine.proving import Terms, only_as_in_python

        terms, reason = Terms(), "z3's counterexample does not fail on plain values"
        try:
            with only_as_in_python():
                conclusion = self._conclusion(terms)
            if (model := terms.counterexample(conclusion)) is None:
                return Judgement()
        except PremiseUnmet:
            return Judgement("unmet")
        except (Exception, Refutation) as error:
            # Code that fails on z3 terms is wrong only if it fails on plain values too.
            model, reason = {}, f"no proof: {_raised(error)}"
        replayed = replace(self, model=model).judge()
        return replayed if replayed.status == "refuted" else Judgement("undecided", reason=reason)


def _raised(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    frame = [frames[-1], *(it for it in frames if Path(it.filename).parent != Path(__file__).parent)][-1]
    what = "".join(traceback.format_exception_only(error)).strip()
    return f"{what} ({Path(frame.filename).name}, line {frame.lineno})"
