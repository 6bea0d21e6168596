"""Cases a second, with coverage on and through a worker, beside Hypothesis. Times are for 1,000 cases."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import lemmacheck

STRATEGIES = {
    "integers": st.integers(),
    "lists": st.lists(st.integers()),
    "text": st.text(),
    "trees": st.recursive(st.integers(), lambda trees: st.lists(trees) | st.tuples(trees, trees)),
    "dicts": st.dictionaries(st.text(), st.integers()),
}
DRAWS = 1000


def same(value):
    if value:
        return value
    return value


def is_the_same(value):
    assert same(value) is value


@pytest.mark.parametrize("name", STRATEGIES)
@pytest.mark.parametrize("by", ["lemmacheck", "Hypothesis"])
def test_cases_a_second(timed, name, by):
    if by == "Hypothesis":
        options = settings(max_examples=DRAWS, database=None, suppress_health_check=list(HealthCheck))
        timed(
            f"1,000 cases of {name}", options(given(STRATEGIES[name])(is_the_same)), by=by, target=5, rounds=3
        )
        return
    claim = lemmacheck.Claim("same", "it gives its argument back")
    claim.search({"value": STRATEGIES[name]}, draws=DRAWS)(is_the_same)

    def cases():
        return lemmacheck.check(claim, jobs=1, remember=False).data["claims"][0]["evidence"][0]["cases"]

    timed(f"1,000 cases of {name}", cases, scale=DRAWS / cases(), rounds=3, warm_up=False)
