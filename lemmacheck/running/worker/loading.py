"""From a plan to the claims, code and instances that it names."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lemmacheck import catalogue
from lemmacheck.catalogue.unrunnable import UnrunnableClaim
from lemmacheck.engine.checking.claim_run import RunConfig
from lemmacheck.engine.claims import Claim
from lemmacheck.engine.instrument.assert_rewriting import rewrite_asserts
from lemmacheck.engine.results import FALSE_ALARM_BOUND
from lemmacheck.engine.roles import Implementation, is_built_in
from lemmacheck.engine.tracebacks import is_installed
from lemmacheck.errors import InputError
from lemmacheck.importing import import_target, make_importable
from lemmacheck.running.plan import ClaimListing, ListedClaim, Plan
from lemmacheck.running.worker.digests import CodeDigests


@dataclass(frozen=True)
class CallerObjects:
    """What `lemmacheck.check` was given as objects. No file need hold them, so only a fork can use them."""

    claims: Sequence[Claim] = ()
    implementations: Mapping[str, Implementation] = field(default_factory=dict)


def load_catalogue(plan: Plan, given: Sequence[Claim] = ()) -> catalogue.Catalogue:
    for folder in (*plan.import_from, "."):
        make_importable(Path(folder))
    return catalogue.load_catalogue(
        plan.claim_files,
        libraries=plan.libraries,
        given=given,
        tests=plan.tests,
        pytest_options=plan.pytest_options,
    )


def catalogue_for_display(plan: Plan) -> catalogue.Catalogue:
    """Every claim that the plan knows. What the user's files print stays off the output."""
    with redirect_stdout(sys.stderr):
        return load_catalogue(replace(plan, libraries=True))


class LoadedPlan:
    """All of a plan that does not depend on its seed and profile."""

    def __init__(self, plan: Plan, objects: CallerObjects) -> None:
        if sys.flags.optimize:
            raise InputError("Python runs with -O or PYTHONOPTIMIZE, which would drop the checks' asserts")
        try:
            os.chdir(plan.directory)
        except OSError as error:
            raise InputError(f"a worker cannot enter this folder: {error.strerror}", plan.directory) from None
        self._plan, self._digests = plan, CodeDigests(installed_too=plan.digests_installed_code)
        self.catalogue = load_catalogue(plan, objects.claims)
        self.claims, self._own = self.catalogue.claims, self.catalogue.own
        self._require_known_roles()
        self.instances = {str(Path(file)): catalogue.read_instance(Path(file)) for file in plan.instances}
        self._digests.add_files(plan.instances)
        self.implementations = {
            role: objects.implementations.get(role) or self._load_implementation(role) for role in plan.filled
        }
        self._instrument()
        self._digests.add_new_modules()

    def _require_known_roles(self) -> None:
        roles = catalogue.roles_of(self.claims.values())
        for name in self._plan.filled:
            if name not in roles:
                raise catalogue.unknown("role", name, (it.name for it in roles.values() if it.is_public))

    def _load_implementation(self, role: str) -> Implementation:
        plan = self._plan
        python = None if role in plan.programs else plan.python
        if role not in plan.programs and not python:
            return import_target(plan.implementations[role])
        from lemmacheck.wire.programs import remote_code

        remote = remote_code(role, plan.filled[role], python, plan.import_from)
        self._digests.add_files(remote.files)
        return remote

    def _instrument(self) -> None:
        checks = [check.function for claim in self.claims.values() for check in claim.checks]
        rewrite_asserts(checks, guarded=True)
        rewrite_asserts(filter(_is_in_the_project, self.implementations.values()), guarded=False)
        _count_measured_blocks(checks)

    def serves(self, plan: Plan) -> bool:
        return plan == replace(self._plan, seed=plan.seed, profile=plan.profile)

    def config_for(self, plan: Plan, claim: Claim, *, every_check: bool) -> RunConfig:
        config = replace(self._with_every_check(claim), seed=plan.seed, profile=plan.profile)
        return replace(config, false_alarm=self._false_alarm(claim.id in self._own), every_check=every_check)

    def _with_every_check(self, claim: Claim) -> RunConfig:
        """An instance that the user's own claim has no check for must not keep that claim from running."""
        config = RunConfig(0, "ci", self.implementations, self.instances, 0, every_check=True)
        return replace(config, instances={}) if claim.id in self._own and not config.checks(claim) else config

    def _false_alarm(self, is_own: bool) -> float:
        """One statistical check's share of the run's bound on false alarms.

        The user's claims have one half, and the libraries' the other. Each half is shared among all its
        checks, selected or not, so that a verdict does not depend on the selection.
        """
        side = [claim for claim in self.claims.values() if (claim.id in self._own) == is_own]
        tests = [sum(check.kind.has_false_alarms for check in claim.checks) for claim in side]
        # Against a baseline a claim may run twice, and its stored counterexample once.
        shares = sum(2 * count * max(len(self.instances), 1) + 1 for count in tests if count)
        return FALSE_ALARM_BOUND / (2 if self._own else 1) / max(shares, 1)

    def code(self) -> dict[str, str]:
        """A digest of each file that has been loaded so far."""
        self._digests.add_new_modules()
        return dict(self._digests.by_name)

    def listing(self) -> ClaimListing:
        return {"claims": list(map(self._listed, self.claims.values())), "code": self.code()}

    def _listed(self, claim: Claim) -> ListedClaim:
        config = self._with_every_check(claim)
        return {
            "heading": claim.heading(),
            "is_own": claim.id in self._own,
            # A claim with no check at all must show up, as inconclusive.
            "applies": bool(config.checks(claim)) or not claim.checks,
            "roles_bound": config.roles_bound(claim),
            "error": claim.outcome.error if isinstance(claim, UnrunnableClaim) else None,
        }


def _count_measured_blocks(checks: list[Callable[..., Any]]) -> None:
    """The counter is loaded only if the user's code may call `measure`."""
    users = [check for check in checks if not is_built_in(check)]
    names = (getattr(getattr(check, "__code__", None), "co_names", ()) for check in users)
    if users and (
        "lemmacheck.engine.growth.counting.blocks" in sys.modules or any("measure" in it for it in names)
    ):
        from lemmacheck.engine.growth.counting.blocks import count_blocks_of

        count_blocks_of(users)


def _is_in_the_project(function: Implementation) -> bool:
    return hasattr(function, "__code__") and not is_installed(function.__code__.co_filename)
