"""A strategy's function may change what it makes, and nothing else, or later draws could differ."""

import copy
import dataclasses
import itertools
import random
import types
from collections import Counter, defaultdict, deque

import numpy as np
import pytest
from hypothesis import strategies as st
from in_process import checked

from lemmacheck import Claim
from lemmacheck.engine.kinds import kind_named


def proof_from(strategy):
    claim = Claim("drawn", "")
    claim.proof({"value": strategy})(lambda value: None)
    return checked(claim)


TICKETS, SEEN, CHANCE = itertools.count(), [], random.Random(0)


class Numbered:
    made = 0

    def __init__(self):
        self.number = Numbered.made = Numbered.made + 1


@pytest.mark.parametrize(
    "strategy",
    [
        st.builds(lambda: next(TICKETS)),
        st.builds(Numbered),
        st.just([]).map(lambda it: it.append(0) or len(it)),
        st.builds(lambda array=np.zeros(1): array.fill(array[0] + 1)),  # noqa: B008
        st.builds(lambda: CHANCE.random()),
        st.just(0).map(lambda it: it + next(TICKETS)),
        st.integers().map(lambda it: SEEN.append(it) or len(SEEN)),
        st.integers().filter(lambda it: it > 0 or SEEN.append(it)),
    ],
)
def test_a_strategy_with_outside_state_is_refused(strategy):
    result = proof_from(strategy)
    assert result["verdict"] == "inconclusive"
    assert "0 proved" in kind_named("proof").figures(result["evidence"][0])


@dataclasses.dataclass
class Basket:
    first: int
    items: list = dataclasses.field(default_factory=list)

    def __post_init__(self):
        self.items.append(self.first)


def grown(container, method, *arguments):
    getattr(container, method)(*arguments)
    return container


@pytest.mark.parametrize(
    "function",
    [
        Basket,
        lambda n: grown(sorted([n, 0]), "append", n),
        lambda n: grown(["a", "b"], "append", n),
        lambda n: grown([1, 2][:1], "append", n),
        lambda n: grown(deque(), "append", n),
        lambda n: grown(Counter("ab"), "update", "a"),
        lambda n: grown(defaultdict(list), "__getitem__", 0),
        lambda n: grown({"a": 1}.copy(), "update", {"b": n}),
        lambda n: grown(bytearray(2), "append", 1),
        lambda n: grown(np.zeros(2), "fill", 1),
        lambda n: grown(copy.deepcopy(SEEN), "append", n),
        lambda n: setattr(types.SimpleNamespace(), "n", n),
        lambda n: random.Random(1).random(),
    ],
)
def test_a_strategy_may_change_what_it_makes(function):
    assert proof_from(st.builds(function, st.integers()))["verdict"] == "holds"


def test_a_change_in_a_draw_that_is_filtered_out_is_refused():
    strategy = st.integers().filter(lambda it: it != 77 or SEEN.append(it) or it * it < 0)
    assert "changes something outside it" in proof_from(strategy)["reason"]
