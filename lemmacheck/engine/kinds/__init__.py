"""The kinds of evidence. Each is the object `KIND` in a file of this folder, so a new one edits no other.

To add one, write a file such as `repeatable.py`. `@claim.check("repeatable", cases)` then uses it:

    from lemmacheck.engine.assertions import expect
    from lemmacheck.engine.kinds import CheckCall, Kind

    class Repeatable(Kind):
        name, rank = "repeatable", 35

        def judge(self, call: CheckCall) -> None:
            expect("second result", got=call.check(), expected=call.check())

    KIND = Repeatable()

Drawing, shrinking, replay, reports and baselines work with no more than that. Each other member of `Kind` has
a default. To put a figure in the evidence, call `observe` or `tally`. A new field needs `summary`, and a line
in `results.EvidenceSummary` and in reports/report.schema.json.

The command imports these files to describe a report, so they import numpy and z3 only when they judge.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeAlias

from lemmacheck.engine.display import numpy_types
from lemmacheck.engine.exceptions import MisusedClaim, Refutation
from lemmacheck.engine.results import Counterexample, Evidence, EvidenceSummary
from lemmacheck.engine.state import CaseRecord, active

Work: TypeAlias = Callable[[Any], Any]  # from the request for a piece of a case, to what the piece finds
Spread: TypeAlias = Callable[[Work, Sequence[Any]], Iterator[Any]]


@dataclass(slots=True)
class CheckCall:
    """One check on one case, as a kind sees it."""

    check: Callable[..., Any]  # takes the kind's leading arguments, and adds a fresh copy of the case
    seed: int
    false_alarm: float  # the most probability with which this case may refute right code
    stored: Counterexample | None  # on a replay
    # `spread(work, requests)` gives each `work(request)` in order, and lets idle cores do some of them.
    # A request is JSON data and a result can be pickled. Another process gets its `work` from `Kind.work`.
    spread: Spread
    findings: dict[str, Any] = field(default_factory=dict)  # JSON data for `Kind.summary`
    details: dict[str, Any] = field(default_factory=dict)  # further fields of the counterexample, if any


class Kind:
    """A kind of evidence. By default a check asserts, or returns whether the case passed."""

    name: str
    rank: int  # its place among a claim's kinds, the strongest first

    # Drawing.
    draws = (20, 200, 2000)  # under each profile, unless the check says otherwise
    takes_strategies = True  # else its cases must be listed
    is_guided = False  # after its draws come long inputs, and cases that follow the code's coverage
    shrink_steps = 1500  # further cases after the first that fails

    # Judging.
    leading_parameters: tuple[str, ...] = ()  # of the check, which `judge` passes before the case's own
    has_false_alarms = False  # a case may refute right code by chance, within `CheckCall.false_alarm`
    needs_numpy = False  # it is then imported, and so seeded, before the first case
    replays = 100  # runs of a stored case before it passes, since the code may have chance or state

    def judge(self, call: CheckCall) -> None:
        """Run one case. Returns if it passes; else raises one of `engine.exceptions`, or the code's error."""
        self.judge_returned(call.check())

    def judge_returned(self, returned: Any) -> None:
        """Refute the case if the check returned False. Anything but a truth value is a misuse."""
        if returned is None or returned is True:
            if made := active.record.promise_made:
                raise MisusedClaim(f"{made} is tested only if a statistical or exhaustive check returns it")
            return
        # A generator or a list would be true whatever the code does.
        if not isinstance(returned, (int, *numpy_types("integer", "bool_"))) or returned not in (0, 1):
            what = type(returned).__name__
            raise MisusedClaim(f"this check must return True, False or nothing, not this {what}")
        if not returned:
            raise Refutation("the check returned False", True, returned, fault="false")

    def work(self, call: CheckCall) -> Work:
        """For a kind that calls `spread`: the same `work`, made afresh in another process."""
        raise NotImplementedError

    def summary(self, findings: Sequence[Mapping[str, Any]], false_alarm: float) -> EvidenceSummary:
        """Further fields of the evidence, from the findings of the cases that had any."""
        return {}

    def shortfall(self, entry: Evidence) -> str:
        """Why a check that refuted nothing is still no pass, if this kind knows a reason."""
        return ""

    def as_established(self, entry: Evidence) -> Evidence:
        """The entry as it is reported. A check that fell short of this kind may be given a weaker one."""
        return entry

    def side_evidence(self, entry: Evidence, record: CaseRecord) -> list[Evidence]:
        """Evidence of this kind that a check of any kind has gathered on the way."""
        return []

    # Describing. All text is plain; each format of report escapes it.
    def describe(self, entry: Evidence) -> str:
        """What was established, and over which inputs."""
        return f"{entry['scope']} ({', '.join(self.figures(entry))})"

    def figures(self, entry: Evidence) -> list[str]:
        """The counts that `describe` gives in brackets."""
        cases, declined = entry["cases"], entry.get("declined", 0)
        figures = [plural(cases, "case")]
        if entry.get("premise_met", cases) + declined < cases:
            # A check that fell short may also have cases that it could not decide.
            outcome = "decided" if entry.get("falls_short") else "met the premise"
            figures.append(f"{entry['premise_met']:,} {outcome}")
        if declined:
            figures.append(f"the code declined {declined:,}")
        if entry.get("failed"):
            figures.append(f"{entry['failed']:,} failed")
        figures += [
            f"{name.replace('_', ' ')} {figure(it)}" for name, it in entry.get("observed", {}).items()
        ]
        return [*figures, "unfinished"] if entry.get("unfinished") else figures

    def label(self, entries: Sequence[Evidence]) -> str:
        """The name of this kind in a claim's one line."""
        return self.name

    def weakness(self, entries: Sequence[Evidence]) -> str:
        """What a reader of the claim's one line must know of these entries, in some forty characters."""
        return ""

    def failure_lines(self, found: Counterexample) -> list[tuple[str, str]]:
        """Labelled lines for this kind's own fields, if the counterexample has any."""
        return []

    def picture(self, found: Counterexample) -> str:
        """An `<svg>` element for the HTML report, with all its text escaped, if there is one to draw."""
        return ""

    def pictures_of_a_pass(self, entry: Evidence) -> list[str]:
        """Likewise, for evidence."""
        return []

    # Comparing with a baseline.
    def weaker(self, old: Evidence, new: Evidence) -> str:
        """How the same check now establishes less. Fewer cases and looser limits are noticed without it."""
        return ""

    def worse(self, old: Evidence, new: Evidence) -> str:
        """How the code has got worse, though the check still passes."""
        return ""

    def is_same_fault(self, old: Counterexample, new: Counterexample) -> bool:
        """Whether one input fails now as it did then. The error's type and line are known to be the same."""
        return True


def kind_named(name: str) -> Kind:
    return all_kinds()[name]


@cache
def all_kinds() -> dict[str, Kind]:
    kinds = (
        importlib.import_module(f"{__name__}.{file.name}").KIND for file in pkgutil.iter_modules(__path__)
    )
    return {kind.name: kind for kind in sorted(kinds, key=lambda kind: kind.rank)}


def plural(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def figure(value: Any) -> str:
    """A value of the evidence, as a report prints it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.3g}" if isinstance(value, float) else str(value)
