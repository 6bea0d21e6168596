"""The command `slack`."""

import json

import pytest


@pytest.fixture(autouse=True)
def functions(tmp_path):
    (tmp_path / "and.json").write_text(json.dumps({"inputs": 5, "tree": [1, 0, [4, 0, 1]]}))
    (tmp_path / "wide.json").write_text(json.dumps({"inputs": 60, "tree": [1, 0, [4, 0, 1]]}))
    (tmp_path / "majority.truth").write_text("11101000\n")


def test_it_measures_up_to_the_theorems_m_and_draws_it(lemmacheck, tmp_path):
    answer = lemmacheck(
        "slack", "and.json", "--epsilon", 0.5, "--limit", 9999, "--plot", "slack.svg", "--json"
    )
    first, *_, last = answer["points"]
    assert (answer["norm"], first["samples"], last["samples"]) == (3, 1, answer["theorem"])
    assert first["worst_error"] > 0
    assert (last["worst_error"], last["sets"]) == (0, 4)
    assert answer["enough"] < answer["theorem"] / 1000
    assert "the theorem's m" in (tmp_path / "slack.svg").read_text()


def test_a_table_takes_its_spectral_norm_and_sizes_past_the_limit_are_left_out(lemmacheck):
    printed = lemmacheck("slack", "majority.truth", "--epsilon", 1e-100, "--limit", 1).stdout
    assert "L = 2," in printed
    assert "e+404" in printed
    assert "Left out" in printed


def test_runs_that_keep_too_many_buckets_are_shown_as_such(lemmacheck, tmp_path):
    answer = lemmacheck("slack", "wide.json", "--limit", 1, "--plot", "slack.svg", "--json")
    assert answer["over_budget"]
    assert "too many buckets" in (tmp_path / "slack.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["and.json", "--epsilon", "nan"], "epsilon"),
        (["and.json", "--norm", 0.5], "norm"),
        (["and.json", "--plot", "slack.txt"], ".png"),
        (["missing.json"], "missing.json"),
    ],
)
def test_bad_input_is_named(lemmacheck, arguments, cause):
    assert cause in lemmacheck("slack", *arguments, status=2).stderr
