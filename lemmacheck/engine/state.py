"""The state of this process, behind one object: `active`.

A check calls `count`, `by_profile` or a role with no handle on the run that called it, and instrumented
code has none either. What they read and write is here. All other state belongs to an object that is passed.

    with active.checking(implementations), active.recording(CaseRecord()) as record:
        check(**case)
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from lemmacheck.engine.results import Profile, Resource
from lemmacheck.engine.strays.monitor import StrayMonitor

TOLERANCE = "the tolerance on "  # begins the name of a term that is 0 where it is absent
_LARGEST_TERM = 1e290  # JSON has no infinity, and a sum of these has none either


class PromiseTerm(NamedTuple):
    """A figure of what a check promises, such as a limit or a rate. A baseline objects if it loosens."""

    value: float
    weaker_if: Literal["larger", "smaller"]
    slack: float  # the share by which it may move
    varied: bool = False  # it had several values in one case, so it may depend on chance


@dataclass(slots=True)
class CaseRecord:
    """What one case has recorded for the evidence, or the sum of several cases."""

    scope: str | None = None  # from `state_scope`
    observed: dict[str, Any] = field(default_factory=dict)  # from `observe` and `tally`
    tallied: set[str] = field(default_factory=set)  # the names in `observed` that are sums
    counted: dict[str, Resource] = field(default_factory=dict)  # from `count`
    terms: dict[str, PromiseTerm] = field(default_factory=dict)
    roles_called: set[str] = field(default_factory=set)
    share_of_limit: float | None = None  # the most that a `count` used of its limit; the search raises it
    # `add` leaves these out.
    asked_for_the_profile: bool = False
    has_measured: bool = False  # it ran `measure()`
    promise_made: str = ""  # such as Trials, which the check must then return

    def observe(self, name: str, value: Any) -> None:
        self.observed[name] = max(value, self.observed.get(name, value))

    def tally(self, name: str, amount: Any) -> None:
        self.observed[name] = self.observed.get(name, 0) + amount
        self.tallied.add(name)

    def count(self, name: str, resource: Resource) -> None:
        if name not in self.counted or resource["used"] > self.counted[name]["used"]:
            self.counted[name] = resource

    def note_share_of_limit(self, share: float) -> None:
        if self.share_of_limit is None or share > self.share_of_limit:
            self.share_of_limit = share

    def note_term(
        self, name: str, value: Any, weaker_if: Literal["larger", "smaller"], slack: float = 0
    ) -> None:
        """Note a figure of the promise. A baseline objects if it moves by more than the share `slack`."""
        if name not in self.terms or self.terms[name].value != value:
            finite = float(max(-_LARGEST_TERM, min(value, _LARGEST_TERM)))
            self._add_term(name, PromiseTerm(finite, weaker_if, slack))

    def _add_term(self, name: str, term: PromiseTerm) -> None:
        """Of two values, the weaker one stays."""
        old = self.terms.setdefault(name, term)
        if term.varied or old.value != term.value:
            weakest = max if old.weaker_if == "larger" else min
            self.terms[name] = old._replace(value=weakest(old.value, term.value), varied=True)

    def add(self, later: "CaseRecord") -> None:
        self.scope = later.scope or self.scope
        if not (later.roles_called or later.observed or later.counted or later.terms):
            return
        self.roles_called |= later.roles_called
        if later.share_of_limit is not None:
            self.note_share_of_limit(later.share_of_limit)
        for name, value in later.observed.items():
            if name in later.tallied:
                self.tally(name, value)
            else:
                self.observe(name, value)
        for name, resource in later.counted.items():
            self.count(name, resource)
        for name, term in later.terms.items():
            self._add_term(name, term)


class BlockHits(defaultdict[int, int]):
    """How often each instrumented block has run. It is a constant of that code, so it must be hashable."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__


@dataclass(slots=True)
class Active:
    """There is one for the process."""

    # The run.
    profile: Profile = "ci"
    has_terminal: bool = False  # this is the caller's own process, where Ctrl-C is not the code's error

    # The check.
    in_check: bool = False
    check: Callable[..., Any] | None = None  # the one that runs, or ran last
    implementations: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # of its roles, by name

    # The case.
    record: CaseRecord = field(default_factory=CaseRecord)
    strays: StrayMonitor = field(default_factory=StrayMonitor)  # failures that do not reach the check
    block_hits: BlockHits = field(default_factory=lambda: BlockHits(int))
    global_seed: int = 0  # of `random` and `numpy.random`, for code in another interpreter
    seedings: int = 0  # how often it has been set
    path: Any = None  # in a proof, the path that is running. The prover has a typed view of it

    @contextmanager
    def checking(self, implementations: Mapping[str, Callable[..., Any]]) -> Iterator[None]:
        """Inside `with`, a check is running, and its roles call these implementations."""
        outer = self.in_check, self.implementations
        self.in_check, self.implementations = True, implementations
        try:
            yield
        finally:
            self.in_check, self.implementations = outer

    @contextmanager
    def recording(self, record: CaseRecord) -> Iterator[CaseRecord]:
        """Inside `with`, `count`, `tally` and the like write to this record."""
        outer, self.record = self.record, record
        try:
            yield record
        finally:
            self.record = outer


active = Active()
