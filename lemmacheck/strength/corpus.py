"""The cases of a search that are worth running again on each mutant."""

from random import Random

from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.results import StoredCase

_MOST_NEW = 600
_FIRST_OTHERS = 100  # drawn at random, before the search follows the code
_LATER_OTHERS = 400


class Corpus(Watcher):
    """Keeps each case that reached something new or came nearer to turning a comparison, and some others."""

    def __init__(self) -> None:
        self._new: list[StoredCase] = []
        self._first: list[StoredCase] = []
        self._later: list[StoredCase] = []
        self._later_seen = 0
        self._random = Random(0)

    def counted(self, case: CaseRun, judgement: Judgement, *, is_new: bool) -> None:
        if judgement.status != "passed" or case.case.choices is None or not case.check.kind.is_guided:
            return
        if is_new and len(self._new) < _MOST_NEW:
            self._new.append(case.note().stored())
        elif len(self._first) < _FIRST_OTHERS:
            self._first.append(case.note().stored())
        else:  # reservoir sampling
            self._later_seen += 1
            place = self._random.randrange(self._later_seen)
            if len(self._later) < _LATER_OTHERS:
                self._later.append(case.note().stored())
            elif place < _LATER_OTHERS:
                self._later[place] = case.note().stored()

    def cases(self) -> tuple[list[StoredCase], list[StoredCase]]:
        """The new ones, and the others."""
        return self._new, self._first + self._later
