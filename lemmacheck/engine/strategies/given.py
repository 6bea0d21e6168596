"""Takes over the calls of `@given` functions and state machines.

Hypothesis runs a function's explicit examples after it has bound the arguments and validated the strategies,
and before it draws anything. `intercepted` steps in there, so decorators around `@given`, async plugins and
`run_state_machine_as_test` all work as they do without us.
"""

import inspect
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from hypothesis import Phase

from lemmacheck.engine.results import Case
from lemmacheck.engine.strategies.internals import hypothesis_core

_FEWEST_QUICK_DRAWS = 10


class GivenCall:
    """One call of a `@given` function, with the arguments that are not drawn, such as fixtures."""

    def __init__(self, state: Any, wrapper: Any, signature: inspect.Signature) -> None:
        self._state, self._signature = state, signature
        self._examples = getattr(wrapper, "hypothesis_explicit_examples", [])[::-1]
        self._strategies: dict[str, Any] = state.stuff.given_kwargs
        self.name: str = state.test.__name__
        self.last_error: BaseException | None = None

    def add_checks(self, claim: Any, name: str) -> None:
        """Adds the search, and a check of the examples that are marked to fail, as the settings ask."""
        settings = self._state.settings
        examples = self._examples if Phase.explicit in settings.phases else []
        passing = [self._case_of(example) for example in examples if example.raises is None]
        failing = [example for example in examples if example.raises is not None]
        if failing:
            cases = [self._case_of(example) for example in failing]
            self._add_failing_examples(claim, f"{name} (xfail)", cases, [it.raises for it in failing])
        if Phase.generate in settings.phases:
            most = settings.max_examples
            draws = max(most // 5, min(most, _FEWEST_QUICK_DRAWS)), most, 10 * most
            claim.search(self._strategies, examples=passing, draws=draws)(self._check_named(name))
            claim.checks[-1].strategies_can_refute = True
        elif passing:
            claim.search(passing)(self._check_named(name))

    def _case_of(self, example: Any) -> Case:
        positional = [
            it.name for it in self._signature.parameters.values() if it.kind is it.POSITIONAL_OR_KEYWORD
        ]
        return dict(zip(positional[-len(example.args) :], example.args, strict=False)) | dict(example.kwargs)

    def _check_named(self, name: str) -> Callable[..., None]:
        def check(**case: Any) -> None:
            try:
                self._run(case)
            except BaseException as error:
                self.last_error = error
                # A claim may decline a case by raising this, but a test that raises it has failed.
                if isinstance(error, NotImplementedError):
                    raise AssertionError(f"the test raised {error!r}") from error
                raise

        parameters = [inspect.Parameter(it, inspect.Parameter.KEYWORD_ONLY) for it in self._strategies]
        vars(check).update(__wrapped__=self._state.test, __signature__=inspect.Signature(parameters))
        check.__name__ = name
        return check

    def _add_failing_examples(self, claim: Any, name: str, cases: list[Case], errors: list[Any]) -> None:
        def check(example: int) -> None:
            try:
                self._run(cases[example])
            except hypothesis_core.failure_exceptions_to_catch() as error:
                if not isinstance(error, errors[example]):
                    raise
            else:
                raise AssertionError(f"the example {cases[example]!r} is marked xfail, and raised nothing")

        check.__name__ = name
        claim.search([{"example": place} for place in range(len(cases))])(check)

    def _run(self, case: Case) -> None:
        """Through the test class's `execute_example` or `setup_example`, if it has them."""
        state, bound = self._state, self._state.stuff
        state.test_runner(None, lambda _: state.test(*bound.args, **bound.kwargs, **case))


@contextmanager
def intercepted(search: Callable[[GivenCall], None]) -> Iterator[None]:
    """Inside it, a `@given` function calls `search`, and runs no case by itself."""
    run_examples = hypothesis_core.execute_explicit_examples

    def take_over(
        state: Any, wrapper: Any, _args: Any, _kwargs: Any, signature: inspect.Signature
    ) -> list[Any]:
        # A `@given` function that a case calls is part of that case.
        hypothesis_core.execute_explicit_examples = run_examples
        try:
            with _without_subtests(state.stuff.selfy):
                search(GivenCall(state, wrapper, signature))
        finally:
            hypothesis_core.execute_explicit_examples = take_over
        state.run_engine, state.ever_executed = lambda: None, True
        return []

    hypothesis_core.execute_explicit_examples = take_over
    try:
        yield
    finally:
        hypothesis_core.execute_explicit_examples = run_examples


@contextmanager
def _without_subtests(test_case: Any) -> Iterator[None]:
    """`subTest` would swallow the failure of a case."""
    if not isinstance(test_case, unittest.TestCase):
        yield
        return
    vars(test_case)["subTest"] = lambda *_, **__: nullcontext()
    try:
        yield
    finally:
        del vars(test_case)["subTest"]
