"""`lemmacheck mutants`: runs each known-wrong implementation against the claim that must refute it."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypedDict

from lemmacheck.catalogue import Catalogue, load_known_wrong, unknown
from lemmacheck.engine.results import Counterexample
from lemmacheck.engine.roles import StandIn
from lemmacheck.errors import InputError
from lemmacheck.reports.report import matches
from lemmacheck.running.options.settings import Settings
from lemmacheck.running.plan import Task
from lemmacheck.running.pools.pool import Pool
from lemmacheck.running.worker.loading import catalogue_for_display
from lemmacheck.terminal import cores


class KnownWrongResult(TypedDict):
    claim: str
    role: str
    target: str
    mistake: str
    caught: bool
    kind: str | None  # of the last check that ran
    counterexample: Counterexample | None
    seconds: float


def check_known_wrong(settings: Settings, show: Callable[[float, str], None]) -> list[KnownWrongResult]:
    plan = replace(settings.plan(), libraries=True)
    catalogue = catalogue_for_display(plan)
    selected = _select(catalogue, settings)
    tasks = [
        Task(replace(plan, implementations={wrong.role: wrong.target}), catalogue.claims[claim_id].heading())
        for claim_id, wrong in selected
    ]
    with Pool(cores(settings.jobs)) as pool:
        results = pool.results_in_order(
            tasks, lambda done: show(done / len(tasks), f"{done} of {len(tasks)} implementations")
        )
    return [
        KnownWrongResult(
            claim=claim_id,
            role=wrong.role,
            target=wrong.target,
            mistake=wrong.description,
            caught=result["verdict"] == "refuted",
            kind=next((it["kind"] for it in reversed(result["evidence"]) if "counted" not in it), None),
            counterexample=result["counterexample"],
            seconds=result["seconds"],
        )
        for (claim_id, wrong), result in zip(selected, results, strict=True)
    ]


def _select(catalogue: Catalogue, settings: Settings) -> list[tuple[str, StandIn]]:
    """Each with the id of its claim. With the user's own claims and no pattern, no installed claim counts."""
    pairs = [(wrong.caught_by or "", wrong) for wrong in load_known_wrong()]
    if settings.claims and not settings.patterns:
        installed = catalogue.claims.keys() - catalogue.own
        pairs = [pair for pair in pairs if pair[0] not in installed]
        if not pairs:
            raise InputError("these claims have no known-wrong code; register some with @mistake")
    for pattern in settings.patterns:
        if not any(matches(claim_id, [pattern]) for claim_id, _ in pairs):
            raise InputError(f"no claim with known-wrong code matches {pattern}")
    pairs = [pair for pair in pairs if matches(pair[0], settings.patterns)]
    for claim_id, _ in pairs:
        if claim_id not in catalogue.claims:
            raise unknown("claim", claim_id, catalogue.claims)
    return sorted(pairs, key=lambda pair: pair[0])
