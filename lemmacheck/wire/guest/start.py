"""`python start.py TARGET FOLDER...` serves the target, whether or not that Python has lemmacheck."""

import importlib
import os
import sys
import types

# Our files go by another name, so that they never meet the user's modules, or another release of ours.
_PACKAGE = "lemmacheck_guest"

if __name__ == "__main__":
    here = os.path.dirname(os.path.realpath(__file__))  # noqa: PTH120
    sys.path[:] = [path for path in sys.path if path != here]
    sys.modules[_PACKAGE] = types.ModuleType(_PACKAGE)
    sys.modules[_PACKAGE].__path__ = [os.path.normpath(f"{here}/../..")]
    importlib.import_module(f"{_PACKAGE}.wire.guest.server").main(*sys.argv[1:])
