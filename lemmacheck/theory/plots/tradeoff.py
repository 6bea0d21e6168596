"""The measured tradeoff, beside the paper's bounds."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lemmacheck.impl.pac.tradeoff import DELTA, Curve, Experiment

_MEASURED, _GREY = "#1f5fa8", "#666666"
_PAPER = {
    "few_samples": ("Claim 6.2: few examples", "#c8501e", "s"),
    "many_samples": ("Cor 6.8: many examples", "#1e8449", "D"),
}


def tradeoff_figure(name: str, experiment: Experiment, curve: Curve) -> Figure:
    p = experiment.certificate_bits
    figure = Figure(figsize=(7.5, 6.4), layout="constrained")
    calls, seconds, success = figure.subplots(3, sharex=True, height_ratios=[3, 1.3, 1.1])
    title = f"Examples against verifier calls: {name}, p = {p}, {experiment.trials:,} trials a point"
    figure.suptitle(title, parse_math=False)
    for axes, field in (calls, "verifier_calls"), (seconds, "seconds"), (success, "success_rate"):
        _plot_measured(axes, field, curve)

    sizes = [point.samples for point in curve.points]
    calls.plot(
        sizes,
        [point.bound for point in curve.points],
        ":",
        color=_MEASURED,
        label="$2^{p-r}$, for equations of rank $r$",
    )
    steps = [experiment.few_samples, experiment.many_samples, experiment.many_samples]
    calls.plot(steps, [2.0**p, 2.0**p, 0], "--", color=_GREY, label="the paper's bounds: $2^p$, then none")
    calls.set_yscale("symlog", linthresh=1)
    calls.set(ylabel="verifier calls", ylim=(-0.3, 2.0 ** (1.05 * p + 1)))
    calls.legend(loc="upper center", bbox_to_anchor=(0.62, 0.88), frameon=False)
    seconds.set(ylabel="CPU seconds", yscale="log")
    success.axhline(float(1 - DELTA), linestyle="--", color=_GREY)
    success.annotate("Def 5.1 asks for 2/3", (0.62, 0.4), xycoords="axes fraction", ha="center", color=_GREY)
    success.set(
        ylabel="success rate", ylim=(0, 1.1), xlabel=f"examples (the scale is logarithmic past {2 * p})"
    )

    success.set_xscale("symlog", linthresh=2 * p, linscale=2)
    ticks = {0, p // 2, p, 3 * p // 2, 2 * p, 8 * p, experiment.many_samples}
    success.set_xticks(sorted(ticks), map(str, sorted(ticks)))
    success.set_xticks([], minor=True)
    success.set_xlim(0, 1.3 * experiment.many_samples)
    return figure


def _plot_measured(axes: Axes, field: str, curve: Curve) -> None:
    sizes = [point.samples for point in curve.points]
    values = [getattr(point, field) for point in curve.points]
    axes.plot(sizes, values, "o-", color=_MEASURED, markersize=3, label="each example as an equation")
    for name, (label, colour, marker) in _PAPER.items():
        if point := curve.paper.get(name):
            axes.plot(point.samples, getattr(point, field), marker, color=colour, label=label, zorder=3)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
