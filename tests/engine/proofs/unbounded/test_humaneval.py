"""A sample of HumanEval-Nagini. `tools/humaneval.py` runs all of it."""

import pytest


@pytest.mark.parametrize("number", ["003", "009", "030", "055"])
def test_a_program_is_proved_for_all_sizes_and_its_wrong_twin_is_not(
    number, data, root, tmp_path, monkeypatch
):
    monkeypatch.syspath_prepend(root / "tools")
    from humaneval import judged

    (path,) = (data / "humaneval-nagini").glob(f"{number}*.py")
    own, (twin,) = judged(path, tmp_path)
    assert (own.verdict, own.is_for_all_sizes, own.reason) == ("holds", True, "")
    assert twin.verdict in ("refuted", "inconclusive")
