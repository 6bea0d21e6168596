"""What every built-in algorithm owes its caller, whatever it computes. Each topic holds its own to this."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lemmacheck import expect, require
from lemmacheck.impl.bits import Bits, Points

# One past each width at which a count, a key or a packed row can overflow.
WIDTHS = (9, 17, 33, 65, 129)
PAST_EACH_WIDTH = "9, 17, 33, 65 and 129"

NO_SHARING = "the caller changes its arrays, and the results, after each call"
SEEDS_MATTER = "the same seed twice, another seed, and one generator twice"


def random_bits(rng: np.random.Generator, *shape: int) -> Bits:
    return rng.integers(2, size=shape, dtype=np.uint8)


def require_no_sharing(
    call: Callable[..., Any], arrays: Sequence[Bits], read: Callable[[Any], Any] = np.array
) -> None:
    """`call(*arrays)` neither changes these arrays of bits nor keeps them, and its result is its own.

    `read` turns a result into a value to compare, as a hypothesis into its labels.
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


def require_no_sharing_by_a_learner(
    learner: Callable[..., Any], arrays: Sequence[Bits], queries: Points
) -> None:
    """The same for a call that returns a function of points, and then for that function."""
    both = np.vstack([queries, 1 - queries])
    require_no_sharing(learner, arrays, lambda function: np.array(function(both.copy())))
    require_no_sharing(learner(*arrays), [queries])


def require_seed_matters(run: Callable[[np.random.Generator], object]) -> None:
    """`run(rng)` gives all its random choices, which are too many to coincide, and takes them from `rng`."""
    rng = np.random.default_rng(1)
    first, second = run(rng), run(rng)
    expect("choices from the same seed", got=run(np.random.default_rng(1)), expected=first)
    require(run(np.random.default_rng(2)) != first, "it makes the same choices from another seed")
    require(second != first, "it makes the same choices twice from one generator")


def require_every_bit_varies(rows: Points) -> None:
    """Of 128 rows of uniform bits, two columns are equal or opposite with probability 2⁻¹²⁷."""
    columns = np.vstack([np.zeros(len(rows), np.uint8), (rows ^ rows[0]).T])
    distinct = len(np.unique(columns, axis=0)) - 1
    expect("number of bits that vary on their own", got=distinct, expected=rows.shape[1])
