"""Which code a run has loaded, so that a merge, a cluster and a replay can tell whether it is the same."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lemmacheck.engine.tracebacks import is_installed, is_ours
from lemmacheck.files import digest_of

PACKAGE = "the package "  # in `by_name`, this begins the name of an installed package
_MOST_FOLDERS = 2000
_NO_SOURCES = ("__pycache__", "build", "node_modules")
# Machines may differ in these, and a verdict must not.
OUR_LIBRARIES = ("hypothesis", "llvmlite", "numba", "numpy", "scipy", "z3")


class CodeDigests:
    """Each is taken when its file is first seen loaded, and so before any later edit."""

    def __init__(self, *, installed_too: bool) -> None:
        self._installed_too = installed_too
        self.by_name: dict[str, str] = {}
        self._seen = set(sys.modules) - {"lemmacheck"}

    def add_files(self, names: Iterable[str]) -> None:
        for name in names:
            if os.path.isfile(name):  # noqa: PTH113 - unlike Path's, it takes a word of any length
                self.by_name.setdefault(os.path.relpath(name), digest_of([Path(name)]))

    def add_new_modules(self) -> None:
        for name in sys.modules.keys() - self._seen:
            self._seen.add(name)
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            if not isinstance(file, str) or name.partition(".")[0] in sys.stdlib_module_names:
                continue
            if not is_ours(file) and not is_installed(file):
                self.add_files([file])
            elif self._installed_too and "." not in name and name not in OUR_LIBRARIES and name[0] != "_":
                self.by_name[f"{PACKAGE}{name}"] = digest_of(_sources(Path(file)))


def _sources(top_file: Path) -> list[Path]:
    """Of a whole package, since two runs import different parts of it."""
    if top_file.stem != "__init__":
        return [top_file] if top_file.is_file() else []
    walked = os.walk(top_file.parent, followlinks=True)
    return sorted(Path(place, name) for place, _, names in walked for name in names if name.endswith(".py"))


def project_digests(project: Path) -> dict[str, str]:
    """Of its Python files, loaded or not: one shard may need a file that is edited before the next runs."""
    digests = {}
    for file in project_files(project):
        if file.suffix == ".py":
            with suppress(OSError):
                digests[os.path.relpath(file)] = digest_of([file])
    return digests


def project_files(project: Path) -> Iterator[Path]:
    """All but those of hidden folders, builds and virtual environments."""
    for place, folders, names in islice(os.walk(project), _MOST_FOLDERS):
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NO_SOURCES)
        yield from (Path(place, name) for name in sorted(names))
