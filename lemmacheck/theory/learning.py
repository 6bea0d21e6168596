"""Learning a Boolean function by membership queries, from Python. docs/sources/learn.md is the manual."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from numbers import Integral, Real
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from lemmacheck.errors import InputError
from lemmacheck.impl import adaptive, km
from lemmacheck.impl.bits import Bits, Function, Points
from lemmacheck.impl.fourier.summary import summarise
from lemmacheck.impl.km import Learned
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.impl.km.limits import Progress, limited_estimator, require_parameters
from lemmacheck.impl.targets import Cover, Table, Tree, ask
from lemmacheck.theory.readers.pla import MAX_INPUTS

Method: TypeAlias = Literal["adaptive", "km"]
Seed: TypeAlias = int | np.random.Generator | None


def learn(
    f: Function,
    inputs: int,
    *,
    epsilon: float = 0.01,
    delta: float = 0.01,
    method: Method = "adaptive",
    norm: float | None = None,
    seed: Seed = 0,
    jobs: int = 1,
    budget: int = adaptive.BUDGET,
    progress: Progress | None = None,
) -> Learned:
    """Learns f to error `epsilon` under the uniform distribution, with probability at least 1 − `delta`.

    `f` maps a `uint8` array with a row of `inputs` bits for each point to one bit a point. The result has
    the `hypothesis`, which is such a function too and has its `coefficients`, heaviest first; the `queries`
    made; and the number of `samples`.

    `method="km"` is Kushilevitz–Mansour at the theorem's full sample size, on `jobs` threads. It needs
    `norm`, a bound on the spectral norm. `"adaptive"` needs none, and makes at most `budget` queries.
    `progress(share_done, detail)` is called now and then.

    Bad arguments, bad answers from f and work past a limit raise `InputError`, which is a `ValueError`.
    """
    norm_to_check = 1 if norm is None else norm
    rng = _check_arguments(f, inputs, method, seed, epsilon=epsilon, delta=delta, norm=norm_to_check)
    _require_counts(jobs=jobs, budget=budget)
    inputs, epsilon, delta = int(inputs), float(epsilon), float(delta)
    if method == "adaptive":
        learned = adaptive.learn(_checked_oracle(f, progress), inputs, epsilon, delta, rng, budget)
    elif norm is None:
        raise InputError("the km method needs norm, a bound on the spectral norm; the adaptive one does not")
    else:
        learned = km.learn(f, inputs, float(norm), epsilon, delta, rng, jobs=int(jobs), progress=progress)
    terms = sorted(learned.hypothesis.coefficients.items(), key=lambda term: (-abs(term[1]), len(term[0])))
    return replace(learned, hypothesis=replace(learned.hypothesis, coefficients=dict(terms)))


def heavy_coefficients(
    f: Function,
    inputs: int,
    theta: float,
    *,
    delta: float = 0.01,
    method: Method = "adaptive",
    seed: Seed = 0,
    budget: int = adaptive.BUDGET,
) -> list[frozenset[int]]:
    """The sets of columns with large Fourier coefficients, smallest set first.

    With probability at least 1 − `delta` they include every set whose coefficient has size `theta` or more,
    and none below `theta`/2. The other arguments, and the errors, are those of `learn`.
    """
    rng = _check_arguments(f, inputs, method, seed, theta=theta, delta=delta)
    _require_counts(budget=budget)
    arguments = int(inputs), float(theta), float(delta), rng
    if method == "adaptive":
        sets = adaptive.heavy_coefficients(_checked_oracle(f), *arguments, budget)
    else:
        sets = km.heavy_coefficients(f, *arguments)
    return sorted(sets, key=lambda columns: (len(columns), sorted(columns)))


def prepare(
    f: Function, inputs: int, method: Method, norm: float, epsilon: float, delta: float, jobs: int
) -> None:
    """Refuses what `learn` would refuse at once, and then loads its kernels, so that it can be timed."""
    rng = _check_arguments(f, inputs, method, 0, epsilon=epsilon, delta=delta, norm=norm)
    if method == "km":
        samples = Samples.drawn(inputs, km.sample_size(inputs, norm, epsilon, delta), rng)
        with limited_estimator(f, samples, jobs):
            pass
        compiled = Tree.from_nested(1, [0, 0, 1])
        stand_in = compiled if isinstance(f, Tree | Table | Cover) else lambda points: points[:, 0]
        km.run(stand_in, Samples.drawn(1, 1, rng), Fraction(1))
    else:
        learn(lambda points: points[:, 0], 1)


def _checked_oracle(f: Function, progress: Progress | None = None) -> Function:
    """f with its answers checked, and free to change its argument or to reuse its result."""
    queries = 0

    def answer(points: Points) -> Bits:
        nonlocal queries
        queries += len(points)
        if progress:
            progress(None, f"{queries:,} queries")
        return ask(f, points.copy()).copy()

    return answer


def _check_arguments(
    f: Function, inputs: int, method: str, seed: Seed, **reals: float
) -> np.random.Generator:
    """Raises `InputError` for a bad argument, and else returns the generator for the seed."""
    if not callable(f):
        raise InputError(f"f must be a function of an array of points, not {f!r:.40}")
    if method not in ("adaptive", "km"):
        raise InputError(f"method must be 'adaptive' or 'km', not {method!r:.40}")
    _require_counts(inputs=inputs)
    if inputs > MAX_INPUTS:
        raise InputError(f"inputs must be at most {MAX_INPUTS:,}, not {inputs:,}")
    if isinstance(f, Tree | Table | Cover) and f.inputs != inputs:
        raise InputError(f"inputs is {inputs}, but the function has {f.inputs}")
    for name, value in reals.items():
        if isinstance(value, bool) or not isinstance(value, Real):
            raise InputError(f"{name} must be a number, not {value!r:.40}")
    require_parameters(1, **reals)
    if reals.get("theta", 1) > 1:
        raise InputError(f"theta must be at most 1, as every coefficient is, not {reals['theta']}")
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(f"seed must be a whole number from 0 or a Generator, not {seed!r:.40}") from None


def _require_counts(**counts: object) -> None:
    for name, value in counts.items():
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
            raise InputError(f"{name} must be a whole number from 1, not {value!r:.40}")


def default_norm(f: Function, source: Path | str) -> float:
    """The bound that KM is given if the user names none."""
    if isinstance(f, Tree):
        return f.leaves
    if isinstance(f, Table | Cover):
        with suppress(InputError):
            return summarise(f, 0).spectral_norm
    raise InputError("the km method needs --norm L, a bound on this function's spectral norm", source)
