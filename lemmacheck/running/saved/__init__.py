"""The folder `.lemmacheck`, where a run keeps things for later runs.

It holds the remembered counterexamples (counterexamples.py), the results for `--changed` (unchanged.py), and
the corpora of `--for`.
"""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path

from lemmacheck.errors import InputError
from lemmacheck.files import write_atomically

_LONGEST_NAME = 60


def own_folder() -> Path:
    """It is beside the nearest pyproject.toml, or else in the current folder."""
    here = Path.cwd()
    project = next((it for it in (here, *here.parents) if (it / "pyproject.toml").is_file()), here)
    return project / ".lemmacheck"


def hide_from_git(folder: Path) -> None:
    with suppress(OSError, InputError):  # whoever writes there next will meet the error
        if not (folder / ".gitignore").exists():
            write_atomically(folder / ".gitignore", b"*\n")


def file_name_for(claim_id: str) -> str:
    """An id may be too long for a name, hold any character, or differ from another only in case."""
    readable = re.sub(r"[^A-Za-z0-9_.-]+", "-", claim_id)[-_LONGEST_NAME:].strip(".-")
    return f"{readable}-{short_digest(claim_id)[:8]}".lstrip("-")


def short_digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:16]
