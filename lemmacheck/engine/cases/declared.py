"""The cases that a check declares, and finding a stored case among them."""

import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any

from lemmacheck.engine.cases.encoding import stored_choices, stored_text
from lemmacheck.engine.cases.listed import AnyCase, ListedCase
from lemmacheck.engine.claims import Check
from lemmacheck.engine.exceptions import MisusedClaim, PremiseUnmet, Undecided
from lemmacheck.engine.results import Case, StoredCase

if TYPE_CHECKING:
    from lemmacheck.engine.cases.drawn import Strategies


class DeclaredCases:
    """A check's strategies and listed cases. Making one calls `cases`; `listed` can be read once."""

    def __init__(self, check: Check, *instance: object) -> None:
        self._check = check
        cases: Any = check.cases(*instance) if callable(check.cases) else check.cases
        examples = check.examples() if callable(check.examples) else check.examples
        self.strategies: Strategies | None = None
        # Asked this way, a claim with no strategy never waits for Hypothesis to load.
        if isinstance(cases, Mapping) or _is_strategy(cases):
            _validate_strategies(cases, check)
            self.strategies, cases = cases, ()
        elif not isinstance(cases, Iterable):
            raise MisusedClaim(f"cases are a list of dicts, or strategies, not this {type(cases).__name__}")
        self._decorated = getattr(check.function, "hypothesis_explicit_examples", [])[::-1]
        self._listed: Iterable[Case] = chain(cases, examples)

    def count_listed(self) -> int:
        self._listed = list(self._listed)
        return len(self._decorated) + len(self._listed)

    def examples(self) -> Iterator[ListedCase]:
        """Those of Hypothesis's `@example`, which run before the drawn ones."""
        for place, example in enumerate(self._decorated):
            yield ListedCase(example.kwargs or self._by_name(example.args), place, example.raises or ())

    def listed(self) -> Iterator[ListedCase]:
        for place, values in enumerate(self._listed, len(self._decorated)):
            yield ListedCase(values, place)

    def _by_name(self, values: tuple[Any, ...]) -> Case:
        """They fill the last parameters, as under `@given`."""
        names = list(inspect.signature(self._check.function).parameters)
        if len(values) > len(names):
            raise MisusedClaim(f"an @example of {self._check.name} has more values than it has parameters")
        return dict(zip(names[-len(values) :], values, strict=True))

    def find(self, stored: StoredCase) -> AnyCase | None:
        """The case with the stored values, or else what the current strategies make of its choices."""
        if "choices" in stored:
            return None if self.strategies is None else _draw_stored(self.strategies, stored)
        if "unknowns" in stored:
            is_named = isinstance(self.strategies, Mapping)
            return case_from_unknowns(self.strategies, stored["unknowns"]) if is_named else None
        self.count_listed()
        listed = [*self.examples(), *self.listed()]
        at_its_place = [case for case in listed if case.place == stored.get("place")]
        text = stored_text(stored)
        matches = [case for case in (*at_its_place, *listed) if case.text == text]
        if stored.get("shown"):  # its text may be cut short, or its repr may have changed
            matches += at_its_place
        return matches[0] if matches else None


def _draw_stored(strategies: "Strategies", stored: StoredCase) -> AnyCase | None:
    from lemmacheck.engine.cases.drawn import DrawnCase
    from lemmacheck.engine.cases.redrawing import redraw

    choices = stored_choices(stored)
    has_input = "input" in stored  # `strength` keeps only the choices
    case = redraw(strategies, stored_text(stored), choices) if has_input else None
    case = case or DrawnCase(strategies, choices, with_details=has_input)
    return None if case.is_rejected else case


def case_from_unknowns(strategies: Any, values: Mapping[str, Any]) -> ListedCase | None:
    """The input that a proof found, if the current strategies can still draw it."""
    from lemmacheck.engine.proofs.from_strategies.inputs import StrategyInputs
    from lemmacheck.engine.proofs.unknowns import Unknowns
    from lemmacheck.engine.strategies.shapes import shape_of

    described = {name: shape_of(strategy) for name, strategy in strategies.items()}
    try:
        return ListedCase(StrategyInputs(Unknowns(values)).arguments(described))
    except (PremiseUnmet, Undecided, TypeError, ValueError):  # the last two if a name now has another type
        return None


def _is_strategy(value: object) -> bool:
    return hasattr(value, "do_draw")


def _validate_strategies(strategies: Any, check: Check) -> None:
    if not check.kind.takes_strategies:
        raise MisusedClaim(
            f"strategies give a sample, so they belong under `search`, not `{check.kind.name}`"
        )
    for name, strategy in strategies.items() if isinstance(strategies, Mapping) else [("", strategies)]:
        if not _is_strategy(strategy):
            advice = "it may lack its brackets" if callable(strategy) else "put a single case in a list"
            raise MisusedClaim(f"{name} is no strategy, such as st.integers(); {advice}")
        try:
            strategy.validate()
        except sys.modules["hypothesis.errors"].InvalidArgument as error:
            raise MisusedClaim(f"Hypothesis refuses the strategy of {name or check.name}: {error}") from None
