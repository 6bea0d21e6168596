"""The messages of `--python`. After a line of JSON, the guest's greeting, each is a header and a content."""

import struct

GREETING = b'{"lemmacheck": '

# The kinds of message, with their content.
CALL = 0  # packed: the handle of an object, the member to call, its arguments and keywords, and a seed
RESULT = 1  # packed
ERROR = 2  # packed: see errors.py
GIVE_UP = 3  # text: why the case cannot be decided
NEEDS_NUMPY = 4  # text: why numpy cannot be imported

HEADER = struct.Struct("!BQ")  # the kind, and the number of the call
START = struct.Struct(
    "!QBQ"
)  # the same after the length of all the rest, as `ChildProcess.read_frame` expects


def message(kind: int, call: int, content: bytes) -> bytes:
    return START.pack(HEADER.size + len(content), kind, call) + content
