"""`lemmacheck learn`: learns a function by membership queries."""

from __future__ import annotations

import sys
import time
from contextlib import redirect_stdout
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from lemmacheck.terminal import AsJson, Jobs, Seed, cores, print_json, print_table, progress
from lemmacheck.theory.commands.spectrum import Output, Top, listed, print_coefficients

if TYPE_CHECKING:
    from lemmacheck.theory.measurement import ErrorEstimate


class Method(StrEnum):
    ADAPTIVE = "adaptive"
    KM = "km"


def learn(
    file: Annotated[str, typer.Argument(help="A .truth, .pla or tree .json file, or file.py:name.")],
    epsilon: Annotated[float, typer.Option(metavar="E", help="The error allowed.")] = 0.01,
    delta: Annotated[float, typer.Option(metavar="D", help="The chance of a larger error.")] = 0.01,
    method: Annotated[Method, typer.Option(case_sensitive=False, help="How to learn.")] = Method.ADAPTIVE,
    norm: Annotated[
        float | None,
        typer.Option(
            metavar="L",
            help="For km, a bound on the spectral norm.  [default: a tree's leaves, a table's own norm]",
        ),
    ] = None,
    inputs: Annotated[int | None, typer.Option(min=1, metavar="N", help="Of a Python function.")] = None,
    output: Output = 0,
    budget: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="For adaptive, the most queries.  [default: 100000000]"),
    ] = None,
    top: Top = 16,
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Learn a Boolean function by membership queries, and measure the error.

    Both methods promise error at most epsilon under the uniform distribution, with probability 1 - delta.
    km is Kushilevitz-Mansour at the theorem's full sample size; adaptive needs a tiny share of its queries.
    """
    import numpy as np

    from lemmacheck.impl.adaptive import BUDGET
    from lemmacheck.impl.targets import Cover, Table, Tree
    from lemmacheck.theory import learning
    from lemmacheck.theory.measurement import measured_error
    from lemmacheck.theory.readers.functions import open_function

    # A Python function may print, and standard output is for the answer.
    with redirect_stdout(sys.stderr):
        f, inputs = open_function(file, inputs, output)
        if norm is None and method is Method.KM:
            norm = learning.default_norm(f, file)
        learning.prepare(f, inputs, method.value, 1 if norm is None else norm, epsilon, delta, cores(jobs))
        learning_rng, measuring_rng = np.random.default_rng(seed).spawn(2)
        with progress("Learning") as show:
            started = time.perf_counter()
            learned = learning.learn(
                f,
                inputs,
                epsilon=epsilon,
                delta=delta,
                method=method.value,
                norm=norm,
                seed=learning_rng,
                jobs=cores(jobs),
                budget=budget or BUDGET,
                progress=show,
            )
            seconds = time.perf_counter() - started
            show(None, "measuring the error")
            if isinstance(f, Tree | Table | Cover):
                measured = measured_error(learned.hypothesis, f, inputs, measuring_rng)
                queries = learned.queries
            else:  # the user's code may be slow to call
                measured = measured_error(learned.hypothesis, f, inputs, measuring_rng, learned.queries)
                queries = learned.queries + measured.points
    coefficients = learned.hypothesis.coefficients
    if as_json:
        print_json(
            {"method": method, "inputs": inputs, "epsilon": epsilon, "delta": delta, "norm": norm}
            | {"samples": learned.samples, "queries": queries, "learning_queries": learned.queries}
            | {"seconds": seconds, "error": measured.error, "error_at_most": measured.upper_bound(delta)}
            | {"error_points": measured.points, "error_exact": measured.exact}
            | {"coefficients": listed(coefficients)}
        )
    else:
        bound = f", L = {norm:g}" if method is Method.KM else ""
        print_table(
            [
                ("Method", f"{method}, ε = {epsilon:g}, δ = {delta:g}{bound}"),
                ("Samples", f"{learned.samples:,}"),
                ("Queries", _cost_in_words(learned.queries, seconds, queries - learned.queries)),
                ("Error", _error_in_words(measured, delta)),
                ("Hypothesis", f"the sign of {len(coefficients):,} terms on {inputs:,} inputs"),
            ]
        )
        print_coefficients(coefficients, top, len(coefficients))
    if measured.error > epsilon:
        hint = " Is --norm below the function's spectral norm?" if method is Method.KM else ""
        print(f"The measured error, {measured.error:.4g}, is above epsilon.{hint}", file=sys.stderr)


def _cost_in_words(learning: int, seconds: float, measuring: int) -> str:
    cost = f"{learning:,} in {seconds:.2g} s"
    if not measuring:
        return cost
    return f"{learning + measuring:,}: {cost} to learn, and {measuring:,} to measure the error"


def _error_in_words(measured: ErrorEstimate, delta: float) -> str:
    if measured.exact:
        return f"{measured.error:.4g} on all {measured.points:,} points"
    bound = f"at most {measured.upper_bound(delta):.2g} with confidence 1 − δ"
    return f"{measured.error:.4g} on {measured.points:,} fresh points, so {bound}"
