"""No process that runs the user's code outlives the command, however that ends."""

import subprocess


def end_with_the_parent(lifeline: int) -> None:
    """Kills this process group when the pipe closes."""
    # A process, since a thread could not run while the code under test holds the interpreter.
    subprocess.Popen(
        ["/bin/sh", "-c", "read closed; kill -KILL 0"],
        stdin=lifeline,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
