"""What the PAC claims share: small functions as truth tables, and consistency with a sample."""

from hypothesis import strategies as st

from lemmacheck import require
from lemmacheck.impl.bits import Bits, Function, Points, to_numbers
from lemmacheck.properties.generators.bitstrings import as_bits, as_string
from lemmacheck.spec.pac import is_consistent

WIDTH = 5
PLACES = st.lists(st.integers(0, 127), max_size=6)


def table_function(values: list[int]) -> Function:
    labels = as_bits(values)
    return lambda points: labels[to_numbers(points)]


def require_consistent(hypothesis: Function, points: Points, labels: Bits) -> None:
    """The hypothesis agrees with each example, when asked about one at a time."""
    sample = list(zip(map(as_string, points), labels.tolist(), strict=True))
    consistent = is_consistent(lambda x: hypothesis(as_bits(x)[None])[0], sample)
    require(consistent, "the hypothesis contradicts an example", expected=labels)
