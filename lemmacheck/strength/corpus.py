"""The cases of a search that are worth running again on each mutant."""

from random import Random
from typing import NamedTuple, cast

from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.results import StoredCase
from lemmacheck.engine.state import active

_MOST_NEW = 600
_FIRST_OTHERS = 100  # drawn at random, before the search follows the code
_LATER_OTHERS = 400


class Kept(NamedTuple):
    covering: list[StoredCase]  # each was the first to enter some block of the code
    new: list[StoredCase]  # each ran a block a new number of times, or came nearer to turning a comparison
    others: list[StoredCase]


def choices_of(case: CaseRun) -> StoredCase:
    """Without its input, which takes time to compare, and which a mutant in a strategy may change."""
    stored = dict(case.note().stored())
    del stored["input"]
    return cast(StoredCase, stored)


class Corpus(Watcher):
    def __init__(self) -> None:
        self._blocks: set[int] = set()
        self._covering: list[StoredCase] = []
        self._new: list[StoredCase] = []
        self._first: list[StoredCase] = []
        self._later: list[StoredCase] = []
        self._later_seen = 0
        self._random = Random(0)

    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        if judgement.status != "passed" or case.case.choices is None or not case.check.kind.is_guided:
            return
        if not self._blocks.issuperset(active.block_hits):
            self._blocks.update(active.block_hits)
            self._covering.append(choices_of(case))
        elif is_new and len(self._new) < _MOST_NEW:
            self._new.append(choices_of(case))
        elif len(self._first) < _FIRST_OTHERS:
            self._first.append(choices_of(case))
        else:  # reservoir sampling
            self._later_seen += 1
            place = self._random.randrange(self._later_seen)
            if len(self._later) < _LATER_OTHERS:
                self._later.append(choices_of(case))
            elif place < _LATER_OTHERS:
                self._later[place] = choices_of(case)

    def kept(self) -> Kept:
        shortest_first = sorted(self._new, key=lambda case: len(case["choices"]))
        return Kept(self._covering, shortest_first, self._first + self._later)
