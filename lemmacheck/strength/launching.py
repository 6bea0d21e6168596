"""Starts a run in a process of its own, which has the hash seed and the environment of a worker."""

import os
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe

from lemmacheck.errors import InputError, WorkerFault
from lemmacheck.running.plan import Plan, hash_seed_of
from lemmacheck.running.pools.launching import spawned
from lemmacheck.running.worker.lifeline import end_with_the_parent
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
    ours, theirs = Pipe()
    its_lifeline, lifeline = os.pipe()
    process = spawned([theirs.fileno(), its_lifeline], hash_seed_of(options.plan.seed), __name__)
    theirs.close()
    os.close(its_lifeline)
    try:
        ours.send(options)
        while isinstance(message := ours.recv(), tuple):
            show(message)
    except EOFError:
        raise WorkerFault("the process that judges the mutants has ended") from None
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        os.close(lifeline)
    if isinstance(message, Exception):
        raise message
    strength: Strength = message
    return strength


def serve(channel: int, lifeline: int) -> None:
    parent = Connection(channel)
    for file in (channel, lifeline):
        os.set_inheritable(file, False)
    end_with_the_parent(lifeline)
    options: StrengthOptions = parent.recv()
    from lemmacheck.strength.measuring import measure_strength

    try:
        parent.send(measure_strength(options, parent.send))
    except (InputError, WorkerFault) as error:
        parent.send(error)
    except Exception:
        parent.send(WorkerFault(traceback.format_exc()))
