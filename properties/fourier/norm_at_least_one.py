"""`one_le_sum_abs_fourierCoeff_signVal`: a Boolean function has spectral norm at least 1."""

from lemmacheck import Claim, by_profile
from lemmacheck.impl.bits import from_text
from lemmacheck.impl.targets import Table
from lemmacheck.properties.fourier.norms import check_reported_norm, summarise
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.restrictions import restriction_cases
from lemmacheck.properties.generators.targets import Target, all_tables, target_cases
from lemmacheck.spec import fourier as spec

claim = Claim(
    "fourier.norm-at-least-one",
    "Every Boolean function has spectral norm ≥ 1",
    source="one_le_sum_abs_fourierCoeff_signVal",
    lemmas=[spec.norm_at_least_one, spec.spectral_norm],
    roles=[summarise],
)


@claim.exhaustive(
    lambda: target_cases(all_tables(by_profile(2, 3, 3))),
    scope=lambda: f"every function of n ≤ {by_profile(2, 3, 3)}",
)
@claim.search(
    {"target": targets.tables(7)},
    draws=(8, 60, 2000),
    examples=[{"target": targets.seeded_table(7)}],
    scope="n ≤ 7",
)
@claim.exhaustive(
    lambda f: restriction_cases(f, 16, "the norm"), instance=FunctionFile, scope="on up to 16 of its inputs"
)
def is_at_least_one(target: Target) -> bool:
    table = Table(target["inputs"], from_text(target["table"]))
    return spec.norm_at_least_one(check_reported_norm(table, target))
