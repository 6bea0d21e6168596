"""A pytest test for each claim that `[tool.lemmacheck]` selects. They run as they do under `check`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from lemmacheck.engine.results import Result
from lemmacheck.errors import InputError
from lemmacheck.running.settings import Settings, stored_settings

if TYPE_CHECKING:
    from lemmacheck.running.session import Session

_SETTINGS = pytest.StashKey[Settings]()
_PROJECT_FILE = pytest.StashKey[Path]()
_SESSION: "pytest.StashKey[Session]" = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lemmacheck")
    group.addoption("--lemmacheck-profile", metavar="quick|ci|deep", help="effort for the claims")
    group.addoption("--lemmacheck-seed", type=int, metavar="N", help="seed for the claims")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "lemmacheck: a claim selected by [tool.lemmacheck]")
    try:
        profile, seed = config.getoption("lemmacheck_profile"), config.getoption("lemmacheck_seed")
        settings = stored_settings(config.rootpath).overridden(profile=profile, seed=seed)
    except InputError as error:
        raise pytest.UsageError(str(error)) from None
    if settings.project is None:
        return
    config.stash[_SETTINGS] = replace(
        settings, report=[str(Path(name).resolve()) for name in settings.report]
    )
    config.stash[_PROJECT_FILE] = file = Path(settings.project, "pyproject.toml").resolve()
    # `pytest` and `pytest tests` take the claims; `pytest tests/test_one.py` asks for less.
    named = [Path(argument).resolve() for argument in config.args]
    if all(path.is_dir() and path not in file.parents for path in named):
        config.args.append(str(file))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.name == "pyproject.toml" and file_path.resolve() == parent.config.stash.get(
        _PROJECT_FILE, None
    ):
        return Claims.from_parent(parent, path=file_path)
    return None


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if (session := config.stash.get(_SESSION, None)) and session.finished:
        from lemmacheck.reports.wording import change_lines

        for line in change_lines(session.report()):
            terminalreporter.write_line(f"lemmacheck: {line}")


class Claims(pytest.File):
    _results: Iterator[Result] | None = None

    def collect(self) -> Iterator[pytest.Item]:
        from lemmacheck.reports.publishing import report_paths
        from lemmacheck.running.pool import Pool
        from lemmacheck.running.session import Session
        from lemmacheck.terminal import cores

        settings = self.config.stash[_SETTINGS]
        # Under pytest-xdist the cores are taken, and no process sees the whole run.
        self._is_one_of_many = hasattr(self.config, "workerinput")
        pool = Pool(1 if self._is_one_of_many else cores(settings.jobs))
        self.config.add_cleanup(pool.close)
        try:
            self._reports = [] if self._is_one_of_many else report_paths(settings.report)
            self.run = self.config.stash[_SESSION] = Session(settings, pool)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        gone = [change["id"] for change in self.run.report().get("changes", [])]
        for name in (*self.run.tasks, *gone):
            yield ClaimTest.from_parent(self, name=name)

    def result(self, claim_id: str) -> Result:
        """All the selected claims start together, and each test waits for its own."""
        if self._results is None or self._is_one_of_many:
            selected = [item.name for item in self.session.items if item.parent is self]
            self._results = self.run.results([claim_id] if self._is_one_of_many else selected)
        while claim_id not in self.run.finished:
            if next(self._results, None) is None:
                self._results = self.run.results([claim_id])
        return self.run.finished[claim_id]

    def teardown(self) -> None:
        from lemmacheck.reports.publishing import save

        save(self.run.report(), self._reports, self.config.stash[_SETTINGS].baseline)


class ClaimTest(pytest.Item):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.add_marker("lemmacheck")

    def runtest(self) -> None:
        from lemmacheck.reports import wording

        assert isinstance(self.parent, Claims)
        if self.name not in self.parent.run.tasks:
            pytest.fail(f"{self.name} is gone: the baseline has it and this run does not", pytrace=False)
        result, report = self.parent.result(self.name), self.parent.run.report()
        self.add_report_section("call", "evidence", "\n".join(wording.evidence_lines(result, report)))
        change = next((change for change in report.get("changes", []) if change["id"] == self.name), None)
        if change and change["change"] == "known":
            pytest.xfail(change["detail"])
        if change and change["change"] == "weaker":
            pytest.fail(f"{self.name} is weaker: {change['detail']}", pytrace=False)
        if explanation := wording.explanation_text(result, report, None):
            pytest.fail(f"{self.name} is {result['verdict']}\n{explanation}", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
