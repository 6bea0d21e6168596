"""A whole run of `check`: from its settings to its report."""

from contextlib import closing
from pathlib import Path
from typing import Any

from lemmacheck.engine.results import Heading, Result
from lemmacheck.reports.baseline import compared, read_baseline
from lemmacheck.reports.report import Report, new_report
from lemmacheck.running.cluster import results_on_cluster
from lemmacheck.running.plan import Task
from lemmacheck.running.pool import Pool
from lemmacheck.running.selection import in_shard, select
from lemmacheck.running.settings import Settings
from lemmacheck.terminal import progress


class Session:
    """Making one refuses all bad input, before any claim runs."""

    def __init__(self, settings: Settings, pool: Pool) -> None:
        self.settings, self.plan, self._pool = settings, settings.plan(), pool
        self.baseline = read_baseline(Path(settings.baseline)) if settings.baseline else None
        self._listing = pool.listing(self.plan)
        self._selected = select(self._listing, settings.patterns)
        ours = in_shard([claim["id"] for claim in self._selected], settings.shard)
        self.tasks = [self._task(claim) for claim in self._selected if claim["id"] in ours]
        self.finished: dict[str, Result] = {}

    def _task(self, claim: Heading) -> Task:
        earlier = self.baseline["claims"] if self.baseline else []
        stored = next((result["counterexample"] for result in earlier if result["id"] == claim["id"]), None)
        return Task(self.plan, claim, stored)

    def run(self) -> None:
        results: Any = self._pool.results(self.tasks)
        if self.settings.cluster:
            results = results_on_cluster(self.settings.cluster, self.tasks, self._listing["fingerprint"])
        with progress("checking") as show, closing(results):
            for _, result in results:
                self.finished[result["id"]] = result
                show(
                    len(self.finished) / len(self.tasks), f"{len(self.finished)} of {len(self.tasks)} claims"
                )

    def report(self) -> Report:
        """Of the claims finished so far. It is marked as partial unless that is all of them."""
        ids = [task.claim["id"] for task in self.tasks]
        report = new_report(self.plan, [self.finished[name] for name in ids if name in self.finished])
        report["planned"] = [claim["id"] for claim in self._selected]
        report["partial"] = len(self.finished) < len(ids)
        if self.settings.shard:
            report["shard"] = self.settings.shard
        return compared(report, self.baseline) if self.baseline else report
