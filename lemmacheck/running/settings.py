"""The options of `check`, from `[tool.lemmacheck]` and from the command line."""

import math
import os
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, get_args

from lemmacheck.engine.results import Profile
from lemmacheck.errors import InputError
from lemmacheck.files import read_text
from lemmacheck.running.plan import Plan
from lemmacheck.running.selection import parse_shard

_TYPES: dict[str, tuple[type, ...]] = {
    "seed": (int,),
    "jobs": (int,),
    "timeout": (int, float),
    "json": (bool,),
}
_LISTS = ("patterns", "impl", "instance", "claims", "report")
_FILES = ("instance", "claims", "report", "baseline")


@dataclass(frozen=True)
class Settings:
    patterns: list[str] = field(default_factory=list)
    profile: Profile = "ci"
    seed: int = 0
    jobs: int | None = None
    json: bool = False
    impl: list[str] = field(default_factory=list)
    instance: list[str] = field(default_factory=list)
    claims: list[str] = field(default_factory=list)
    report: list[str] = field(default_factory=list)
    baseline: str | None = None
    timeout: float | None = None
    shard: str | None = None
    cluster: str | None = None
    project: str | None = None  # the folder whose pyproject.toml has a [tool.lemmacheck]

    def __post_init__(self) -> None:
        if self.profile not in get_args(Profile):
            raise InputError(f"profile is quick, ci or deep, not {self.profile}")
        if self.seed < 0 or (self.jobs is not None and self.jobs < 1):
            raise InputError("seed is at least 0, and jobs at least 1")
        if self.timeout is not None and not 0 < self.timeout < math.inf:
            raise InputError(f"timeout is a positive number of seconds, not {self.timeout}")
        if self.shard is not None:
            parse_shard(self.shard)
        parse_implementations(self.impl)
        for name in self.report:
            if Path(name).resolve() in [Path(instance).resolve() for instance in self.instance]:
                raise InputError("is an instance, and a report would replace it", name)

    def overridden(self, **options: Any) -> "Settings":
        """An option given on the command line replaces the stored one."""
        return replace(self, **{name: value for name, value in options.items() if value not in (None, [])})

    def plan(self) -> Plan:
        implementations, project = parse_implementations(self.impl), [self.project or "."]
        claims, instances = list(dict.fromkeys(self.claims)), list(dict.fromkeys(self.instance))
        return Plan(
            self.seed, self.profile, implementations, claims, instances, self.timeout, import_from=project
        )


def parse_implementations(pairs: list[str]) -> dict[str, str]:
    implementations: dict[str, str] = {}
    for pair in pairs:
        role, _, target = (part.strip() for part in pair.partition("="))
        if not role or not target:
            raise InputError(f"an implementation is ROLE=module:name or ROLE=file.py:name, not {pair}")
        if implementations.setdefault(role, target) != target:
            raise InputError(f"the role {role} has two implementations; check one in each run")
    return implementations


def stored_settings(start: Path) -> Settings:
    """From the nearest pyproject.toml at or above `start`. Its file names are relative to itself."""
    files = (folder / "pyproject.toml" for folder in (start, *start.parents))
    if not (file := next(filter(Path.is_file, files), None)):
        return Settings()
    # The plugin loads in every pytest run, and another tool's broken file is not ours to refuse.
    if "lemmacheck" not in (text := read_text(file)):
        return Settings()
    try:
        tools = tomllib.loads(text).get("tool")
        if not isinstance(tools, dict) or "lemmacheck" not in tools:
            return Settings()
        if not isinstance(table := tools["lemmacheck"], dict):
            raise InputError("tool.lemmacheck must be a table")
        project = os.path.relpath(file.parent)
        return Settings(project=project, **{key: _value(key, table[key], project) for key in table})
    except (tomllib.TOMLDecodeError, InputError, RecursionError) as error:
        raise InputError(str(error), file) from None


def _value(key: str, value: Any, project: str) -> Any:
    options = [option.name for option in fields(Settings) if option.name != "project"]
    if key not in options:
        raise InputError(f"[tool.lemmacheck] has no option {key}; its options are {', '.join(options)}")
    if key == "impl" and isinstance(value, dict):
        value = [f"{role}={target}" for role, target in value.items()]
    items = value if key in _LISTS and isinstance(value, list) else [value]
    if any(type(item) not in _TYPES.get(key, (str,)) for item in items):
        raise InputError(
            f"[tool.lemmacheck] {key} takes {_TYPES.get(key, (str,))[-1].__name__}, not {value!r}"
        )
    if key in _FILES:
        items = [str(Path(project, item)) for item in items]
    if key == "impl":
        pairs = parse_implementations(items).items()
        items = [f"{role}={Path(project, target) if '.py:' in target else target}" for role, target in pairs]
    return items if key in _LISTS else items[0]
