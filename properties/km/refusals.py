"""The learner refuses bad parameters, bad answers and days of work, and nothing else."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from lemmacheck import Claim, require
from lemmacheck.impl import km
from lemmacheck.impl.bits import Points
from lemmacheck.impl.km.limits import PaceMonitor, limited_estimator
from lemmacheck.impl.targets import Table, Tree
from lemmacheck.properties.generators.targets import Case
from lemmacheck.properties.km.cases import as_black_box, seeded_samples
from lemmacheck.properties.km.learner import learn
from lemmacheck.properties.limits.refusals import expect_refusal

claim = Claim(
    "km.refusals",
    "Parameters outside the theorem, malformed targets and work of days are refused with their cause, and so "
    "is an answer that is not one bit a point",
    roles=[learn],
)


def _learn(f: Any, inputs: int = 2, norm: float = 1, epsilon: float = 0.9, delta: float = 0.5) -> None:
    learn(f, inputs, norm, epsilon, delta, np.random.default_rng(0))


def _bad_parameters() -> Iterator[Case]:
    for name in "epsilon", "delta":
        yield from ({"cause": name, name: value} for value in ("0", "1", "-0.5", "1.5", "nan"))
    yield from ({"cause": "norm", "norm": value} for value in ("0.99", "inf", "nan"))
    yield from ({"cause": "inputs", "inputs": value} for value in ("-1", "4097"))
    yield from ({"cause": "estimated", "epsilon": value} for value in ("0.002", "1e-300"))


@claim.search(_bad_parameters, scope="each end of each range, and NaN")
def refuses_before_any_query(cause: str, inputs: str = "2", **parameters: str) -> None:
    def never(points: Points) -> None:
        require(False, "it asks a query", expected=f"a refusal that names {cause}")

    expect_refusal(cause, lambda: _learn(never, int(inputs), **{k: float(v) for k, v in parameters.items()}))


@claim.search([{"theta": theta} for theta in ("0", "-1", "inf", "nan")], scope="θ not positive and finite")
def refuses_a_bad_theta(theta: str) -> None:
    f, rng = Tree.from_nested(1, 0), np.random.default_rng(0)
    expect_refusal("theta", lambda: km.heavy_coefficients(f, 1, float(theta), 0.1, rng))


BAD_ANSWERS = {
    "a column": lambda points: points[:, :1],
    "one too few": lambda points: points[1:, 0],
    "signs": lambda points: 1 - 2 * points[:, 0].astype(int),
    "sums": lambda points: points[:, 0] + points[:, 1],
    "halves": lambda points: points[:, 0] / 2,
    "NaN": lambda points: np.full(len(points), math.nan),
}


@claim.search([{"answers": name} for name in BAD_ANSWERS], scope="wrong shapes and values")
def refuses_what_is_not_a_bit(answers: str) -> None:
    expect_refusal("the function gave", lambda: _learn(BAD_ANSWERS[answers]))


@claim.search([{"kind": kind} for kind in ("list", "bool", "int64", "float32")], scope="bits in other types")
def takes_bits_of_any_type(kind: str) -> None:
    def answers(points: Points) -> Any:
        return points[:, 0].tolist() if kind == "list" else points[:, 0].astype(kind)

    expect_refusal(None, lambda: _learn(answers))


@claim.search(
    [
        *(
            {"cause": "a node", "tree": node}
            for node in (2, [3, 0, 1], [-1, 0, 1], [True, 0, 1], [0, 1], None)
        ),
        {"cause": "column 7, but there are 3 inputs", "tree": [7, 0, 1]},
        {"cause": "more than the 2 inputs", "tree": [2, 0, 1]},
        *({"cause": "8 values", "table": values} for values in ([0] * 4, [0] * 7 + [2])),
    ],
    scope="trees and tables",
)
def refuses_a_malformed_target(cause: str, tree: Any = None, table: list[int] | None = None) -> None:
    expect_refusal(
        cause, lambda: _learn(Table(3, np.array(table, np.uint8)) if table else Tree.from_nested(3, tree))
    )


@claim.search(
    [
        {"m": 27 * 10**12, "cause": None},
        {"m": 28 * 10**12, "cause": "2.8e+13 samples and 9.8e+14 queries. That takes an estimated 12 hours"},
        {"m": 54 * 10**12, "jobs": 2, "cause": None},
        {"m": 94 * 10**10, "compiled": False, "cause": None},
        {"m": 95 * 10**10, "compiled": False, "cause": "estimated 12 hours"},
    ],
    scope="a tree of 4 leaves on 16 inputs, on each side of 12 hours",
)
def refuses_by_its_model_of_the_cost(m: int, cause: str | None, jobs: int = 1, compiled: bool = True) -> None:
    tree = Tree.from_nested(16, [3, [0, 0, 1], [5, 1, 0]])

    def begin() -> None:
        with limited_estimator(tree if compiled else as_black_box(tree), seeded_samples(16, m, 0), jobs):
            pass

    expect_refusal(cause, begin)


@claim.search(
    [
        {"reports": [[50, 10], [51, 210]], "cause": "estimated 12 hours"},
        {"reports": [[50, 10], [50.5, 11], [53, 11 + 10**3], [10**9, 2000]], "cause": None},
        {"reports": [[50, 10], [50.5, 11], [54, 12]], "cause": "estimated 208 days"},
    ],
    scope="9e6 queries on a simulated clock, of which only the first second is judged",
)
def refuses_by_its_measured_pace(reports: list[list[Any]], cause: str | None) -> None:
    """A report is the time and the queries made by then."""
    pace = PaceMonitor(seeded_samples(3, 10**6, 0), None, iter(seconds for seconds, _ in reports).__next__)
    expect_refusal(cause, lambda: list(map(pace, (queries for _, queries in reports))))
