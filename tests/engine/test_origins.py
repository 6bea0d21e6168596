"""Which stored origins match today's."""

import pytest

from lemmacheck.engine.origins import is_same_origin, make_origin, of_another_release

STORED = make_origin("ValueError", "parse", "raise ValueError", is_our_line=False)


@pytest.mark.parametrize(
    ("now", "in_this_release", "in_another"),
    [
        (STORED, True, True),
        (make_origin("ValueError", "parse", "int(text)", is_our_line=False), False, False),
        (make_origin("ValueError", "read", "int(text)", is_our_line=True), False, True),
        (make_origin("TypeError", "read", "int(text)", is_our_line=True), False, False),
        ("ValueError", False, True),
        ("exit status 4", False, False),
    ],
)
def test_only_our_own_line_may_change_and_only_between_releases(now, in_this_release, in_another):
    assert is_same_origin(STORED, now) == in_this_release
    assert is_same_origin(of_another_release(STORED), now) == in_another
