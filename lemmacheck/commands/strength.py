import json
from pathlib import Path
from typing import Annotated

import typer

from lemmacheck.commands import Instances, Patterns, ProfileName, RunSeed
from lemmacheck.errors import InputError
from lemmacheck.terminal import (
    AsJson,
    ClaimFiles,
    Implementations,
    Jobs,
    Tests,
    Timeout,
    print_json,
    printable,
    progress,
)


def strength(
    patterns: Patterns = None,
    code: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="The file or folder to mutate.  [default: what the claims run]"),
    ] = None,
    claims: ClaimFiles = None,
    tests: Tests = None,
    impl: Implementations = None,
    instance: Instances = None,
    at_least: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Fail if the score is under this, such as 0.9.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="REVISION", help="Mutate only the lines changed since then.")
    ] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Judge only N mutants, chosen by the seed.")
    ] = None,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Give each survivor all the effort of `check`.")
    ] = False,
    profile: ProfileName = None,
    report: Annotated[list[str] | None, typer.Option(metavar="FILE", help="Write .json or .html.")] = None,
    timeout: Timeout = None,
    seed: RunSeed = None,
    jobs: Jobs = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every survivor.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make small changes to your code, in memory, and show those that no claim notices.

    Exit status: 0, or 1 under --at-least, or 2 for bad input or a claim that fails on the code as it is.
    """
    from lemmacheck.files import require_writable, write_atomically
    from lemmacheck.running.options.project_file import read_project_settings
    from lemmacheck.running.plan import hash_seed_of
    from lemmacheck.running.pools.fork_server import call_in_fresh_process
    from lemmacheck.strength.findings import as_html, as_text
    from lemmacheck.strength.measuring import MutationRun
    from lemmacheck.strength.mutants.scope import files_named

    if at_least is not None and not 0 <= at_least <= 1:
        raise InputError(f"--at-least is a share from 0 to 1, such as 0.9, not {at_least:g}")
    if since == "" or "" in (code or []):
        raise InputError("an option is given an empty name, as an unset variable would give it")
    formats = {".json": lambda found: json.dumps(found, indent=1), ".html": as_html}
    paths = list(map(Path, report or []))
    for path in paths:
        if path.suffix.lower() not in formats:
            raise InputError("a report of strength ends in .json or .html", path)
        require_writable(path)
    settings = read_project_settings(Path.cwd()).overridden(
        patterns=patterns,
        claims=claims,
        tests=tests,
        impl=impl,
        instance=instance,
        profile=profile,
        timeout=timeout,
        seed=seed,
        jobs=jobs,
    )
    if settings.python or settings.program:
        raise InputError("code in another interpreter or language cannot be mutated")
    mutation_run = MutationRun(settings, files_named(code or []), since, sample, thorough)
    with progress("judging") as show:
        # With the hash seed and the environment of a worker, it draws the same cases as `check`.
        hash_seed = hash_seed_of(settings.seed)
        found = call_in_fresh_process(hash_seed, mutation_run.measure, on_message=lambda step: show(*step))
    for path in paths:
        write_atomically(path, formats[path.suffix.lower()](found).encode())
    if as_json:
        print_json(dict(found))
    else:
        print(printable(as_text(found, verbose=verbose)))
    score = found["score"]
    raise typer.Exit(int(at_least is not None and score is not None and score < at_least))
