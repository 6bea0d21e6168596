from pathlib import Path
from typing import Annotated

import typer

from lemmacheck.terminal import AsJson, Reports, Verbose


def merge(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="The JSON reports of the shards.")],
    report: Reports = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Compare with this JSON report.")
    ] = None,
    verbose: Verbose = False,
    as_json: AsJson = False,
) -> None:
    """Join the reports of shards into the report of the whole run."""
    from lemmacheck.reports.baseline import compare_with_baseline, read_baseline
    from lemmacheck.reports.merging import merge_shards
    from lemmacheck.reports.output import publish, report_paths
    from lemmacheck.reports.reading import read_report
    from lemmacheck.reports.report import exit_status

    paths = report_paths(report or [])
    whole = merge_shards({file: read_report(file) for file in files})
    if baseline:
        whole = compare_with_baseline(whole, read_baseline(baseline))
    publish(whole, paths, baseline, as_json=as_json, verbose=verbose)
    raise typer.Exit(exit_status(whole))
