"""Runs a library's own tests with the search's probes in every one of its functions.

    python tools/probed_suite.py PACKAGE [PYTEST ARGUMENT...]

They should pass and fail just as they do under plain pytest.
"""

import gc
import sys
from pathlib import Path
from types import FunctionType

import pytest

from lemmacheck.engine.instrument import Patch, definitions_of
from lemmacheck.engine.search.feedback.probes import AddProbes
from lemmacheck.engine.state import active


class Probing:
    def __init__(self, package):
        self.package, self.definitions = package, []

    def pytest_collection_finish(self):
        folder = str(Path(__import__(self.package).__file__).parent)
        functions = (it for it in gc.get_objects() if type(it) is FunctionType)
        codes = [it.__code__ for it in functions if it.__code__.co_filename.startswith(folder)]
        self.definitions, patch = definitions_of(codes), Patch()
        for definition in self.definitions:
            transformer = AddProbes()
            patch.add(definition.rewrite(transformer.visit))
            for comparison in transformer.probes.comparisons:
                comparison.start_log()
        patch.apply()

    def pytest_terminal_summary(self, terminalreporter):
        terminalreporter.write_line(
            f"{len(self.definitions)} functions had probes; {len(active.block_hits)} blocks ran"
        )


if __name__ == "__main__":
    sys.exit(pytest.main(["-p", "no:lemmacheck", *sys.argv[2:]], plugins=[Probing(sys.argv[1])]))
