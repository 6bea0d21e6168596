"""Why a claim did not pass, in words. All text is plain here; each format escapes it."""

import json
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from lemmacheck.engine.cases.encoding import decode, stored_text
from lemmacheck.engine.kinds import all_kinds
from lemmacheck.engine.results import FAILURES, Counterexample, Result, repeats_alone
from lemmacheck.reports.report import Report
from lemmacheck.terminal import printable

_CHARACTERS_SHOWN = 2000
_LINES_SHOWN = 400
_LABEL_COLUMNS = 9
_NOT_ALONE = (
    "a fresh process passes this input, so the code keeps state between calls or has chance of its own; "
    "replay runs the whole claim"
)


def labelled_lines(result: Result, report: Report, saved_as: Path | None) -> list[tuple[str, str]]:
    """Pairs of a label, such as `input`, and its text. A pass has none."""
    if result["verdict"] not in FAILURES:
        return []
    statement = result.get("statement", "")
    is_just_its_name = f"::{statement}" in result["id"]  # a pytest test with no docstring
    lines = [("lemma", "" if is_just_its_name else statement), ("source", source(result))]
    lines += [("code", f"{role}={it}") for role, it in _code_under_test(result, report).items()]
    if found := result["counterexample"]:
        lines += _counterexample_lines(found)
        if result.get("remembered"):
            lines.append(("note", "this is a remembered counterexample: an earlier run found it"))
        if not report.get("from_python"):
            lines.append(("replay", _replay_command(result, report, saved_as)))
    elif error := result.get("error"):
        lines += [("error", error["message"]), ("where", place_text(result))]
    else:
        lines.append(("reason", result.get("reason", "")))
        if "stopped_on" in result:
            lines.append(("input", _input({"input": result["stopped_on"], "tagged": result.get("tagged")})))
        lines += _traceback_and_output(result)
    return [(label, printable(text)) for label, text in lines if text]


def source(result: Result) -> str:
    """The paper or book that the claim comes from, if it names one."""
    return "" if result["source"] == "ours" else result["source"]


def cause(result: Result) -> str:
    """Why it did not pass, in a sentence."""
    failure = result["counterexample"] or result.get("error")
    return failure["message"] if failure else result.get("reason", "")


def location(result: Result) -> tuple[str | None, int | None]:
    """The user's own line that failed, or else that of the claim."""
    for holder in (result["counterexample"], result.get("error"), result):
        if holder and "file" in holder:
            return holder["file"], holder.get("line")
    return None, None


def place_text(result: Result) -> str:
    return ":".join(str(part) for part in location(result) if part)


def as_text(result: Result, report: Report, saved_as: Path | None) -> str:
    margin = "\n  " + " " * _LABEL_COLUMNS
    lines = labelled_lines(result, report, saved_as)
    return "\n".join(f"  {label:<{_LABEL_COLUMNS - 1}} {text}".replace("\n", margin) for label, text in lines)


def _code_under_test(result: Result, report: Report) -> dict[str, str]:
    roles = result.get("under_test", result.get("roles", report["implementations"]))
    return {role: it for role, it in report["implementations"].items() if role in roles}


def _counterexample_lines(found: Counterexample) -> list[tuple[str, str]]:
    lines = [("fault", found["message"])]
    if steps := found.get("steps"):
        lines.append(("steps", _join_lines(steps)))
    else:
        lines += [("input", _input(found)), ("draws", _join_lines(found.get("draws", [])))]
    lines.append(("notes", _join_lines(found.get("notes", []))))
    lines += [
        (label, _shorten(text)) for kind in all_kinds().values() for label, text in kind.failure_lines(found)
    ]
    if values := found.get("values"):
        lines.append(("values", "\n".join(_operand(text.strip(), value) for text, value in values.items())))
    elif found["fault"] != "assertion" and (found["expected"], found["got"]) != (None, None):
        lines += [("expected", _shorten(found["expected"])), ("got", _shorten(found["got"]))]
    lines += _traceback_and_output(found)
    if not repeats_alone(found):
        lines.append(("note", _NOT_ALONE))
    if not found.get("shrunk", True):
        lines.append(("note", "shrinking gave up, so a smaller input may fail too"))
    return lines


def _join_lines(lines: Sequence[str]) -> str:
    shown = [_shorten(line) if line else "" for line in lines[:_LINES_SHOWN]]
    if len(lines) > _LINES_SHOWN:
        shown.append(f"… ({len(lines):,} lines; the JSON report has them all)")
    return "\n".join(shown)


def _operand(source: str, value: Any) -> str:
    """One part of a failed assert, as `len(items) = 3`. A literal is shown only once."""
    shown = _as_literal(value)
    return _shorten(shown if source in (shown, repr(value)) else f"{source} = {shown}")


def _as_literal(value: Any) -> str:
    """As JSON, but for a value that the report holds as its `repr`."""
    is_repr = isinstance(value, dict) and value.keys() == {"$repr"}
    return str(value["$repr"]) if is_repr else json.dumps(value, ensure_ascii=False)


def _traceback_and_output(holder: Mapping[str, Any]) -> list[tuple[str, str]]:
    fields = (("where", "traceback"), ("output", "output"))
    return [(label, holder[field].rstrip()) for label, field in fields if holder.get(field)]


def _input(found: Mapping[str, Any]) -> str:
    """As JSON or, if JSON lacks one of its values, as Python writes it."""
    if not found["input"]:
        return ""
    if found.get("tagged"):
        with suppress(ValueError):  # an integer too long to print
            return _shorten(repr(decode(stored_text(found))))
    return _shorten(found["input"])


def _replay_command(result: Result, report: Report, saved_as: Path | None) -> str:
    # A saved report replays all its failures, and so needs all its code.
    filled = report["implementations"] if saved_as else _code_under_test(result, report)
    programs = report.get("programs", [])
    # A report never starts a program, so these two go on the command line of the replay as well.
    elsewhere = [f"--program={role}={it}" for role, it in filled.items() if role in programs]
    if "python" in report:
        elsewhere.append(f"--python={report['python']}")
    if saved_as:
        file = f"./{saved_as}" if str(saved_as).startswith("-") else str(saved_as)
        return shlex.join(["lemmacheck", "replay", file, *elsewhere])
    under = result.get("ran_under", report)
    check = ["lemmacheck", "check", result["id"], f"--profile={under['profile']}", f"--seed={under['seed']}"]
    check += [f"--impl={role}={target}" for role, target in filled.items() if role not in programs]
    check += [f"--claims={file}" for file in report["claim_files"]]
    check += [f"--tests={path}" for path in report.get("tests", [])]
    check += [f"--instance={file}" for file in report["instances"]]
    replay = shlex.join(["lemmacheck", "replay", "refuted.json", *elsewhere])
    return f"{shlex.join([*check, *elsewhere])} --report=refuted.json; {replay}"


def _shorten(value: Any) -> str:
    """Text as it is, and anything else as a literal, cut to a length that can be read."""
    text = value if isinstance(value, str) and value else _as_literal(value)
    if len(text) <= _CHARACTERS_SHOWN:
        return text
    return f"{text[:_CHARACTERS_SHOWN]}… ({len(text):,} characters; the JSON report has them all)"
