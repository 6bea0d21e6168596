import time
from pathlib import Path
from typing import Annotated

import typer

from lemmacheck.commands import Instances, Patterns, ProfileName, RunSeed
from lemmacheck.errors import StartError
from lemmacheck.terminal import (
    AsJson,
    ClaimFiles,
    Implementations,
    Jobs,
    Programs,
    Python,
    Reports,
    Tests,
    Timeout,
    Verbose,
    cores,
    progress,
)


def check(
    patterns: Patterns = None,
    profile: ProfileName = None,
    instance: Instances = None,
    impl: Implementations = None,
    python: Python = None,
    program: Programs = None,
    claims: ClaimFiles = None,
    tests: Tests = None,
    report: Reports = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="FILE", help="Fail only on what is worse than in this JSON report.")
    ] = None,
    regressions: Annotated[
        str | None, typer.Option(metavar="DIR", help="Keep counterexamples in this folder, to commit.")
    ] = None,
    remember: Annotated[
        bool | None, typer.Option(help="Keep counterexamples, and run them first.  [default: remember]")
    ] = None,
    changed: Annotated[
        bool | None, typer.Option(help="Skip claims that held, if nothing that they depend on has changed.")
    ] = None,
    prove: Annotated[
        bool | None, typer.Option(help="Also try to prove each search, for all that its strategies can draw.")
    ] = None,
    duration: Annotated[
        str | None, typer.Option("--for", metavar="DURATION", help="Search for this long, such as 10m or 8h.")
    ] = None,
    timeout: Timeout = None,
    shard: Annotated[str | None, typer.Option(metavar="I/K", help="Run part I of K, counted from 1.")] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    seed: RunSeed = None,
    jobs: Jobs = None,
    verbose: Verbose = False,
    as_json: AsJson = False,
) -> None:
    """Check claims, and show a line for each, and the counterexample of each that is refuted.

    Exit status: 0 passed, 1 refuted, 2 bad input, 3 inconclusive, 4 a fault in lemmacheck.
    [tool.lemmacheck] in pyproject.toml takes the same options.
    """
    options = dict(locals())  # each parameter is the setting of the same name

    from lemmacheck.reports.output import publish, report_paths
    from lemmacheck.reports.report import exit_status
    from lemmacheck.running.options.project_file import read_project_settings
    from lemmacheck.running.pools.pool import Pool
    from lemmacheck.running.session import Session

    options["json"] = options.pop("as_json") or None
    options["verbose"] = verbose or None
    settings = read_project_settings(Path.cwd()).overridden(**options)
    paths = report_paths(settings.report)
    session, deadline = None, time.monotonic() + settings.seconds_to_search
    try:
        with Pool(1 if settings.cluster else cores(settings.jobs)) as pool, progress("checking") as show:
            session = Session(settings, pool)
            for done, _ in enumerate(session.results(session.tasks), 1):
                show(done / len(session.tasks), f"{done} of {len(session.tasks)} claims")
            if settings.seconds_to_search:
                session.search_longer(deadline - time.monotonic(), show)
    except StartError:
        if session and not session.finished:  # as with other bad input, there is then no report
            session = None
        raise
    finally:
        # Whatever cut the run short, the verdicts reached are kept.
        if session:
            publish(
                session.report(), paths, settings.baseline, as_json=settings.json, verbose=settings.verbose
            )
    raise typer.Exit(exit_status(session.report()))
