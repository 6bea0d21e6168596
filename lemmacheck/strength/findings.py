"""The outcome of a run: as data, as text that leads with what to do next, and as a page."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal, Required, TypedDict

from lemmacheck.engine.kinds import plural
from lemmacheck.engine.results import Profile
from lemmacheck.reports.formats.pages import render
from lemmacheck.reports.formats.source_listing import LineNote, SourceListing
from lemmacheck.strength.mutants.generation import source_lines

_SURVIVORS_SHOWN = 5
_PLACES_SHOWN = 5
_CHARACTERS_SHOWN = 200


class Finding(TypedDict, total=False):
    """What became of one mutant."""

    outcome: Literal["refuted", "survived", "unreached", "equivalent"]
    claim: str  # the one that noticed it
    how: str
    differs_on: dict[str, Any]  # the arguments of `call`, by name
    call: str  # of the code, as Python
    code_does: str
    mutant_does: str
    returns_the_same: bool  # it only leaves an argument in another state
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
    if survivors := _rank_survivors(strength["mutants"]):
        shown = survivors if verbose else survivors[:_SURVIVORS_SHOWN]
        paragraphs.append(
            "No claim notices these changes. Add a claim, or strengthen one, so that each fails."
        )
        paragraphs += map(_describe_survivor, shown)
        if len(shown) < len(survivors):
            paragraphs.append(f"{len(survivors) - len(shown):,} more survived; --verbose shows them.")
    if places := list(_unreached_places(strength["mutants"])):
        listed = places if verbose else places[:_PLACES_SHOWN]
        if len(listed) < len(places):
            listed.append(f"and {plural(len(places) - len(listed), 'more place')}")
        heading = "No case runs these lines. Widen a strategy, or add a claim that calls them."
        paragraphs.append("\n  ".join([heading, *listed]))
    return "\n\n".join([*paragraphs, _summary(strength)])


def _summary(strength: Strength) -> str:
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


def _rank_survivors(mutants: Sequence[MutantRecord]) -> list[MutantRecord]:
    """First those that are known to change an answer. Among them, each line and function gets its turn."""
    survivors = [mutant for mutant in mutants if mutant["outcome"] == "survived"]
    seen: Counter[object] = Counter()
    ranked = []
    for mutant in sorted(survivors, key=lambda mutant: len(mutant.get("call", ""))):
        file, has_no_input = mutant["file"], "differs_on" not in mutant
        line, function = (file, mutant["line"], has_no_input), (file, mutant["function"], has_no_input)
        rank = has_no_input, mutant.get("returns_the_same", False), seen[line], seen[function], line
        ranked.append((rank, mutant))
        seen.update((line, function))
    return [mutant for _, mutant in sorted(ranked, key=itemgetter(0))]


def _describe_survivor(mutant: MutantRecord) -> str:
    lines = [f"{mutant['file']}:{mutant['line']}{_in_function(mutant)}"]
    for sign, text in (("-", mutant["before"]), ("+", mutant["after"])):
        on_one_line = " ".join(line.strip() for line in text.splitlines() if line.strip())
        lines.append(f"  {sign} {_shorten(on_one_line)}")
    if "call" in mutant:
        lines.append(f"  input   {_shorten(mutant['call'])}")
        lines.append(f"  code    {_shorten(mutant['code_does'])}")
        lines.append(f"  mutant  {_shorten(mutant['mutant_does'])}")
    return "\n".join(lines)


def _in_function(mutant: MutantRecord) -> str:
    return f", in {mutant['function']}" if mutant["function"] else ""


def _unreached_places(mutants: Sequence[MutantRecord]) -> Iterator[str]:
    """By function, those with the most mutants first."""
    unreached = [mutant for mutant in mutants if mutant["outcome"] == "unreached"]
    groups = [list(group) for _, group in groupby(unreached, lambda it: (it["file"], it["function"]))]
    for group in sorted(groups, key=len, reverse=True):
        lines = sorted({mutant["line"] for mutant in group})
        others = f" and {plural(len(lines) - 1, 'more line')}" if len(lines) > 1 else ""
        yield f"{group[0]['file']}:{lines[0]}{others}{_in_function(group[0])}"


def _shorten(text: str) -> str:
    return text if len(text) <= _CHARACTERS_SHOWN else f"{text[:_CHARACTERS_SHOWN]}…"


def as_html(strength: Strength) -> str:
    listings = []
    for file, group in groupby(strength["mutants"], lambda mutant: mutant["file"]):
        mutants = list(group)
        notes: dict[int, list[LineNote]] = defaultdict(list)
        for mutant in sorted(mutants, key=lambda mutant: mutant["outcome"] != "survived"):
            if (note := _note(mutant)) and note not in notes[mutant["line"]]:
                notes[mutant["line"]].append(note)
        counts = Counter(mutant["outcome"] for mutant in mutants)
        words = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(counts.items()))
        source = "".join(source_lines(file))
        listings.append(SourceListing(file, words, source, notes, is_open="survived" in counts))
    survivors = _rank_survivors(strength["mutants"])[:_SURVIVORS_SHOWN]
    return render(
        "strength.html.jinja",
        outcome="strength",
        summary=_summary(strength),
        survivors=list(map(_describe_survivor, survivors)),
        listings=listings,
    )


def _note(mutant: MutantRecord) -> LineNote | None:
    if mutant["outcome"] == "survived":
        on = f"; {mutant['call']} then {mutant['mutant_does']}" if "call" in mutant else ""
        return LineNote(f"survived: {_shorten(mutant['change'])}{_shorten(on)}", "bad")
    return LineNote("unreached", "doubtful") if mutant["outcome"] == "unreached" else None
