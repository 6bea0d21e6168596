"""`lemmacheck decide`: decides an instance through a learner, as in Cor 7.3, and shows Arthur's view."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lemmacheck.terminal import AsJson, Seed, print_json, print_table, progress

if TYPE_CHECKING:
    from lemmacheck.impl.protocol.transcript import Round, Transcript


def decide(
    file: Annotated[Path, typer.Argument(help="A DIMACS formula, or with --colours a graph.")],
    colours: Annotated[int | None, typer.Option(metavar="K", help="Can K colours colour the graph?")] = None,
    noise: Annotated[
        int, typer.Option(min=0, metavar="ERRORS", help="Make the learner wrong at so many points, up to t.")
    ] = 0,
    limit: Annotated[int, typer.Option(min=1, metavar="SECONDS", help="Refuse work estimated at more.")] = 60,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Decide an instance through a learner and the protocol, with no solver."""
    import numpy as np

    from lemmacheck.impl.protocol.transcript import DELTA, DRAWS, decide_with_transcript
    from lemmacheck.theory.readers.dimacs import read_instance

    instance = read_instance(file, colours)
    with progress("Trying every proof"):
        transcript = decide_with_transcript(instance, np.random.default_rng(seed), limit, noise)
    found = instance.language.describe(transcript.certificate)
    draws = [_draw_as_json(one_round, transcript) for one_round in transcript.rounds]
    last = draws[-1]["proofs"][-1]
    answer = {
        "accepted": transcript.certificate is not None,
        "samples": transcript.samples,
        "proofs_tried": sum(one_round.draw.proofs_tried for one_round in transcript.rounds),
        **found,
        "learner": "few-samples",
        "learner_verifier_calls": transcript.learner_calls,
        "miss_bound": float(DELTA**DRAWS),
        "instance_bits": len(instance.z),
        "certificate_bits": instance.language.certificate_bits,
        "code_length": transcript.code.length,
        "code_radius": transcript.code.radius,
        "noise": noise,
        "accepted_on_false_labels": last["accepted"] and last["last"] != draws[-1]["true_labels"],
        "draws": draws,
    }
    if as_json:
        print_json(answer)
    else:
        _print_transcript(answer)
        print_table((name, _as_text(value)) for name, value in found.items() if value is not None)


def _draw_as_json(one_round: "Round", transcript: "Transcript") -> dict[str, Any]:
    """Consecutive proofs that came to the same are put together."""
    draw, decodings, errors = one_round
    samples = transcript.samples
    outcomes = (
        (decoding, draw.accepted and tried == draw.proofs_tried)
        for tried, decoding in enumerate(decodings, 1)
    )
    proofs, first = [], 0
    for (decoding, accepted), alike in groupby(outcomes):
        last = first + len(list(alike)) - 1
        span = {"first": f"{first:0{samples}b}", "last": f"{last:0{samples}b}"}
        outcome = {
            "word": decoding.word,
            "decoded": decoding.message,
            "errors_made": len(errors),
            "errors_corrected": transcript.errors_corrected(decoding),
            "accepted": accepted,
        }
        proofs.append(span | outcome)
        first = last + 1
    true_labels = "".join(map(str, transcript.true_labels(draw.coins)))
    return {"indices": draw.coins, "true_labels": true_labels, "errors_at": errors, "proofs": proofs}


def _print_transcript(answer: dict[str, Any]) -> None:
    setup = {
        "instance": "n = {instance_bits:,} bits, certificates of p = {certificate_bits}",
        "code": "N = {code_length} bits, corrects t = {code_radius} errors",
        "learner": "few samples (Claim 6.2), m = {samples} examples, so 2^{samples} proofs a draw",
    }
    if answer["noise"]:
        setup["noise"] = (
            "each hypothesis is made wrong at {noise} of the {code_length} points that Arthur reads"
        )
    print_table((name, text.format(**answer)) for name, text in setup.items())
    print()
    print_table(_rows(answer["draws"]))
    print()
    for line in _conclusion(answer):
        print(line.format(**answer))


def _rows(draws: list[dict[str, Any]]) -> Iterator[tuple[object, ...]]:
    yield "draw", "Arthur's indices", "true labels", "Merlin's labels", "corrected", "decodes to", "verifier"
    for number, draw in enumerate(draws, 1):
        lead = str(number), " ".join(map(str, draw["indices"])), draw["true_labels"]
        for proofs in draw["proofs"]:
            labels = " to ".join(dict.fromkeys([proofs["first"], proofs["last"]]))
            corrected = f"{proofs['errors_corrected']} of {proofs['errors_made']}"
            yield *lead, labels, corrected, proofs["decoded"], "accepts" if proofs["accepted"] else "rejects"
            lead = "", "", ""


def _conclusion(answer: dict[str, Any]) -> Iterator[str]:
    yield "Proofs tried: {proofs_tried:,}. Verifier calls by the learner: {learner_verifier_calls:,}."
    if not answer["accepted"]:
        yield "Rejected. A member would be missed with probability at most {miss_bound:.1e}."
        return
    yield "Accepted: the instance is a member, and the verifier has checked this certificate."
    if answer["accepted_on_false_labels"]:
        yield "Arthur accepted on false labels. That is sound: he trusts the verifier, and not Merlin."


def _as_text(value: str | list[int]) -> str:
    return value if isinstance(value, str) else " ".join(map(str, value))
