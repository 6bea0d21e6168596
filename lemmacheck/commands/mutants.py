"""This command runs known-wrong implementations. Mutation testing is `strength`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from lemmacheck.commands import Patterns, ProfileName
from lemmacheck.errors import InputError
from lemmacheck.terminal import (
    AsJson,
    ClaimFiles,
    Jobs,
    Seed,
    Timeout,
    cores,
    print_json,
    print_table,
    progress,
)

if TYPE_CHECKING:
    from lemmacheck.catalogue import Catalogue
    from lemmacheck.engine.results import Heading
    from lemmacheck.engine.roles import RegisteredCode


def mutants(
    patterns: Patterns = None,
    profile: ProfileName = None,
    claims: ClaimFiles = None,
    timeout: Timeout = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Show that the claims refute the known-wrong code that @mistake registers.

    The exit status is 1 if any of it goes uncaught.
    """
    from lemmacheck.running.options.project_file import read_project_settings
    from lemmacheck.running.options.settings import Settings
    from lemmacheck.running.plan import Task
    from lemmacheck.running.pools.pool import Pool
    from lemmacheck.running.worker.loading import catalogue_for_display

    stored = read_project_settings(Path.cwd())
    settings = Settings(claims=claims or stored.claims, seed=seed, timeout=timeout, project=stored.project)
    plan = replace(settings.overridden(profile=profile).plan(), libraries=True)
    known_wrong = _select_known_wrong(catalogue_for_display(plan), patterns or [])
    tasks = [Task(replace(plan, implementations={it.role: it.target}), claim) for claim, it in known_wrong]
    with Pool(cores(jobs)) as pool, progress("checking") as show:
        results = pool.results_in_order(
            tasks, lambda done: show(done / len(tasks), f"{done} of {len(tasks)} implementations")
        )
    rows = [
        {
            "claim": claim["id"],
            "role": wrong.role,
            "target": wrong.target,
            "mistake": wrong.description,
            "caught": result["verdict"] == "refuted",
            "kind": next((it["kind"] for it in reversed(result["evidence"]) if "counted" not in it), None),
            "counterexample": result["counterexample"],
            "seconds": result["seconds"],
        }
        for (claim, wrong), result in zip(known_wrong, results, strict=True)
    ]
    profile, total, caught = plan.profile, len(rows), sum(bool(row["caught"]) for row in rows)
    if as_json:
        print_json({"seed": seed, "profile": profile, "total": total, "caught": caught, "mutants": rows})
    else:
        lines = [
            (it["claim"], it["kind"] if it["caught"] else "MISSED", it["role"], it["mistake"]) for it in rows
        ]
        print_table([("claim", "caught by", "role", "mistake"), *lines])
        print(f"\n{caught} of {total} known-wrong implementations caught. Profile {profile}, seed {seed}.")
    raise typer.Exit(int(caught < total))


def _select_known_wrong(
    catalogue: "Catalogue", patterns: list[str]
) -> list[tuple["Heading", "RegisteredCode"]]:
    """Each with the claim that must refute it. If the user has claims, only a pattern selects others."""
    from lemmacheck.catalogue import load_known_wrong, unknown
    from lemmacheck.reports.report import matches

    left_out = catalogue.claims.keys() - catalogue.own if catalogue.own and not patterns else set()
    selected = []
    for wrong in load_known_wrong():
        if (claim_id := wrong.caught_by) and claim_id not in left_out and matches(claim_id, patterns):
            if claim_id not in catalogue.claims:
                raise unknown("claim", claim_id, catalogue.claims)
            selected.append((catalogue.claims[claim_id].heading(), wrong))
    for pattern in patterns:
        if not any(matches(claim["id"], [pattern]) for claim, _ in selected):
            raise InputError(f"no claim with known-wrong code matches {pattern}")
    if not selected:
        raise InputError("these claims have no known-wrong code; register some with @mistake")
    return sorted(selected, key=lambda pair: pair[0]["id"])
