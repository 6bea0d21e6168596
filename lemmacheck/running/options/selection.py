"""Which claims a run takes."""

import re
from collections.abc import Collection, Sequence

from lemmacheck.errors import InputError
from lemmacheck.reports.report import matches
from lemmacheck.running.plan import ListedClaim, Plan


def is_node_id(claim_id: str) -> bool:
    """Whether it names a pytest test, or a file of them."""
    return "::" in claim_id or "/" in claim_id or claim_id.endswith(".py")


def select(
    known: Sequence[ListedClaim], plan: Plan, patterns: Sequence[str], in_baseline: Collection[str] = ()
) -> list[ListedClaim]:
    """The claims that run. A run that would check nothing is an error, never a pass."""
    has_own = any(claim["is_own"] for claim in known)

    def is_candidate(claim: ListedClaim) -> bool:
        """docs/commands.md has these rules as a table."""
        if claim["is_own"] or claim["roles_bound"]:
            return True
        if has_own and patterns and not plan.tests:  # a pattern may then name any installed claim
            return True
        if plan.filled:
            return False
        return not has_own or bool(plan.instances) or claim["heading"]["id"] in in_baseline

    candidates = [claim for claim in known if claim["applies"] and is_candidate(claim)]
    for pattern in patterns or ["*"]:
        if not _matching(candidates, [pattern]):
            raise _no_match(pattern, known)
    return _matching(candidates, patterns)


def _matching(claims: Sequence[ListedClaim], patterns: Sequence[str]) -> list[ListedClaim]:
    return [claim for claim in claims if matches(claim["heading"]["id"], patterns)]


def _no_match(pattern: str, known: Sequence[ListedClaim]) -> InputError:
    if _matching(known, [pattern]):
        return InputError(f"no claim that matches {pattern} has a check for these roles and instances")
    for claim in known:  # what it names may be in a file that cannot be imported
        if (error := claim["error"]) and is_node_id(claim["heading"]["id"]):
            return InputError(error["message"], error.get("file"), error.get("line"))
    return InputError(f"no claim matches {pattern}; `lemmacheck claims` lists them")


def runs_every_check(claim: ListedClaim) -> bool:
    """A library's claim about a filled role runs only the checks that list that role."""
    return claim["is_own"] or not claim["roles_bound"]


def require_roles_bound(roles: Collection[str], claims: Sequence[ListedClaim]) -> None:
    """Code that no check would call must not come out of a run with status 0."""
    for role in roles:
        if not any(role in claim["roles_bound"] for claim in claims):
            raise InputError(f"no check of this run calls the role {role}, so its code would go untested")


def parse_shard(shard: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"a shard is I/K with 1 ≤ I ≤ K, not {shard}")
    return int(found[1]), int(found[2])


def in_shard(claim_ids: Sequence[str], shard: str | None) -> Sequence[str]:
    """Every Kth claim, which spreads the slow topics over all the shards."""
    index, count = parse_shard(shard or "1/1")
    return claim_ids[index - 1 :: count]
