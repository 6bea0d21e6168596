"""Starts a run in a process of its own, which has the hash seed and the environment of a worker."""

import gc
import os
import resource
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from typing import NamedTuple

from lemmacheck.errors import InputError, WorkerFault
from lemmacheck.running.plan import Plan, hash_seed_of
from lemmacheck.running.pools.launching import spawned
from lemmacheck.running.worker.lifeline import end_with_the_parent
from lemmacheck.strength.report import Strength


@dataclass(frozen=True)
class Job:
    plan: Plan
    patterns: list[str]
    roles_asked_for: tuple[str, ...]
    files: list[str]  # to mutate; with none, those that the claims run
    since: str | None
    sample: int | None
    is_thorough: bool
    jobs: int


class Progress(NamedTuple):
    done: int
    total: int
    things: str


def measured(job: Job, show: Callable[[Progress], None]) -> Strength:
    ours, theirs = Pipe()
    its_lifeline, lifeline = os.pipe()
    process = spawned([theirs.fileno(), its_lifeline], hash_seed_of(job.plan.seed), __name__)
    theirs.close()
    os.close(its_lifeline)
    try:
        ours.send(job)
        while isinstance(message := ours.recv(), Progress):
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
    job: Job = parent.recv()
    from lemmacheck.strength.run import measure

    _warm_up(job.plan)
    for stream in (1, 2):  # what mutants print is of no use
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.freeze()
    gc.enable()
    try:
        parent.send(measure(job, parent.send))
    except (InputError, WorkerFault) as error:
        parent.send(error)
    except Exception:
        parent.send(WorkerFault(traceback.format_exc()))


def _warm_up(plan: Plan) -> None:
    """What is loaded on first use is loaded once here, and not in each fork."""
    from hypothesis import strategies as st

    import lemmacheck.engine.search.fuzzer
    import lemmacheck.engine.search.shrinking
    from lemmacheck.engine.kinds import all_kinds

    all_kinds()
    if plan.tests:
        with suppress(ImportError):  # loading the claims says that pytest is missing
            import lemmacheck.catalogue.suites.claims  # noqa: F401
    st.text(st.characters(exclude_categories=["Cs"])).validate()
