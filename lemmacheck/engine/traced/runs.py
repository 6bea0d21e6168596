"""One run of a proof's function: on unknowns, or on plain values."""

import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from lemmacheck.engine.traced.path import KEEPS_STATE, Path
from lemmacheck.engine.traced.refusals import EVEN_CONDITION, Refusal, Unclear
from lemmacheck.engine.traced.smt import Formula
from lemmacheck.engine.traced.symbols import Symbols
from lemmacheck.engine.traced.unknowns import Unknowns, conclusion_of, is_wire, lowest_bit
from lemmacheck.engine.traced.values import stale_uses
from lemmacheck.engine.traced.watch import UNKNOWN, Watch, place_of
from lemmacheck.engine.signals import PremiseUnmet
from lemmacheck.engine.state import Record, running
from lemmacheck.engine.stray_errors import strays
from lemmacheck.engine.tracebacks import raised_where


@dataclass
class Run:
    watch: Watch
    ending: Literal["concluded", "unmet", "declined", "failed"] = "concluded"
    conclusion: Formula = True
    failure: str = ""
    refusal: Refusal | None = None
    record: Record = field(default_factory=Record)

    @property
    def fails(self) -> bool:
        return not self.refusal and (self.ending == "failed" or self.conclusion is False)


class Runner:
    def __init__(self, check: Callable[[Unknowns], Any]) -> None:
        self._check = check
        self._coins: tuple[Any, Any] = random.getstate(), np.random.get_state()

    def toss_the_same_coins(self) -> None:
        random.setstate(self._coins[0])
        np.random.set_state(self._coins[1])

    def on_unknowns(self, path: Path) -> tuple[Run, Symbols]:
        run = Run(Watch(path.end))
        symbols = Symbols(path, run.watch.on_unknown)
        has_returned = False
        with self._noting(run):
            conclusion = run.watch.run(lambda: conclusion_of(self._check, symbols))
            has_returned = not path.ended_by
            run.conclusion = symbols.condition(conclusion)
        if isinstance(path.ended_by, Refusal):
            run.refusal = path.ended_by
        if has_returned and isinstance(run.refusal, Unclear):
            run.refusal = _unclear_conclusion(run, str(run.refusal).rpartition(" (")[0])
        return run, symbols

    def on_values(self, values: Mapping[str, Any], *, guards: bool = True) -> Run:
        watch = Watch(guards=guards)
        return self.on_plain(Unknowns(values, watch.on_unknown), watch)

    def on_plain(self, unknowns: Unknowns, watch: Watch) -> Run:
        run = Run(watch)
        with self._noting(run):
            conclusion = watch.run(lambda: conclusion_of(self._check, unknowns))
            run.conclusion = bool(lowest_bit(conclusion))
            if not run.conclusion and not is_wire(np.ravel(conclusion)[0]):
                raise _unclear_conclusion(run)
        return run

    @contextmanager
    def _noting(self, run: Run) -> Iterator[None]:
        """Puts the run's ending in `run`, and leaves no trace of it in the case's record or stray errors."""
        self.toss_the_same_coins()
        outer, running.record, noted = running.record, run.record, len(strays.errors)
        stale_uses.clear()
        ended_by: BaseException | None = None
        try:
            yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            ended_by = error
        finally:
            running.record = outer
        errors = [*strays.errors[noted:], *filter(None, [ended_by])]
        del strays.errors[noted:]
        run.refusal = next(iter(stale_uses), run.watch.refusal)
        if errors:
            _note_ending(run, errors[0])


def _unclear_conclusion(run: Run, what: str = EVEN_CONDITION) -> Unclear:
    return Unclear(f"{what} ({run.watch.last_place()})")


def _note_ending(run: Run, error: BaseException) -> None:
    if isinstance(error, Refusal):
        run.refusal = run.refusal or error
    elif isinstance(error, PremiseUnmet):
        run.ending = "unmet"
    elif isinstance(error, NotImplementedError):
        run.ending = "declined"
    else:
        run.ending, run.failure = "failed", raised_where(error)


def difference(on_unknowns: Run, on_values: Run) -> Refusal | None:
    """Why the second run does not vouch for the first."""
    if on_values.refusal:
        return on_values.refusal
    these, those = on_unknowns.watch.steps, on_values.watch.steps
    if these != those or on_unknowns.ending != on_values.ending:
        shared = next((at for at, (a, b) in enumerate(zip(these, those, strict=False)) if a is not b), None)
        what = f"on unknowns it raised {on_unknowns.failure}" if on_unknowns.failure else ""
        return Refusal(
            what or f"plain values take another path than the unknowns ({place_of(these[:shared])})"
        )
    if kept := shared_state(on_unknowns, on_values):
        return kept
    for (steps, (kind, value)), (_, plain) in zip(
        on_unknowns.watch.results, on_values.watch.results, strict=True
    ):
        if kind is not plain[0] or (value is not UNKNOWN and value != plain[1]):
            where = place_of(these[: steps - 1])
            return Refusal(f"an operation tells an unknown from its value, or {KEEPS_STATE} ({where})")
    return None


def shared_state(first: Run, second: Run) -> Refusal | None:
    """What both runs changed is older than either."""
    for key, (_, step) in second.watch.changed.items():
        if key in first.watch.changed:
            steps = second.watch.steps
            return Refusal(f"{KEEPS_STATE} ({place_of(steps[: steps.index(step) + 1] if step else [])})")
    return None
