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
    cores,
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
    from lemmacheck.strength.findings import as_html, as_text
    from lemmacheck.strength.mutants.scope import files_named
    from lemmacheck.strength.request import StrengthRequest, measure_in_fresh_process

    if at_least is not None and not 0 <= at_least <= 1:
        raise InputError(f"--at-least is a share from 0 to 1, such as 0.9, not {at_least:g}")
    if since == "" or "" in (code or []):
        raise InputError("an option is given an empty name, as an unset variable would give it")
    formats = {".json": lambda measurement: json.dumps(measurement, indent=1), ".html": as_html}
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
    request = StrengthRequest(
        settings.plan(),
        settings.patterns,
        settings.roles_asked_for,
        files_named(code or []),
        since,
        sample,
        thorough,
        cores(settings.jobs),
    )
    with progress("judging") as show:
        measurement = measure_in_fresh_process(request, lambda step: show(*step))
    for path in paths:
        write_atomically(path, formats[path.suffix.lower()](measurement).encode())
    if as_json:
        print_json(dict(measurement))
    else:
        print(printable(as_text(measurement, verbose=verbose)))
    score = measurement["score"]
    raise typer.Exit(int(at_least is not None and score is not None and score < at_least))
