"""The origin of a failure, which tells one fault from another: its type, and the line that raised it.

A wrong answer to a built-in claim is raised by a line of lemmacheck's own, and so is the crash of a program.
Such a line may change with any release, through no fault of the user's. So against the baseline of another
release, only its type is compared. A baseline still sees other answers, and cases that passed then.
"""

_IN = " in "
_OURS = "lemmacheck's "
_OF_ANOTHER_RELEASE = "another release: "


def make_origin(name: str, function: str, line: str, *, is_our_line: bool) -> str:
    """`name` is the type of the error, or the kind of a refutation. With no line, it is the whole origin."""
    return f"{name}{_IN}{_OURS if is_our_line else ''}{function}: {line}"


def of_another_release(origin: str) -> str:
    """Marks a stored origin for `is_same_origin`."""
    return _OF_ANOTHER_RELEASE + origin


def is_same_origin(stored: str, now: str) -> bool:
    if not stored.startswith(_OF_ANOTHER_RELEASE):
        return stored == now
    stored = stored.removeprefix(_OF_ANOTHER_RELEASE)
    name, _, place = now.partition(_IN)
    if place and not place.startswith(_OURS):
        return stored == now
    return stored.partition(_IN)[0] == name
