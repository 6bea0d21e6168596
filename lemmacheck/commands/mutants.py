"""This command runs known-wrong implementations. Mutation testing is `strength`."""

from pathlib import Path

import typer

from lemmacheck.commands import Patterns, ProfileName
from lemmacheck.terminal import AsJson, ClaimFiles, Jobs, Seed, Timeout, print_json, print_table, progress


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
    from lemmacheck.running.known_wrong import check_known_wrong
    from lemmacheck.running.options.project_file import read_project_settings
    from lemmacheck.running.options.settings import Settings

    stored = read_project_settings(Path.cwd())
    settings = Settings(claims=stored.claims, project=stored.project).overridden(
        patterns=patterns, profile=profile, claims=claims, timeout=timeout, seed=seed, jobs=jobs
    )
    with progress("checking") as show:
        rows = check_known_wrong(settings, show)
    profile, total, caught = settings.profile, len(rows), sum(row["caught"] for row in rows)
    if as_json:
        print_json({"seed": seed, "profile": profile, "total": total, "caught": caught, "mutants": rows})
    else:
        lines = [
            (it["claim"], it["kind"] if it["caught"] else "MISSED", it["role"], it["mistake"]) for it in rows
        ]
        print_table([("claim", "caught by", "role", "mistake"), *lines])
        print(f"\n{caught} of {total} known-wrong implementations caught. Profile {profile}, seed {seed}.")
    raise typer.Exit(int(caught < total))
