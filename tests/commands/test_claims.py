"""`lemmacheck claims`."""


def test_it_lists_the_users_claims_alone_if_asked_and_else_first(lemmacheck, tmp_path):
    def ids(*options):
        return [claim["id"] for claim in lemmacheck("claims", *options, "--json")["claims"]]

    (tmp_path / "mine.py").write_text("from lemmacheck import Claim\nClaim('mine', 'It holds')\n")
    assert ids("--claims=mine.py") == ["mine"]
    (tmp_path / "pyproject.toml").write_text('[tool.lemmacheck]\nclaims = ["mine.py"]')
    first, *installed = ids()
    assert first == "mine" and "dimension.vc" in installed
