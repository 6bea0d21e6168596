"""Reading and writing whole files."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import os
import shutil
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from lemmacheck.errors import InputError

MAX_BYTES = 256 << 20
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def format_of(path: Path) -> str:
    """The suffix under any compression, in lower case: ".cnf" for `a.CNF.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """The file, unpacked, with every kind of line end as a newline."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            content: bytes = file.read(max_bytes + 1)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}", path) from None
    # An undecodable byte is spelled out in four characters, so the text has the limit too.
    decoded = io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content), "backslashreplace")
    if len(content) > max_bytes or len(text := decoded.read(max_bytes + 1)) > max_bytes:
        raise InputError(f"holds more than the limit of {max_bytes >> 20} MiB", path)
    return text


def digest_of(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def require_writable(path: Path) -> None:
    """Refuse before the work starts what could not be saved after it."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError("cannot be written: it is a folder, or its folder is not writable", path)


def write_atomically(path: Path, content: bytes) -> None:
    """Replace the file whole, or leave it as it was."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    try:
        if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
            target.write_bytes(content)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None
    finally:
        if draft.exists():
            draft.unlink()
