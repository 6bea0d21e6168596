from pathlib import Path
from typing import Annotated

import typer

from lemmacheck.terminal import (
    AsJson,
    ClaimFiles,
    Implementations,
    Jobs,
    Programs,
    Python,
    Tests,
    Timeout,
    Verbose,
    cores,
)


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A JSON report.")],
    impl: Implementations = None,
    python: Python = None,
    program: Programs = None,
    claims: ClaimFiles = None,
    tests: Tests = None,
    pdb: Annotated[bool, typer.Option("--pdb", help="Run in this process, and stop in your code.")] = False,
    timeout: Timeout = None,
    jobs: Jobs = None,
    verbose: Verbose = False,
    as_json: AsJson = False,
) -> None:
    """Run again what failed in a report.

    It runs on the code that the report names, unless --impl or --program names other code.
    """
    from lemmacheck.reports.output import show
    from lemmacheck.reports.reading import read_report
    from lemmacheck.reports.report import exit_status
    from lemmacheck.running.options.settings import Settings
    from lemmacheck.running.pools.pool import Pool
    from lemmacheck.running.replay import ReportReplay

    given = Settings().overridden(
        impl=impl, python=python, program=program, claims=claims, tests=tests, timeout=timeout
    )
    again = ReportReplay(read_report(file), file, given)
    if pdb:
        from lemmacheck.running.debugging import debug, restart_with_hash_seed

        restart_with_hash_seed(again.failures)
    with Pool(min(cores(jobs), len(again.failures))) as pool:
        tasks = again.tasks(pool.listing(again.plan))
        results = list(map(debug, tasks, again.failures)) if pdb else pool.results_in_order(tasks)
    report = again.report(results)
    show(report, file, as_json=as_json, verbose=verbose)
    raise typer.Exit(exit_status(report))
