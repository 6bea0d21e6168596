"""Fact 9.7: a learner with M mistakes gives a PAC learner.

The domain is 16 equally likely points, and a function is its truth table as a number.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Trials, by_profile, case_rng, count, expect, observe, part, require
from lemmacheck.impl import online
from lemmacheck.impl.bits import Bits, Function, to_number, to_rows
from lemmacheck.properties.generators.bitstrings import as_string
from lemmacheck.properties.generators.pac_trials import trials_with_power
from lemmacheck.spec import online as spec
from lemmacheck.spec.language import String, rank
from lemmacheck.spec.pac import Concept

best_hypothesis = part(online.BestHypothesis)
first_survivor = part(online.FirstSurvivor)

_INPUTS = 4
_POINTS = 2**_INPUTS
_PLACES = {bytes(map(int, f"{place:0{_INPUTS}b}")): place for place in range(_POINTS)}


@dataclass
class _Scripted:
    """Takes the next table at each update. If the last one is the target, the others bound its mistakes."""

    tables: list[int]
    updates: int = 0

    def predict(self, point: Bits) -> int:
        return self.tables[self.updates] >> _PLACES[point.tobytes()] & 1

    def update(self, point: Bits, label: int) -> None:
        require(self.predict(point) != label, "the learner is updated on an example that it gets right")
        self.updates += 1
        count("updates of the online learner", self.updates, at_most=len(self.tables) - 1)


def _value(table: int, x: String) -> int:
    return table >> rank(x) & 1


def _table(hypothesis: Function) -> int:
    return to_number(hypothesis(to_rows(range(_POINTS), _INPUTS))[::-1])


def _draw(target: int, samples: int, rng: np.random.Generator) -> tuple[Bits, Bits]:
    places = rng.integers(_POINTS, size=samples)
    return to_rows(places, _INPUTS), (target >> places & 1).astype(np.uint8)


claim = Claim(
    "online.to-pac",
    "A learner with M mistakes gives a PAC learner from O((M + ln 1/δ)/ε) examples",
    source="Fact 9.7",
    lemmas=[
        spec.running_samples,
        spec.picking_samples,
        spec.best_hypothesis,
        spec.survival_samples,
        spec.first_survivor,
        spec.lifetimes,
    ],
    roles=[best_hypothesis, first_survivor],
)


def _hard_learners() -> Iterator[dict[str, Any]]:
    """Hypotheses whose error is just above ε, alone or in turn with good ones."""
    yield {"keep": "first", "errors": [2] * 12, "epsilon": "31/250", "delta": "1/10"}
    yield {"keep": "best", "errors": [9, 1, 9], "epsilon": "1/2", "delta": "1/1000"}
    if by_profile(quick=False, ci=True, deep=True):
        yield {"keep": "first", "errors": [1], "epsilon": "3/50", "delta": "1/3"}
        yield {"keep": "best", "errors": [4, 1] * 4, "epsilon": "6/25", "delta": "1/1000"}


@claim.statistical(_hard_learners, scope="learners whose hypotheses err just above ε, M ≤ 12")
def error_is_rarely_above_epsilon(keep: str, errors: list[int], epsilon: str, delta: str) -> Trials:
    target = 0x6996
    tables = [*(target ^ (1 << wrong) - 1 for wrong in errors), target]
    convert = best_hypothesis if keep == "best" else first_survivor
    learner = convert(
        partial(_Scripted, tables), len(errors), float(Fraction(epsilon)), float(Fraction(delta))
    )

    def fails(rng: np.random.Generator) -> bool:
        hypothesis = learner(*_draw(target, learner.samples, rng))
        return Fraction((_table(hypothesis) ^ target).bit_count(), _POINTS) > Fraction(epsilon)

    if keep == "first":  # its runs are cheap
        return Trials(fails, at_most=Fraction(delta), runs=by_profile(100, 3200, 20_000))
    return trials_with_power(fails, Fraction(delta))


@claim.search(
    {
        "mistake_bound": st.integers(1, 20) | st.integers(1, 5000),
        "epsilon": st.integers(1, 1023).map(lambda k: k / 1024),
        "delta": st.sampled_from([0.5, 0.25, 0.9, 1 / 3, 1e-2, 1e-9]),
    },
    draws=(10, 60, 1000),
    scope="drawn M, ε and δ",
)
def sample_sizes_are_as_derived(mistake_bound: int, epsilon: float, delta: float) -> None:
    given = (partial(_Scripted, []), mistake_bound, epsilon, delta)
    exact = (mistake_bound, Fraction(epsilon), Fraction(delta))
    running, best = spec.running_samples(*exact), best_hypothesis(*given)
    count("examples to run on", best.running_samples, exactly=running)
    count("examples to keep the best", best.samples, exactly=running + spec.picking_samples(*exact))
    surviving = mistake_bound * spec.survival_samples(*exact)
    count("examples to keep the first", first_survivor(*given).samples, exactly=surviving)
    observe(
        **{"largest M": mistake_bound, "largest 1/ε": round(1 / epsilon), "largest 1/δ": round(1 / delta)}
    )


@claim.search(
    {
        "tables": st.lists(st.integers(0, 2**_POINTS - 1), min_size=2, max_size=6),
        "epsilon": st.sampled_from([0.75, 0.5]),
        "noisy": st.booleans(),
    },
    draws=(12, 100, 1500),
    scope="the hypothesis kept from a sample is the definition's",
)
def the_right_hypothesis_is_kept(tables: list[int], epsilon: float, noisy: bool) -> None:
    rng, bound, delta = case_rng(), len(tables) - 1, 0.25
    given = (partial(_Scripted, tables), bound, epsilon, delta)
    exact = (bound, Fraction(epsilon), Fraction(delta))
    hypotheses: list[Concept] = [partial(_value, table) for table in tables]
    best, split = best_hypothesis(*given), spec.running_samples(*exact)
    points, labels = _draw(tables[-1], best.samples, rng)
    if noisy:  # then any hypothesis may be the best, and not always the last
        labels[split:] = rng.integers(2, size=len(labels) - split)
    examples = list(zip(map(as_string, points), labels.tolist(), strict=True))
    kept = spec.best_hypothesis(hypotheses, examples[:split], examples[split:])
    expect("best hypothesis", got=_table(best(points, labels)), expected=tables[hypotheses.index(kept)])

    first, k = first_survivor(*given), spec.survival_samples(*exact)
    for _ in range(5):
        points, labels = _draw(tables[-1], first.samples, rng)
        kept = spec.first_survivor(
            hypotheses, list(zip(map(as_string, points), labels.tolist(), strict=True)), k
        )
        expect("survivor", got=_table(first(points, labels)), expected=tables[hypotheses.index(kept)])
    observe(largest_M=bound)


@claim.search([{"edge": 256}], scope="a hypothesis that errs just 256 times, and one that is right as often")
def counts_past_a_byte(edge: int) -> None:
    """The first hypothesis errs only at the point 1, and the second is the target."""
    tables, (zero, one) = [0b00, 0b10], to_rows([0, 1], _INPUTS)
    learner = partial(_Scripted, tables)

    def sample(size: int, ones: list[int]) -> tuple[Bits, Bits]:
        labels = np.isin(np.arange(size), ones).astype(np.uint8)
        return np.where(labels[:, None], one, zero), labels

    best = best_hypothesis(learner, 1, 0.25, 0.25)
    ones = [0, *range(best.samples - edge, best.samples)]
    expect("best hypothesis", got=_table(best(*sample(best.samples, ones))), expected=tables[1])
    first = first_survivor(learner, 1, 1 / edge, 0.25)
    k = spec.survival_samples(1, Fraction(1, edge), Fraction(1, 4))
    for right_answers, table in (k - 1, tables[1]), (k, tables[0]):
        expect("survivor", got=_table(first(*sample(k + 1, [right_answers]))), expected=table)
