"""Messages between two processes of ours. Each is a pickle in a frame: its length, and then its bytes."""

import os
import pickle
import traceback
from typing import Any

from lemmacheck.errors import InputError, WorkerFault

HEADER_BYTES = 8


def frame(content: bytes) -> bytes:
    return len(content).to_bytes(HEADER_BYTES, "big") + content


class Channel:
    """The child's end. The parent's is `ChildProcess.send` and `receive`."""

    def __init__(self, input_pipe: int, output_pipe: int) -> None:
        self._input, self._output = os.fdopen(input_pipe, "rb"), os.fdopen(output_pipe, "wb")

    def send(self, message: object) -> None:
        self._output.write(frame(pickle.dumps(message)))
        self._output.flush()

    def receive(self) -> Any:
        """Raises EOFError if the parent has gone."""
        size = int.from_bytes(self._input.read(HEADER_BYTES), "big")
        return pickle.loads(self._input.read(size))


def portable_error(error: BaseException) -> Exception:
    """What a child sends for its parent to raise. Any error but the user's is a fault of ours."""
    if isinstance(error, InputError) and type(error).__module__ == InputError.__module__:
        return error
    if isinstance(error, InputError):  # the parent may be unable to import its class
        return InputError(str(error))
    return (
        error if isinstance(error, WorkerFault) else WorkerFault("".join(traceback.format_exception(error)))
    )
