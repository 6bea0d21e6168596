"""The reports of shards."""


def test_a_shard_neither_replaces_nor_stands_for_a_whole_baseline(lemmacheck, subjects, tmp_path):
    lemmacheck(*subjects("right"), "--report", "b.json")
    whole = (tmp_path / "b.json").read_text()
    lemmacheck(*subjects("right"), "--baseline", "b.json", "--report", "b.json", "--shard", "1/2")
    assert (tmp_path / "b.json").read_text() == whole
    assert (
        "only shard 1/2"
        in lemmacheck(*subjects("right"), "--baseline", "b.shard-1-of-2.json", status=2).stderr
    )


def test_a_merge_lowers_a_claim_whose_foundation_failed_in_another_shard(lemmacheck, tmp_path):
    (tmp_path / "own.py").write_text(
        "from lemmacheck import Claim\nClaim('a', 's').exhaustive()(lambda: False)\n"
        "Claim('b', 's', rests_on=['a']).exhaustive()(lambda: True)\n"
    )
    lemmacheck("check", "a", "--claims", "own.py", "--report", "base.json", status=1)
    for shard in (1, 2):
        options = ["--shard", f"{shard}/2", "--baseline", "base.json", "--report", f"{shard}.json"]
        lemmacheck("check", "--claims", "own.py", *options)
    lemmacheck("merge", "1.json", "2.json", status=3)


def test_shards_of_edited_code_do_not_merge(lemmacheck, subjects, tmp_path):
    (tmp_path / "adapter.py").write_text(
        "def f(x):\n    return __import__('runpy').run_path('factor.py')['TWO'] * x\n"
    )
    for shard in (1, 2):
        (tmp_path / "factor.py").write_text(f"TWO = 2  # {shard}")
        lemmacheck(
            *subjects("right")[:-1], "double=adapter:f", "--shard", f"{shard}/2", "--report", f"{shard}.json"
        )
    assert "they differ in factor.py" in lemmacheck("merge", "1.json", "2.json", status=2).stderr
