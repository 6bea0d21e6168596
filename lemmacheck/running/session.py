"""A whole run of `check`: from its settings to its report."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from lemmacheck.engine.results import Result
from lemmacheck.reports.baseline import compared, read_baseline
from lemmacheck.reports.report import Report, new_report
from lemmacheck.running.cluster import results_on_cluster
from lemmacheck.running.plan import Task
from lemmacheck.running.pool import Pool
from lemmacheck.running.selection import in_shard, select
from lemmacheck.running.settings import Settings


class Session:
    """Making one refuses all bad input, before any claim runs."""

    def __init__(self, settings: Settings, pool: Pool) -> None:
        self._settings, self._plan, self._pool = settings, settings.plan(), pool
        self._baseline = read_baseline(Path(settings.baseline)) if settings.baseline else None
        self._listing = pool.listing(self._plan)
        self._selected = {claim["id"]: claim for claim in select(self._listing, settings.patterns)}
        stored = {it["id"]: it["counterexample"] for it in self._baseline["claims"]} if self._baseline else {}
        self.tasks = {
            name: Task(self._plan, self._selected[name], stored.get(name), confirms=bool(settings.impl))
            for name in in_shard(list(self._selected), settings.shard)
        }
        self.finished: dict[str, Result] = {}

    def results(self, claim_ids: Iterable[str]) -> Iterator[Result]:
        """Checks these claims, and gives their results as they finish."""
        tasks = [self.tasks[name] for name in claim_ids if name in self.tasks]
        if address := self._settings.cluster:
            outcomes = results_on_cluster(address, tasks, self._listing["fingerprint"])
        else:
            outcomes = self._pool.results(tasks)
        with closing(outcomes):
            for _, result in outcomes:
                self.finished[result["id"]] = result
                yield result

    def report(self) -> Report:
        """Of the claims finished so far. It is marked as partial unless that is all of them."""
        report = new_report(self._plan, [self.finished[name] for name in self.tasks if name in self.finished])
        report["planned"] = list(self._selected)
        report["partial"] = len(self.finished) < len(self.tasks)
        if self._settings.shard:
            report["shard"] = self._settings.shard
        return compared(report, self._baseline) if self._baseline else report
