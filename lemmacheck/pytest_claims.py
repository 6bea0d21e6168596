"""Claims as the tests of a pytest run. They run in workers, as they do under `check`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from lemmacheck.catalogue.suites.detection import uses_hypothesis
from lemmacheck.engine.results import PASSES, Result
from lemmacheck.errors import InputError, SkippedImport
from lemmacheck.reports import failure_text, run_text
from lemmacheck.reports.formats import github
from lemmacheck.reports.output import report_paths, save
from lemmacheck.reports.report import Report
from lemmacheck.running.options.selection import is_node_id
from lemmacheck.running.options.settings import Settings
from lemmacheck.running.pools.pool import Pool
from lemmacheck.running.session import Session
from lemmacheck.running.worker.line_coverage import add_coverage, coverage_options
from lemmacheck.terminal import cores, without_commands


class PytestRun:
    """The one run of claims that a pytest session has. It starts when a collector first needs it."""

    def __init__(self, config: pytest.Config, settings: Settings, pytest_options: list[str]) -> None:
        self._config, self._pytest_options = config, pytest_options
        self._settings = replace(settings, report=[str(Path(name).resolve()) for name in settings.report])
        self._results: Iterator[Result] | None = None
        # Under pytest-xdist the cores are taken, and no process sees the whole run.
        self._is_under_xdist = hasattr(config, "workerinput")
        self._shows_output = config.getoption("capture") == "no"

    @cached_property
    def run(self) -> Session:
        self._pool = Pool(1 if self._is_under_xdist else cores(self._settings.jobs))
        self._config.add_cleanup(self._pool.close)
        self._reports = [] if self._is_under_xdist else report_paths(self._settings.report)
        plan = replace(
            self._settings.plan(),
            shows_output=self._shows_output,
            coverage=coverage_options(),
            pytest_options=self._pytest_options,
        )
        return Session(self._settings, self._pool, plan)

    def wait_for(self, claim_id: str, items: Sequence[pytest.Item]) -> None:
        """The selected claims start together. A test waits for its own, and for those that it rests on."""
        selected = [item.claim_id for item in items if isinstance(item, ClaimTest)]
        # What a claim prints under -s should stand beside its own test.
        if self._results is None and not (self._is_under_xdist or self._shows_output):
            self._results = self.run.results(selected)
        needed = [claim_id]
        for name in needed:  # the list grows
            self._finish(name)
            rests_on = self.run.tasks[name].claim.get("rests_on", [])
            needed += [it for it in rests_on if it in selected and it in self.run.tasks and it not in needed]

    def release_fixtures(self) -> None:
        """Before a test runs again in this process, for the debugger."""
        self._pool.release_fixtures()

    def _finish(self, claim_id: str) -> None:
        while claim_id not in self.run.finished:
            if next(self._results or iter(()), None) is None:  # it was not started with the others
                list(self.run.results([claim_id]))

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Iterator[None]:
        yield
        if self._results is not None or self._has_results():
            self._pool.close()
            session.testsfailed += bool(self._pool.teardown_error)
            add_coverage(list(self._pool.lines_covered.values()))
            save(self.run.report(), self._reports, self._settings.baseline)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._has_results():
            if error := self._pool.teardown_error:
                terminalreporter.write_line(without_commands(f"lemmacheck: {error}"), red=True)
            report = self.run.report()
            for line in run_text.change_lines(report):
                terminalreporter.write_line(without_commands(f"lemmacheck: {line}"))
            for command in github.annotations(report, None):
                terminalreporter.write_line(command)

    def _has_results(self) -> bool:
        return "run" in vars(self) and bool(self.run.finished)


class ProjectClaims:
    """Adds a test for each claim that `[tool.lemmacheck]` selects."""

    def __init__(self, config: pytest.Config, project: str, runner: PytestRun) -> None:
        self._runner = runner
        self._file = Path(project, "pyproject.toml").resolve()
        named = [Path(argument).resolve() for argument in config.args]
        is_collected = any(path == self._file or path in self._file.parents for path in named)
        if not is_collected and not _names_test_files(config):
            config.args.append(str(self._file))

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        """A glob that is meant for other files must not drop the claims."""
        return False if self._is_the_project_file(collection_path) else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        if self._is_the_project_file(file_path):
            return ClaimsFile.from_parent(parent, path=file_path, runner=self._runner)
        return None

    def _is_the_project_file(self, path: Path) -> bool:
        return path.name == "pyproject.toml" and path.resolve() == self._file


def _names_test_files(config: pytest.Config) -> bool:
    """`pytest` and `pytest tests` take the claims too, but `pytest tests/test_one.py` asks for less."""
    typed = [argument for argument in config.args if argument in map(str, config.invocation_params.args)]
    if config.getoption("pyargs") and not any(".py" in it or "::" in it for it in typed):
        return False
    return not all(Path(argument).is_dir() for argument in typed)


class HypothesisTests:
    """`--lemmacheck`: each Hypothesis test gives its place to the claim that it makes."""

    def __init__(self, runner: PytestRun) -> None:
        self._runner = runner

    @pytest.hookimpl(tryfirst=True)  # by now -k and -m have seen the real tests
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        items = session.items
        try:
            for place, item in enumerate(items):
                if uses_hypothesis(item) and item.nodeid in self._runner.run.tasks and item.parent:
                    items[place] = ClaimTest.from_parent(
                        item.parent, name=item.name, runner=self._runner, replaces=item
                    )
        except InputError as error:
            raise pytest.UsageError(str(error)) from None


def register(config: pytest.Config, settings: Settings) -> None:
    """Without `--lemmacheck`, pytest runs the Hypothesis tests itself, and the key `tests` is not used."""
    takes_tests = config.getoption("lemmacheck")
    tests, options = _own_command_line(config) if takes_tests else ([], [])
    runner = PytestRun(config, replace(settings, tests=tests), options)
    config.pluginmanager.register(runner, "lemmacheck-runner")
    has_only_tests = settings.tests and not (settings.claims or settings.impl or settings.program)
    if settings.project and not has_only_tests:
        config.pluginmanager.register(ProjectClaims(config, settings.project, runner), "lemmacheck-claims")
    if takes_tests:
        config.pluginmanager.register(HypothesisTests(runner), "lemmacheck-tests")


def _own_command_line(config: pytest.Config) -> tuple[list[str], list[str]]:
    """The paths and the options with which a worker collects the same tests."""
    backwards = list(map(str, reversed(config.invocation_params.args)))
    for path in config.args:
        if path in backwards:
            backwards.remove(path)
    options = [f"--rootdir={config.rootpath}", *(it for it in reversed(backwards) if it != "--")]
    paths = [os.path.relpath(path) if Path(path).exists() else path for path in config.args]
    return paths or ["."], options


class ClaimsFile(pytest.File):
    """pyproject.toml, as the file that holds the claims."""

    def __init__(self, *, runner: PytestRun, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._runner = runner

    def collect(self) -> Iterator[pytest.Item]:
        try:
            run = self._runner.run
        except SkippedImport as error:
            pytest.skip(str(error), allow_module_level=True)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        gone = [change["id"] for change in run.report().get("changes", [])]
        for name in (*run.tasks, *gone):
            if not is_node_id(name):
                yield ClaimTest.from_parent(self, name=name, runner=self._runner)


class ClaimTest(pytest.Item):
    def __init__(self, *, runner: PytestRun, replaces: pytest.Item | None = None, **arguments: Any) -> None:
        super().__init__(**arguments, nodeid=replaces.nodeid if replaces else None)
        self.add_marker("lemmacheck")
        self._runner, self._replaces, self._failure_text = runner, replaces, ""
        self.claim_id = replaces.nodeid if replaces else self.name

    def runtest(self) -> None:
        run = self._runner.run
        if self.claim_id not in run.tasks:
            pytest.fail(f"{self.claim_id} is gone: the baseline has it and this run does not", pytrace=False)
        try:
            self._runner.wait_for(self.claim_id, self.session.items)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if run.finished[self.claim_id].get("wants_debugger"):
            run.finished[self.claim_id] = self._run_here(run.finished[self.claim_id])[0]
        report = run.report()
        result = next(result for result in report["claims"] if result["id"] == self.claim_id)
        self.add_report_section("call", "evidence", "\n".join(run_text.evidence_lines(result, report)))
        self._end_as(result, report)

    def _end_as(self, result: Result, report: Report) -> None:
        """Raises pytest's outcome for the verdict, unless that is a pass."""
        change = next((change for change in report.get("changes", []) if change["id"] == self.claim_id), None)
        if change and change["change"] == "known" and "error" not in result:
            pytest.xfail(change["detail"])
        if change and change["change"] in ("worse", "weaker"):
            pytest.fail(f"{self.claim_id} is {change['change']}: {change['detail']}", pytrace=False)
        is_skipped = result.get("skipped") and result["verdict"] == "inconclusive"
        if (is_skipped or result["verdict"] == "skipped") and not change:
            (pytest.xfail if result.get("expected_to_fail") else pytest.skip)(result["reason"])
        if result["verdict"] not in PASSES:
            text = f"{run_text.title(result)}\n{failure_text.as_text(result, report, None)}"
            self._failure_text = without_commands(text)
            found = result["counterexample"]
            if self.config.getoption("usepdb", False) and found and found["fault"] != "crash":
                self._raise_from_the_users_frame(result)
            pytest.fail(self._failure_text, pytrace=False)

    def _run_here(self, failed: Result) -> tuple[Result, BaseException | None]:
        from lemmacheck.running.debugging import run_here

        self._runner.release_fixtures()
        result, last = run_here(self._runner.run.tasks[self.claim_id], failed)
        result.pop("code", None)
        return result, last.error

    def _raise_from_the_users_frame(self, failed: Result) -> None:
        """pytest's debugger stops in the last frame of what the test raises."""
        from lemmacheck.running.debugging import users_frames

        if error := self._run_here(failed)[1]:
            raise _Refuted(self._failure_text).with_traceback(users_frames(error) or error.__traceback__)

    def repr_failure(self, excinfo: Any, style: Any = None) -> Any:
        if isinstance(excinfo.value, _Refuted):
            return self._failure_text
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[os.PathLike[str] | str, int | None, str]:
        return self._replaces.reportinfo() if self._replaces else (self.path, 0, self.name)


class _Refuted(AssertionError):
    """A failure that has the user's frames, for `--pdb`."""
