"""What this process is running, and what the case in hand has recorded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from lemmacheck.engine.results import Profile, Resource
from lemmacheck.engine.terms import Term


@dataclass(slots=True)
class Record:
    """What a case, or several, put in the evidence."""

    scope: str | None = None
    observed: dict[str, Any] = field(default_factory=dict)
    tallied: set[str] = field(default_factory=set)  # the names in `observed` that are sums
    counted: dict[str, Resource] = field(default_factory=dict)
    terms: dict[str, Term] = field(default_factory=dict)
    strain: float | None = None  # the largest share of its limit that a count used
    asked_for_the_profile: bool = False
    roles_called: set[str] = field(default_factory=set)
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

    def note_strain(self, strain: float) -> None:
        self.strain = strain if self.strain is None else max(self.strain, strain)

    def promise(
        self, name: str, value: Any, weaker_if: Literal["larger", "smaller"], slack: float = 0
    ) -> None:
        """Note a figure of the promise. A baseline objects if it moves by more than the share `slack`."""
        if name not in self.terms or self.terms[name].value != value:
            self._add_term(name, Term.of(value, weaker_if, slack))

    def _add_term(self, name: str, term: Term) -> None:
        self.terms[name] = self.terms[name].joined(term) if name in self.terms else term

    def add(self, later: "Record") -> None:
        self.scope = later.scope or self.scope
        if not (later.roles_called or later.observed or later.counted or later.terms):
            return
        self.roles_called |= later.roles_called
        if later.strain is not None:
            self.note_strain(later.strain)
        for name, value in later.observed.items():
            if name in later.tallied:
                self.tally(name, value)
            else:
                self.observe(name, value)
        for name, resource in later.counted.items():
            self.count(name, resource)
        for name, term in later.terms.items():
            self._add_term(name, term)


@dataclass
class Active:
    """All that a check reads or writes without being handed it. There is one for the process."""

    profile: Profile = "ci"
    implementations: Mapping[str, Callable[..., Any]] | None = None  # None outside a check
    check: Callable[..., Any] | None = None  # the one that runs, or ran last
    record: Record = field(default_factory=Record)
    has_terminal: bool = False  # the caller's own process, where Ctrl-C is not the code's error
    global_seed: int = 0  # of `random` and `numpy.random`, for code in another interpreter
    seedings: int = 0  # how often it has been set

    def recording(self, record: Record) -> "_Recording":
        """Inside `with`, `count`, `tally` and the like write to this record."""
        return _Recording(record)


class _Recording:
    """A class, since it runs for every case and `contextmanager` is slow."""

    def __init__(self, record: Record) -> None:
        self._record = record

    def __enter__(self) -> Record:
        self._outer, active.record = active.record, self._record
        return self._record

    def __exit__(self, *_: object) -> None:
        active.record = self._outer


active = Active()
