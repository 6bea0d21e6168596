"""How one run of a proof's function ended, and what a search over all its paths found."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from lemmacheck.engine.exceptions import PremiseUnmet
from lemmacheck.engine.proofs.refusals import PathStop, Refusal
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.state import CaseRecord

# It returned; its premise was false; it raised NotImplementedError; it raised another error; we ended it.
Ending: TypeAlias = Literal["concluded", "unmet", "declined", "failed", "stopped"]


@dataclass
class PathRun:
    ending: Ending = "concluded"
    conclusion: Formula = True
    error: BaseException | None = None
    record: CaseRecord = field(default_factory=CaseRecord)

    @property
    def refusal(self) -> Refusal | None:
        return self.error if isinstance(self.error, Refusal) else None

    @property
    def fails(self) -> bool:
        return self.ending == "failed" or (self.ending != "stopped" and self.conclusion is False)

    def end_by(self, error: BaseException) -> None:
        self.error = error
        if isinstance(error, PathStop):
            self.ending = "stopped"
        elif isinstance(error, PremiseUnmet):
            self.ending = "unmet"
        elif isinstance(error, NotImplementedError):
            self.ending = "declined"
        else:
            self.ending = "failed"


@dataclass
class Exploration:
    paths: int = 0
    endings: set[Ending] = field(default_factory=set)
    record: CaseRecord = field(default_factory=CaseRecord)
    counterexample: dict[str, Any] | None = None  # the values of the unknowns
    refusal: Refusal | None = None
    first_refusal: Refusal | None = None  # of the first method, also where a later one gave an answer
    left_to_reader: str | None = None
    is_for_all_sizes: bool = False
    up_to: int | None = None  # in a proof from strategies that can draw more: the most items of a collection

    def add(self, run: PathRun) -> None:
        self.paths += 1
        self.endings.add(run.ending)
        if run.ending == "concluded":
            self.record.add(run.record)

    @property
    def is_undecided(self) -> bool:
        return self.refusal is not None and self.counterexample is None

    @property
    def meets_the_premise(self) -> bool:
        return "concluded" in self.endings
