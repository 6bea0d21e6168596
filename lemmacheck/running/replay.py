"""Running again what failed in a stored report."""

import os
from dataclasses import replace
from pathlib import Path

from lemmacheck.engine.results import FAILURES, Result
from lemmacheck.errors import InputError
from lemmacheck.reports.report import Report, exit_status
from lemmacheck.running.options.project_file import read_project_settings
from lemmacheck.running.options.selection import require_roles_bound, runs_every_check
from lemmacheck.running.options.settings import Settings, by_role
from lemmacheck.running.plan import ClaimListing, Plan, Task
from lemmacheck.running.verdicts import ANOTHER_TARGET


class ReportReplay:
    """Looks for the code where the run was made and, for a report that has moved, in the current folder."""

    def __init__(self, report: Report, file: Path, given: Settings) -> None:
        self._report, self._file, self._given = report, file, given
        self.failures = [result for result in report["claims"] if result["verdict"] in FAILURES]
        if not self.failures and exit_status(report):
            raise InputError("did not pass, but has no refuted or inconclusive claim to run again", file)
        folders = [os.path.relpath(file.resolve().parent / report.get("directory", ".")), "."]
        self._folders = [folder for folder in folders if Path(folder).is_dir()]
        self._stored = report.get("filled", report["implementations"])
        self.plan = self._plan()

    def _plan(self) -> Plan:
        report, given = self._report, self._given
        projects = [read_project_settings(Path(folder).resolve()).project for folder in self._folders]
        implementations, programs, python = self._code_to_run()
        return Plan(
            seed=report["seed"],
            profile=report["profile"],
            implementations=implementations,
            claim_files=given.claims or list(map(self._found, report["claim_files"])),
            tests=given.tests or list(map(self._found_tests, report.get("tests", []))),
            instances=[name for name in map(self._found, report["instances"]) if Path(name).is_file()],
            timeout=given.timeout or report.get("timeout"),
            import_from=[*filter(None, projects), *self._folders],
            python=python,
            programs=programs,
        )

    def _code_to_run(self) -> tuple[dict[str, str], dict[str, str], str | None]:
        """A program or interpreter comes from the command line or this folder's project, never the report."""
        report, given, here = self._report, self._given, read_project_settings(Path.cwd())
        implementations, programs = by_role(given.impl), by_role(given.program)
        needed = {role for result in self.failures for role in _roles_of(result)}
        python = given.python or (here.python if "python" in report else None)
        for role, target in self._stored.items():
            if role in given.roles_asked_for:
                continue
            if role in report.get("programs", []):
                if command := by_role(here.program).get(role):
                    programs[role] = command
                elif role in needed:
                    raise InputError(
                        f"names a program, and a report never starts one; give --program {role}=COMMAND",
                        self._file,
                    )
            elif "python" in report and not python:
                if role in needed:
                    raise InputError(
                        "names an interpreter, and a report never starts one; give --python PATH", self._file
                    )
            else:
                home, _, name = target.rpartition(":")
                implementations[role] = f"{self._found(home)}:{name}" if home.endswith(".py") else target
        return implementations, programs, python

    def _found(self, name: str) -> str:
        return next((str(path) for folder in self._folders if (path := Path(folder, name)).is_file()), name)

    def _found_tests(self, name: str) -> str:
        there = (folder for folder in self._folders if Path(folder, name.partition("::")[0]).exists())
        return str(Path(next(there, "."), name))

    def tasks(self, listing: ClaimListing) -> list[Task]:
        known = {claim["heading"]["id"]: claim for claim in listing["claims"]}
        if missing := [result["id"] for result in self.failures if result["id"] not in known]:
            raise InputError(f"has a failure of {missing[0]}, which is no known claim", self._file)
        if self.failures:
            # By their public roles too, since the instance that a counterexample came from may be gone.
            claims = [known[result["id"]] for result in self.failures]
            listed = {role for claim in claims for role in claim["heading"]["roles"]}
            require_roles_bound(set(self._given.roles_asked_for) - listed, claims)
        code = dict(self._report.get("code", {}))
        if any(self.plan.filled[role] != self._stored.get(role) for role in self._given.roles_asked_for):
            code[ANOTHER_TARGET] = ""
        return [
            Task(
                replace(self.plan, **result.get("ran_under", {})),
                (claim := known[result["id"]])["heading"],
                is_own=claim["is_own"],
                every_check=runs_every_check(claim),
                confirms=True,
                replays=result | {"code": code},
            )
            for result in self.failures
        ]

    def report(self, results: list[Result]) -> Report:
        for result in results:
            result.pop("code", None)
        return self.plan.report(results) | {"replayed": True}


def _roles_of(result: Result) -> list[str]:
    return [*result.get("roles", []), *result.get("under_test", [])]
