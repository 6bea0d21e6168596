"""The outcome of a run: as data, as text that leads with what to do next, and as a page."""

import importlib.util
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, Required, TypedDict

from lemmacheck.engine.kinds import plural
from lemmacheck.engine.results import Profile
from lemmacheck.reports.formats import rendered
from lemmacheck.reports.sources import Listing, Note, annotated

_SURVIVORS_SHOWN = 5
_PLACES_SHOWN = 5
_CHARACTERS_SHOWN = 200


class Finding(TypedDict, total=False):
    outcome: Literal["refuted", "survived", "unreached", "equivalent"]
    claim: str  # the one that noticed it
    how: str
    differs_on: dict[str, Any]  # the arguments of `call`, by name
    call: str  # of the code, as Python
    code_does: str
    mutant_does: str
    returns_the_same: bool  # it only leaves an argument otherwise
    sizes: str  # for which it is proved equivalent


class MutantRecord(Finding, total=False):
    file: Required[str]
    line: Required[int]
    change: Required[str]
    function: Required[str | None]
    before: Required[str]  # the whole lines that it changes
    after: Required[str]


class Strength(TypedDict):
    score: float | None  # None if there is no mutant to count
    seed: int
    profile: Profile
    claims: list[str]
    seconds_to_start: float  # of the processor, before the first mutant
    mutants: list[MutantRecord]


def as_text(strength: Strength, *, verbose: bool) -> str:
    paragraphs = []
    if survivors := most_telling_first(strength["mutants"]):
        shown = survivors if verbose else survivors[:_SURVIVORS_SHOWN]
        paragraphs.append(
            "No claim notices these changes. Add a claim, or strengthen one, so that each fails."
        )
        paragraphs += ["\n".join(_survivor_lines(mutant)) for mutant in shown]
        if len(shown) < len(survivors):
            paragraphs.append(f"{len(survivors) - len(shown):,} more survived; --verbose shows them.")
    if places := list(_unreached_places(strength["mutants"])):
        listed = places if verbose else places[:_PLACES_SHOWN]
        more = [f"and {plural(len(places) - len(listed), 'more place')}"] * (len(listed) < len(places))
        heading = "No case runs these lines. Widen a strategy, or add a claim that calls them."
        paragraphs.append("\n  ".join([heading, *listed, *more]))
    return "\n\n".join([*paragraphs, summary(strength)])


def summary(strength: Strength) -> str:
    if not strength["mutants"]:
        return "There is nothing to mutate."
    counts = Counter(mutant["outcome"] for mutant in strength["mutants"])
    outcomes = [
        f"{counts[it]:,} {it}" for it in ("refuted", "survived", "unreached", "equivalent") if counts[it]
    ]
    score = "" if strength["score"] is None else f"Strength {int(100 * strength['score'] + 1e-9)}%. "
    mutants, claims = plural(len(strength["mutants"]), "mutant"), plural(len(strength["claims"]), "claim")
    return (
        f"{score}{mutants} against {claims}: "
        f"{', '.join(outcomes)}. Profile {strength['profile']}, seed {strength['seed']}."
    )


def most_telling_first(mutants: Sequence[MutantRecord]) -> list[MutantRecord]:
    """The survivors. One that is known to change an answer comes first, and each function gets its turn."""
    survivors = [mutant for mutant in mutants if mutant["outcome"] == "survived"]
    survivors.sort(key=lambda mutant: len(mutant.get("call", "")))
    seen: Counter[object] = Counter()
    ranks = []
    for mutant in survivors:
        has_no_input = "differs_on" not in mutant
        line, function = ((mutant["file"], it, has_no_input) for it in (mutant["line"], mutant["function"]))
        ranks.append(
            (
                has_no_input,
                mutant.get("returns_the_same", False),
                seen[line],
                seen[function],
                mutant["file"],
                mutant["line"],
            )
        )
        seen.update((line, function))
    return [survivors[place] for place in sorted(range(len(ranks)), key=ranks.__getitem__)]


def _survivor_lines(mutant: MutantRecord) -> Iterator[str]:
    yield f"{mutant['file']}:{mutant['line']}" + (f", in {mutant['function']}" if mutant["function"] else "")
    for sign, text in (("-", mutant["before"]), ("+", mutant["after"])):
        yield f"  {sign} {_cut(' '.join(line.strip() for line in text.splitlines() if line.strip()))}"
    if "call" in mutant:
        yield f"  input   {_cut(mutant['call'])}"
        yield f"  code    {_cut(mutant['code_does'])}"
        yield f"  mutant  {_cut(mutant['mutant_does'])}"


def _unreached_places(mutants: Sequence[MutantRecord]) -> Iterator[str]:
    """By function, those with the most mutants first."""
    unreached = [mutant for mutant in mutants if mutant["outcome"] == "unreached"]
    groups = [list(group) for _, group in groupby(unreached, lambda it: (it["file"], it["function"]))]
    for group in sorted(groups, key=len, reverse=True):
        lines = sorted({mutant["line"] for mutant in group})
        where = f", in {group[0]['function']}" if group[0]["function"] else ""
        others = f" and {plural(len(lines) - 1, 'more line')}" if len(lines) > 1 else ""
        yield f"{group[0]['file']}:{lines[0]}{others}{where}"


def _cut(text: str) -> str:
    return text if len(text) <= _CHARACTERS_SHOWN else f"{text[:_CHARACTERS_SHOWN]}…"


def as_html(strength: Strength) -> str:
    listings = []
    for file, group in groupby(strength["mutants"], lambda mutant: mutant["file"]):
        mutants = list(group)
        notes: dict[int, list[Note]] = defaultdict(list)
        for mutant in sorted(mutants, key=lambda mutant: mutant["outcome"] != "survived"):
            if (note := _note(mutant)) and note not in notes[mutant["line"]]:
                notes[mutant["line"]].append(note)
        counts = Counter(mutant["outcome"] for mutant in mutants)
        words = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(counts.items()))
        source = importlib.util.decode_source(Path(file).read_bytes())
        listings.append(Listing(file, words, annotated(source, notes), is_open="survived" in counts))
    survivors = most_telling_first(strength["mutants"])[:_SURVIVORS_SHOWN]
    return rendered(
        "strength.html.jinja",
        outcome="strength",
        summary=summary(strength),
        survivors=["\n".join(_survivor_lines(mutant)) for mutant in survivors],
        listings=listings,
    )


def _note(mutant: MutantRecord) -> Note | None:
    if mutant["outcome"] == "survived":
        on = f"; {mutant['call']} then {mutant['mutant_does']}" if "call" in mutant else ""
        return Note(f"survived: {_cut(mutant['change'])}{_cut(on)}", "bad")
    return Note("unreached", "doubtful") if mutant["outcome"] == "unreached" else None
