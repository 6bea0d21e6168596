"""Claims 6.2 and 9.4 say dimension 1, but the class may be a single concept."""

from itertools import product

from lemmacheck import Claim, part, require
from lemmacheck.impl import cert
from lemmacheck.impl.bits import to_rows
from lemmacheck.impl.code import code_for
from lemmacheck.impl.language import table_language
from lemmacheck.impl.lex import first_certificate
from lemmacheck.properties.generators.bitstrings import all_points
from lemmacheck.spec import erratum as spec

cert_concept = part(cert.cert_concept)

claim = Claim(
    "erratum.dimension-zero",
    "With no member, or only all-zero codewords, the class has dimension 0 and not 1",
    source="Claims 6.2, 9.4",
    lemmas=[spec.some_dimension_is_one],
    roles=[cert_concept],
)


@claim.exhaustive(
    [{"n": n, "p": p, "members": m} for n, p in product((1, 2), (1, 3)) for m in range(2**n + 1)],
    scope="n ≤ 2, p = 1 or 3, any number of members whose first certificate is 0…0",
)
def class_of_one_concept(n: int, p: int, members: int) -> None:
    code = code_for(p)
    points = to_rows(range(code.length << n), n + cert.index_bits(code))

    def class_of(accepted: list[tuple[int, int]]) -> set[tuple[int, ...]]:
        language = table_language(n, p, accepted)
        concepts = (cert_concept(z, first_certificate(language, z), code) for z in all_points(n))
        return {tuple(concept(points).tolist()) for concept in concepts}

    concepts = class_of([(z, w) for z in range(members) for w in (0, 1)])
    require(not spec.some_dimension_is_one(concepts), "the printed claim is true here", got=concepts)
    require(spec.some_dimension_is_one(class_of([(0, 1)])), "a nonzero codeword does not repair it")
