"""The two online learners of Cert_z: one mistake and 2^p verifier calls, or N mistakes and none."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, by_profile, count, part, require, tally
from lemmacheck.impl import online
from lemmacheck.impl.bits import Bits, Points, to_rows
from lemmacheck.impl.cert import index_bits, useful_points
from lemmacheck.impl.code import code_for
from lemmacheck.impl.metered import Metered
from lemmacheck.properties.language import (
    Data,
    all_tables,
    as_bits,
    as_string,
    build_instance,
    instances,
    spec_verifier,
)
from lemmacheck.spec import online as spec
from lemmacheck.spec.cert import cert, sparsity
from lemmacheck.spec.language import String, first_certificate

one_mistake_learner = part(online.OneMistakeLearner)
many_mistakes_learner = part(online.many_mistakes_learner)


class _Target:
    """Cert_z as `spec` defines it."""

    def __init__(self, data: Data) -> None:
        instance = build_instance(data)
        self.language, self.z = instance.language, instance.z
        self.code = code_for(self.language.certificate_bits)

    @cached_property
    def codeword(self) -> String | None:
        first = first_certificate(spec_verifier(self.language), as_string(self.z), self.code.message_bits)
        return None if first is None else as_string(self.code.encode(as_bits(first)))

    def labelled(self, points: Points) -> list[tuple[Bits, int]]:
        return [(point, cert(as_string(self.z), self.codeword, as_string(point))) for point in points]

    def sequence(self, opening: list[tuple[int | None, int]]) -> list[tuple[Bits, int]]:
        """Points (z, i) with one bit of z flipped or none. Then every (z, i) twice, and the opening again."""
        start = useful_points(self.z, [index % self.code.length for _, index in opening], self.code)
        for point, (flip, _) in zip(start, opening, strict=True):
            if flip is not None:
                point[flip % len(self.z)] ^= 1
        first, useful = (
            self.labelled(start),
            self.labelled(useful_points(self.z, range(self.code.length), self.code)),
        )
        return first + useful + useful + first


def _mistakes(learner: online.OnlineLearner, rounds: Iterable[tuple[Bits, int]]) -> int:
    mistakes = 0
    for point, label in rounds:
        mistakes += learner.predict(point) != label
        learner.update(point, label)
    return mistakes


def _drawn() -> dict[str, st.SearchStrategy[Any]]:
    flips = st.none() | st.integers(-4, 40)
    return {"instance": instances(), "opening": st.lists(st.tuples(flips, st.integers(0, 31)), max_size=6)}


one_mistake = Claim(
    "online.one-mistake",
    "At most one mistake on any sequence labelled by a Cert_z, with at most 2^p verifier calls in all",
    source="Claim 9.4, Thm 4",
    lemmas=[spec.within_one_mistake],
    roles=[one_mistake_learner],
)


def _require_one_mistake(target: _Target, rounds: Iterable[tuple[Bits, int]]) -> None:
    metered, p = Metered(target.language), target.code.message_bits
    mistakes = _mistakes(one_mistake_learner(metered, target.code), rounds)
    spent = {"mistakes": mistakes, "verifier calls": metered.calls}
    require(spec.within_one_mistake(mistakes, metered.calls, p), "too many mistakes or calls", got=spent)
    count("mistakes", mistakes, at_most=1)
    count("verifier calls", metered.calls, at_most=2**p)


@one_mistake.exhaustive(
    lambda: [{"instance": table | {"z": z}} for table in all_tables(1, 1) for z in (0, 1)],
    scope=lambda: (
        f"n = p = 1: every relation, z and sequence of length {by_profile(1, 1, 3)}, then every point"
    ),
)
def every_opening(instance: Data) -> None:
    target = _Target(instance)
    width = len(target.z) + index_bits(target.code)
    domain = target.labelled(to_rows(range(2**width), width))
    for opening in product(domain, repeat=by_profile(1, 1, 3)):
        _require_one_mistake(target, [*opening, *domain])
        tally(sequences=1)


@one_mistake.search(_drawn, draws=(10, 80, 1500), scope="all four kinds of language, p ≤ 4")
def one_mistake_on_drawn_sequences(instance: Data, opening: list[tuple[int | None, int]]) -> None:
    target = _Target(instance)
    _require_one_mistake(target, target.sequence(opening))


many_mistakes = Claim(
    "online.many-mistakes",
    "At most N mistakes on Cert_z, with no verifier call and O((n + l) log N) steps a round",
    source="Cor 9.6",
    lemmas=[spec.within_sparsity, spec.steps_allowed],
    roles=[many_mistakes_learner],
)


@dataclass
class _Steps:
    """Counts a step for each bit of a point that is copied to a key, hashed or compared."""

    taken: int = 0

    def counting(self) -> type[Bits]:
        def charged(operation: Any) -> Any:
            def run(bits: Any, *others: Any) -> Any:
                self.taken += len(bits)
                return operation(bits, *others)

            return run

        operations = "__hash__", "__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"
        key = type("Key", (bytes,), {name: charged(getattr(bytes, name)) for name in operations})
        return type("Point", (np.ndarray,), {"tobytes": charged(lambda point: key(point.data))})


def _long_codewords() -> Iterator[dict[str, Any]]:
    for p in by_profile([20], [20, 100], [20, 100, 1000]):
        accepted = [[1, 5]]  # early, since the definition tries the certificates in turn
        yield {"instance": {"kind": "table", "n": 2, "p": p, "accepted": accepted, "z": 1}, "opening": []}


@many_mistakes.search(
    _drawn,
    draws=(10, 80, 1500),
    examples=_long_codewords,
    scope=lambda: (
        f"all four kinds of language with p ≤ 4, and tables up to p = {by_profile(20, 100, 1000):,}"
    ),
)
def many_mistakes_on_drawn_sequences(instance: Data, opening: list[tuple[int | None, int]]) -> None:
    target, steps = _Target(instance), _Steps()
    metered, counted, width = Metered(target.language), steps.counting(), index_bits(target.code)
    learner, mistakes, most_steps = many_mistakes_learner(metered, target.code), 0, 0
    for point, label in target.sequence(opening):
        steps.taken = 0
        mistakes += _mistakes(learner, [(point.view(counted), label)])
        most_steps = max(most_steps, steps.taken)
    ones = sparsity(target.codeword)
    require(spec.within_sparsity(mistakes, ones), "more mistakes than ones", expected=ones, got=mistakes)
    count("mistakes", mistakes, at_most=target.code.length)
    count("verifier calls", metered.calls, exactly=0)
    require(most_steps, "the learner reads points in a way whose steps are not counted")
    count("steps a round", most_steps, at_most=spec.steps_allowed(len(target.z), width))
