"""The run of one check: which cases it meets, and in what order."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from lemmacheck.engine.baselines.faults import FaultTriage
from lemmacheck.engine.baselines.sample import SampleRetry
from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.cases.declared import DeclaredCases
from lemmacheck.engine.cases.encoding import decode, is_exact
from lemmacheck.engine.cases.listed import AnyCase, ListedCase
from lemmacheck.engine.checking.ledger import LEAST_SHARE_KEPT, Ledger
from lemmacheck.engine.claims import UNSTATED_SCOPE, Check
from lemmacheck.engine.display import stable_repr
from lemmacheck.engine.results import CheckRecord, Counterexample, Evidence, Phase, Profile, StoredCase
from lemmacheck.engine.search.feedback.coverage import Coverage
from lemmacheck.engine.search.saved_corpus import SavedCorpus, Turn
from lemmacheck.engine.seeds import derive_seed
from lemmacheck.engine.state import active

if TYPE_CHECKING:
    from lemmacheck.engine.cases.drawn import Strategies
    from lemmacheck.engine.search.fuzzer import Fuzzer
    from lemmacheck.engine.search.guided import GuidedStage

_LEAST_DRAWS_JUDGED = 10  # fewer say too little about a filter or a premise
_LONGEST_SCOPE = 200
_LEAST_DRAWS_GUIDED = 20  # a check that asks for fewer has dear cases


class _Finished(Exception):
    """No further case need run."""


class CheckRun:
    """The order is: remembered cases, `@example`s, drawn cases, listed cases, long inputs, guided cases."""

    def __init__(
        self, check: Check, seed: int, false_alarm: float, watcher: Watcher, *instance: object
    ) -> None:
        self.check, self.seed, self.false_alarm, self.watcher = check, seed, false_alarm, watcher
        self.instance = instance
        self.ledger = Ledger(check)
        self.counterexample: Counterexample | None = None
        self.remembered: Sequence[Counterexample] = ()
        self.only_remembered = False
        self.turn: Turn | None = None  # of a long search, which leaves out the listed cases
        self.coverage = Coverage(check, self.judge_uncounted)
        self._draws = check.draws_now
        self._case_false_alarm = false_alarm
        self._thin_search = ""
        self._listed_seeds: set[int] = set()
        self._supply: DeclaredCases | None = None
        self._faults: FaultTriage | None = None  # with it, the run goes on after a failure

    def survey(self, earlier: CheckRecord | None, *, is_guided: bool) -> Counterexample | None:
        """Runs the whole check, as a baseline needs. Gives a failure that `earlier` does not excuse."""
        faults = self._faults = FaultTriage(earlier, self.coverage, is_guided=is_guided)
        self.check.kind.run(self)
        record = self.ledger.recorder.finished()
        if earlier and earlier["sample"]:
            retrial = SampleRetry(record, self._supply.strategies if self._supply else None, self._retried)
            record |= {"retried": retrial.outcomes(earlier), "retried_for": earlier["digest"]}
        return faults.write(record, self.counterexample, self._stored_run)

    def _retried(self, case: AnyCase, seed: int) -> Judgement | None:
        """Only a search counts a failure: a listed case may be gone, and a statistical one be chance."""
        if not self.check.takes(decode(case.text)):
            return None
        judgement = self.judge_uncounted(run := self.case_run(case, seed))
        if judgement.status == "refuted" and case.choices is not None and self.check.kind.is_guided:
            with suppress(_Finished):
                self._take(run, judgement, "remembered")
        return judgement

    def _stored_run(self, stored: StoredCase) -> CaseRun | None:
        case = self._supply and self._supply.find(stored)
        return self.case_run(case, stored["seed"]) if case else None

    def run_cases(self) -> None:
        """Up to the first case that fails, which it shrinks if it was drawn."""
        active.record = self.ledger.record
        supply = self._supply = DeclaredCases(self.check, *self.instance)
        if self.ledger.record.asked_for_the_profile:
            self.ledger.recorder.record["by_profile"] = True
        draws = self._draws if supply.strategies is not None else 0
        if self.check.kind.has_false_alarms:
            self._case_false_alarm /= max(supply.count_listed() + draws + len(self.remembered), 1)
        with suppress(_Finished):
            self._run_remembered(supply)
            if not self.only_remembered:
                with self.coverage:
                    if self.turn:
                        self._run_turn(supply, self.turn)
                    else:
                        self._run_supply(supply, draws)
        saw_all = self.coverage.is_measured and not self.coverage.has_rested
        if saw_all and not self.counterexample and not self.only_remembered:
            self.ledger.evidence["coverage"] = self.coverage.summary()

    def _run_supply(self, supply: DeclaredCases, draws: int) -> None:
        self._run_listed(supply.examples())
        fuzzer = self._draw(supply.strategies) if supply.strategies is not None and draws else None
        self._run_listed(supply.listed())
        evidence = self.ledger.evidence
        has_answers = evidence["cases"] > evidence["declined"] and not self.ledger.undecided
        if fuzzer and has_answers and self.check.kind.is_guided and draws >= _LEAST_DRAWS_GUIDED:
            fuzzer.try_long_inputs()
            if not (self._faults and self._faults.has_seen_enough()):
                _guided_stage(fuzzer).run()
            if fuzzer.longest > _LEAST_DRAWS_GUIDED:
                evidence["longest"] = fuzzer.longest
            if fuzzer.effort.ran_out_of_time:
                evidence["ended_by_clock"] = True

    def _run_turn(self, supply: DeclaredCases, turn: Turn) -> None:
        evidence = self.ledger.evidence
        evidence["exhausted"] = True
        if supply.strategies is not None and self._draws:
            fuzzer = self._draw(supply.strategies)
            if self._draws >= _LEAST_DRAWS_GUIDED:
                fuzzer.try_long_inputs()
            _guided_stage(fuzzer).run_for(turn.seconds, SavedCorpus(Path(turn.folder)))
            evidence["discoveries"], evidence["exhausted"] = (
                fuzzer.effort.progress,
                fuzzer.effort.is_exhausted,
            )

    def _run_remembered(self, supply: DeclaredCases) -> None:
        known = self._faults.known if self._faults and self.check.kind.is_guided else None
        for stored in (*self.remembered, *(known or ())):
            if case := supply.find(stored) or self._listed_under_another_profile(stored):
                # The same draws again would be a further chance of the same false alarm.
                is_fresh = self.check.kind.has_false_alarms
                seed = derive_seed(self.seed, stored["seed"]) if is_fresh else int(stored["seed"])
                run = self.case_run(case, seed)
                judgement = self.judge_uncounted(run)
                # A whole list or a proof covers the case again, and its figures must count it once.
                is_covered = not (self.check.kind.is_guided or is_fresh or self.only_remembered)
                if judgement.status != "passed" or not is_covered:
                    self._take(run, judgement, "remembered")

    def _listed_under_another_profile(self, stored: StoredCase) -> AnyCase | None:
        profile = active.profile
        others: list[Profile] = ["quick", "ci", "deep"]
        if "choices" in stored or not self.ledger.record.asked_for_the_profile:
            return None
        try:
            for active.profile in others:
                if active.profile != profile and (
                    case := DeclaredCases(self.check, *self.instance).find(stored)
                ):
                    return case
        finally:
            active.profile = profile
        return None

    def _run_listed(self, cases: Iterable[ListedCase]) -> None:
        for case in cases:
            # By its value, so that a case keeps its seed when the list changes.
            identity = [case.text] if is_exact(case.text) and not case.raises else [case.text, case.place]
            if (seed := derive_seed(self.seed, *identity)) not in self._listed_seeds:
                self._listed_seeds.add(seed)
                self._run(self.case_run(case, seed), "listed")

    def take_scope_from(self, strategies: "Strategies") -> None:
        """Unless the check states its own."""
        if self.check.scope is UNSTATED_SCOPE:
            self.ledger.evidence["scope"] = _in_words(strategies) or f"runs of {self.check.name}"

    def _draw(self, strategies: "Strategies") -> "Fuzzer":
        from lemmacheck.engine.search.fuzzer import Fuzzer

        draws = self.ledger.evidence["draws"] = self._draws
        fuzzer = Fuzzer(strategies, self.seed, draws, self.coverage, self._run_drawn, self._run_uncounted)
        self.take_scope_from(strategies)
        before = self.ledger.evidence["cases"]
        thrown_away = fuzzer.draw_at_random(replaces_unmet=self.check.is_a_test)
        kept = self.ledger.evidence["cases"] - before
        if not kept:
            self._thin_search = "Hypothesis could draw no case"
        elif draws >= _LEAST_DRAWS_JUDGED:
            is_mostly_thrown_away = kept < LEAST_SHARE_KEPT * min(draws, kept + thrown_away)
            if is_mostly_thrown_away or (
                kept == 1 and (thrown_away or ".filter(" in repr(strategies))
            ):  # which became bounds
                self._thin_search = f"the strategy's filter or assume left only {kept} of {draws} cases"
            else:  # here as well as at the end, so that listed examples cannot hide an empty search
                self._thin_search = self.ledger.rare_premise()
        return fuzzer

    def _run_drawn(self, case: AnyCase, seed: int, phase: Phase) -> Judgement:
        run = self.case_run(case, seed)
        run.is_fast = phase == "guided" and self.coverage.may_hurry
        return self._run(run, phase)

    def _run_uncounted(self, case: AnyCase, seed: int) -> None:
        self.coverage.judge_without_learning(self.case_run(case, seed))

    def _run(self, run: CaseRun, phase: Phase) -> Judgement:
        run, judgement = self.coverage.judge(run)
        self._take(run, judgement, phase)
        return judgement

    def _take(self, run: CaseRun, judgement: Judgement, phase: Phase) -> None:
        """Every case that counts passes through here."""
        self.ledger.count(run, judgement, phase)
        trace = self.coverage.trace
        self.watcher.counted(run, judgement, is_new=trace.is_new or bool(trace.improved))
        if self._faults:
            self._faults.note(run, judgement, phase)
        if judgement.status == "refuted" and not self.counterexample:
            with self.coverage.paused():
                self.counterexample = self.shrink(run, judgement)
            if not self._faults:
                raise _Finished
            self.coverage.confirms_failures = False
            self.watcher.surveying()
        judgement.error = None  # its frames may hold much memory
        if self.ledger.undecided and (self.check.optional or phase in ("long", "guided")):
            raise _Finished
        if phase == "guided" and self._faults and self._faults.has_seen_enough():
            raise _Finished

    def shrink(self, run: CaseRun, judgement: Judgement) -> Counterexample:
        """The smallest failure that this one leads to. The watcher hears of it, and of some on the way."""
        self.watcher.found(found := run.counterexample(judgement))
        if run.case.choices is None:
            return found
        from lemmacheck.engine.search.shrinking import Shrinker

        self.watcher.found(
            found := Shrinker(run, judgement, self.judge_uncounted, self.watcher.found).shrink()
        )
        return found

    def case_run(self, case: AnyCase, seed: int) -> CaseRun:
        return CaseRun(self.check, case, seed, self._case_false_alarm)

    def judge_uncounted(self, run: CaseRun) -> Judgement:
        """It is not counted."""
        return self.watcher.judge(run, self.ledger.evidence)

    def shortfall(self, entry: Evidence) -> str:
        """Why a check that refuted nothing is still no pass, or nothing if it is one."""
        if not entry["cases"]:
            return self._thin_search or "there were no cases"
        ledger = self.ledger
        return (
            ledger.undecided or self._thin_search or ledger.rare_premise() or self.check.kind.shortfall(entry)
        )


def _guided_stage(fuzzer: "Fuzzer") -> "GuidedStage":
    from lemmacheck.engine.search.guided import GuidedStage

    return GuidedStage(fuzzer)


def _in_words(strategies: "Strategies") -> str:
    if isinstance(strategies, Mapping):
        text = ", ".join(f"{name} from {stable_repr(strategy)}" for name, strategy in strategies.items())
    else:
        text = stable_repr(strategies)
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_SCOPE else f"{text[:_LONGEST_SCOPE]}…"
