"""A case that strategies draw."""

import marshal
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from hypothesis.errors import UnsatisfiedAssumption
from hypothesis.strategies import SearchStrategy

from lemmacheck.engine.cases.encoding import encode
from lemmacheck.engine.cases.listed import AnyCase, require_arguments
from lemmacheck.engine.copies import CaseCopier
from lemmacheck.engine.results import Case
from lemmacheck.engine.strategies.choices import SIMPLEST, Chooser, Span
from lemmacheck.engine.strategies.context import CaseContext
from lemmacheck.engine.strategies.drawing import Drawing
from lemmacheck.engine.strategies.internals import ConjectureData, StopTest

Strategies: TypeAlias = SearchStrategy[Any] | Mapping[str, SearchStrategy[Any]]
_PLAIN_MARSHAL = 2  # this version gives equal bytes for equal values


class DrawnCase(AnyCase):
    """It is drawn when it is made: by the choices of `source` where they fit, and else by the chooser's.

    An error of a strategy waits in `error`, and `arguments` raises it.
    """

    choices: list[Any]
    is_rejected = False  # by a filter, or by `assume` in a strategy

    def __init__(
        self,
        strategies: Strategies,
        source: Span | Sequence[Any] | None = None,
        chooser: Chooser = SIMPLEST,
        *,
        with_details: bool = False,
    ) -> None:
        self.strategies, self.drawing = strategies, Drawing(source, chooser)
        self.choices = self.drawing.made
        self._draw(self.drawing, with_details)
        self.choices_of_arguments, self.branches_of_arguments = len(self.choices), len(self.drawing.tree)

    @classmethod
    def from_hypothesis(cls, strategies: Strategies, data: ConjectureData) -> "DrawnCase":
        """One whose choices Hypothesis's shrinker makes."""
        case = cls.__new__(cls)
        case.strategies, case.drawing = strategies, Drawing()
        case.drawing.is_literal = False
        case._draw(data, with_details=False)
        case.choices = list(data.choices)
        return case

    def _draw(self, data: ConjectureData, with_details: bool) -> None:
        self.context = CaseContext(data, with_details=with_details)
        self._unused: Case | None = None  # the values, until the check takes them
        self.snapshot = "{}"
        try:
            with self.context:
                if isinstance(self.strategies, SearchStrategy):
                    values = data.draw(self.strategies)
                    require_arguments(values)
                else:
                    values = {name: data.draw(strategy) for name, strategy in self.strategies.items()}
        except (StopTest, UnsatisfiedAssumption):
            self.is_rejected = True
        except Exception as error:
            self.error = error
        else:
            is_literal = self.drawing.is_literal
            if not is_literal:
                values, is_literal = self._with_fresh_containers(values)
            self._unused = values
            self.snapshot = marshal.dumps(values, _PLAIN_MARSHAL) if is_literal else encode(values)

    def _with_fresh_containers(self, values: Case) -> tuple[Case, bool]:
        """A strategy such as `just` gives the same list every time. Also tells whether all are literals.

        A value that holds one of the user's objects is not copied: that object may hold the same list.
        """
        copier, copies = CaseCopier(), {}
        for name, value in values.items():
            copier.met_an_object = False
            copy = copier.copy(value)
            if copier.met_an_object and isinstance(self.strategies, SearchStrategy):
                return values, False
            copies[name] = value if copier.met_an_object else copy
        return copies, copier.met_only_literals

    def arguments(self) -> Case:
        if self.error:
            raise self.error
        if (values := self._unused) is None:
            return self.again().arguments()
        self._unused = None
        return values

    def again(self, *, with_details: bool = False) -> "DrawnCase":
        return DrawnCase(self.strategies, self.drawing.tree or self.choices, with_details=with_details)
