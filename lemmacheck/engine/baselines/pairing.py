"""Matches each check of this run with its entry in a baseline."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lemmacheck.engine.results import Evidence


class CheckKey(NamedTuple):
    """One function may serve several checks, so several may have one key."""

    name: str
    kind: str
    instance: str

    @classmethod
    def of(cls, entry: Evidence) -> "CheckKey":
        kind = entry.get("planned_kind", entry["kind"])
        return cls(entry["check"], kind, Path(entry.get("instance", "")).name)


def check_entries(evidence: Iterable[Evidence]) -> list[Evidence]:
    """One entry for each check: without those of the kind `count`, which a check adds beside its own."""
    return [entry for entry in evidence if "counted" not in entry]


def match_checks(keys: Sequence[CheckKey], earlier: Sequence[Evidence]) -> list[Evidence | None]:
    """For each key, the entry of the same name or, if it was renamed, one of its kind that is left over."""
    unmatched = dict(zip(_numbered(map(CheckKey.of, earlier)), earlier, strict=True))
    found = [unmatched.pop(key, None) for key in _numbered(keys)]
    for place, key in enumerate(keys):
        alike = (it for it in unmatched if (it[0].kind, it[0].instance) == (key.kind, key.instance))
        if not found[place] and (renamed := next(alike, None)):
            found[place] = unmatched.pop(renamed)
    return found


def _numbered(keys: Iterable[CheckKey]) -> list[tuple[CheckKey, int]]:
    """Tells equal keys apart by their order."""
    seen, numbered = Counter[CheckKey](), []
    for key in keys:
        numbered.append((key, seen[key]))
        seen[key] += 1
    return numbered
