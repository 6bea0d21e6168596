"""From the promise that a statistical check returns to its test."""

from typing import Any

from lemmacheck.engine.chance.fit import FitTest
from lemmacheck.engine.chance.means import MeanTest
from lemmacheck.engine.chance.promises import Distribution, Indistinguishable, Mean, Trials, values_to_catch
from lemmacheck.engine.chance.rates import RateTest
from lemmacheck.engine.chance.sampling import Test
from lemmacheck.engine.chance.two_samples import TwoSampleTest
from lemmacheck.engine.exceptions import MisusedClaim
from lemmacheck.engine.state import active

_TESTS = {Trials: RateTest, Mean: MeanTest, Distribution: FitTest, Indistinguishable: TwoSampleTest}


def planned_test(promise: Any, level: float) -> Test[Any]:
    for kind, test in _TESTS.items():
        if isinstance(promise, kind):
            return test(promise, level)
    raise MisusedClaim(
        "a statistical check returns Trials, Mean, Distribution or Indistinguishable, "
        f"not this {type(promise).__name__}"
    )


def record_terms(test: Test[Any]) -> None:
    test.promise.record_terms()
    # The runs that `catches` asks for move with the level, and so with the number of other claims.
    active.record.note_term("the number of runs", test.runs, "smaller", 0 if test.promise.runs else 1)
    for value in values_to_catch(test.promise) if isinstance(test.promise, Trials | Mean) else []:
        if value > test.promise.bounds[1]:
            active.record.note_term("the value to catch", value, "larger")
        else:
            active.record.note_term("the low value to catch", value, "smaller")
