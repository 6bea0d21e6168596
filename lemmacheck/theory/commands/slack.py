"""`lemmacheck slack`: measures KM's error against m, beside the m that the theorem asks for."""

from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lemmacheck.terminal import AsJson, Jobs, Seed, cores, print_json, print_table, progress
from lemmacheck.theory.commands.spectrum import Output

if TYPE_CHECKING:
    from lemmacheck.theory.slack import Slack


def slack(
    file: Annotated[Path, typer.Argument(help="A tree (.json), a truth table (.truth) or a PLA (.pla).")],
    output: Output = 0,
    epsilon: Annotated[float, typer.Option(metavar="E", help="The error promised.")] = 0.25,
    delta: Annotated[float, typer.Option(metavar="D", help="The chance of breaking the promise.")] = 0.01,
    norm: Annotated[
        float | None,
        typer.Option(metavar="L", help="A bound on the spectral norm.  [default: the leaves, or the norm]"),
    ] = None,
    runs: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Runs at each m.")] = 5,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw it: .png, .svg or .pdf.")] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="SECONDS", help="Leave out the m past this.")] = 60,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Measure the error of Kushilevitz–Mansour against m, up to the theorem's m."""
    import numpy as np

    from lemmacheck.theory.learning import default_norm
    from lemmacheck.theory.readers.functions import read_function
    from lemmacheck.theory.slack import Slack

    if plot:
        from lemmacheck.theory.plots.saving import require_plot_path, save
        from lemmacheck.theory.plots.slack import slack_figure

        require_plot_path(plot)
    f = read_function(file, output)
    if norm is None:
        norm = default_norm(f, file)
    measured = Slack(f.inputs, norm, epsilon, delta, runs)
    with progress("Learning") as show:
        measured.measure(f, np.random.default_rng(seed), cores(jobs), limit, show)
    if plot:
        save(slack_figure(file.name, measured), plot)
    if as_json:
        points = [point._asdict() for point in measured.points]
        print_json(
            vars(measured) | {"points": points, "theorem": measured.theorem, "enough": measured.enough}
        )
    else:
        _print(measured)


def _print(slack: "Slack") -> None:
    print(f"n = {slack.inputs}, L = {slack.norm:.4g}, ε = {slack.epsilon:g}: {slack.runs} runs at each m\n")
    rows = dict.fromkeys(slack.over_budget, ("too many buckets", "", "")) | {
        point.samples: (f"{point.mean_error:.4f}", f"{point.worst_error:.4f}", f"{point.sets:,.1f}")
        for point in slack.points
    }
    print_table([("m", "mean error", "worst error", "sets"), *((f"{m:,}", *rows[m]) for m in sorted(rows))])
    print(f"\nThe theorem asks for m = {Decimal(slack.theorem):.3g}.")
    if slack.enough:
        print(f"From m = {slack.enough:,} on, every run had error at most ε.")
    if max(rows) < slack.theorem:
        print(f"Left out: m above {max(rows):,}, which would take longer than --limit allows.")
