"""The probes through which instrumented code passes the operands of its comparisons, and its constants.

Each method that the code calls gives its argument back, and runs none of the user's code.
"""

import math
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from lemmacheck.engine.search.feedback import distances
from lemmacheck.engine.search.feedback.distances import SIZED_TYPES, Operands

# "less" is < or >=, where equal operands come out as a larger left one does; "more" is > or <=.
Relation: TypeAlias = Literal["equal", "less", "more", "member", "truth"]

_OPERANDS_LOGGED = 300
_PATIENCE = 30_000  # runs of an inequality that come no nearer. It is then left alone, as in a hot loop
_PATIENCE_FOR_UNREADABLE = 100  # runs on operands that have no distance
_OTHER_SIDE = {"less": -1, "more": 1}  # the sign of a gap that gives another outcome than no gap does


@dataclass(slots=True)
class ComparisonNews:
    """What the comparisons of a search have met since it last looked."""

    improved: dict["ComparisonProbe", None] = field(default_factory=dict)  # an ordered set
    has_new_outcome: bool = False  # some gap has had a sign that it never had before


class ComparisonProbe:
    """One comparison in the source.

    It is open until it has come out both ways and met equal operands. While it is open, it tracks the least
    gap between them, which is their branch distance. Between `start_log` and `end_log` it also lists them.
    """

    def __init__(self, relation: Relation) -> None:
        self.relation = relation
        self.reset(ComparisonNews())

    def reset(self, news: ComparisonNews) -> None:
        """A search begins. The compiled probes are shared by all the searches of a process."""
        self.is_open = True
        self.nearest: float = math.inf
        self.is_tied = False  # a case has come just as near again
        self._news = news
        self._signs: set[int] = set()  # that the gap has had
        self._patience = _PATIENCE
        self._log: list[Operands] | None = None
        self._is_watched = True  # it is open, or it has a log
        self._kept: Any = None

    def start_log(self) -> None:
        self._log, self._is_watched = [], True

    def end_log(self) -> list[Operands]:
        log, self._log, self._is_watched = self._log, None, self.is_open
        return log or []

    @property
    def is_unmet_equality(self) -> bool:
        return self.is_open and self.relation not in _OTHER_SIDE and bool(self._signs)

    # Instrumented code calls these.

    def left(self, value: Any, other: Any) -> Any:
        if self._is_watched:
            self._compare(value, other)
        return value

    def right(self, value: Any, other: Any) -> Any:
        if self._is_watched:
            self._compare(other, value)
        return value

    def keep(self, value: Any) -> Any:
        """The left operand, where neither can be read twice. `against` then gets the right one."""
        if self._is_watched:
            self._kept = value if type(value) is int else distances.as_plain(value)
        return value

    def against(self, value: Any) -> Any:
        if self._is_watched:
            self._compare(self._kept, value)
        return value

    def container(self, value: Any) -> Any:
        """The receiver of a method such as `get` or `find`. `sought` then gets its argument at once."""
        if self._is_watched:
            self._kept = value if type(value) in SIZED_TYPES else None
        return value

    def sought(self, value: Any) -> Any:
        if self._is_watched:
            container, self._kept = self._kept, None
            for item in value if type(value) is tuple else (value,):
                self._compare(item, container)
        return value

    def _compare(self, left: Any, right: Any) -> None:
        if self._log is not None and len(self._log) < _OPERANDS_LOGGED:
            self._log += self._operands(left, right)
        if not self.is_open:
            return
        if self.relation == "member":
            gap = distances.gap_to_a_member(left, right)
        elif type(left) is int and type(right) is int:
            gap = left - right
        elif self.relation == "truth":
            gap = distances.gap_to_false(left)
        else:
            gap = distances.gap_between(left, right)

        if gap is None:
            self._patience -= _PATIENCE // _PATIENCE_FOR_UNREADABLE
            if self._patience < 0 and not self._signs:
                self._close()
        elif (sign := (gap > 0) - (gap < 0)) not in self._signs or 0 < abs(gap) < self.nearest:
            self._improve(sign, abs(gap))
        elif abs(gap) == self.nearest and not self.is_tied:
            self.is_tied = True
        elif self.relation in _OTHER_SIDE:
            self._patience -= 1
            if self._patience < 0:
                self._close()

    def _operands(self, left: Any, right: Any) -> list[Operands]:
        if self.relation == "member":
            return distances.pairs_with_members(left, right)
        if self.relation == "truth" and type(left) is not int:
            left = distances.gap_to_false(left)
        return distances.pairs_of(left, right)

    def _improve(self, sign: int, distance: float) -> None:
        self._news.improved[self] = None
        self._news.has_new_outcome |= sign not in self._signs
        self._signs.add(sign)
        self.nearest, self._patience = min(self.nearest, distance or math.inf), _PATIENCE
        if {0, _OTHER_SIDE.get(self.relation, 0)} <= self._signs:
            self._close()

    def _close(self) -> None:
        self.is_open, self._is_watched = False, self._log is not None


class ConstantProbe(ComparisonProbe):
    """Logs the constants that a function uses and the patterns that it matches, each beside None."""

    def __init__(self) -> None:
        super().__init__("member")

    def reset(self, news: ComparisonNews) -> None:
        super().reset(news)
        self._close()

    def constant(self, value: Any) -> Any:
        if self._log is not None and len(self._log) < _OPERANDS_LOGGED:
            if distances.is_value(value) or type(value) is re.Pattern:
                self._log.append((None, value))
            else:
                self._log += [(None, member) for _, member in distances.pairs_with_members(0, value)]
        return value

    def pattern(self, value: Any) -> Any:
        """The first argument of a function of `re`."""
        if self._log is not None and type(value) in (str, bytes):
            with suppress(re.error), warnings.catch_warnings(action="ignore"):
                self.constant(re.compile(value))
        return self.constant(value)
