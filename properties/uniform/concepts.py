"""The class of the UnifCert_z, for languages so small that it can be listed."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

import numpy as np

from lemmacheck import by_profile, part
from lemmacheck.impl import lex
from lemmacheck.impl import uniform as impl
from lemmacheck.impl.bits import Bits, Code, Function
from lemmacheck.impl.cert import index_bits
from lemmacheck.impl.code import code_for
from lemmacheck.impl.language import Language
from lemmacheck.properties.generators.bitstrings import all_points, as_bits, as_string, random_bits
from lemmacheck.properties.generators.languages import Data, all_tables
from lemmacheck.spec import uniform as spec
from lemmacheck.spec.language import String, strings

unif_class = part(impl.unif_class)


def defined_labels(certificate: String | None, code: Code) -> String:
    """UnifCert_z at each index, by the definition."""
    codeword = None if certificate is None else as_string(code.encode(as_bits(certificate)))
    return tuple(spec.unif_cert(codeword, i) for i in strings(index_bits(code)))


def random_xs(count: int, n: int, seed: int) -> Bits:
    return random_bits(np.random.default_rng(seed), count, n)


def small_tables() -> Iterator[dict[str, Data]]:
    shapes = by_profile(quick=[(1, 1)], ci=[(1, 1), (1, 2), (2, 1)], deep=[(1, 1), (1, 2), (2, 1)])
    return ({"language": it} for it in chain.from_iterable(all_tables(n, p) for n, p in shapes))


def small_scope() -> str:
    return f"every relation V(z, w) with n + p ≤ {by_profile(2, 3, 3)}"


EVERY_CODEWORD_TABLE = {"kind": "table", "n": 2, "p": 3, "accepted": [[1, 1], [2, 2], [2, 7], [3, 3]], "z": 1}


def concepts_of(language: Language) -> list[Function]:
    search = partial(lex.first_certificate, language)
    return unif_class(language.instance_bits, search, code_for(language.certificate_bits))


def truth_tables(language: Language) -> set[String]:
    n, code = language.instance_bits, code_for(language.certificate_bits)
    domain = impl.points_at(all_points(n), code)
    return {as_string(concept(domain)) for concept in concepts_of(language)}
