"""Asks the current strategies for a stored case. They may have changed since it was stored."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from lemmacheck.engine.cases.drawn import DrawnCase, Strategies
from lemmacheck.engine.cases.encoding import decode, encode, is_exact
from lemmacheck.engine.strategies.internals import choices_for


def redraw(strategies: Strategies, text: str, choices: Sequence[Any]) -> DrawnCase | None:
    """The case with these values, or None if the strategies no longer draw them.

    The stored choices give them while the strategies keep their shape. After a change such as a further
    alternative or argument, inversion finds new choices. Values that the text only shows are taken as the
    same if the choices all fit.
    """
    case = DrawnCase(strategies, choices, with_details=True)
    if _has_values(case, text) or (not is_exact(text) and _has_choices(case, choices)):
        return case
    if (inverted := _invert(strategies, decode(text))) is None:
        return None
    case = DrawnCase(strategies, inverted, with_details=True)
    return case if _has_values(case, text) else None


def accepts_choices(strategies: Strategies, choices: Sequence[Any]) -> bool:
    """Whether they still take these choices, whatever value they make of them."""
    return _has_choices(DrawnCase(strategies, choices), choices)


def _is_drawn(case: DrawnCase) -> bool:
    return not case.is_rejected and not case.error


def _has_choices(case: DrawnCase, choices: Sequence[Any]) -> bool:
    made = case.choices
    return _is_drawn(case) and encode(made[: len(choices)]) == encode(list(choices[: len(made)]))


def _has_values(case: DrawnCase, text: str) -> bool:
    if not _is_drawn(case):
        return False
    now, then = json.loads(case.text), json.loads(text)
    wanted = _by_current_names(then, list(now))
    # As text, since 1, 1.0 and True are equal.
    return len(wanted) == len(then) and all(json.dumps(now[it]) == json.dumps(wanted[it]) for it in wanted)


def _by_current_names(values: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """An argument may have been renamed, or added."""
    kept = {name: values[name] for name in names if name in values}
    new_names = [name for name in names if name not in values]
    orphans = [value for name, value in values.items() if name not in names]
    return kept | dict(zip(new_names, orphans, strict=False))


def _invert(strategies: Strategies, values: dict[str, Any]) -> list[Any] | None:
    if not isinstance(strategies, Mapping):
        return choices_for(strategies, values)
    wanted, choices = _by_current_names(values, list(strategies)), []
    for name, strategy in strategies.items():
        own = choices_for(strategy, wanted[name]) if name in wanted else None
        choices += own if own is not None else DrawnCase({name: strategy}).choices
    return choices
