"""Which claims a run takes."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from lemmacheck.engine.results import Heading
from lemmacheck.errors import InputError
from lemmacheck.running.plan import Listing


def matches(claim_id: str, patterns: Sequence[str]) -> bool:
    return not patterns or any(fnmatchcase(claim_id, pattern) for pattern in patterns)


def select(listing: Listing, patterns: Sequence[str]) -> list[Heading]:
    """The claims that match. A run that would check nothing is an error, never a pass."""
    for pattern in patterns or ["*"]:
        if not any(matches(claim["id"], [pattern]) for claim in listing["claims"]):
            if any(matches(other["id"], [pattern]) for other in listing["others"]):
                raise InputError(f"no claim that matches {pattern} has a check for these roles and instances")
            raise InputError(f"no claim matches {pattern}; `lemmacheck claims` lists them")
    return [claim for claim in listing["claims"] if matches(claim["id"], patterns)]


def parse_shard(shard: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"a shard is I/K with 1 ≤ I ≤ K, not {shard}")
    return int(found[1]), int(found[2])


def in_shard(claim_ids: Sequence[str], shard: str | None) -> Sequence[str]:
    """Every Kth claim, which spreads the dear topics over all the shards."""
    index, count = parse_shard(shard or "1/1")
    return claim_ids[index - 1 :: count]
