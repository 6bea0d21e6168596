"""Models of the functions that the interpreter does not enter. A later import takes precedence."""

from lemmacheck.engine.proofs.models import (  # noqa: F401
    chance,
    functional,
    mappings,
    ndarrays,
    numeric,
    objects,
    output,
    sequences,
    sets,
)
from lemmacheck.engine.proofs.text import binary, encodings, formatting, letters, paths, patterns  # noqa: F401
from lemmacheck.engine.proofs.unbounded import builtins, reductions, views  # noqa: F401
