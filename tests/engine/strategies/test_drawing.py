"""Our quick way to run a strategy gives what Hypothesis's own gives on the same choices."""

from random import Random

import pytest
from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from lemmacheck.engine.cases.drawn import DrawnCase
from lemmacheck.engine.search.inputs.dictionary import Dictionary
from lemmacheck.engine.search.inputs.generation import RandomChooser, Style
from lemmacheck.engine.search.inputs.mutation import Mutator
from lemmacheck.engine.strategies.internals import ConjectureData
from lemmacheck.engine.strategies.trees import ChoiceTree

NESTED = st.deferred(lambda: st.none() | st.tuples(NESTED, NESTED) | st.lists(NESTED, max_size=2))
STRATEGIES = [
    st.integers(),
    st.integers(-(10**400), 10**400),
    st.integers(max_value=-5),
    st.floats(),
    st.floats(0, 1, exclude_min=True, exclude_max=True),
    st.floats(-0.0, 0.0),
    st.floats(min_value=1e300),
    st.floats(width=16, allow_subnormal=False),
    st.text(min_size=2, max_size=4),
    st.text("ab"),
    st.text(st.sampled_from("ab").map(str.upper)),
    st.binary(min_size=1, max_size=3),
    st.lists(st.booleans(), min_size=2, max_size=5),
    st.lists(st.booleans(), min_size=3, max_size=3),
    st.lists(st.none()),
    st.lists(st.integers()).filter(len),
    st.lists(st.integers(0, 9), unique=True, min_size=3),
    st.dictionaries(st.text(), st.sets(st.integers())),
    st.dictionaries(st.booleans(), st.integers(), min_size=1),
    st.lists(st.tuples(st.booleans(), st.booleans()), unique=True, min_size=3, max_size=9),
    st.lists(st.integers(), unique_by=lambda it: it % 3),
    st.sets(st.integers().filter(lambda it: it % 2)),
    st.sets(st.text().filter(lambda it: len(it) % 2).map(len)),
    st.frozensets(st.floats(), max_size=4),
    st.sampled_from("abc") | st.tuples(st.just(1), st.booleans()) | st.nothing(),
    st.integers().map(lambda it: assume(it % 3) and it),
    st.integers(1, 4).flatmap(lambda size: st.lists(st.integers(0, size), max_size=size)),
    st.recursive(st.integers(), lambda trees: st.lists(trees) | st.tuples(trees, trees), max_leaves=8),
    st.recursive(st.lists(st.booleans()), st.lists, min_leaves=3, max_leaves=6),
    NESTED,
    st.datetimes(),
    st.from_regex(r"\d{2}[a-c]*"),
    arrays.arrays("i1", arrays.array_shapes()),
]


@pytest.mark.parametrize("strategy", STRATEGIES, ids=range(len(STRATEGIES)))
def test_hypothesis_draws_the_same_value_from_the_same_choices(strategy):
    random, strategies, compared = Random(0), {"x": strategy}, 0
    dictionary = Dictionary(random)
    dictionary.add([7, -1.5, "word", b"\xff", 10**30], are_constants=True)
    mutator, last = Mutator(random, dictionary), None
    for turn in range(60):
        source = mutator.mutate(last, last) if turn % 3 and last else None
        style = Style.at_random(random, length=random.choice([0, 0, 9]))
        ours = DrawnCase(strategies, source, RandomChooser(random, style, dictionary))
        assert ours.error is None
        if not ours.is_rejected:
            last = ChoiceTree(ours.drawing.tree)
            theirs = DrawnCase.from_hypothesis(strategies, ConjectureData.for_choices(ours.choices))
            if not theirs.is_rejected:  # it takes fewer choices, and less depth
                compared += 1
                assert (theirs.text, repr(theirs.choices)) == (ours.text, repr(ours.choices))
            assert DrawnCase(strategies, ours.choices).text == ours.again().text == ours.text
    assert compared > 30
