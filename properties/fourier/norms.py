"""What the claims about the spectral norm share: the built-in summary of a spectrum, and wide trees."""

from collections.abc import Iterator

from lemmacheck import expect, part
from lemmacheck.impl.fourier import summary
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.function_files import FunctionFile
from lemmacheck.properties.generators.targets import Case, Target, seeded_tree, target_cases
from lemmacheck.spec import fourier as spec
from lemmacheck.spec.fourier import Coefficients

summarise = part(summary.summarise, name="fourier_summary.summarise")


def check_reported_norm(f: FunctionFile, target: Target) -> Coefficients:
    """Checks that `summarise(f)` gives the norm of `target`, the same function. Returns its coefficients."""
    coefficients = targets.coefficients(target)
    expect("spectral norm", got=summarise(f, 0).spectral_norm, expected=spec.spectral_norm(coefficients))
    return coefficients


def wide_trees() -> Iterator[Case]:
    """Trees on so many columns that no table is made; the last tests a column again on a path."""
    yield from target_cases(
        seeded_tree(n, leaves, 0, balanced=True) for n, leaves in [(12, 12), (70, 16), (200, 24)]
    )
    inner = seeded_tree(70, 16, 1, balanced=True)["tree"]
    yield {"target": {"inputs": 70, "tree": [5, [5, inner, 1], [6, 0, 1]]}}
