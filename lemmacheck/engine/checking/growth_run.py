"""The run of a growth check: a search for the worst cases of each resource, in place of the usual cases."""

import copy
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial, wraps
from itertools import count
from typing import Any, cast

from lemmacheck.engine.case_run import Judgement
from lemmacheck.engine.cases.declared import DeclaredCases
from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.checking.check_run import CheckFinished, CheckRun
from lemmacheck.engine.growth.counting.meter import ResourceName
from lemmacheck.engine.growth.evidence import describe_refutation, summarise, why_no_pass
from lemmacheck.engine.growth.listed import measure_listed
from lemmacheck.engine.growth.measuring import Measurer, WorstCases
from lemmacheck.engine.results import Counterexample
from lemmacheck.engine.seeds import derive_seed
from lemmacheck.engine.tracebacks import describe_error

_RESOURCES: tuple[ResourceName, ...] = ("steps", "memory")


class GrowthRun(CheckRun):
    def run_cases(self) -> None:
        """No one case shows growth, so a remembered refutation runs its whole search again, by its seed."""
        searches = [(int(it["seed"]), it["growth"]["draws"]) for it in self.remembered if "growth" in it]
        if not self.only_remembered:
            searches.append((self.seed, self.check.draws_now))
        if failed_cases := [it for it in self.remembered if "growth" not in it]:
            self.remembered, self.only_remembered = failed_cases, True
            super().run_cases()
            if self.counterexample:
                return
        with suppress(CheckFinished):
            for seed, draws in dict.fromkeys(searches):
                self.ledger.evidence["growth"], self.ledger.undecided = [], ""
                for resource in _RESOURCES:
                    if self.check.settings[resource]:
                        self._check_resource(resource, seed, draws)
        self.ledger.evidence.pop("events", None)  # of our own odd choices, which filters reject

    def _check_resource(self, resource: ResourceName, seed: int, draws: int) -> None:
        seeds = (derive_seed(seed, resource, serial) for serial in count())
        measurer = Measurer(self.check, resource, partial(self._run_metered, seeds))
        found, example = self._find_worst_cases(measurer, seed, draws)
        growth = summarise(found, measurer, draws)
        self.ledger.evidence["growth"].append(growth)
        if example:
            stored = self.case_run(example, seed).note().stored()
            self.counterexample = cast(Counterexample, {**stored, **describe_refutation(found, growth)})
            self.watcher.found(self.counterexample)
            raise CheckFinished
        self.ledger.undecided = self.ledger.undecided or why_no_pass(found, growth)

    def _find_worst_cases(
        self, measurer: Measurer, seed: int, draws: int
    ) -> tuple[WorstCases, AnyCase | None]:
        """If they refute the bound, also a small input of the costly kind."""
        declared = DeclaredCases(self.check, *self.instance)
        found = measure_listed(measurer, [*declared.examples(), *declared.listed()])
        if found.is_refuted:
            return found, found.measurements[0].case
        if declared.strategies is None:
            return found, None
        from lemmacheck.engine.growth.scaling import ScaledInputs  # these two load Hypothesis
        from lemmacheck.engine.growth.sizes import SizeLadder

        self.take_scope_from(declared.strategies)
        ladder = SizeLadder(measurer, ScaledInputs(declared.strategies, measurer.size_of), seed, draws)
        found = ladder.climb()
        return found, ladder.small_example(found) if found.is_refuted else None

    def _run_metered(
        self, seeds: Iterator[int], case: AnyCase, function: Callable[..., Any], *, is_counted: bool
    ) -> bool:
        run = self.case_run(case, next(seeds))
        metered_check = copy.copy(self.check)
        metered_check.function = wraps(self.check.function)(function)
        metered = self.judge_uncounted(replace(run, check=metered_check))
        if metered.status != "refuted":
            if is_counted:
                self.ledger.count(run, metered, "listed" if case.choices is None else "guided")
                if metered.status == "undecided":
                    raise CheckFinished
            return metered.status == "passed"
        # An error counts only if the code raises it as it is written.
        plain = self.judge_uncounted(run := run.again())
        if plain.status == "refuted":
            self.ledger.count(run, plain)
            self.counterexample = self.shrink(run, plain)
        else:
            reason = (
                f"it fails only while its steps are counted: {describe_error(metered.error or Exception())}"
            )
            self.ledger.count(run, Judgement("undecided", reason))
        raise CheckFinished
