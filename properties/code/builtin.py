"""The built-in code as a part, and its codebook as `spec` takes it."""

from lemmacheck import part
from lemmacheck.impl.bits import Points, to_rows
from lemmacheck.impl.code import ConcatenatedCode, code_for
from lemmacheck.properties.generators.bitstrings import as_string
from lemmacheck.spec.language import String

builtin_code = part(code_for)


def codebook_of(codec: ConcatenatedCode, messages: Points) -> dict[String, String]:
    return dict(zip(map(as_string, messages), map(as_string, codec.encode_many(messages)), strict=True))


def whole_codebook(codec: ConcatenatedCode) -> dict[String, String]:
    return codebook_of(codec, to_rows(range(2**codec.message_bits), codec.message_bits))
