"""`lemmacheck.check`: running claims from a script or a notebook."""

import glob
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real

from lemmacheck.engine.claims import Claim
from lemmacheck.engine.results import Profile
from lemmacheck.engine.roles import Implementation, Role
from lemmacheck.errors import InputError
from lemmacheck.reports import run_text
from lemmacheck.reports.formats.pages import as_html_fragment
from lemmacheck.reports.report import Report, exit_status
from lemmacheck.running.options.settings import Settings
from lemmacheck.running.pools.from_python import ForkedPool, InProcessPool
from lemmacheck.running.session import Session
from lemmacheck.running.worker.loading import CallerObjects
from lemmacheck.terminal import cores
from lemmacheck.wire.programs import Program


@dataclass(frozen=True, repr=False)
class Checked:
    """The outcome of a run. It is true if it passed."""

    data: Report  # the JSON report

    @property
    def passed(self) -> bool:
        return exit_status(self.data) == 0

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return run_text.whole_text(self.data, None, verbose=False)

    def _repr_html_(self) -> str:
        return as_html_fragment(self.data)


def check(
    *claims: Claim | str,
    profile: Profile = "ci",
    seed: int = 0,
    impl: Mapping[str, Implementation | str] | None = None,
    timeout: float | None = None,
    jobs: int | None = None,
    isolate: bool = True,
    remember: bool = True,
    prove: bool = False,
) -> Checked:
    """Check claims, given as objects or as patterns. With none, those of the filled roles, or else all.

    They run in forks of this process, which a crash or a hang cannot harm. A claim that needs a thread
    of this process runs here instead. With `isolate=False` all run here, for a debugger or a profiler.
    Counterexamples are kept in `.lemmacheck/` and run first, unless `remember` is false.
    With `prove`, a proof is tried beside each search.
    """
    for claim in claims:
        if not isinstance(claim, Claim | str):
            raise InputError(f"check takes claims and patterns, not this {type(claim).__name__}")
    if (
        not isinstance(impl, Mapping | None)
        or not isinstance(timeout, Real | None)
        or not isinstance(jobs, int | None)
    ):
        raise InputError("impl is a dict from roles to code, timeout a number, and jobs a whole number")
    seed = int(seed) if isinstance(seed, Integral) else seed
    objects = [claim for claim in claims if isinstance(claim, Claim)]
    patterns = [claim if isinstance(claim, str) else glob.escape(claim.id) for claim in claims]
    filled = {role.name if isinstance(role, Role) else role: it for role, it in (impl or {}).items()}
    given = CallerObjects(objects, {role: it for role, it in filled.items() if callable(it)})
    targets = [f"{role}={_name_of(it)}" for role, it in filled.items()]
    settings = Settings(patterns, profile, seed, jobs, json=True, timeout=timeout, remember=remember)
    settings = settings.overridden(impl=targets, prove=prove)
    plan = replace(settings.plan(), libraries=len(objects) < len(claims) or not claims)
    with ForkedPool(cores(jobs), given) if isolate else InProcessPool(given) as pool:
        session = Session(settings, pool, plan)
        list(session.results(session.tasks))
    return Checked(session.report() | {"from_python": True})


def _name_of(implementation: Implementation | str) -> str:
    if isinstance(implementation, str):
        return implementation
    if isinstance(implementation, Program):
        return repr(implementation)
    if not callable(implementation):
        raise InputError(
            f"an implementation is a callable or a target, not this {type(implementation).__name__}"
        )
    named = implementation if hasattr(implementation, "__qualname__") else type(implementation)
    return f"{named.__module__}:{named.__qualname__}"
