"""Statistical tests of the promises about chance.

Method. Each test refutes a kept promise with probability at most its `level`, at every number of runs: it
uses exact tails or martingale bounds, and no normal approximation. It also states its power: the fault that
it would catch 99 times in 100. docs/methods/chance-methods.md has the arguments and the measured rates.

Limits. The runs must be independent. A fault smaller than the stated power may pass.

Read `sequential` first, which is what all the tests share, and `binomial`. Then, for each promise:

| promise | modules |
|---|---|
| `Trials` | `rates` |
| `Mean` | `means`, `mean_bounds` |
| `Distribution` | `fit`, `cells`, `deviance`, `integer_events` |
| `Indistinguishable` | `two_samples`, `partitions` |
"""

from typing import Any

from lemmacheck.engine.chance.promises import Distribution, Indistinguishable, Mean, Trials
from lemmacheck.engine.chance.statistical.fit import FitTest
from lemmacheck.engine.chance.statistical.means import MeanTest
from lemmacheck.engine.chance.statistical.rates import RateTest
from lemmacheck.engine.chance.statistical.sequential import SequentialTest
from lemmacheck.engine.chance.statistical.two_samples import TwoSampleTest
from lemmacheck.engine.exceptions import MisusedClaim

_TESTS = {Trials: RateTest, Mean: MeanTest, Distribution: FitTest, Indistinguishable: TwoSampleTest}


def plan_test(promise: Any, level: float) -> SequentialTest[Any]:
    """The test of what a statistical check has returned."""
    for promise_class, test_class in _TESTS.items():
        if isinstance(promise, promise_class):
            return test_class(promise, level)
    raise MisusedClaim(
        "a statistical check returns Trials, Mean, Distribution or Indistinguishable, "
        f"not this {type(promise).__name__}"
    )
