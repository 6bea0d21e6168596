"""The claims behind 0.3.0.json, with the kinds of counterexample that format 2 added."""

from hypothesis import note
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from hypothesis.stateful import RuleBasedStateMachine, rule

from lemmacheck import Claim


@Claim("value.tagged", "no pair is twice the same").search(
    {"pair": st.tuples(st.integers(), arrays("u1", 1))}
)
def differ(pair):
    assert pair[0] != pair[1][0]


@Claim("value.shown", "no day is in February").search({"day": st.dates()})
def is_not_in_february(day):
    assert day.month != 2


@Claim("value.placed", "no range is empty").exhaustive([{"steps": range(2)}, {"steps": range(0)}])
def has_items(steps):
    assert len(steps) > 0


@Claim("data.drawn", "what is drawn is small").search({"data": st.data()})
def is_small(data):
    note(number := data.draw(st.integers(0, 99), label="number"))
    assert number < 7


@Claim("machine.counts", "it never counts to three").machine
class Counts(RuleBasedStateMachine):
    total = 0

    @rule()
    def tick(self):
        self.total += 1
        assert self.total < 3


@Claim("proof.drawn", "no text is the word").proof({"text": st.text(max_size=3)})
def is_another(text):
    assert text != "yes"


@Claim("growth.linear", "it takes linear time").growth(
    {"items": st.lists(st.integers())}, size=len, steps=abs
)
def counts_each(items):
    for item in items:
        items.count(item)


@Claim("search.holds", "sorting keeps the length").search({"items": st.lists(st.integers())})
def keeps_the_length(items):
    assert len(sorted(items)) == len(items)
