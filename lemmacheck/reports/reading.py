"""Reading a stored JSON report."""

import json
import os
import struct
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from lemmacheck.engine.cases.encoding import decode, stored_choices, stored_text
from lemmacheck.engine.kinds import all_kinds
from lemmacheck.engine.results import CheckRecord, StoredCase
from lemmacheck.errors import InputError
from lemmacheck.files import MAX_BYTES, read_text
from lemmacheck.reports.migration import from_format_1
from lemmacheck.reports.report import FORMAT, Report

_DAMAGE = (ArithmeticError, AttributeError, TypeError, ValueError, RecursionError, struct.error)
SCHEMA = Path(__file__).with_name("report.schema.json")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def read_report(path: Path) -> Report:
    # Whatever `check` wrote is read. The limit is for what a pipe or a compressed file may hold.
    text = read_text(path, max(MAX_BYTES, path.stat().st_size if os.path.isfile(path) else 0))  # noqa: PTH113
    try:
        stored: Any = json.loads(text, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise InputError(f"is not a JSON report: {error.msg}", path, error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not a JSON report: {error}", path) from None
    if isinstance(stored, dict) and isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
        raise InputError(f"has format {stored['format']}, which needs a newer lemmacheck", path)
    if isinstance(stored, dict) and stored.get("format") == 1:
        try:
            stored = from_format_1(stored)
        except (AttributeError, LookupError, TypeError) as error:
            raise InputError(f"is not a valid report of format 1: {error!r}", path) from None
    if violation := _violation(stored, "#"):
        raise InputError(f"is not a valid report: {violation}", path)
    ids = [result["id"] for result in stored["claims"]]
    if repeated := [name for name, times in Counter(ids).items() if times > 1]:
        raise InputError(f"is not a valid report: it has {repeated[0]} twice", path)
    for result in stored["claims"]:
        if odd := [entry["kind"] for entry in result["evidence"] if entry["kind"] not in all_kinds()]:
            raise InputError(f"has evidence of the kind {odd[0]}, which this lemmacheck does not know", path)
        records = [entry["record"] for entry in result["evidence"] if "record" in entry]
        cases = [
            *filter(None, [result["counterexample"]]),
            *(it for r in records for it in r.get("faults", [])),
        ]
        if not all(map(_is_readable, cases)) or not all(map(_has_a_readable_sample, records)):
            raise InputError(f"is not a valid report: a case of {result['id']} is damaged", path)
    defaults = {"implementations": {}, "claim_files": [], "instances": [], "planned": ids, "partial": False}
    stored["seed"] = int(stored["seed"])  # to JSON, 12.0 is an integer
    report: Report = defaults | stored
    return report


def damage_to(counterexample: Any) -> str:
    """Why it cannot run, or nothing if it can."""
    if violation := _violation(counterexample, "#/$defs/counterexample"):
        return violation
    return "" if _is_readable(counterexample) else "its input or its choices are damaged"


def _violation(data: Any, part_of_schema: str) -> str:
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    schema = json.loads(SCHEMA.read_bytes())
    if part_of_schema != "#":
        schema = {"$defs": schema["$defs"], "$ref": part_of_schema}
    error = best_match(Draft202012Validator(schema).iter_errors(data))
    return f"at {error.json_path}, {error.message[-200:]}" if error else ""


def _is_readable(case: StoredCase) -> bool:
    with suppress(*_DAMAGE):
        choices = stored_choices(case) if "choices" in case else []
        return isinstance(decode(stored_text(case)), dict) and _are_choices(choices)
    return False


def _has_a_readable_sample(record: CheckRecord) -> bool:
    with suppress(*_DAMAGE):
        return all(
            isinstance(decode(it["case"]), dict) and _are_choices(decode(it.get("choices", "[]")))
            for it in record["sample"]
        )
    return False


def _are_choices(choices: object) -> bool:
    return isinstance(choices, list) and all(isinstance(it, int | float | str | bytes) for it in choices)
