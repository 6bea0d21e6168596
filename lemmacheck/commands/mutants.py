from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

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


def mutants(
    patterns: Annotated[
        list[str] | None, typer.Argument(metavar="[PATTERN]...", help="Globs over claim ids.  [default: all]")
    ] = None,
    profile: Annotated[str, typer.Option(metavar="quick|ci|deep", help="Effort.")] = "ci",
    claims: ClaimFiles = None,
    timeout: Timeout = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Test the gate: show which claim catches which known-wrong code.

    The exit status is 1 if any of it goes uncaught.
    """
    from lemmacheck.catalogue import load_known_wrong, unknown
    from lemmacheck.reports.report import matches
    from lemmacheck.running.options.project_file import read_project_settings
    from lemmacheck.running.options.settings import Settings
    from lemmacheck.running.plan import Task
    from lemmacheck.running.pools.pool import Pool
    from lemmacheck.running.worker.loading import catalogue_for_display

    stored = read_project_settings(Path.cwd())
    own = Settings(claims=claims or stored.claims, seed=seed, timeout=timeout, project=stored.project)
    plan = replace(own.overridden(profile=profile).plan(), libraries=True)
    with Pool(cores(jobs)) as pool, progress("checking") as show:
        catalogue = catalogue_for_display(plan)
        known = catalogue.claims
        wrong = [(it, it.caught_by) for it in load_known_wrong() if it.caught_by]
        if plan.claim_files and not patterns:
            wrong = [pair for pair in wrong if pair[1] in catalogue.own or pair[1] not in known]
            if not wrong:
                raise InputError("these claims have no known-wrong code; register some with @mistake")
        for pattern in patterns or []:
            if not any(matches(claim_id, [pattern]) for _, claim_id in wrong):
                raise InputError(f"no claim with known-wrong code matches {pattern}")
        wrong = sorted((pair for pair in wrong if matches(pair[1], patterns or [])), key=lambda pair: pair[1])
        tasks = []
        for mistake, claim_id in wrong:
            if claim_id not in known:
                raise unknown("claim", claim_id, known)
            tasks.append(
                Task(replace(plan, implementations={mistake.role: mistake.target}), known[claim_id].heading())
            )
        results = pool.results_in_order(
            tasks, lambda done: show(done / len(tasks), f"{done} of {len(tasks)} implementations")
        )
    rows = [
        {
            "claim": claim_id,
            "role": mistake.role,
            "target": mistake.target,
            "mistake": mistake.description,
            "caught": result["verdict"] == "refuted",
            "kind": next((it["kind"] for it in reversed(result["evidence"]) if "counted" not in it), None),
            "counterexample": result["counterexample"],
            "seconds": result["seconds"],
        }
        for (mistake, claim_id), result in zip(wrong, results, strict=True)
    ]
    caught = sum(bool(row["caught"]) for row in rows)
    if as_json:
        print_json({"seed": seed, "profile": profile, "total": len(rows), "caught": caught, "mutants": rows})
    else:
        lines = [
            (row["claim"], row["kind"] if row["caught"] else "MISSED", row["role"], row["mistake"])
            for row in rows
        ]
        print_table([("claim", "caught by", "role", "mistake"), *lines])
        print(
            f"\n{caught} of {len(rows)} known-wrong implementations caught. Profile {profile}, seed {seed}."
        )
    raise typer.Exit(int(caught < len(rows)))
