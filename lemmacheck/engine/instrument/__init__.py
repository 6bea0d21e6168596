"""Instrumentation: the one place that rewrites the user's functions, for coverage, steps and mutants.

Method. A function's source is parsed, changed by a transformer, and compiled; the new code object then takes
the place of the old one in every function object that runs it. No file is changed, no module is imported
again, and no tracer is left on, so coverage.py and a debugger keep working. Line numbers stay as they were.

    patch = Patch()
    for definition in definitions_of(functions_called(run_a_case)):
        patch.add(definition.rewrite(transform))
    with patch:
        run_a_case()

Limits. A function is left alone unless its source compiles to exactly the code that is running. So nothing
is rewritten in a file that has changed since it was imported, or in code that `exec` made. Compiled
extensions have no source.

Read `definitions`, then `patches`. `assert_rewriting` is a small transformer, and a good example.
"""

from lemmacheck.engine.instrument.calls import call_profiled, functions_called, is_under_test
from lemmacheck.engine.instrument.definitions import Definition, definition_of, definitions_of
from lemmacheck.engine.instrument.embedding import embed
from lemmacheck.engine.instrument.patches import Patch, freeze_heap, live_functions

__all__ = [
    "Definition",
    "Patch",
    "call_profiled",
    "definition_of",
    "definitions_of",
    "embed",
    "freeze_heap",
    "functions_called",
    "is_under_test",
    "live_functions",
]
