from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from spans import free_hours, merge

spans = st.lists(st.lists(st.integers(0, 24), min_size=2, max_size=2).map(sorted))


@given(spans)
def test_merged_spans_do_not_overlap(spans):
    for first, second in pairwise(merge(spans)):
        assert first[1] <= second[0]


@given(spans)
def test_free_hours_are_not_negative(spans):
    assert free_hours(spans) >= 0
