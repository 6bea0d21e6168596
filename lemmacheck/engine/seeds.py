"""Seeds. Each is derived from the run's seed, so that no verdict depends on what ran before it."""

import hashlib
import random
import sys

from lemmacheck.engine.state import active

_MERSENNE_TWISTER_WORDS = 624  # numpy's position in its state, until the first draw after seeding


def derive_seed(*parts: object) -> int:
    """A seed that depends on these parts alone. It fits the integers that any JSON reader keeps exact."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=6).digest())


def seed_global_generators(seed: int) -> None:
    """Code that uses `random` or `numpy.random` gets new numbers for each case, and the same on a replay."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
    active.global_seed = seed
    active.seedings += 1


def has_used_global_rng(seed: int) -> bool:
    """Whether either generator has been drawn from since it was given this seed."""
    if (numpy := sys.modules.get("numpy")) and numpy.random.get_state()[2] != _MERSENNE_TWISTER_WORDS:
        return True
    return random.getrandbits(64) != random.Random(seed).getrandbits(64)
