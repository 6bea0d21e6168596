"""Starts a run in a process of its own, which has the hash seed and the environment of a worker."""

from collections.abc import Callable
from dataclasses import dataclass

from lemmacheck.running.plan import Plan, hash_seed_of
from lemmacheck.running.pools.fork_server import call_in_fresh_process
from lemmacheck.strength.findings import Strength


@dataclass(frozen=True)
class StrengthOptions:
    plan: Plan
    patterns: list[str]
    roles_asked_for: tuple[str, ...]
    files: list[str]  # to mutate; with none, those that the claims run
    since: str | None
    sample: int | None
    is_thorough: bool
    jobs: int


def measured(options: StrengthOptions, show: Callable[[tuple[float, str]], None]) -> Strength:
    return call_in_fresh_process(hash_seed_of(options.plan.seed), _measure_here, options, on_message=show)


def _measure_here(options: StrengthOptions, send: Callable[[object], None]) -> Strength:
    from lemmacheck.strength.measuring import measure_strength

    return measure_strength(options, send)
