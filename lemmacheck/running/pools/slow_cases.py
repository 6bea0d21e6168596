"""Shows a case that seems to hang. Right code may be slow, so only the time limit gives a verdict."""

import json
import logging
import os
import time

from lemmacheck.running.plan import Plan
from lemmacheck.running.worker.shared_files import BlackBox

_SECONDS_TO_SEEM_HUNG = 3
_NOTE_BYTES = 256  # the start of a note, which has its seed, tells one case from another
_CHARACTERS_SHOWN = 300


class SlowCases:
    """Watches one run of a claim from the parent, and shows at most one of its cases."""

    def __init__(self, box: BlackBox, plan: Plan, claim_id: str) -> None:
        self._box, self._claim_id, self._seconds_allowed = box, claim_id, plan.seconds_allowed
        self._note, self._since = b"", time.monotonic()
        # Some built-in checks take long by design.
        self._is_done = plan.libraries and not (plan.filled or plan.claim_files or plan.tests)

    def look(self) -> None:
        if self._is_done:
            return
        if (note := os.pread(self._box.case_file, _NOTE_BYTES, 0)) != self._note:
            self._note, self._since = note, time.monotonic()
        elif time.monotonic() - self._since >= _SECONDS_TO_SEEM_HUNG and (
            running := self._box.running_case()
        ):
            self._is_done = True
            shown = json.dumps(running.case["input"])
            shown = shown if len(shown) <= _CHARACTERS_SHOWN else f"{shown[:_CHARACTERS_SHOWN]}…"
            logging.getLogger("lemmacheck").warning(
                f"{self._claim_id}: one case of {running.case['check']} has run for {_SECONDS_TO_SEEM_HUNG} s"
                + (f", on {shown}" if running.case["input"] else "")
                + f". The claim is inconclusive if it reaches its time limit of {self._seconds_allowed:g} s."
            )
