"""A case whose values the claim lists, and what it shares with a drawn one."""

import sys
from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lemmacheck.engine.cases.encoding import encode, text_of
from lemmacheck.engine.copies import CaseCopier
from lemmacheck.engine.exceptions import MisusedClaim
from lemmacheck.engine.results import Case

if TYPE_CHECKING:
    from lemmacheck.engine.strategies.context import CaseContext


class AnyCase(ABC):
    """The arguments of a check. It is good for one run, and `again` gives it anew."""

    snapshot: bytes | str  # as in `CaseNote`
    choices: list[Any] | None = None  # they grow if the check draws
    choices_of_arguments = 0  # how many it had before that
    place: int | None = None  # its index among the listed cases
    context: "CaseContext | None" = None
    error: Exception | None = None  # what a strategy raised
    raises: Any = ()  # the errors that an `@example(…).xfail()` must raise

    @cached_property
    def text(self) -> str:
        """The arguments as JSON, as they were before the check ran."""
        return text_of(self.snapshot)

    @abstractmethod
    def arguments(self) -> Case:
        """Each call gives fresh containers and arrays."""

    @abstractmethod
    def again(self, *, with_details: bool = False) -> "AnyCase":
        """`with_details` asks for its steps, draws and notes."""


class ListedCase(AnyCase):
    def __init__(self, values: Case, place: int | None = None, raises: Any = (), text: str = "") -> None:
        require_arguments(values)
        self._values, self.place, self.raises = values, place, raises
        self.snapshot = text or encode(values)
        if "hypothesis" in sys.modules:  # the check may call its `assume` or `note`
            from lemmacheck.engine.strategies.context import CaseContext
            from lemmacheck.engine.strategies.drawing import Drawing

            self.context = CaseContext(Drawing(), with_details=True)

    def arguments(self) -> Case:
        try:
            arguments: Case = CaseCopier().copy(self._values)
        except RecursionError:
            raise MisusedClaim("a case is nested too deeply to copy; build it in the check") from None
        return arguments

    def again(self, *, with_details: bool = False) -> "ListedCase":
        return ListedCase(self._values, self.place, self.raises, self.text)


def require_arguments(values: object) -> None:
    if type(values) is not dict or not all(type(key) is str for key in values):
        raise MisusedClaim(f'a case is a dict of arguments, such as {{"n": 3}}, not {values!r:.60}')
