"""What to run, as data that can travel to another process or machine."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from lemmacheck.engine.results import (
    FALSE_ALARM_BOUND,
    ClaimError,
    Counterexample,
    Evidence,
    Heading,
    Profile,
    Result,
)
from lemmacheck.engine.search.saved_corpus import Turn
from lemmacheck.reports.report import FORMAT, Report, apply_rests_on, this_release

DEFAULT_TIMEOUTS: dict[Profile, float] = {"quick": 120, "ci": 300, "deep": 3600}


def hash_seed_of(seed: int) -> int:
    """The order of a set then differs from seed to seed, and repeats with the seed."""
    return seed % 2**32


@dataclass(frozen=True)
class Plan:
    """What all the claims of a run share. File names are relative to `directory`."""

    seed: int = 0
    profile: Profile = "ci"
    implementations: dict[str, str] = field(default_factory=dict)  # a target for each role
    claim_files: list[str] = field(default_factory=list)  # or modules
    tests: list[str] = field(default_factory=list)  # files, folders or node ids, for pytest
    pytest_options: list[str] = field(default_factory=list)
    instances: list[str] = field(default_factory=list)
    timeout: float | None = None
    directory: str = field(default_factory=lambda: str(Path.cwd()))
    import_from: list[str] = field(default_factory=list)  # more folders whose modules can be targets
    python: str | None = None  # the interpreter of the implementations
    programs: dict[str, str] = field(default_factory=dict)  # a command for each role
    libraries: bool = True  # whether the installed libraries of claims are needed
    digests_installed_code: bool = False  # since other machines or later runs must have the same
    records_dependencies: bool = False  # for --changed
    proves: bool = False  # a proof is tried beside each search
    shows_output: bool = False  # what the code prints goes to the terminal, as under `pytest -s`
    coverage: dict[str, Any] | None = None  # the options of coverage.py, if it is measuring

    @property
    def seconds_allowed(self) -> float:
        return self.timeout or DEFAULT_TIMEOUTS[self.profile]

    @property
    def filled(self) -> dict[str, str]:
        """For each role under test, its target or command."""
        return self.implementations | self.programs

    def report(self, results: list[Result]) -> Report:
        """It names as under test only the code that these results ran."""
        # A claim that was cut short cannot say what it called.
        tested = {role for result in results for role in result.get("under_test", result["roles"])}
        report: Report = {
            "format": FORMAT,
            "release": this_release(),
            "seed": self.seed,
            "profile": self.profile,
            "false_alarm_bound": FALSE_ALARM_BOUND,
            "implementations": {role: target for role, target in self.filled.items() if role in tested},
            "filled": self.filled,
            "claim_files": self.claim_files,
            "instances": self.instances,
            "planned": [result["id"] for result in results],
            "partial": False,
            "claims": apply_rests_on(results),
        }
        if self.tests:
            report["tests"] = self.tests
        if self.programs:
            report["programs"] = list(self.programs)
        if self.python:
            report["python"] = self.python
        if self.timeout:
            report["timeout"] = self.timeout
        return report


@dataclass(frozen=True)
class Task:
    """One claim to check."""

    plan: Plan
    claim: Heading
    is_own: bool = False  # the user's own, and not from an installed library of claims
    every_check: bool = False  # also the checks that list no role under test
    confirms: bool = False  # a counterexample is tried again in a fresh process, as a replay would be
    surveys: bool = False  # a refutation does not end the claim, since the report may become a baseline
    baseline: Result | None = None  # how it failed in the baseline, with `ran_under`
    earlier: list[Evidence] = field(default_factory=list)  # its evidence in the baseline
    replays: Result | None = None  # how it failed in the report to replay, with that run's `code`
    remembered: list[Counterexample] = field(default_factory=list)  # they run first
    unchanged: Result | None = None  # under --changed: an earlier pass, if the remembered cases pass too
    turn: Turn | None = None  # under --for: only its searches run, for that long

    @property
    def seconds_allowed(self) -> float:
        return self.plan.seconds_allowed + (self.turn.seconds if self.turn else 0)


class ListedClaim(TypedDict):
    heading: Heading
    is_own: bool
    applies: bool  # it has checks for these instances, or for none if there are none
    roles_bound: list[str]  # the filled roles that those checks list
    error: ClaimError | None  # why it cannot run, if loading it showed that


class ClaimListing(TypedDict):
    claims: list[ListedClaim]
    code: dict[str, str]  # digests of the code and files that the plan runs
