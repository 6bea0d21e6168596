"""The Arthur of Claim 9.2 as a part, and hypotheses with errors at chosen places."""

from collections.abc import Sequence

import numpy as np

from lemmacheck import part
from lemmacheck.impl import uniform as impl
from lemmacheck.impl.bits import Code, Function, to_numbers
from lemmacheck.impl.cert import index_bits

uniform_arthur = part(impl.uniform_arthur)


def with_errors(target: Function, errors_at: Sequence[int], code: Code) -> Function:
    """The target, with its first errors_at[x] indices wrong at each x."""
    errors, width = np.array(errors_at), index_bits(code)
    return lambda points: (
        target(points) ^ (to_numbers(points[:, :width]) < errors[to_numbers(points[:, width:])])
    )
