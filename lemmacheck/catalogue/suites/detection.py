"""Which of pytest's tests are Hypothesis tests."""

import inspect
import sys
from types import CodeType, FunctionType

import pytest


def uses_hypothesis(item: pytest.Item) -> bool:
    """It is a `@given` function or a state machine, or a plain test that defines or runs one."""
    if not isinstance(item, pytest.Function) or "hypothesis" not in sys.modules:
        return False
    from hypothesis import is_hypothesis_test

    return is_hypothesis_test(item.obj) or _calls_hypothesis(inspect.unwrap(item.function), set())


def _calls_hypothesis(function: object, seen: set[object]) -> bool:
    """Judged by the names that it uses, and that the helpers in its own module use."""
    import hypothesis

    if not isinstance(function, FunctionType) or function in seen:
        return False
    seen.add(function)
    names = _names_in(function.__code__)
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    if "run_state_machine_as_test" in names or {"TestCase", "runTest"} <= names:
        return True
    if "given" in names and ("hypothesis" in names or any(value is hypothesis for value in values)):
        return True
    return any(
        value is hypothesis.given
        or hypothesis.is_hypothesis_test(value)
        or (value.__globals__ is function.__globals__ and _calls_hypothesis(value, seen))
        for value in values
        if type(value) is FunctionType
    )


def _names_in(code: CodeType) -> set[str]:
    nested = (_names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*nested)
