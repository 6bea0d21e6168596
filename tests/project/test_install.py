"""The built wheel works outside the checkout, and from a folder that it cannot write to."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest


@pytest.fixture(scope="module")
def installed(root, tmp_path_factory):
    """A folder with the wheel unpacked in it. uv builds the wheel from the source distribution."""
    if not (uv := os.environ.get("UV") or shutil.which("uv")):
        pytest.skip("building the wheel needs uv; ./run provides it")
    folder = tmp_path_factory.mktemp("install")
    ignored = shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info")
    shutil.copytree(root, folder / "source", symlinks=True, ignore=ignored)
    subprocess.run([uv, "build", "--quiet", "--out-dir", folder], cwd=folder / "source", check=True)
    zipfile.ZipFile(next(folder.glob("*.whl"))).extractall(folder / "site")
    return folder / "site"


def test_the_wheel_has_every_file_and_no_bare_package(installed, root):
    def files(folder):
        walked = os.walk(folder / "lemmacheck", followlinks=True)
        paths = {os.path.relpath(f"{place}/{name}", folder) for place, _, names in walked for name in names}
        return {path for path in paths if "__pycache__" not in path}

    assert files(installed) == files(root)
    assert {path.name for path in installed.iterdir() if path.suffix != ".dist-info"} == {"lemmacheck"}


def test_the_source_distribution_has_all_that_its_tests_read(installed, root):
    with tarfile.open(next(installed.parent.glob("*.tar.gz"))) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    folders = "tests", "examples", "docs", "tools"
    needed = [path for folder in folders for path in (root / folder).rglob("*")]
    names = {str(path.relative_to(root)) for path in needed if "__pycache__" not in path.parts}
    assert names - packed == set()


def test_the_main_job_runs_from_a_read_only_install(installed, root, tmp_path):
    # Permissions do not bind root, but no one can write into a cache folder that is a file.
    for package in list(installed.rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    environment = os.environ | {"PYTHONPATH": str(installed), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    command = [
        sys.executable,
        "-m",
        "lemmacheck",
        "check",
        "--instance",
        root / "examples" / "rota.cnf",
        "--json",
    ]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert {result["verdict"] for result in json.loads(done.stdout)["claims"]} == {"holds"}
    assert done.stderr.count("Compiling kernels") == 1
    assert any((tmp_path / "cache").rglob("*.nbi"))
