from hypothesis import strategies as st

from lemmacheck import Claim


def is_leap(year):
    return year % 4 == 0 and (year % 25 != 0 or year % 16 == 0)


gregorian = Claim("leap.gregorian", "The shortcut agrees with the calendar's rule")


@gregorian.proof({"year": st.integers()})
def agrees(year):
    assert is_leap(year) == (year % 400 == 0 or (year % 4 == 0 and year % 100 != 0))
