"""Which check of a baseline each of today's checks is."""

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


def of_checks(evidence: Iterable[Evidence]) -> list[Evidence]:
    """One entry for each check, without the counts that stand beside them."""
    return [entry for entry in evidence if "counted" not in entry]


def partners(keys: Sequence[CheckKey], earlier: Sequence[Evidence]) -> list[Evidence | None]:
    """For each key, the entry of the same name or, if it was renamed, one of its kind that is left over."""
    left = dict(zip(_numbered(map(CheckKey.of, earlier)), earlier, strict=True))
    found = [left.pop(key, None) for key in _numbered(keys)]
    for place, key in enumerate(keys):
        alike = (it for it in left if (it[0].kind, it[0].instance) == (key.kind, key.instance))
        if not found[place] and (renamed := next(alike, None)):
            found[place] = left.pop(renamed)
    return found


def _numbered(keys: Iterable[CheckKey]) -> list[tuple[CheckKey, int]]:
    seen, numbered = Counter[CheckKey](), []
    for key in keys:
        numbered.append((key, seen[key]))
        seen[key] += 1
    return numbered
