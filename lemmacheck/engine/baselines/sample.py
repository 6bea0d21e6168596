"""A few cases of a check, which show later whether the claim has become narrower or looser.

Method. For each choice that the strategies make, keep the cases that made it least and greatest, or each way
if it has few; the shortest and the longest case; and for each term the case where it was largest. A later run
asks today's strategies for these very values, and reads the terms on them again.

Limits. A hole between two kept values goes unseen, and so do the draws of `st.data()` and a machine's rules,
since those may rightly follow the code.
"""

import sys
from collections.abc import Callable, Hashable, Iterator
from typing import TYPE_CHECKING, Any

from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.cases.encoding import decode, encode, is_exact
from lemmacheck.engine.cases.listed import AnyCase, ListedCase
from lemmacheck.engine.results import CheckRecord, Retried, SampleCase

if TYPE_CHECKING:
    from lemmacheck.engine.cases.drawn import Strategies

_MOST_CASES = 32
_MOST_CHOICES = 700  # of the longest case
_CHOICES_OF_A_SHORT_CASE = 100
_LONGEST_TEXT = 8000
_FEW_VALUES = 12
_READINGS_OF_A_CHANGED_TERM = 4


def hash_fingerprint() -> int:
    """Equal in two processes if sets have the same order there."""
    return hash("any text") % 2**32


class EdgeSample:
    """Keeps, for each of the `_features`, the case with the highest score."""

    def __init__(self) -> None:
        self._best: dict[Hashable, tuple[float, CaseRun, Judgement]] = {}

    def offer(self, run: CaseRun, judgement: Judgement) -> None:
        if judgement.status not in ("passed", "refuted"):
            return
        for feature, score in _features(run.case, judgement):
            is_best = feature not in self._best or score > self._best[feature][0]
            if is_best and len(run.case.text) <= _LONGEST_TEXT:
                self._best[feature] = score, run, judgement

    def stored(self) -> list[SampleCase]:
        cases: dict[int, SampleCase] = {}
        for feature, (_, run, judgement) in self._best.items():
            if id(run) not in cases and len(cases) == _MOST_CASES:
                continue
            case = cases.setdefault(id(run), SampleCase(case=run.case.text, seed=run.seed))
            if run.case.choices is not None:
                case["choices"] = encode(run.case.choices[: run.case.choices_of_arguments])
            # Terms are read again by running the case, and that is slow in a proof or a statistical test.
            if run.check.kind.is_guided or isinstance(feature, str):
                case["terms"] = {name: term.value for name, term in judgement.record.terms.items()}
        return list(cases.values())


def _features(case: AnyCase, judgement: Judgement) -> Iterator[tuple[Hashable, float]]:
    """What the case may be the best example of, each with a score. That of a term is its name."""
    for name, term in judgement.record.terms.items():
        yield name, term.value
    if case.choices is None or (length := case.choices_of_arguments) > _MOST_CHOICES:
        return
    yield ("choices", "most"), length
    yield ("choices", "fewest"), -length
    if length <= _CHOICES_OF_A_SHORT_CASE:
        for argument, value, domain in _free_choices(case):
            if type(value) is bool or getattr(domain, "size", _FEW_VALUES + 1) <= _FEW_VALUES:
                yield (argument, domain, value), -length
            else:
                for measure, size in _sizes(value):
                    yield (argument, domain, measure, "most"), size
                    yield (argument, domain, measure, "least"), -size


def _free_choices(case: AnyCase) -> list[tuple[int, Any, Any]]:
    """Those of a drawn case's arguments, each as the argument's place, the value and its bounds."""
    from lemmacheck.engine.cases.drawn import DrawnCase
    from lemmacheck.engine.strategies.choices import span_of
    from lemmacheck.engine.strategies.trees import ChoiceTree

    assert isinstance(case, DrawnCase)
    tree = ChoiceTree(span_of(0, case.drawing.tree[: case.branches_of_arguments]))
    return [(leaf.path[0], leaf.value, leaf.domain) for leaf in tree.leaves]


def _sizes(value: Any) -> list[tuple[str, float]]:
    if isinstance(value, str | bytes):
        codes = list(value) if isinstance(value, bytes) else list(map(ord, value))
        return [("length", len(codes)), *(("code", pick(codes)) for pick in (min, max) if codes)]
    return [("value", value)] if value == value else [("nan", 0)]


class SampleRetry:
    """Tries a baseline's sample on today's claim."""

    def __init__(
        self,
        today: CheckRecord,
        strategies: "Strategies | None",
        judge: Callable[[AnyCase, int], Judgement | None],
    ) -> None:
        """`judge` runs a case under a seed. It gives None if the check no longer takes such a case."""
        self._today, self._strategies, self._judge = today, strategies, judge
        self._todays_sample = {(it["case"], it["seed"]): it for it in today["sample"]}

    def outcomes(self, earlier: CheckRecord) -> list[Retried]:
        return [self._outcome(stored, earlier) for stored in earlier["sample"]]

    def _outcome(self, stored: SampleCase, earlier: CheckRecord) -> Retried:
        """Where nothing can be told, the outcome is `same`."""
        own = self._todays_sample.get((stored["case"], stored["seed"]))
        if own and own.get("terms") == stored.get("terms"):
            return Retried(outcome="same")
        if not (case := self._case(stored)):
            return Retried(outcome="lost" if self._is_really_lost(stored, earlier) else "same")
        if "terms" not in stored or not (judgement := self._judge(case, stored["seed"])):
            return Retried(outcome="same")
        if judgement.status in ("unmet", "declined"):
            has_drawn = case.choices is not None and len(case.choices) > case.choices_of_arguments
            return Retried(outcome="same" if has_drawn or case.choices is None else "unanswered")
        terms = {name: term.value for name, term in judgement.record.terms.items()}
        if any(terms.get(name) != value for name, value in stored["terms"].items()):
            self._mark_unsteady_terms(case, stored["seed"], terms)
        return Retried(outcome="passed" if judgement.status == "passed" else "failed", terms=terms)

    def _is_really_lost(self, stored: SampleCase, earlier: CheckRecord) -> bool:
        """The same choices may give other values under another Hypothesis, or in another order of sets."""
        if "choices" not in stored or self._strategies is None:
            return "choices" in stored
        from lemmacheck.engine.cases.redrawing import accepts_choices

        if earlier.get("hypothesis") != sys.modules["hypothesis"].__version__:
            return False
        return earlier.get("hashing") == hash_fingerprint() or not accepts_choices(
            self._strategies, decode(stored["choices"])
        )

    def _case(self, stored: SampleCase) -> AnyCase | None:
        if "choices" not in stored:
            return ListedCase(decode(stored["case"])) if is_exact(stored["case"]) else None
        if self._strategies is None:
            return None
        from lemmacheck.engine.cases.redrawing import redraw

        return redraw(self._strategies, stored["case"], decode(stored["choices"]))

    def _mark_unsteady_terms(self, case: AnyCase, seed: int, terms: dict[str, float]) -> None:
        """A limit may come from the clock, or from chance that no seed fixes."""
        for _ in range(_READINGS_OF_A_CHANGED_TERM - 1):
            judgement = self._judge(case.again(), seed)
            for name, term in judgement.record.terms.items() if judgement else ():
                if terms.get(name) != term.value and name in self._today["terms"]:
                    self._today["terms"][name]["unsteady"] = True
