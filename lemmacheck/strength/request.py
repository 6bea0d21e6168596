"""What the command asks for. It imports little, since the work is done in another process."""

from collections.abc import Callable
from dataclasses import dataclass

from lemmacheck.running.plan import Plan, hash_seed_of
from lemmacheck.running.pools.fork_server import call_in_fresh_process
from lemmacheck.strength.findings import Strength


@dataclass(frozen=True)
class StrengthRequest:
    plan: Plan
    patterns: list[str]
    roles_asked_for: tuple[str, ...]
    files: list[str]  # to mutate; with none, those that the claims run
    since: str | None
    sample: int | None
    is_thorough: bool
    jobs: int


def measure_in_fresh_process(request: StrengthRequest, show: Callable[[tuple[float, str]], None]) -> Strength:
    """That process has the hash seed and the environment of a worker, so it draws the cases of `check`."""
    return call_in_fresh_process(hash_seed_of(request.plan.seed), _measure_here, request, on_message=show)


def _measure_here(request: StrengthRequest, send: Callable[[object], None]) -> Strength:
    from lemmacheck.strength.measuring import measure_strength

    return measure_strength(request, send)
