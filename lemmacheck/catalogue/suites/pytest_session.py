"""A pytest session that stays open in a worker, and runs one test at a time when asked."""

import os
import traceback
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pytest
from _pytest.config import ConftestImportFailure, _prepareconfig
from _pytest.skipping import xfailed_key

from lemmacheck.catalogue.unrunnable import NoVerdict
from lemmacheck.engine.results import ClaimError
from lemmacheck.engine.tracebacks import is_installed, is_ours
from lemmacheck.errors import InputError

PLUGIN_NAME = "lemmacheck-worker"
# The worker keeps the output itself, and has imported Hypothesis before pytest could rewrite it.
_OUR_OPTIONS = ("--capture=no", "-Wignore:Module already imported:pytest.PytestAssertRewriteWarning")
# These would reorder, repeat, move or time the tests, or take over the worker's crash log.
_PLUGINS_LEFT_OUT = ("faulthandler", "flaky", "lfplugin", "nfplugin", "randomly", "rerunfailures", "timeout")
_OPTIONS_OVERRIDDEN: dict[str, object] = {
    "basetemp": None,  # each worker would empty it
    "benchmark_storage": os.devnull,  # or pytest-benchmark makes a folder in the user's project
    "cov_source": [],
    "maxfail": 0,
    "stepwise": False,
    "tbstyle": "native",  # nobody reads pytest's own tracebacks here, and they are slow to format
    "trace": False,
    "usepdb": False,
}
_FAILURES = {
    "setup": "its set-up failed",
    "call": "it failed outside of any case",
    "teardown": "its teardown failed",
}


class PytestSession:
    """It is also the pytest plugin that hears the reports."""

    def __init__(self, paths: Sequence[str], options: Sequence[str]) -> None:
        self.uncollected: dict[str, NoVerdict] = {}  # by node id
        self._outcome = NoVerdict()
        self._teardown_error: ClaimError | None = None
        for path in paths if "--pyargs" not in options else ():
            if not Path(path.partition("::")[0]).exists():
                raise InputError("there is no such file or folder of tests", path)
        # A name must never be read as an option.
        arguments = [*options, *_OUR_OPTIONS, *(f"./{it}" if it[0] in "-@" else it for it in paths)]
        try:
            self._session = self._collect(arguments)
        except ConftestImportFailure as failure:
            error = _describe_error(failure.__cause__ or failure, "cannot be imported")
            raise InputError(error["message"], error.get("file", failure.path), error.get("line")) from None
        except (pytest.UsageError, pytest.exit.Exception, pytest.skip.Exception) as error:
            raise InputError(f"pytest cannot collect {' '.join(paths)}: {error}") from None
        self.items = self._session.items

    def _collect(self, arguments: list[str]) -> pytest.Session:
        """The steps of `pytest.main` up to its loop over the tests, since here the worker has the loop."""
        self.__name__ = PLUGIN_NAME
        config = _prepareconfig(arguments, [self])
        self._leave_plugins_out(config)
        session = pytest.Session.from_config(config)
        # pytest's own report goes to the stream that it finds now.
        with redirect_stdout(open(os.devnull, "w")):  # noqa: PTH123
            config._do_configure()
        self._leave_plugins_out(config)
        config.hook.pytest_sessionstart(session=session)
        config.hook.pytest_collection(session=session)
        return session

    def _leave_plugins_out(self, config: pytest.Config) -> None:
        for name in _PLUGINS_LEFT_OUT:
            if plugin := config.pluginmanager.get_plugin(name):
                if name == "timeout" and not config._configured:
                    continue  # it must first register its mark
                config.pluginmanager.unregister(plugin)

    def run(self, item: pytest.Item) -> NoVerdict:
        """The fixtures of its class, module and session stay set up, since the next test may share them."""
        self._tear_down(keeping=item)
        self._outcome = NoVerdict()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=item.parent)
        return self._outcome

    def close(self) -> None:
        """Tears down the shared fixtures. Raises if that fails, or if it has failed between two tests."""
        self._tear_down(keeping=None)
        error, self._teardown_error = self._teardown_error, None
        if error:
            raise InputError(error["message"], error.get("file"), error.get("line"))

    def _tear_down(self, keeping: pytest.Item | None) -> None:
        try:
            self._session._setupstate.teardown_exact(keeping)
        except (Exception, BaseExceptionGroup, pytest.fail.Exception, pytest.skip.Exception) as error:
            self._teardown_error = _describe_error(error, "the teardown of a shared fixture failed")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Iterator[None]:
        vars(early_config.known_args_namespace)["cov_source"] = []  # pytest-cov would start measuring
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        vars(config.option).update(_OPTIONS_OVERRIDDEN)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self.uncollected[report.nodeid] = NoVerdict(skipped=_reason_for_skipping(report))

    def pytest_exception_interact(
        self, call: pytest.CallInfo[Any], report: pytest.CollectReport | pytest.TestReport
    ) -> None:
        if call.excinfo is None or not report.failed:
            return
        error = call.excinfo.value
        if isinstance(report, pytest.CollectReport):
            cause = error.__cause__ or error
            self.uncollected[report.nodeid] = NoVerdict(
                error=_describe_error(cause, "pytest cannot collect it")
            )
        else:
            self._outcome.error = _describe_error(error, _FAILURES[report.when or "call"])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "wasxfail"):
            self._outcome.skipped = f"it is expected to fail: {report.wasxfail}".removesuffix(": ")
            self._outcome.expected_to_fail = True
        elif report.skipped:
            self._outcome.skipped = _reason_for_skipping(report)
        elif report.failed and not self._outcome.error:
            self._outcome.error = {"message": f"{_FAILURES[report.when]}: {report.longreprtext}"}


def stop_if_expected_to_fail(item: pytest.Item) -> None:
    if mark := item.stash.get(xfailed_key, None):
        pytest.xfail(mark.reason)


def _reason_for_skipping(report: pytest.CollectReport | pytest.TestReport) -> str:
    reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
    return f"it was skipped: {reason.removeprefix('Skipped').removeprefix(': ')}".removesuffix(": ")


def _describe_error(error: BaseException, what: str) -> ClaimError:
    """With the last of the user's own lines that it passed through."""
    if isinstance(error, pytest.FixtureLookupError):
        return {"message": f"{what}: there is no fixture {error.argname}"}
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return {
            "message": f"{what}: {error.msg}",
            "file": os.path.relpath(error.filename),
            "line": error.lineno,
        }
    described: ClaimError = {"message": f"{what}: {type(error).__name__}: {error}"}
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = frame.f_code.co_filename
        if not is_installed(file) and not is_ours(file):
            described |= {"file": os.path.relpath(file), "line": line}
    return described
