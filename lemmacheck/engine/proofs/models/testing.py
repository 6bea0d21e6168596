"""What a Hypothesis test calls besides the code under test."""

from typing import Any

import hypothesis
from hypothesis.errors import UnsatisfiedAssumption

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.symbolic.registry import models


@models(hypothesis.assume, hypothesis.reject)
def _assume(condition: Any = False) -> bool:
    if not operations.is_true(condition):
        raise UnsatisfiedAssumption
    return True


models(hypothesis.note, hypothesis.event)(lambda *_, **__: None)
models(hypothesis.target)(lambda observation, **_: observation)
