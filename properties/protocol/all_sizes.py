"""The run of Lemma 7.2 on strings of any length, for any verifier and any code."""

from lemmacheck import Unknowns, part
from lemmacheck.spec import protocol as spec
from lemmacheck.spec.language import String

defined_arthur = part(spec.arthur, name="protocol.defined_arthur")


def any_string(unknown: Unknowns, name: str) -> String:
    return tuple(unknown.bits(name))


def any_decoding(unknown: Unknowns) -> String | None:
    """What a decoder may give on the one word that it is handed: any message, or none."""
    return any_string(unknown, "Dec(y)") if unknown.boolean("y decodes") else None
