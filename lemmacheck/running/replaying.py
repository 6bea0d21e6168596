"""Finding the code that a stored report names."""

import os
from dataclasses import replace
from pathlib import Path

from lemmacheck.reports.report import Report
from lemmacheck.running.plan import Plan
from lemmacheck.running.settings import Settings, stored_settings


def replay_plan(report: Report, file: Path, given: Settings) -> Plan:
    """Looks where the run was made and, for a report that has been moved since, in the current folder."""
    folders = [os.path.relpath(file.resolve().parent / report.get("directory", ".")), "."]
    folders = [folder for folder in folders if Path(folder).is_dir()]

    def found(name: str) -> str:
        return next((str(path) for folder in folders if (path := Path(folder, name)).exists()), name)

    def target_found(target: str) -> str:
        home, _, name = target.rpartition(":")
        return f"{found(home)}:{name}" if home.endswith(".py") else target

    plan = given.plan()
    stored = {role: target_found(target) for role, target in report["implementations"].items()}
    projects = [stored_settings(Path(folder).resolve()).project for folder in folders]
    return replace(
        plan,
        seed=report["seed"],
        profile=report["profile"],
        implementations=stored | plan.implementations,
        claim_files=plan.claim_files or list(map(found, report["claim_files"])),
        import_from=[*filter(None, projects), *folders],
    )
