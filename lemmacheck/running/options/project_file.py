"""The table `[tool.lemmacheck]` of pyproject.toml."""

import difflib
import os
import re
import shlex
import tomllib
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from lemmacheck.errors import InputError
from lemmacheck.files import read_text
from lemmacheck.running.options.settings import Settings, by_role

_NO_KEYS = ("duration", "project", "roles_asked_for", "has_patterns_asked_for")
_TYPES = {field.name: field.type for field in fields(Settings) if field.name not in _NO_KEYS}
# A table with one of these keys, and "lemma" in its name, is meant for us.
_TELLING_OPTIONS = {"baseline", "claims", "impl", "instance", "patterns", "profile", "program"}
_NAMES_PACKAGES = "dependenc|entry-points|plugins|sources"  # tables in which our name is that of a package
_DEEPEST_MISSPELLING = 4


def read_project_settings(start: Path) -> Settings:
    """From the nearest pyproject.toml at or above `start`. Its file names are relative to itself."""
    files = (folder / "pyproject.toml" for folder in (start, *start.parents))
    if not (file := next(filter(Path.is_file, files), None)):
        return Settings()
    text = read_text(file)
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        # The plugin loads in every pytest run, and another tool's broken file is not ours to refuse.
        if "lemma" in text.lower():
            raise InputError(str(error), file) from None
        return Settings()
    try:
        for path in _lookalike_tables(document, ()):
            raise InputError(f"[{'.'.join(path)}] would be ignored; the table is [tool.lemmacheck]")
        tools = document.get("tool")
        if not isinstance(tools, dict) or "lemmacheck" not in tools:
            return Settings()
        if not isinstance(table := tools["lemmacheck"], dict):
            raise InputError("tool.lemmacheck must be a table")
        project = os.path.relpath(file.parent)
        return Settings(project=project, **{key: _value(key, table[key], project) for key in table})
    except InputError as error:
        raise InputError(str(error), file) from None


def _lookalike_tables(table: dict[str, Any], above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Tables with nearly our name. If one were ignored, the wrong code would be checked."""
    for key, value in table.items():
        path, inner = (*above, key), value[0] if isinstance(value, list) and value else value
        if not isinstance(inner, dict) or path == ("tool", "lemmacheck") or re.search(_NAMES_PACKAGES, key):
            continue
        is_nearly_ours = difflib.get_close_matches(
            key.lower(), ["lemmacheck", "tool.lemmacheck"], cutoff=0.85
        )
        if is_nearly_ours or ("lemma" in ".".join(path).lower() and inner.keys() & _TELLING_OPTIONS):
            yield path
        if len(path) < _DEEPEST_MISSPELLING:
            yield from _lookalike_tables(inner, path)


def _value(key: str, value: Any, project: str) -> Any:
    if key not in _TYPES:
        raise InputError(f"[tool.lemmacheck] has no option {key}; its options are {', '.join(_TYPES)}")
    if key in ("impl", "program") and isinstance(value, dict):
        value = [f"{role}={target}" if isinstance(target, str) else target for role, target in value.items()]
    annotation = _TYPES[key]
    is_list = annotation == list[str]
    kind = next((it for it in (bool, int, float) if it in (annotation, *get_args(annotation))), str)
    items = value if is_list and isinstance(value, list) else [value]
    for item in items:
        if type(item) is not kind and (type(item), kind) != (int, float):
            raise InputError(f"[tool.lemmacheck] {key} takes {kind.__name__}, not {item!r}")
    items = [_from_here(key, item, project) for item in items]
    return items if is_list else items[0]


def _from_here(key: str, item: Any, project: str) -> Any:
    """The item with its file names relative to the current folder."""
    if _is_path(key, item, project):
        return str(Path(project, item))
    if key == "impl":
        ((role, target),) = by_role([item]).items()
        return f"{role}={Path(project, target) if '.py:' in target else target}"
    if key == "program" and project != ".":
        ((role, command),) = by_role([item]).items()
        return f"{role}={shlex.join(_word_from_here(word, project) for word in _words(command))}"
    return item


def _is_path(key: str, item: Any, project: str) -> bool:
    if key == "python":  # or else a command on PATH
        return "/" in item and project != "."
    if key == "claims":  # or else a module
        return bool(item.endswith(".py") or "/" in item or Path(project, item).is_file())
    return key in ("instance", "tests", "report", "baseline", "regressions")


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError as error:
        raise InputError(f"the command {command} cannot be split: {error}") from None


def _word_from_here(word: str, project: str) -> str:
    return str(Path(project, word)) if Path(project, word).is_file() else word
