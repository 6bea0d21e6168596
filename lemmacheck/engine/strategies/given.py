"""Takes over the calls of `@given` functions and state machines.

Hypothesis runs a function's explicit examples after it has bound the arguments and validated the strategies,
and before it draws anything. `intercept_given` steps in there, so decorators around `@given`, async plugins
and `run_state_machine_as_test` all work as they do without us.
"""

import dataclasses
import functools
import inspect
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import pytest
from hypothesis import Phase
from hypothesis import settings as Settings

from lemmacheck.engine.strategies.drawing import Drawing
from lemmacheck.engine.strategies.internals import hypothesis_core, local_settings, machine_run_by
from lemmacheck.engine.strategies.machines import machine_check

_FEWEST_QUICK_DRAWS = 10


class GivenCall:
    """One call of a `@given` function, with the arguments that are not drawn, such as fixtures."""

    def __init__(self, state: Any, wrapper: Any, signature: inspect.Signature) -> None:
        self.settings: Settings = state.settings
        self.errors: dict[str, Exception] = {}  # the last of each type that a case raised, by its name
        self.strategies: dict[str, Any] = {}
        if machine := machine_run_by(wrapper):
            self._test = run = machine_check(machine, self.settings)
        else:
            self.strategies, self._test = state.stuff.given_kwargs, state.test
            run = _with_its_executor(state)
        self._run = run
        self.name: str = self._test.__name__
        examples = getattr(wrapper, "hypothesis_explicit_examples", [])
        self._examples = [
            _by_keyword(it, signature) for it in examples if Phase.explicit in self.settings.phases
        ]

    @property
    def has_cases(self) -> bool:
        return bool(self._examples or self.draws[0])

    @property
    def draws(self) -> tuple[int, int, int]:
        """Under each profile."""
        most = self.settings.max_examples if Phase.generate in self.settings.phases else 0
        return max(most // 5, min(most, _FEWEST_QUICK_DRAWS)), most, 10 * most

    def as_check(self, name: str) -> Callable[..., None]:
        """It takes only the drawn arguments."""

        @functools.wraps(self._test, updated=())
        def check(**case: Any) -> None:
            try:
                self._run(**case)
            except Exception as error:
                self.errors[type(error).__name__] = error
                raise

        parameters = [inspect.Parameter(it, inspect.Parameter.KEYWORD_ONLY) for it in self.strategies]
        vars(check).update(
            __signature__=inspect.Signature(parameters), hypothesis_explicit_examples=self._examples
        )
        check.__name__ = name
        return check


def _with_its_executor(state: Any) -> Callable[..., Any]:
    """A test's class may wrap each case, as with `execute_example` or `setup_example`."""
    test = functools.partial(state.test, *state.stuff.args, **state.stuff.kwargs)
    if state.test_runner is hypothesis_core.default_executor:
        return test
    return lambda **case: state.test_runner(None, lambda _: test(**case))


def _by_keyword(example: Any, signature: inspect.Signature) -> Any:
    names = [it.name for it in signature.parameters.values() if it.kind is it.POSITIONAL_OR_KEYWORD]
    values = dict(zip(names[-len(example.args) :], example.args, strict=False))
    return dataclasses.replace(example, args=(), kwargs=values or example.kwargs)


@contextmanager
def intercept_given(search: Callable[[GivenCall], None]) -> Iterator[None]:
    """Inside it, a `@given` function calls `search`, and runs no case by itself."""
    run_examples = hypothesis_core.execute_explicit_examples

    def take_over(
        state: Any, wrapper: Any, _args: Any, _kwargs: Any, signature: inspect.Signature
    ) -> list[Any]:
        test_case = state.stuff.selfy
        with pytest.MonkeyPatch.context() as patch, local_settings(state.settings):
            # A `@given` function that a case calls is part of that case.
            patch.setattr(hypothesis_core, "execute_explicit_examples", run_examples)
            if test_case is not None:
                patch.setattr(Drawing, "hypothesis_runner", test_case)
            if isinstance(test_case, unittest.TestCase):  # `subTest` would swallow the failure of a case
                patch.setitem(vars(test_case), "subTest", lambda *_, **__: nullcontext())
            search(GivenCall(state, wrapper, signature))
        state.run_engine, state.ever_executed = lambda: None, True
        return []

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hypothesis_core, "execute_explicit_examples", take_over)
        yield
