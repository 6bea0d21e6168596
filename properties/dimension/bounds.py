"""Fact 5.3: the two dimensions are ordered, and below the logarithm of the size of the class."""

from lemmacheck import Claim, require
from lemmacheck.properties.dimension import classes
from lemmacheck.properties.dimension.classes import Rows, as_array, as_class, observe_size
from lemmacheck.properties.dimension.roles import littlestone_dimension, vc_dimension
from lemmacheck.spec import dimension as spec

claim = Claim(
    "dimension.bounds",
    "VCdim ≤ Ldim ≤ log₂ of the number of distinct concepts",
    source="Fact 5.3, Claim 9.4",
    lemmas=[spec.dimensions_are_ordered],
    roles=[vc_dimension, littlestone_dimension],
)


@claim.search(
    {"matrix": classes.matrices(20, 8) | classes.random_matrices(range(1, 33), range(1, 9))},
    draws=(20, 150, 1500),
    scope="drawn classes",
)
def dimensions_are_ordered(matrix: Rows) -> None:
    got = {"vc": vc_dimension(as_array(matrix)), "littlestone": littlestone_dimension(as_array(matrix))}
    order = f"0 ≤ vc ≤ littlestone ≤ log₂ {len(set(as_class(matrix)))}"
    require(spec.dimensions_are_ordered(as_class(matrix), **got), "out of order", expected=order, got=got)
    observe_size(matrix)
