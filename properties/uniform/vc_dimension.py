"""§9.1: the class of the UnifCert_z has VC dimension at most n."""

from lemmacheck import Claim, observe, require
from lemmacheck.properties.generators.languages import Data, build_language, table_instances
from lemmacheck.properties.generators.solved_instances import table_instance
from lemmacheck.properties.uniform.concepts import (
    EVERY_CODEWORD_TABLE,
    small_scope,
    small_tables,
    truth_tables,
    unif_class,
)
from lemmacheck.spec import uniform as spec
from lemmacheck.spec.dimension import vc_dimension

claim = Claim(
    "uniform.vc-dimension",
    "The class of the UnifCert_z has VC dimension at most n",
    source="§9.1",
    lemmas=[spec.dimension_is_small],
    roles=[unif_class],
)


@claim.exhaustive(small_tables, scope=small_scope)
@claim.search(
    {"language": table_instances(max_n=3, max_p=3)},
    scope="drawn relations V(z, w)",
    draws=(4, 40, 400),
    examples=[{"language": it} for it in (EVERY_CODEWORD_TABLE, table_instance(3, 1, 2, 3, n=1))],
)
def shatters_at_most_n_points(language: Data) -> None:
    # Points that all concepts label alike are never shattered together, so one of each kind will do.
    columns = set(zip(*truth_tables(build_language(language)), strict=True))
    found = vc_dimension(set(zip(*columns, strict=True)))
    observe(largest_dimension=found)
    require(
        spec.dimension_is_small(found, language["n"]),
        "too large a dimension",
        expected=language["n"],
        got=found,
    )
    observe(largest_n=language["n"], largest_p=language["p"])
