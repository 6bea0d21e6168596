"""Matching a claim's source against a citation as a person types it.

A source is one or more references, with semicolons between them. A reference may name its work, by an author
or a year, as "Littlestone 1988, Thm 1" does. One that names none, such as "Thm 1", is to the project's main
source. The two are different theorems.
"""

import re

_SHORT_FORMS = {
    "definition": "def",
    "theorem": "thm",
    "corollary": "cor",
    "proposition": "prop",
    "section": "§",
}
_NUMBER = r"\d+(?:\.\d+)*"
_YEAR = r"(?<![\d.])(?:1[6-9]|20)\d\d(?!\.?\d)"
# "Thm 1" or "§9.1", and also a list such as "Claims 6.2, 9.4".
_STATEMENTS = rf"(§|\b[^\W\d_]+\b)\.?\s*(?!{_YEAR})({_NUMBER}(?:(?:,| and) (?!{_YEAR}){_NUMBER})*)"


def cites(source: str, citation: str) -> bool:
    """Whether the source has the citation, in the same work.

    "Lemma 7.2" is in "Lemmas 3.1, 7.2". It is not in "Lemma 7.21", "Cor 7.2" or "Valiant 1984, Lemma 7.2".
    """
    is_to_the_main_source = bool(_statements(citation)) and not _other_words(citation)
    return any(
        mentions(reference, citation) and not (is_to_the_main_source and _names_a_work(reference))
        for reference in source.split(";")
    )


def mentions(source: str, citation: str) -> bool:
    """Whether the source has every numbered statement and every other word of the citation, in any work."""
    wanted = _statements(citation) | _other_words(citation)
    return bool(wanted) and wanted <= _statements(source) | _words(source)


def _statements(text: str) -> set[str]:
    return {
        f"{_short(noun)} {number}"
        for noun, numbers in re.findall(_STATEMENTS, text)
        for number in re.findall(_NUMBER, numbers)
    }


def _words(text: str) -> set[str]:
    return set(map(_short, re.findall(rf"{_NUMBER}|§|[^\W\d]\w*", text)))


def _other_words(text: str) -> set[str]:
    return _words(re.sub(_STATEMENTS, "", text))


def _short(word: str) -> str:
    singular = word.lower().removesuffix("s")
    return _SHORT_FORMS.get(singular, singular)


def _names_a_work(reference: str) -> bool:
    """By a year, or by a capitalised word outside the statements, such as a name or the key [KM93]."""
    rest = re.sub(_STATEMENTS, "", reference)
    names = [word for word in re.findall(r"\w{2,}", rest) if word[0].isupper() and "_" not in word]
    return bool(names or re.search(_YEAR, rest))
