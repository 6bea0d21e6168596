"""The formats of a report. The words come from `run_text` and `failure_text`, and each format escapes them.

`junit` and `github` build their output in Python. `pages` renders Markdown and HTML from the templates in
this folder, and `source_listing` prepares the annotated source that the HTML page shows.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path

from lemmacheck.reports.formats.junit import as_junit
from lemmacheck.reports.formats.pages import as_html, as_markdown
from lemmacheck.reports.report import Report


def as_json(report: Report, saved_as: Path | None) -> str:
    text = json.dumps(report, indent=1, allow_nan=False)
    # A list of numbers goes on one line. No string can match, since none holds a real line break.
    return re.sub(r"\[\n([-+.,e\d\s]*)\]", lambda numbers: f"[{' '.join(numbers[1].split())}]", text) + "\n"


# By suffix. Each takes the report, and the JSON file that it is saved as, for the command that replays it.
FORMATS: dict[str, Callable[[Report, Path | None], str]] = {
    ".json": as_json,
    ".xml": as_junit,
    ".md": as_markdown,
    ".html": as_html,
}
