"""What to run, as data that can travel to another process or machine."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from lemmacheck.engine.results import Counterexample, Heading, Profile

DEFAULT_TIMEOUTS: dict[Profile, float] = {"quick": 120, "ci": 300, "deep": 3600}


@dataclass(frozen=True)
class Plan:
    """What all the claims of a run share. File names are relative to `directory`."""

    seed: int = 0
    profile: Profile = "ci"
    implementations: dict[str, str] = field(default_factory=dict)
    claim_files: list[str] = field(default_factory=list)
    instances: list[str] = field(default_factory=list)
    timeout: float | None = None
    directory: str = field(default_factory=lambda: str(Path.cwd()))
    import_from: list[str] = field(default_factory=list)  # more folders whose modules can be targets

    @property
    def seconds_allowed(self) -> float:
        return self.timeout or DEFAULT_TIMEOUTS[self.profile]

    @property
    def code_files(self) -> list[str]:
        homes = (target.rpartition(":")[0] for target in self.implementations.values())
        return [*self.claim_files, *(home for home in homes if home.endswith(".py"))]


@dataclass(frozen=True)
class Task:
    """One claim to check. A `stored` counterexample runs first, and decides the matter if it still fails."""

    plan: Plan
    claim: Heading
    stored: Counterexample | None = None
    replay_only: bool = False
    confirms: bool = False  # a counterexample is tried again in a fresh process, as a replay would be


class Listing(TypedDict):
    claims: list[Heading]  # those that have a check for the plan's roles and instances
    others: list[Heading]
    fingerprint: str  # of the code and files that the plan runs
