"""What all paths of a proof share."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.proofs.smt.solver import Solver
from lemmacheck.engine.proofs.smt.terms import Formula


class SmallSize(NamedTuple):
    """Limits under which a proof for all sizes is run without its invariants and contracts."""

    length: int  # of a sequence
    largest_int: int | None
    most_paths: int
    stops_at_a_pass: bool = False
    lengths: dict[str, int] | None = None  # by name, in place of `length`


@dataclass
class ProofState:
    smt: Solver

    # Settings. Each starts at what is quickest. A path that changes one ends with `Restart`.
    uses_bit_vectors: bool = False
    floats: Literal["ieee", "reals"] | None = None  # once the proof has needed one of the two
    shares_nans: bool = False  # whether each float from a strategy may be the object `math.nan`
    has_unknown_bytearrays: bool = False
    trusts_circuits: bool = True  # whether a built-in check on bits may run without the interpreter
    is_for_all_sizes: bool = False  # whether the check has something of any size
    outside_state: dict[int, Any] = field(default_factory=dict)  # by id: old objects that a strategy changes
    # Variables that a merge dropped, since it could not merge them, and that the code then read.
    live_variables: set[tuple[object, str]] = field(default_factory=set)
    # By the line that makes a list: what stands for it from its birth, since a loop lets it grow.
    list_makers: dict[object, Callable[[list[Any]], Any]] = field(default_factory=dict)

    # What the explorer sets.
    merges: bool = True  # if not, keys of dicts and sets are concretised too
    small_size: SmallSize | None = None
    wanted: Formula = True  # once there is a counterexample: that the values are smaller
    most_forks: int = field(default_factory=lambda: by_profile(300, 300, 3000))  # on one path
    most_steps: int = field(default_factory=lambda: by_profile(300_000, 300_000, 3_000_000))

    # What the paths so far have done, which tells the explorer what else to try.
    might_use_bit_vectors: bool = False  # worth a try, should z3 give up on integers
    has_floats_as_reals: bool = False
    has_merged: bool = False
    is_abstract: bool = False  # whether any path was

    # By site: merges that worked, less those that did not.
    merge_scores: dict[object, int] = field(default_factory=lambda: defaultdict(int))
    caches: dict[int, tuple[Any, int]] = field(default_factory=dict)  # each `functools.cache`, and its size
    formulas: dict[Any, Formula] = field(default_factory=dict)  # those that are dear to build again
    notes: dict[Any, Any] = field(default_factory=dict)  # what a model keeps, under a key of its own
