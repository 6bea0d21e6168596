"""Reading a stored JSON report."""

import json
import os
import struct
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from lemmacheck.engine.cases.encoding import decode, stored_choices, stored_text
from lemmacheck.engine.kinds import all_kinds
from lemmacheck.engine.results import Result, StoredCase
from lemmacheck.errors import InputError
from lemmacheck.files import MAX_BYTES, read_text
from lemmacheck.reports.migration import from_format_1
from lemmacheck.reports.report import FORMAT, Report

SCHEMA = Path(__file__).with_name("report.schema.json")
_DECODING_ERRORS = (ArithmeticError, AttributeError, TypeError, ValueError, RecursionError, struct.error)


def read_report(path: Path) -> Report:
    """In today's format. Whatever this returns can be shown, compared and replayed without an error."""
    stored = _read_json(path)
    number = stored.get("format") if isinstance(stored, dict) else None
    if isinstance(number, int) and number > FORMAT:
        raise InputError(f"has format {number}, which needs a newer lemmacheck", path)
    if number == 1:
        try:
            stored = from_format_1(stored)
        except (AttributeError, LookupError, TypeError) as error:
            raise InputError(f"is not a valid report of format 1: {error!r}", path) from None
    if violation := _schema_violation(stored):
        raise InputError(f"is not a valid report: {violation}", path)
    ids = [result["id"] for result in stored["claims"]]
    if repeated := [name for name, times in Counter(ids).items() if times > 1]:
        raise InputError(f"is not a valid report: it has {repeated[0]} twice", path)
    for result in stored["claims"]:
        if odd := [entry["kind"] for entry in result["evidence"] if entry["kind"] not in all_kinds()]:
            raise InputError(f"has evidence of the kind {odd[0]}, which this lemmacheck does not know", path)
        if not _can_decode(_stored_cases(result)):
            raise InputError(f"is not a valid report: a case of {result['id']} is damaged", path)
    defaults = {"implementations": {}, "claim_files": [], "instances": [], "planned": ids, "partial": False}
    stored["seed"] = int(stored["seed"])  # to JSON, 12.0 is an integer
    report: Report = defaults | stored
    return report


def why_unusable(counterexample: Any) -> str:
    """Why a counterexample that was read from a file cannot run, or nothing if it can."""
    if violation := _schema_violation(counterexample, definition="counterexample"):
        return violation
    return "" if _can_decode(map(_decode_case, [counterexample])) else "its input or its choices are damaged"


def _read_json(path: Path) -> Any:
    def refuse_constant(name: str) -> NoReturn:
        raise ValueError(f"{name} is not JSON")

    # Whatever `check` wrote is read. The limit is for what a pipe or a compressed file may hold.
    text = read_text(path, max(MAX_BYTES, path.stat().st_size if os.path.isfile(path) else 0))  # noqa: PTH113
    try:
        return json.loads(text, parse_constant=refuse_constant)
    except json.JSONDecodeError as error:
        raise InputError(f"is not a JSON report: {error.msg}", path, error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not a JSON report: {error}", path) from None


def _schema_violation(data: Any, definition: str = "") -> str:
    """Against the whole schema, or against one of its `$defs`."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    schema = json.loads(SCHEMA.read_bytes())
    if definition:
        schema = {"$defs": schema["$defs"], "$ref": f"#/$defs/{definition}"}
    error = best_match(Draft202012Validator(schema).iter_errors(data))
    return f"at {error.json_path}, {error.message[-200:]}" if error else ""


def _stored_cases(result: Result) -> Iterator[tuple[Any, Any]]:
    """Decodes the arguments and the choices of every case that the result holds."""
    if result["counterexample"]:
        yield _decode_case(result["counterexample"])
    for record in (entry["record"] for entry in result["evidence"] if "record" in entry):
        yield from map(_decode_case, record.get("faults", []))
        yield from ((decode(it["case"]), decode(it.get("choices", "[]"))) for it in record["sample"])


def _decode_case(case: StoredCase) -> tuple[Any, Any]:
    return decode(stored_text(case)), stored_choices(case) if "choices" in case else []


def _can_decode(cases: Iterator[tuple[Any, Any]]) -> bool:
    """The iterator decodes each case only when it is asked for, so that its errors are raised here."""
    try:
        return all(isinstance(arguments, dict) and _are_choices(choices) for arguments, choices in cases)
    except _DECODING_ERRORS:
        return False


def _are_choices(choices: object) -> bool:
    return isinstance(choices, list) and all(isinstance(it, int | float | str | bytes) for it in choices)
