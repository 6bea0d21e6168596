"""Which mutants a run makes: of which files, of which statements in them, and of which lines."""

import ast
import os
import random
import re
import subprocess
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from lemmacheck.errors import InputError
from lemmacheck.strength.mutants.generation import Mutant, mutants_of, tree_of

_TEST_LIBRARIES = ("hypothesis", "pytest", "unittest")
_NAMES_OF_CLAIMS = ("Claim", "mistake", "alternative")
_TEST_FILES = re.compile(r"(.*/)?(tests?/.*|conftest\.py|test_[^/]*|[^/]*_test\.py)")
_NO_SOURCES = ("__pycache__", "build", "node_modules")


def files_named(paths: Iterable[str]) -> list[str]:
    """The Python files that `--code` names. A folder's tests are left out."""
    files: list[str] = []
    for name in paths:
        path = Path(name)
        if path.is_dir():
            inside = [file for file in _sources_in(path) if not _is_a_test_file(file, path)]
            if not inside:
                raise InputError("has no Python file to mutate", name)
            files += inside
        elif not path.is_file():
            raise InputError("there is no such file or folder of code", name)
        elif path.suffix != ".py":
            raise InputError("only Python files can be mutated", name)
        else:
            files.append(name)
    return list(dict.fromkeys(map(os.path.realpath, files)))


def files_under_test(files_run: Iterable[str]) -> list[str]:
    """Of the user's files that the claims ran, those that hold no test or claim, if there are any."""
    files = sorted(file for file in files_run if Path(file).is_file() and not _is_a_test_file(file, Path()))
    return [file for file in files if not _lines_of_claims(file)] or files


def mutants_in(files: Iterable[str], since: str | None) -> list[Mutant]:
    mutants = []
    for file in files:
        claims, changed = _lines_of_claims(file), _lines_changed(file, since) if since else None
        mutants += [
            mutant
            for mutant in mutants_of(file)
            if mutant.line not in claims
            and (changed is None or not changed.isdisjoint(range(mutant.line, mutant.end[0] + 1)))
        ]
    return mutants


def sample(mutants: list[Mutant], size: int | None, seed: int) -> list[Mutant]:
    places = random.Random(seed).sample(range(len(mutants)), min(size or len(mutants), len(mutants)))
    return [mutants[place] for place in sorted(places)]


def _sources_in(folder: Path) -> Iterator[str]:
    for place, folders, names in os.walk(folder):
        is_environment = "pyvenv.cfg" in names
        folders[:] = sorted(it for it in folders if not (is_environment or it[0] == "." or it in _NO_SOURCES))
        yield from (f"{place}/{name}" for name in sorted(names) if name.endswith(".py"))


def _is_a_test_file(file: str, root: Path) -> bool:
    return bool(_TEST_FILES.fullmatch(os.path.relpath(file, root)))


def _lines_of_claims(file: str) -> set[int]:
    """The statements that use Hypothesis, pytest or a `Claim`, or use what such a statement defines."""
    names: set[str] = set()
    lines: set[int] = set()
    for statement in tree_of(file).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in statement.names:
                package = (getattr(statement, "module", None) or alias.name).partition(".")[0]
                if package in _TEST_LIBRARIES or (package == "lemmacheck" and alias.name in _NAMES_OF_CLAIMS):
                    names.add(alias.asname or alias.name.partition(".")[0])
        elif _uses(statement, names):
            first = min(it.lineno for it in (statement, *getattr(statement, "decorator_list", ())))
            lines.update(range(first, (statement.end_lineno or first) + 1))
            targets = getattr(statement, "targets", [statement])
            names.update(getattr(it, "id", None) or getattr(it, "name", "") for it in targets)
    return lines


def _uses(statement: ast.stmt, names: Collection[str]) -> bool:
    return any(
        getattr(node, "id", None) in names or getattr(node, "attr", None) == "Claim"
        for node in ast.walk(statement)
    )


def _lines_changed(file: str, revision: str) -> set[int] | None:
    """Since the revision, committed or not. None for a file that git does not track, which is all new."""

    def git(*arguments: str) -> str:
        try:
            done = subprocess.run(["git", *arguments], cwd=Path(file).parent, capture_output=True)
        except OSError as error:
            raise InputError(f"--since needs git: {error.strerror}") from None
        if done.returncode:
            raise InputError(f"--since {revision}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="replace")

    only_it = "--", f":(literal){Path(file).name}"
    only_the_hunks = "--unified=0", "--inter-hunk-context=0"
    as_plain_text = "--no-color", "--no-ext-diff", "--no-textconv", "--text"
    difference = git("diff", *only_the_hunks, *as_plain_text, "--end-of-options", revision, *only_it)
    if not git("ls-files", *only_it):
        return None
    hunks = re.findall(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", difference, re.MULTILINE)
    return {line for first, count in hunks for line in range(int(first), int(first) + int(count or 1))}
