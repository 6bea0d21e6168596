"""A whole run of `check`: from its settings to its report."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from lemmacheck.engine.results import FAILURES, Result
from lemmacheck.reports.baseline import compare_with_baseline, ran_under, read_baseline
from lemmacheck.reports.report import Report, apply_rests_on
from lemmacheck.running.long_search import LongSearch
from lemmacheck.running.options.selection import in_shard, require_roles_bound, runs_every_check, select
from lemmacheck.running.options.settings import Settings
from lemmacheck.running.plan import ListedClaim, Plan, Task
from lemmacheck.running.pools.cluster import results_on_cluster
from lemmacheck.running.pools.pool import Pool
from lemmacheck.running.saved.counterexamples import Remembered
from lemmacheck.running.saved.unchanged import HeldResults
from lemmacheck.running.worker.digests import PACKAGE, project_digests


class Session:
    """Making one refuses all bad input, before any claim runs."""

    def __init__(self, settings: Settings, pool: Pool, plan: Plan | None = None) -> None:
        self._settings, self.plan, self._pool = settings, plan or settings.plan(), pool
        self._baseline = read_baseline(Path(settings.baseline), settings.shard) if settings.baseline else None
        self._earlier = {it["id"]: it for it in self._baseline["claims"]} if self._baseline else {}
        self._remembered = Remembered(settings.regressions) if settings.remember else None
        self._held = HeldResults(settings.report) if self.plan.records_dependencies else None
        listing = pool.listing(self.plan)
        self._code = listing["code"]
        self._project = project_digests(Path(settings.project or ".")) if settings.shard else {}
        planned_then = self._baseline["planned"] if self._baseline else []
        selected = select(listing["claims"], self.plan, settings.patterns, planned_then)
        # A pattern may leave out a role that pyproject.toml fills, if that role has checks at all.
        require_roles_bound(self.plan.filled, listing["claims"])
        require_roles_bound(settings.roles_asked_for, selected)
        by_id = {claim["heading"]["id"]: claim for claim in selected}
        self._planned = list(by_id)
        if self._baseline and "shard" in self._baseline:  # each claim stays in the shard that knows it
            self._planned = list(dict.fromkeys([*(name for name in planned_then if name in by_id), *by_id]))
        self.tasks = {name: self._task(by_id[name]) for name in in_shard(self._planned, settings.shard)}
        self.finished: dict[str, Result] = {}
        self._listed = {claim["heading"]["id"]: claim for claim in listing["claims"]}

    def _task(self, claim: ListedClaim) -> Task:
        settings, old = self._settings, self._earlier.get(claim["heading"]["id"])
        earlier = old["evidence"] if old else []
        if self._baseline and old and old["verdict"] in FAILURES:
            old = old | {"ran_under": ran_under(old, self._baseline)}
        else:
            old = None
        saves_json = settings.json or any(name.lower().endswith(".json") for name in settings.report)
        task = Task(
            self.plan,
            claim["heading"],
            is_own=claim["is_own"],
            every_check=runs_every_check(claim),
            confirms=claim["is_own"] or bool(claim["roles_bound"]),
            surveys=saves_json or bool(self._baseline),
            baseline=old,
            earlier=earlier,
            remembered=self._remembered.of(claim["heading"]["id"]) if self._remembered else [],
        )
        return replace(task, unchanged=self._held.result_of(task)) if self._held else task

    def results(self, claim_ids: Iterable[str]) -> Iterator[Result]:
        """Checks these claims, and gives their results as they finish."""
        tasks = [self.tasks[name] for name in claim_ids if name in self.tasks]
        tests = list(self._run(self._tests_left_out(tasks)))
        with closing(self._run(tasks)) as results:
            for result in results:
                self.finished[result["id"]] = apply_rests_on([result, *tests])[0]
                yield self.finished[result["id"]]

    def search_longer(self, seconds: float, show: Callable[[float, str], None]) -> None:
        """Goes on with the finished claims that passed."""
        finished = [(self.tasks[name], result) for name, result in self.finished.items()]
        with closing(LongSearch(self._pool, finished, seconds).results(show)) as results:
            for task, result in results:
                self._keep(task, result)
                self._code = result.pop("code", {}) | self._code
                self.finished[result["id"]] = result

    def _tests_left_out(self, tasks: list[Task]) -> list[Task]:
        """A proof about a definition says nothing of the code without these, so they run unasked."""
        proving = [task for task in tasks if task.every_check and not self.plan.instances]
        needed = {name for task in proving for name in task.claim.get("tested_by", [])}
        left_out = needed - self.finished.keys() - {task.claim["id"] for task in tasks}
        return [self._task(self._listed[name]) for name in sorted(left_out)]

    def _run(self, tasks: list[Task]) -> Generator[Result, None, None]:
        if not tasks:
            return
        if address := self._settings.cluster:
            outcomes = results_on_cluster(address, tasks, self._code)
        else:
            outcomes = self._pool.results(tasks)
        with closing(outcomes):
            for place, result in outcomes:
                self._keep(tasks[place], result)
                self._code = result.pop("code", {}) | self._code
                yield result

    def _keep(self, task: Task, result: Result) -> None:
        """What later runs need of a result."""
        inputs = result.pop("inputs", None)
        if self._held and not result.get("unchanged"):
            self._held.keep(task, result, inputs)
        if self._remembered and (found := result["counterexample"]):
            self._remembered.keep(result["id"], found)

    def report(self) -> Report:
        """Of the claims finished so far. It is marked as partial unless that is all of them."""
        report = self.plan.report([self.finished[name] for name in self.tasks if name in self.finished])
        report["planned"] = self._planned
        report["partial"] = len(self.finished) < len(self.tasks)
        if self._settings.has_patterns_asked_for:
            report["patterns"] = self._settings.patterns
        code = dict(sorted(self._code.items()))
        report["code"] = {name: digest for name, digest in code.items() if not name.startswith(PACKAGE)}
        if self._settings.shard:
            report["shard"] = self._settings.shard
            report["packages"] = {
                name: digest for name, digest in code.items() if name.startswith(PACKAGE)
            } | self._project
        return compare_with_baseline(report, self._baseline) if self._baseline else report
