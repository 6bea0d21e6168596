from pathlib import Path
from typing import Annotated

import typer

from lemmacheck.errors import InputError
from lemmacheck.terminal import AsJson, ClaimFiles, Implementations, Jobs, Timeout, cores


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A JSON report.")],
    impl: Implementations = None,
    claims: ClaimFiles = None,
    timeout: Timeout = None,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Run the counterexamples of a report again.

    They run on the code that the report names, unless --impl names other code.
    """
    from lemmacheck.reports.publishing import show
    from lemmacheck.reports.reading import read_report
    from lemmacheck.reports.report import exit_status, new_report
    from lemmacheck.running.plan import Task
    from lemmacheck.running.pool import Pool
    from lemmacheck.running.replaying import replay_plan
    from lemmacheck.running.settings import Settings

    stored = read_report(file)
    found = {
        result["id"]: result["counterexample"] for result in stored["claims"] if result["counterexample"]
    }
    plan = replay_plan(stored, file, Settings(impl=impl or [], claims=claims or [], timeout=timeout))
    with Pool(min(cores(jobs), len(found))) as pool:
        listing = pool.listing(plan)
        headings = {claim["id"]: claim for claim in (*listing["claims"], *listing["others"])}
        if missing := [name for name in found if name not in headings]:
            raise InputError(f"has a counterexample to {missing[0]}, which is no known claim", file)
        tasks = [
            Task(plan, headings[name], case, replay_only=True, confirms=True) for name, case in found.items()
        ]
        results = {result["id"]: result for _, result in pool.results(tasks)}
    report = new_report(plan, [results[name] for name in found])
    report["replayed"] = True
    show(report, file, as_json=as_json)
    raise typer.Exit(exit_status(report))
