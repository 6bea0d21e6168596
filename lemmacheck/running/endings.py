"""How the end of a process reads in a counterexample."""

import signal


def ending(status: int) -> dict[str, str]:
    """The message, expected and got for an exit status, which is negative for a signal."""
    how = f"exit status {status}" if status >= 0 else f"signal {-status} ({signal.strsignal(-status)})"
    return {"message": f"it ended the process with {how}", "expected": "an answer", "got": how}
