"""From a value back to choices that draw it, for the strategies that Hypothesis can invert."""

from typing import Any

from hypothesis.strategies import SearchStrategy

from lemmacheck.engine.strategies.internals import Hole, Impossible, InvertAborted


def choices_for(strategy: SearchStrategy[Any], value: Any) -> list[Any] | None:
    """None if there are none, or none is known. The answer is a guess: draw it, and compare."""
    invert = strategy._invert
    try:
        choices = invert(value)
    except (InvertAborted, Exception):  # it may run the user's filters on a value that they do not expect
        return None
    if isinstance(choices, Impossible) or any(isinstance(choice, Hole) for choice in choices):
        return None
    return list(choices)
