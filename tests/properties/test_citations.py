"""A numbered statement of another work is not filed under the paper's statement of that number."""

import pytest

from lemmacheck.catalogue.citations import cites

OTHER_WORKS = [
    "Littlestone 1988, Thm 1",
    "littlestone 1988, theorem 1",
    "Thm 1 of Littlestone",
    "Thm 1, 1988",
    "Theorem 1 (Littlestone, 1988)",
    "O'Donnell, Thms 3.38 and 1",
    "[Lit88] Thm 1",
    "Lemma 7.2; Littlestone 1988, Thm 1",
]


@pytest.mark.parametrize("source", OTHER_WORKS)
def test_a_theorem_of_another_work_is_not_the_papers(source):
    assert not cites(source, "Thm 1")
    assert cites(source, source.rpartition(";")[2])


@pytest.mark.parametrize(
    ("source", "citation", "is_cited"),
    [
        ("Littlestone 1988, Thm 1", "Littlestone", True),
        ("Littlestone 1988, Thm 1", "littlestone theorem 1", True),
        ("Littlestone 1988, Thm 1", "Littlestone, Thm 2", False),
        ("Littlestone 1988, Thm 1; Valiant 1984, Thm 2", "Littlestone, Thm 2", False),
        ("Thm 1", "Littlestone 1988, Thm 1", False),
        ("Lemma 7.2; Littlestone 1988, Thm 1", "Lemma 7.2", True),
        ("Fact 2.1, for the class of the Cert_z only", "Fact 2.1", True),
        ("Cor 8.2, from Hypothesis 1", "Hypothesis 1", True),
    ],
)
def test_a_citation_that_names_its_work_finds_that_work(source, citation, is_cited):
    assert cites(source, citation) == is_cited


def test_explain_keeps_the_two_apart(lemmacheck, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from lemmacheck import Claim\n"
        "claim = Claim('mine.one', 'Halving', source='Littlestone 1988, Thms 1 and 77')\n"
        "claim.exhaustive()(lambda: True)\n"
    )

    def found(citation):
        shown = lemmacheck("explain", citation, "--claims", tmp_path / "mine.py", "--json")
        return [claim["id"] for claim in shown["claims"]]

    assert found("Thm 1") == ["theorem.pac"]
    assert found("Littlestone 1988, Thm 1") == found("Thm 77") == ["mine.one"]
