"""Whether a program's JSON reader keeps large integers. JavaScript's rounds those past 2^53.

Method: JSON-RPC makes a program repeat the id of each request. So a fresh process of the program gets a
request whose id is a large integer, and its answer shows what the reader made of that.

Limits: a program that answers no such request, or answers with no number as its id, is taken to keep them.
"""

import json
import re

from lemmacheck.processes.child import Closed, Flooded
from lemmacheck.wire.commands import Command
from lemmacheck.wire.json_rpc.messages import request_line

_SECONDS_TO_ANSWER = 10
_MOST_CALLBACKS = 100
_DIGITS_TO_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_INTEGER = re.compile(rb"[\[,: ]-?(\d{16,})(?=[,\]}])")
_PROBES = {2**53: 2**53 + 1, 2**63 - 1: 2**64 + 1}  # past what a double holds, and past a 64-bit integer


def largest_in(line: bytes) -> int:
    """The size of the largest integer in a line of JSON, if that is past 2^53, and else 0."""
    if b"0" * 16 not in line.translate(_DIGITS_TO_ZEROS):  # far quicker than the pattern
        return 0
    largest = max((int(digits[:30]) for digits in _LONG_INTEGER.findall(line)), default=0)
    return largest if largest > 2**53 else 0


class ReaderProbe:
    """Finds out, once, what the JSON reader of one program does to large integers."""

    def __init__(self, command: Command) -> None:
        self._command = command
        self._echoes: dict[int, int | float | None] = {}

    def loss(self, size: int, method: str, params: bytes) -> str:
        """What it does to integers of this size, if it changes them. It has been sent this request."""
        for probe in [probe for limit, probe in _PROBES.items() if size > limit]:
            if probe not in self._echoes:
                # It may crash on that request, or on an unknown method, so both are tried.
                echo = self._echo(probe, method, params)
                self._echoes[probe] = echo or self._echo(probe, "lemmacheck.0", b"[]")
            if (echo := self._echoes[probe]) not in (None, probe):
                return f"reads {probe} as {echo}"
        return ""

    def _echo(self, number: int, method: str, params: bytes) -> int | float | None:
        program = self._command.start()
        try:
            program.write(request_line(number, method, params))
            for _ in range(_MOST_CALLBACKS):
                message = json.loads(program.read_line(_SECONDS_TO_ANSWER))
                if "method" not in message:
                    return message["id"] if type(message["id"]) in (int, float) else None
                refusal = {"jsonrpc": "2.0", "id": message["id"], "error": {"code": 2, "message": "a probe"}}
                program.write(f"{json.dumps(refusal)}\n".encode())
        except (Closed, Flooded, ValueError, LookupError, TypeError, RecursionError):
            return None
        finally:
            program.stop()
        return None
