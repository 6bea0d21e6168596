"""The claim that a pytest test makes."""

import inspect
from collections.abc import Callable
from pathlib import Path

import pytest

from lemmacheck.catalogue.suites.detection import uses_hypothesis
from lemmacheck.catalogue.suites.pytest_session import PytestSession, stop_if_expected_to_fail
from lemmacheck.catalogue.unrunnable import NoVerdict, UnrunnableClaim
from lemmacheck.engine.claims import Claim
from lemmacheck.engine.results import Result, make_result
from lemmacheck.engine.strategies.given import GivenCall, intercept_given


def claims_of_tests(session: PytestSession) -> list[Claim]:
    """One for each Hypothesis test, and one for each file that pytest skips or cannot collect."""
    items = {item.nodeid: item for item in session.items if uses_hypothesis(item)}
    claims: list[Claim] = [PytestClaim(session, item) for item in items.values()]
    return claims + [UnrunnableClaim(name, name, outcome) for name, outcome in session.uncollected.items()]


class PytestClaim(Claim):
    """Its checks exist only while pytest runs the test, since they need its fixtures."""

    def __init__(self, session: PytestSession, item: pytest.Item) -> None:
        self.session, self.item = session, item
        documentation = inspect.cleandoc(getattr(item, "function", item).__doc__ or "")
        name = item.nodeid.partition("::")[2].removesuffix("::runTest")
        super().__init__(item.nodeid, " ".join(documentation.split("\n\n")[0].split()) or name)
        file, line, _ = item.reportinfo()
        is_its_own = Path(file) == item.path  # a state machine's test is written in Hypothesis
        self.written_at = str(item.path), (line or 0) + 1 if is_its_own else 1

    def __post_init__(self) -> None:
        """Any node id will do as an id."""

    def within(self, run_checks: Callable[[], Result], only_check: str | None = None) -> Result:
        test_run = _TestRun(self, run_checks, only_check)
        try:
            with intercept_given(test_run.search):
                outcome = self.session.run(self.item)
        finally:
            self.checks = []
        if test_run.interruption:
            raise test_run.interruption
        return test_run.result(outcome)


class _TestRun:
    """Most tests make one `@given` call. Each further call is a further check."""

    def __init__(self, claim: PytestClaim, run_checks: Callable[[], Result], only_check: str | None) -> None:
        """`only_check` names the one call that a replay is about."""
        self._claim, self._run_checks, self._only_check = claim, run_checks, only_check
        self._names: list[str] = []
        self._results: list[Result] = []
        self.interruption: BaseException | None = None  # not the test's, so pytest must not keep it

    def search(self, call: GivenCall) -> None:
        stop_if_expected_to_fail(self._claim.item)
        self._names.append(call.name)
        repeats = self._names.count(call.name)
        name = call.name if repeats == 1 else f"{call.name} ({repeats})"
        if not call.has_cases:
            pytest.skip("its settings leave no case to run")
        if self._only_check not in (None, name):
            return
        self._claim.checks = []
        self._claim.search(call.strategies, draws=call.draws)(call.as_check(name))
        self._claim.checks[0].is_a_test = True
        try:
            self._results.append(result := self._run_checks())
        except BaseException as error:
            self.interruption = error
            pytest.skip("lemmacheck ended the test")
        if result.get("skipped"):
            pytest.skip(result["reason"])
        if found := result["counterexample"]:
            # As Hypothesis would, since a test may expect that of the function that it calls.
            raise call.errors.get(str(found["got"]), AssertionError(found["message"]))

    def result(self, outcome: NoVerdict) -> Result:
        """Joins the results of the calls with what pytest says of the whole test."""
        claim, results = self._claim, self._results
        seconds = sum(result["seconds"] for result in results)
        evidence = [entry for result in results for entry in result["evidence"]]
        refuted = [result for result in results if result["counterexample"]]
        was_expected = outcome.expected_to_fail or outcome == NoVerdict()
        if refuted and (self._only_check or not was_expected):
            return refuted[-1] | {"seconds": round(seconds, 3), "evidence": evidence}
        if results and self._only_check:
            return results[0]
        if results and results[-1].get("skipped"):  # by one of its cases
            outcome.skipped = results[-1]["reason"]
        if outcome == NoVerdict() and not results:
            if self._only_check:
                return self._run_checks()  # it says that the check is gone
            outcome.skipped = "it passed, and called no @given function"
        if outcome.error or outcome.skipped:
            return UnrunnableClaim(claim.id, claim.statement, outcome, claim.written_at).result()
        if undecided := [result for result in results if result["verdict"] == "inconclusive"]:
            return undecided[0] | {"seconds": round(seconds, 3), "evidence": evidence}
        if len(results) == 1 and not refuted:
            return results[0]
        return make_result(claim.heading(), seconds, evidence, None)
