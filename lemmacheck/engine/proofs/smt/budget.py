"""A limit on all the work of a proof. It counts steps and not seconds, so a busy machine proves the same."""

import math
from dataclasses import dataclass

# A step is one of z3's, about a tenth of a microsecond. Other work is priced to match.
PER_PATH = 8_000
PER_CALL = 300  # or round of a loop, in the interpreter
PER_QUERY = 2_000
PER_NEW_TERM = 250
PER_KNOWN_TERM = 30
PER_STEP_ON_FLOATS = 4  # z3 counts little of its work on their circuits


@dataclass
class Budget:
    steps: float = math.inf
    spent: int = 0

    @property
    def left(self) -> float:
        return self.steps - self.spent
