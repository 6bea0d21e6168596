import csv
import json
import os
import shutil
import uuid
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings
from warm_command import WarmCommand

from lemmacheck import Claim

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """Under `-n`, a worker takes a whole file, so that what its tests share is made only once."""
    from xdist.scheduler import LoadFileScheduling

    class ByFile(LoadFileScheduling):
        def _split_scope(self, nodeid):
            file = super()._split_scope(nodeid)
            # These tests read the results of the claims that pyproject.toml selects.
            return "pyproject.toml" if file == "tests/properties/test_power.py" else file

    return ByFile(config, log)


class PublicData:
    """A folder of public files with known answers, which is not part of the project."""

    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    def answers(self, kind):
        """The rows of `kind`/answers.tsv, each with the `path` of its file."""
        with (self.folder / kind / "answers.tsv").open(newline="") as table:
            rows = csv.DictReader(table, delimiter="\t")
            return [row | {"path": self.folder / kind / row["file"]} for row in rows]


@pytest.fixture(scope="session")
def data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test files are not beside this checkout")
    return PublicData(folder)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(autouse=True)
def _outside_github_actions(monkeypatch):
    """The refutations that tests provoke must not annotate this project's own pull requests."""
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)


@pytest.fixture(autouse=True)
def _same_environment_afterwards():
    """Dask sets PYTHONHASHSEED for good, after which no command could be a warm one."""
    with patch.dict(os.environ):
        yield


@pytest.fixture(autouse=True)
def _nothing_remembered(monkeypatch, tmp_path_factory):
    """A run in this process keeps its counterexamples out of the checkout, and away from other tests."""
    folder = tmp_path_factory.getbasetemp() / "remembered" / uuid.uuid4().hex
    monkeypatch.setattr("lemmacheck.running.saved.own_folder", lambda: folder)


@pytest.fixture
def claim():
    return Claim("test.claim", "a statement")


@pytest.fixture(scope="session")
def _warm_command():
    with closing(WarmCommand()) as command:
        yield command


@pytest.fixture(scope="session")
def python_m(_warm_command):
    """`python_m("pytest" or "lemmacheck", *arguments, cwd=...)` gives the finished process, quickly."""
    return _warm_command.run


@pytest.fixture
def lemmacheck(tmp_path, _warm_command):
    """Runs the command in `tmp_path`, and demands its exit status. With --json it gives the object."""

    def run(*arguments, status=0, **options):
        done = _warm_command.run("lemmacheck", *arguments, **{"cwd": tmp_path} | options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout) if "--json" in arguments and status != 2 else done

    return run


@pytest.fixture
def subjects(tmp_path):
    """Puts subjects.py in `tmp_path`, and gives the arguments that check one of its functions."""
    shutil.copy(ROOT / "tests" / "subjects.py", tmp_path)
    return lambda name: ["check", "--claims", "subjects.py", "--impl", f"double=subjects.py:{name}"]
