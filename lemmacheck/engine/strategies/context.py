"""What `assume`, `note`, `event`, `target` and `st.data()` look for while a case runs."""

from collections import defaultdict
from collections.abc import Callable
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

Story: TypeAlias = dict[Literal["steps", "draws", "notes"], list[str]]  # fields of a counterexample
_context, _reporter = current_context.data, reporter.data  # thread-local, and quicker than their wrappers


class Context(BuildContext):
    """Formatting values is slow, so only a case that is about to be reported tells its story."""

    wrapped_test: Any = None
    has_details = False  # whether it told one or not
    on_line: Callable[[Story], None] | None = None

    def __init__(self, data: ConjectureData, *, with_details: bool) -> None:
        self.data, self.tasks, self._tells_story = data, [], with_details
        self.story: Story = {}
        self.known_object_printers = defaultdict(list)

    @property
    def is_final(self) -> bool:  # type: ignore[override]
        self.has_details = True
        return self._tells_story

    def tell(self, field: Literal["steps", "draws", "notes"], line: str) -> None:
        self.story.setdefault(field, []).append(line)
        if self.on_line:
            self.on_line(self.story)

    def follow(self, note: Callable[[Any], None]) -> None:
        """From now on, `note` is given each further choice, and the story whenever it grows."""
        self.on_line = vars(self.data)["on_choice"] = note

    def events(self) -> list[str]:
        return [f"{name}: {payload}" if payload != "" else name for name, payload in self.data.events.items()]

    def record_call(self, *_: Any, **__: Any) -> None:
        """Only Hypothesis's own printer needs it."""

    def _note(self, text: object) -> None:
        self.tell("notes", str(text))

    def __enter__(self) -> "Context":
        self._around = getattr(_context, "value", None), getattr(_reporter, "value", reporter.default)
        _context.value, _reporter.value = self, self._note
        return self

    def __exit__(self, *_: Any) -> None:
        _context.value, _reporter.value = self._around

    def clean_up(self) -> None:
        while self.tasks:
            self.tasks.pop()()


class Data(DataObject):
    """The value of `st.data()`."""

    def __call__(self, strategy: SearchStrategy[Any], *, label: Any = None) -> Any:
        check_strategy(strategy, "strategy")
        self.count += 1
        value = self.conjecture_data.draw(strategy)
        if isinstance(context := current_context.value, Context) and context.is_final:
            name = f"Draw {self.count}" if label is None else f"Draw {self.count} ({label})"
            context.tell("draws", f"{name}: {stable_repr(value)}")
        return value
