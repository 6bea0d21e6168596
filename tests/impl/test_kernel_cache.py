"""A kernel's cache saves time. It is never stale, and a fault in it never stops the kernel."""

import ast
import errno
import importlib
import shutil
import sys
import typing
from pathlib import Path

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from lemmacheck.impl import kernels

STEP = """
from lemmacheck.impl.kernels import inlined

@inlined
def step(x):
    return x + {}
"""
KERNEL = """
from lemmacheck.impl.kernels import kernel
from sizes import SCALE
from toy_step import step

@kernel
def loop(x):
    return SCALE * step(x)
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Imports a toy kernel afresh, as a new process would."""
    (tmp_path / "toy.py").write_text(KERNEL)
    (tmp_path / "toy_step.py").write_text(STEP.format(1))
    (tmp_path / "sizes.py").write_text("SCALE = 1")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def load():
        for name in "toy", "toy_step", "sizes":
            sys.modules.pop(name, None)
        return importlib.import_module("toy").loop

    return load


def is_cached(loop):
    assert loop(1) == 2
    return bool(loop.stats.cache_hits)


def test_a_second_run_compiles_nothing(load):
    assert [is_cached(load()), is_cached(load())] == [False, True]


def test_a_kernel_runs_where_no_folder_can_hold_a_cache(load, tmp_path, monkeypatch):
    # A file in a folder's place stops root too, which permissions do not.
    (tmp_path / "__pycache__").touch()
    for name in "HOME", "XDG_CACHE_HOME":
        monkeypatch.setenv(name, str(tmp_path / "__pycache__"))
    assert [is_cached(load()), is_cached(load())] == [False, False]


def test_a_kernel_runs_if_its_cache_becomes_unwritable(load, tmp_path):
    loop = load()
    shutil.rmtree(tmp_path / "__pycache__")
    (tmp_path / "__pycache__").touch()
    assert not is_cached(loop)


def test_a_kernel_runs_on_a_full_disk(load, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full)
    assert [is_cached(load()), is_cached(load())] == [False, False]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: bytes(len(data))])
def test_a_corrupt_cache_is_replaced(load, tmp_path, suffix, damage):
    load()(1)
    (file,) = tmp_path.glob(f"__pycache__/*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert [is_cached(load()), is_cached(load())] == [False, True]


def test_an_edit_to_a_step_in_another_file_reaches_the_kernel(load, tmp_path):
    assert load()(1) == 2
    (tmp_path / "toy_step.py").write_text(STEP.format(10))
    assert load()(1) == 11


def test_an_edit_to_an_imported_constant_reaches_the_kernel(load, tmp_path):
    assert load()(1) == 2
    (tmp_path / "sizes.py").write_text("SCALE = 3")
    assert load()(1) == 6


def imports(file):
    """Each module of this project that the file imports from, with the values that it takes."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            assert not any(it.name.startswith("lemmacheck") for it in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("lemmacheck"):
            module = importlib.import_module(node.module)
            yield from ((Path(module.__file__), getattr(module, it.name)) for it in node.names)


def test_the_key_of_each_kernel_covers_all_that_it_imports():
    homes = [file for file in Path(kernels.__file__).parent.glob("*.py") if "@kernel" in file.read_text()]
    assert len(homes) >= 4
    for home in homes:
        covered = kernels.files_of_steps(home)
        for file in home, *covered:
            for source, value in imports(file):
                is_constant = isinstance(value, int) and file == home
                is_no_code = value in (kernels.kernel, kernels.inlined) or typing.get_origin(value)
                assert source in covered or is_constant or is_no_code, (file.name, value)
