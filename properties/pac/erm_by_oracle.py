"""Fact 2.1, for the Cert_z: an NP oracle makes ERM fast."""

from functools import partial

from lemmacheck import Claim, count, part
from lemmacheck.impl import pac as impl
from lemmacheck.impl.bits import Bits
from lemmacheck.impl.lex import LexOracle, Oracle
from lemmacheck.properties.generators.instance_files import FILE_SCOPE, InstanceFile, file_cases, solve_case
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.solved_instances import members, table_instance
from lemmacheck.properties.pac.tables import PLACES, require_consistent
from lemmacheck.spec import pac as spec
from lemmacheck.spec.lex import oracle_calls_allowed

oracle_learner = part(impl.oracle_learner)


claim = Claim(
    "pac.erm-by-oracle",
    "Given a 1-example, at most p + 1 calls to Lex(V) find the consistent Cert_z, without listing the class",
    source="Fact 2.1, for the class of the Cert_z only",
    lemmas=[spec.is_consistent, oracle_calls_allowed],
    roles=[oracle_learner],
)


@claim.search(
    {"instance": members(max_p=6, least_certificate=1), "places": PLACES},
    scope="drawn members",
    draws=(6, 80, 800),
    examples=[
        {"instance": it, "places": [40, 3]} for it in (table_instance(4, 15), table_instance(70, 2**52 + 1))
    ],
)
@claim.search(partial(file_cases, member=True, places=[1, 2]), instance=InstanceFile, scope=FILE_SCOPE)
def asks_the_oracle_little(instance: Data, places: list[int], subject: str = "") -> None:
    solved, asked = solve_case(instance, subject), []

    def counted_oracle(z: Bits) -> Oracle:
        oracle = LexOracle(solved.language, z)

        def answer(k: int) -> bool:
            asked.append(k)
            return oracle(k)

        return answer

    points, labels = solved.sample_with_a_one(places)
    hypothesis = oracle_learner(counted_oracle, solved.p, solved.code, points, labels)
    require_consistent(hypothesis, points, labels)
    solved.expect_target(hypothesis)
    count("oracle calls", len(asked), at_most=oracle_calls_allowed(solved.p))
    observe_instance(instance)
