"""What `assume`, `note`, `event`, `target` and `st.data()` look for while a case runs."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, TypeAlias

from hypothesis.strategies import SearchStrategy

from lemmacheck.engine.display import stable_repr
from lemmacheck.engine.strategies.internals import (
    BuildContext,
    ConjectureData,
    DataObject,
    check_strategy,
    current_context,
    reporter,
)

DetailField: TypeAlias = Literal["steps", "draws", "notes"]  # of a counterexample
_context, _reporter = current_context.data, reporter.data  # thread-local, and quicker than their wrappers


class CaseContext(BuildContext):
    """Stands in for Hypothesis's context of a case, and gathers the case's steps, draws and notes.

    Formatting values is slow, so those details are gathered only for a case that is about to be reported.
    """

    wrapped_test: Any = None
    has_details = False  # whether they were gathered or not
    _on_details: Callable[[Any], None] | None = None

    def __init__(self, data: ConjectureData, *, with_details: bool) -> None:
        self.data, self.tasks, self._with_details = data, [], with_details
        self.details: dict[DetailField, list[str]] = {}

    @property
    def is_final(self) -> bool:  # type: ignore[override]
        """Hypothesis asks this before it formats a note."""
        self.has_details = True
        return self._with_details

    def add_detail(self, field: DetailField, line: str) -> None:
        self.details.setdefault(field, []).append(line)
        if self._on_details:
            self._on_details(self.details)

    def follow(self, listener: Callable[[Any], None]) -> None:
        """From now on, `listener` is given each further choice, and the details whenever they grow."""
        self._on_details = vars(self.data)["on_choice"] = listener

    def events(self) -> list[str]:
        return [f"{name}: {payload}" if payload != "" else name for name, payload in self.data.events.items()]

    def __enter__(self) -> "CaseContext":
        self._outer = getattr(_context, "value", None), getattr(_reporter, "value", reporter.default)
        _context.value, _reporter.value = self, self._add_note
        return self

    def __exit__(self, *_: Any) -> None:
        _context.value, _reporter.value = self._outer

    def _add_note(self, text: object) -> None:
        self.add_detail("notes", str(text))

    def clean_up(self) -> None:
        """Run what strategies have left for the end of the case."""
        while self.tasks:
            self.tasks.pop()()

    # Only Hypothesis's own printer needs these.

    def record_call(self, *_: Any, **__: Any) -> None:
        pass

    @cached_property
    def known_object_printers(self) -> Any:  # type: ignore[override]
        return defaultdict(list)


class InteractiveData(DataObject):
    """The value of `st.data()`."""

    def __call__(self, strategy: SearchStrategy[Any], *, label: Any = None) -> Any:
        check_strategy(strategy, "strategy")
        self.count += 1
        value = self.conjecture_data.draw(strategy)
        if isinstance(context := current_context.value, CaseContext) and context.is_final:
            name = f"Draw {self.count}" if label is None else f"Draw {self.count} ({label})"
            context.add_detail("draws", f"{name}: {stable_repr(value)}")
        return value
