"""The example in the docstring of `kinds` is a whole kind of evidence."""

import re
import sys
import textwrap

import pytest
from hypothesis import strategies as st
from in_process import checked, replayed

from lemmacheck.engine import kinds
from lemmacheck.reports.run_text import in_brief


@pytest.fixture(autouse=True)
def _example_in_its_own_file(tmp_path, monkeypatch):
    example = re.search(r"^    from .*KIND = \S+", kinds.__doc__, re.DOTALL | re.MULTILINE)[0]
    (tmp_path / "repeatable.py").write_text(textwrap.dedent(example))
    monkeypatch.setattr(kinds, "__path__", [*kinds.__path__, str(tmp_path)])
    kinds.all_kinds.cache_clear()
    yield
    kinds.all_kinds.cache_clear()
    del sys.modules[f"{kinds.__name__}.repeatable"]


def test_its_pass_is_described(claim):
    claim.check("repeatable", {"x": st.integers()})(lambda x: x + 1)
    result = checked(claim)
    assert (result["verdict"], in_brief(result)) == ("holds", "repeatable")


def test_its_failure_shrinks_and_replays(claim):
    claim.check("repeatable", {"x": st.integers()})(lambda x: object() if x > 9 else x)
    result = checked(claim)
    assert result["counterexample"]["input"] == {"x": 10}
    assert replayed(claim, result)["verdict"] == "refuted"
