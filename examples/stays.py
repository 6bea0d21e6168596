from datetime import date

from hypothesis import example
from hypothesis import strategies as st

from lemmacheck import Claim


def nights(first, last):
    return last.day - first.day  # wrong across months


counted = Claim("stay.nights", "It counts the nights between two dates")


@counted.search({"first": st.dates(), "last": st.dates()})
@example(date(2024, 2, 28), date(2024, 2, 29))
def agrees_with_subtraction(first, last):
    assert nights(first, last) == (last - first).days
