"""Checks that apply to every built-in algorithm, whatever it computes.

- It works past the width of each integer type: run it at each of `OVERFLOW_WIDTHS`.
- It does not alias its caller's arrays: `require_no_aliasing`.
- If it is randomised, its generator decides its choices: `require_follows_seed`.

Each `*_SCOPE` is the text for the `scope=` of such a check.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lemmacheck import expect, require
from lemmacheck.impl.bits import Bits, Points

# One past each width at which a count, a key or a packed row can overflow.
OVERFLOW_WIDTHS = (9, 17, 33, 65, 129)
OVERFLOW_SCOPE = "9, 17, 33, 65 and 129"

ALIASING_SCOPE = "the caller changes its arrays, and the results, after each call"
SEED_SCOPE = "the same seed twice, another seed, and one generator twice"


def require_no_aliasing(
    call: Callable[..., Any], arrays: Sequence[Bits], read: Callable[[Any], Any] = np.array
) -> None:
    """`call(*arrays)` neither mutates nor retains these arrays of bits, and it returns a fresh result.

    `read` turns a result into a value that can be compared, for example a hypothesis into its labels.
    """
    opposites = [1 - array for array in arrays]
    expected = read(call(*(array.copy() for array in arrays)))
    on_opposites = read(call(*(array.copy() for array in opposites)))

    buffers = [array.copy() for array in arrays]
    result = call(*buffers)
    expect("arguments after the call", got=buffers, expected=list(arrays))
    for buffer in buffers:
        buffer ^= 1
    expect("result, once the caller has changed its arrays", got=read(result), expected=expected)
    expect("result on arrays that are used again", got=read(call(*buffers)), expected=on_opposites)
    expect("result, after another call", got=read(result), expected=expected)

    if isinstance(result, np.ndarray) and result.flags.writeable:
        result += 1
        expect("result, once the caller has changed the last", got=read(call(*arrays)), expected=expected)


def require_no_aliasing_in_learner(
    learner: Callable[..., Any], arrays: Sequence[Bits], queries: Points
) -> None:
    """`require_no_aliasing` for a learner, and then for the hypothesis that it returns."""
    both = np.vstack([queries, 1 - queries])
    require_no_aliasing(learner, arrays, lambda function: np.array(function(both.copy())))
    require_no_aliasing(learner(*arrays), [queries])


def require_follows_seed(run: Callable[[np.random.Generator], object]) -> None:
    """Equal seeds give equal choices, and other states of the generator give different ones.

    `run(rng)` returns its random choices. There must be too many of them to coincide by chance.
    """
    rng = np.random.default_rng(1)
    first, second = run(rng), run(rng)
    expect("choices from the same seed", got=run(np.random.default_rng(1)), expected=first)
    require(run(np.random.default_rng(2)) != first, "it makes the same choices from another seed")
    require(second != first, "it makes the same choices twice from one generator")


def require_every_bit_varies(rows: Points) -> None:
    """No column of these random bits is constant, or equal or opposite to another.

    With 128 uniform rows, a given pair of columns fails by chance with probability 2⁻¹²⁷.
    """
    columns = np.vstack([np.zeros(len(rows), np.uint8), (rows ^ rows[0]).T])
    distinct = len(np.unique(columns, axis=0)) - 1
    expect("number of bits that vary on their own", got=distinct, expected=rows.shape[1])
