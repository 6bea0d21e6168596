"""What `check --instance` accepts."""

from pathlib import Path

from lemmacheck.errors import InputError
from lemmacheck.files import format_of


def read_instances(path: Path) -> dict[str, object]:
    """The formula, graph or function in a file, by the name that its evidence will carry."""
    match format_of(path):
        case ".cnf":
            from lemmacheck.readers.dimacs import read_formula

            return {str(path): read_formula(path)}
        case ".col":
            from lemmacheck.readers.dimacs import read_graph

            return {str(path): read_graph(path)}
        case ".truth" | ".pla" | ".json":
            from lemmacheck.readers.functions import read_function

            return {str(path): read_function(path)}
    raise InputError("an instance is a .cnf formula, a .col graph or a .truth, .pla or .json function", path)
