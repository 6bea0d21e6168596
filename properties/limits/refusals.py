"""Work past a stated limit is refused with its cause, and work just within it is not."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from lemmacheck import Claim, InputError, expect, part, require
from lemmacheck.impl import dimension, limits
from lemmacheck.impl.bits import to_bits
from lemmacheck.impl.fourier.summary import summarise
from lemmacheck.impl.lex import LexOracle
from lemmacheck.impl.pac.tradeoff import Experiment
from lemmacheck.impl.protocol.transcript import decide_with_transcript
from lemmacheck.impl.targets import Cover
from lemmacheck.impl.verifier.sat import Formula, sat_instance
from lemmacheck.properties.generators.languages import build_instance
from lemmacheck.properties.generators.solved_instances import table_instance

require_within = part(limits.require_within, name="reach.require_within")

claim = Claim(
    "limits.refusals",
    "Work that is out of reach is refused before it starts, with its estimated cost, and other work is not",
)


def expect_refusal(cause: str | None, work: Callable[[], object]) -> None:
    """The work ends with an `InputError` that names the cause, or with none if there is no cause."""
    try:
        work()
    except InputError as error:
        require(cause and cause in str(error), "wrong refusal", expected=cause, got=str(error))
    else:
        require(not cause, "no refusal", expected=cause)


_NO_CLASSES: list[object] = [[0, 1], [[]], [[[0]]], [[0, 2]], [[1, -1]], [[0.5]]]
_DAY, _YEAR = 86_400, 365 * 86_400
_DURATIONS = {
    60: None,
    61: "61 seconds",
    119: "119 seconds",
    120: "2 minutes",
    7_199: "120 minutes",
    7_200: "2 hours",
    2 * _DAY - 1: "48 hours",
    2 * _DAY: "2 days",
    2 * _YEAR - 1: "730 days",
    2 * _YEAR: "2 years",
    999_999 * _YEAR: "999,999 years",
    10**6 * _YEAR: "1.0e+6 years",
    37 * 10**400 * _YEAR: "3.7e+401 years",
}


@claim.search(
    [{"seconds": seconds, "spelt": spelt} for seconds, spelt in _DURATIONS.items()],
    roles=[require_within],
    scope="each side of the limit and of each unit of time",
)
def names_the_estimate(seconds: int, spelt: str | None) -> None:
    expect_refusal(spelt and f"an estimated {spelt},", lambda: require_within(60, seconds, "work"))


@claim.search(
    [
        # 2^p calls of 1 + 2n/6 gates, at 5e10 gates a second.
        {"p": 40, "n": 300, "cause": "2^40 verifier calls. That takes an estimated 37 minutes"},
        {"p": 35, "n": 300, "cause": "2^35 verifier calls. That takes an estimated 69 seconds"},
        # 13 draws of 2^6 proofs, each 256 queries of n bits at 2e9 bits a second, after a search of 8 s.
        {"p": 20, "n": 10**6, "cause": "212,992 queries as long as z. That takes an estimated 114 seconds"},
    ],
    scope="`decide`, on a long search and on long queries",
)
def decide_refuses(p: int, n: int, cause: str) -> None:
    instance = build_instance(table_instance(p, 5, n=n))
    expect_refusal(cause, lambda: decide_with_transcript(instance, np.random.default_rng(0), 60))


@claim.search(
    [
        {"p": 256, "n": 8, "trials": 1, "cause": None},
        {"p": 257, "n": 8, "trials": 1, "cause": "257 bits; the limit is 256"},
        {"p": 256, "n": 50_000, "trials": 1, "cause": None},
        {"p": 256, "n": 60_000, "trials": 1, "cause": "the limit is 536,870,912"},
        {"p": 256, "n": 8, "trials": 158, "cause": None},
        {
            "p": 256,
            "n": 8,
            "trials": 159,
            "cause": "14,965,398 points of 8 bits. That takes an estimated 61 s",
        },
    ],
    scope="`tradeoff`, on each side of its three limits",
)
def tradeoff_refuses(p: int, n: int, trials: int, cause: str | None) -> None:
    instance = build_instance(table_instance(p, 5, n=n))
    expect_refusal(cause, lambda: Experiment(instance, trials).require_within(60))


@claim.search(
    [
        {"limit": 4, "left_out": [1], "paper": ["many_samples"]},
        {"limit": 12, "left_out": [], "paper": ["many_samples"]},
        {"limit": 13, "left_out": [], "paper": ["many_samples", "few_samples"]},
    ],
    scope="`tradeoff`, where the searches after one example take 1 s and those of Claim 6.2 take 3 s",
)
def tradeoff_leaves_out_long_searches(limit: int, left_out: list[int], paper: list[str]) -> None:
    experiment, shares = Experiment(build_instance(table_instance(26, 5, n=3000)), 2), []
    rng = np.random.default_rng(0)
    curve = experiment.measure(to_bits(5, 26), rng, limit, lambda share, detail: shares.append(share))
    expect("sizes left out", got=curve.left_out, expected=left_out)
    expect("learners of the paper", got=list(curve.paper), expected=paper)
    expect("progress", got=shares, expected=[done / len(experiment.sizes) for done in range(len(shares))])


@claim.search([{"holes": 7, "conflicts": 50}], scope="the oracle, on a pigeonhole formula")
def the_oracle_gives_up(holes: int, conflicts: int) -> None:
    pigeons = [[pigeon * holes + hole + 1 for hole in range(holes)] for pigeon in range(holes + 1)]
    apart = [[-a, -b] for hole in zip(*pigeons, strict=True) for a, b in combinations(hole, 2)]
    instance = sat_instance(Formula(variables := holes * (holes + 1), pigeons + apart))
    cause = f"{conflicts} conflicts: membership is still open, and 0 of the {variables} bits"
    oracle = LexOracle(instance.language, instance.z, max_conflicts=conflicts)
    expect_refusal(cause, lambda: oracle((1 << variables) - 1))


@claim.search([{"inputs": 28}, {"inputs": 50}], scope="the spectrum of too wide a cover")
def the_spectrum_refuses(inputs: int) -> None:
    cover = Cover(inputs, np.ones((1, inputs), np.uint8))
    expect_refusal(
        f"uses {inputs} inputs; the limit of an exact spectrum is 27.", lambda: summarise(cover, 1)
    )


@claim.search(
    [{"matrix": matrix} for matrix in _NO_CLASSES],
    scope="what is no class",
)
def the_dimensions_refuse(matrix: list[object]) -> None:
    expect_refusal("a matrix of 0 and 1", lambda: dimension.vc_dimension(np.array(matrix)))
