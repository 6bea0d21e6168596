"""The options of `check`, from wherever they come."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from lemmacheck.engine.results import Profile
from lemmacheck.errors import InputError
from lemmacheck.running.options.selection import parse_shard
from lemmacheck.running.plan import Plan

_NUMBER = r"(\d{1,7}(?:\.\d+)?) *"
_DURATION = re.compile(rf"(?:{_NUMBER}h)? *(?:{_NUMBER}m(?:in)?)? *(?:{_NUMBER}s?)?")


@dataclass(frozen=True)
class Settings:
    """A field for each option, which is also its key in pyproject.toml. docs/commands.md describes them."""

    patterns: list[str] = field(default_factory=list)
    profile: Profile = "ci"
    seed: int = 0
    jobs: int | None = None
    json: bool = False
    verbose: bool = False
    impl: list[str] = field(default_factory=list)
    program: list[str] = field(default_factory=list)
    python: str | None = None
    instance: list[str] = field(default_factory=list)
    claims: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    report: list[str] = field(default_factory=list)
    baseline: str | None = None
    timeout: float | None = None
    shard: str | None = None
    cluster: str | None = None
    regressions: str | None = None
    remember: bool = True
    changed: bool = False
    duration: str | None = None  # --for
    prove: bool = False
    # These three are not options.
    project: str | None = None  # the folder whose pyproject.toml has a [tool.lemmacheck]
    roles_asked_for: tuple[str, ...] = ()  # filled for this very run, so no pattern may leave them out
    has_patterns_asked_for: bool = False  # given for this very run, so the other claims are not gone

    def __post_init__(self) -> None:
        if self.profile not in get_args(Profile):
            raise InputError(f"profile is quick, ci or deep, not {self.profile}")
        if type(self.seed) is not int or self.seed < 0 or (self.jobs is not None and self.jobs < 1):
            raise InputError("seed is a whole number of at least 0, and jobs at least 1")
        if self.timeout is not None and not 0 < self.timeout < math.inf:
            raise InputError(f"timeout is a positive number of seconds, not {self.timeout}")
        names = (self.baseline, self.cluster, self.regressions, self.python)
        if "" in (*names, *self.claims, *self.tests, *self.instance):
            raise InputError("an option is given an empty name, as an unset variable would give it")
        if self.seconds_to_search and self.cluster:
            raise InputError("--for searches on this machine, so it does not go with --cluster")
        if self.shard is not None:
            parse_shard(self.shard)
        if twice := by_role(self.impl).keys() & by_role(self.program).keys():
            raise InputError(f"the role {min(twice)} has two implementations; check one in each run")
        for name in self.report:
            if Path(name).resolve() in [Path(instance).resolve() for instance in self.instance]:
                raise InputError("is an instance, and a report would replace it", name)

    @property
    def seconds_to_search(self) -> float:
        return 0 if self.duration is None else _parse_duration(self.duration)

    def overridden(self, **options: Any) -> "Settings":
        """An option given on the command line replaces the stored one."""
        given = {name: value for name, value in options.items() if value not in (None, [])}
        asked_for = (*by_role(given.get("impl", [])), *by_role(given.get("program", [])))
        # A role that the command line fills loses its stored code, whichever option that came from.
        others: dict[str, Any] = {
            "impl": [pair for pair in self.impl if _split_pair(pair)[0] not in asked_for],
            "program": [pair for pair in self.program if _split_pair(pair)[0] not in asked_for],
        }
        if self.impl and not others["impl"] and "impl" not in given:  # programs have replaced them all
            others["python"] = None
        if "patterns" in given:
            others["has_patterns_asked_for"] = True
        return replace(self, **(others | given), roles_asked_for=asked_for or self.roles_asked_for)

    def plan(self) -> Plan:
        if self.python and not self.impl:
            raise InputError("--python runs the targets of --impl, and there are none")
        patterns = [] if self.tests else self.patterns
        selects_libraries = patterns or self.impl or self.program or self.instance or self.baseline
        return Plan(
            seed=self.seed,
            profile=self.profile,
            implementations=by_role(self.impl),
            claim_files=list(dict.fromkeys(self.claims)),
            tests=list(dict.fromkeys(self.tests)),
            instances=list(dict.fromkeys(self.instance)),
            timeout=self.timeout,
            proves=self.prove,
            import_from=[self.project or "."],
            python=self.python,
            programs=by_role(self.program),
            libraries=bool(selects_libraries or not (self.claims or self.tests)),
            digests_installed_code=bool(self.shard or self.cluster),
            # Other machines have other files, and a run for a time is to find what the last one did not.
            records_dependencies=self.changed and not self.cluster and not self.duration,
        )


def by_role(pairs: list[str]) -> dict[str, str]:
    """From texts of the form ROLE=TARGET."""
    filled: dict[str, str] = {}
    for role, target in map(_split_pair, pairs):
        if filled.setdefault(role, target) != target:
            raise InputError(f"the role {role} has two implementations; check one in each run")
    return filled


def _split_pair(pair: str) -> tuple[str, str]:
    role, _, target = (part.strip() for part in pair.partition("="))
    if not role or not target:
        raise InputError(
            f"a role is filled as ROLE=module:name, ROLE=file.py:name or ROLE=COMMAND, not {pair}"
        )
    return role, target


def _parse_duration(text: str) -> float:
    if parts := _DURATION.fullmatch(text.strip().lower()):
        hours, minutes, seconds = map(float, parts.groups("0"))
        if total := 3600 * hours + 60 * minutes + seconds:
            return total
    raise InputError(f"--for takes a time such as 90s, 10m or 1h30m, not {text!r}")
