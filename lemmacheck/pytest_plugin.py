"""What every pytest run loads. It does nothing without `--lemmacheck` or `[tool.lemmacheck]`.

It must load under any version of pytest, and so names none of pytest's types.
"""

from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("lemmacheck")
    group.addoption("--lemmacheck", action="store_true", help="run the Hypothesis tests as claims")
    group.addoption("--lemmacheck-profile", metavar="quick|ci|deep", help="effort for the claims")
    group.addoption("--lemmacheck-seed", type=int, metavar="N", help="seed for the claims")


def pytest_configure(config: Any) -> None:
    from lemmacheck.errors import InputError

    config.addinivalue_line("markers", "lemmacheck: a claim selected by [tool.lemmacheck]")
    if config.pluginmanager.has_plugin("lemmacheck-worker"):  # this pytest is running inside a claim
        return
    try:
        _register_if_wanted(config)
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


def _register_if_wanted(config: Any) -> None:
    from lemmacheck.running.options.project_file import read_project_settings

    stored = read_project_settings(Path(getattr(config, "rootpath", None) or config.rootdir))
    if stored.project is None and config.getoption("rootdir"):
        stored = read_project_settings(Path.cwd())
    profile, seed = config.getoption("lemmacheck_profile"), config.getoption("lemmacheck_seed")
    settings = stored.overridden(profile=profile, seed=seed)
    if settings.project is None and not config.getoption("lemmacheck"):
        return
    if getattr(pytest, "version_tuple", ()) < (7,):
        raise pytest.UsageError("lemmacheck needs pytest 7 or later; -p no:lemmacheck leaves it out")
    from lemmacheck.pytest_claims import register

    register(config, settings)
