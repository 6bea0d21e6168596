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
from lemmacheck.running.saved.counterexamples import RememberedCases, is_among
from lemmacheck.running.saved.unchanged import EarlierPasses
from lemmacheck.running.worker.digests import PACKAGE, project_digests


class Session:
    """Making one loads the claims in a worker, and refuses all bad input before any claim runs."""

    def __init__(self, settings: Settings, pool: Pool, plan: Plan | None = None) -> None:
        self._settings, self.plan, self._pool = settings, plan or settings.plan(), pool
        self._baseline = read_baseline(Path(settings.baseline), settings.shard) if settings.baseline else None
        self._in_baseline = {it["id"]: it for it in self._baseline["claims"]} if self._baseline else {}
        self._remembered = RememberedCases(settings.regressions) if settings.remember else None
        self._passes = EarlierPasses(settings.report) if self.plan.records_dependencies else None
        listing = pool.listing(self.plan)
        self._listed = {claim["heading"]["id"]: claim for claim in listing["claims"]}
        self._code = listing["code"]
        self._project = project_digests(Path(settings.project or ".")) if settings.shard else {}
        self._planned = self._select(listing["claims"])
        self.tasks = {name: self._task(name) for name in in_shard(self._planned, settings.shard)}
        self.finished: dict[str, Result] = {}

    def _select(self, known: list[ListedClaim]) -> list[str]:
        """The ids of the whole run, of which a shard takes a part."""
        planned_then = self._baseline["planned"] if self._baseline else []
        selected = select(known, self.plan, self._settings.patterns, planned_then)
        # A pattern may leave out a role that pyproject.toml fills, if that role has checks at all.
        require_roles_bound(self.plan.filled, known)
        require_roles_bound(self._settings.roles_asked_for, selected)
        ids = dict.fromkeys(claim["heading"]["id"] for claim in selected)
        if self._baseline and "shard" in self._baseline:  # each claim stays in the shard that knows it
            ids = dict.fromkeys(name for name in planned_then if name in ids) | ids
        return list(ids)

    def _task(self, claim_id: str) -> Task:
        settings, claim, old = self._settings, self._listed[claim_id], self._in_baseline.get(claim_id)
        saves_json = settings.json or any(name.lower().endswith(".json") for name in settings.report)
        task = Task(
            self.plan,
            claim["heading"],
            is_own=claim["is_own"],
            every_check=runs_every_check(claim),
            confirms=claim["is_own"] or bool(claim["roles_bound"]),
            surveys=saves_json or bool(self._baseline),
            earlier=old["evidence"] if old else [],
            remembered=self._remembered.load(claim_id) if self._remembered else [],
        )
        if self._baseline and old and old["verdict"] in FAILURES:
            task = replace(task, baseline=old | {"ran_under": ran_under(old, self._baseline)})
        return replace(task, unchanged=self._passes.load(task)) if self._passes else task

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
                self._take(task, result)
                self.finished[result["id"]] = result

    def _tests_left_out(self, tasks: list[Task]) -> list[Task]:
        """The claims that tie a proved definition to the code. The proof needs them, so they run unasked."""
        proving = [task for task in tasks if task.every_check and not self.plan.instances]
        needed = {name for task in proving for name in task.claim.get("tested_by", [])}
        left_out = needed - self.finished.keys() - {task.claim["id"] for task in tasks}
        return [self._task(name) for name in sorted(left_out)]

    def _run(self, tasks: list[Task]) -> Generator[Result, None, None]:
        if not tasks:
            return
        if address := self._settings.cluster:
            outcomes = results_on_cluster(address, tasks, self._code)
        else:
            outcomes = self._pool.results(tasks)
        with closing(outcomes):
            for place, result in outcomes:
                self._take(tasks[place], result)
                yield result

    def _take(self, task: Task, result: Result) -> None:
        """Removes from a result what only the session needs, and saves what later runs need."""
        self._code = result.pop("code", {}) | self._code
        dependencies = result.pop("dependencies", None)
        if self._passes and not result.get("unchanged"):
            self._passes.save(task, result, dependencies)
        if self._remembered and (found := result["counterexample"]):
            if is_among(found, task.remembered):
                result["remembered"] = True
            self._remembered.save(result["id"], found)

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
            packages = {name: digest for name, digest in code.items() if name.startswith(PACKAGE)}
            report["packages"] = packages | self._project
        return compare_with_baseline(report, self._baseline) if self._baseline else report
