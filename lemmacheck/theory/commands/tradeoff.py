"""`lemmacheck tradeoff`: measures a learner's verifier calls against its number of examples."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lemmacheck.terminal import AsJson, Seed, print_json, print_table, progress

if TYPE_CHECKING:
    from lemmacheck.impl.pac.tradeoff import Curve, CurvePoint, Experiment

_PAPER = {"few_samples": "Claim 6.2", "many_samples": "Cor 6.8"}


def tradeoff(
    file: Annotated[Path, typer.Argument(help="A DIMACS formula, or with --colours a graph.")],
    colours: Annotated[int | None, typer.Option(metavar="K", help="Colours for a graph.")] = None,
    trials: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="Runs at each size.")] = 50,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw it: .png, .svg or .pdf.")] = None,
    limit: Annotated[
        int, typer.Option(min=1, metavar="SECONDS", help="Leave out work estimated at more.")
    ] = 60,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Measure verifier calls and time against the number of examples."""
    import numpy as np

    from lemmacheck.impl.lex import first_certificate
    from lemmacheck.impl.pac.tradeoff import Experiment
    from lemmacheck.theory.readers.dimacs import read_instance

    if plot:
        from lemmacheck.theory.plots.saving import require_plot_path, save
        from lemmacheck.theory.plots.tradeoff import tradeoff_figure

        require_plot_path(plot)
    instance = read_instance(file, colours)
    experiment = Experiment(instance, trials)
    experiment.require_within(limit)
    with progress("Learning Cert_z") as show:
        certificate = first_certificate(instance.language, instance.z)
        curve = experiment.measure(certificate, np.random.default_rng(seed), limit, show)
    if plot:
        save(tradeoff_figure(file.name, experiment, curve), plot)
    if as_json:
        print_json(
            {
                "points": [point._asdict() for point in curve.points],
                "paper": {name: point._asdict() for name, point in curve.paper.items()},
                "left_out": curve.left_out,
                "member": certificate is not None,
                "certificate_bits": experiment.certificate_bits,
                "epsilon": float(experiment.epsilon),
                "trials": trials,
            }
        )
        return
    _print_curve(experiment, curve)
    if certificate is None or not certificate.any():
        cause = "is not a member" if certificate is None else "has the first certificate 0…0"
        print(f"\nThe instance {cause}, so Cert_z is the constant 0 and there is nothing to trade.")


def _print_curve(experiment: "Experiment", curve: "Curve") -> None:
    p, epsilon = experiment.certificate_bits, f"{experiment.code.radius}/{experiment.code.length}"
    print(f"Learning Cert_z to error {epsilon}, with p = {p}: means of {experiment.trials:,} trials\n")
    print_table(
        [
            ("learner", "examples", "verifier calls", "bound", "ms", "success"),
            *(_row("equations", point) for point in curve.points),
            *(_row(source, curve.paper[name]) for name, source in _PAPER.items() if name in curve.paper),
        ]
    )
    if curve.left_out:
        print(f"\nLeft out: sizes up to {curve.left_out[-1]}, whose search is too long for --limit.")


def _row(learner: str, point: "CurvePoint") -> tuple[str, ...]:
    counts = f"{point.samples:,}", f"{point.verifier_calls:,.1f}", f"{point.bound:,.1f}"
    return learner, *counts, f"{point.seconds * 1e3:.2f}", f"{point.success_rate:.0%}"
