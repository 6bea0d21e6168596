"""Lets coverage.py, as under `pytest --cov`, see the lines that workers run."""

import sys
from collections.abc import Iterable
from typing import Any

_OPTIONS = ("branch", "source", "source_pkgs", "include", "omit")


def _measuring() -> Any:
    coverage = sys.modules.get("coverage")
    return coverage.Coverage.current() if coverage else None


def coverage_options() -> dict[str, Any] | None:
    """Those of the measurement that is under way in this process, if one is."""
    if not (measuring := _measuring()):
        return None
    return {name: measuring.get_option(f"run:{name}") or None for name in _OPTIONS}


def add_coverage(from_workers: Iterable[bytes]) -> None:
    for packed in from_workers:
        lines = sys.modules["coverage"].CoverageData(no_disk=True)
        lines.loads(packed)
        _measuring().get_data().update(lines)


class WorkerCoverage:
    def __init__(self) -> None:
        self._coverage: Any = None

    def start(self, options: dict[str, Any] | None) -> None:
        if options is not None and not self._coverage:
            import coverage

            self._coverage = coverage.Coverage(data_file=None, **options)
            self._coverage.set_option("run:disable_warnings", ["no-data-collected", "module-not-imported"])
            self._coverage.start()

    def lines_covered(self) -> bytes:
        """All that it has measured so far, for `add_coverage`."""
        return bytes(self._coverage.get_data().dumps()) if self._coverage else b""
