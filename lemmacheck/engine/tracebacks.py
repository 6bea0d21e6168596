"""Where an error came from, in the user's own frames. No local variable is shown."""

import re
import signal
import sysconfig
import traceback
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ENGINE = f"{_PACKAGE / 'engine'}/"
_WIRE = f"{_PACKAGE / 'wire'}/"
_LIBRARIES = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), sysconfig.get_path("platlib"), "<")
_ASSERTING = re.compile(r"/(_pytest|unittest|numpy/testing)/")  # as `pytest.raises` and `assertEqual`
_CHARACTERS_KEPT = 8000
_CAUSES_KEPT = 4


def is_ours(file: str) -> bool:
    """Whether it belongs to lemmacheck."""
    return file.startswith(f"{_PACKAGE}/")


def is_in_engine(file: str) -> bool:
    """Whether it belongs to the engine, as against a built-in claim."""
    return file.startswith(_ENGINE)


def is_installed(file: str) -> bool:
    """Whether it belongs to Python or to an installed package."""
    return file.startswith(_LIBRARIES) or "/site-packages/" in file or "/dist-packages/" in file


def describe_error(error: BaseException) -> str:
    """The error in one line, with the last place that is in neither the engine nor a helper for asserting."""
    frames = traceback.extract_tb(error.__traceback__)
    what = "".join(traceback.format_exception_only(error)).strip()
    if frames and frames[-1].filename.startswith(_WIRE):  # another process raised it
        return what
    telling = [it for it in frames if not is_in_engine(it.filename) and not _ASSERTING.search(it.filename)]
    if not (places := telling or frames):
        return what
    return f"{what} ({Path(places[-1].filename).name}, line {places[-1].lineno})"


def users_traceback(error: BaseException, *, with_error: bool) -> str:
    """As Python prints it, with its causes, but without lemmacheck's frames. Empty if it has no others."""
    whole = traceback.TracebackException.from_exception(error, compact=True)
    _drop_our_frames(whole, _CAUSES_KEPT)
    if not whole.stack:
        return ""
    lines = whole.format() if with_error else ["Traceback (most recent call last):\n", *whole.stack.format()]
    text = "".join(lines).rstrip()
    half = _CHARACTERS_KEPT // 2
    return text if len(text) <= _CHARACTERS_KEPT else f"{text[:half]}\n…\n{text[-half:]}"


def _drop_our_frames(summary: traceback.TracebackException, causes: int) -> None:
    summary.stack[:] = [frame for frame in summary.stack if not is_ours(frame.filename)]
    if not causes:
        summary.__cause__ = summary.__context__ = None
    for cause in (summary.__cause__, summary.__context__):
        if cause:
            _drop_our_frames(cause, causes - 1)


def describe_exit(status: int) -> str:
    """An exit status, which is negative for a signal, in words."""
    return f"exit status {status}" if status >= 0 else f"signal {-status} ({signal.strsignal(-status)})"
