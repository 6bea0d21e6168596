"""Models of the functions that the interpreter does not enter. A later import takes precedence."""

from lemmacheck.engine.proofs.models import (  # noqa: F401
    chance,
    functional,
    mappings,
    ndarrays,
    numeric,
    objects,
    output,
    rounded,
    sequences,
    sets,
)
from lemmacheck.engine.proofs.text import models as of_strings  # noqa: F401
from lemmacheck.engine.proofs.unbounded import models as of_any_size  # noqa: F401
