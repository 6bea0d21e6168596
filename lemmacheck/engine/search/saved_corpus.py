"""The corpus of one check between the turns of `--for`: a folder, with a file of choices for each case."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lemmacheck.engine.cases.encoding import decode, encode
from lemmacheck.engine.seeds import derive_seed

_CHOICE_TYPES = {bool, int, float, str, bytes}


@dataclass(frozen=True)
class Turn:
    """One stretch of a long search of one claim."""

    seconds: float
    number: int  # so that it draws other cases than the other turns
    folder: str


class SavedCorpus:
    """It is only a head start, so a file that cannot be read or written is passed over."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._loaded: dict[Path, list[Any]] = {}
        for file in sorted(folder.glob("*.json")):
            with suppress(OSError, ValueError, TypeError, RecursionError):
                choices = decode(file.read_text())
                if type(choices) is list and _CHOICE_TYPES.issuperset(map(type, choices)):
                    self._loaded[file] = choices

    def cases(self) -> list[list[Any]]:
        """The shortest first, so that they make longer ones needless."""
        return sorted(self._loaded.values(), key=len)

    def replace(self, cases: list[list[Any]], *, has_run_all: bool) -> None:
        """The loaded cases go if all have run. What another turn has saved meanwhile stays."""
        texts = {self._folder / f"{derive_seed(text):012x}.json": text for text in map(encode, cases)}
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            for file in texts.keys() - self._loaded.keys():
                file.write_text(texts[file])
            for file in self._loaded.keys() - texts.keys() if has_run_all else ():
                file.unlink(missing_ok=True)
