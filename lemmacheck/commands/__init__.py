"""One module for each command. Heavy imports wait inside the functions, to keep `--help` quick.

The options below are shared by the commands that choose and run claims. `terminal.py` has those of all.
"""

from typing import Annotated

import typer

Patterns = Annotated[
    list[str] | None, typer.Argument(metavar="[PATTERN]...", help="Globs over claim ids.  [default: all]")
]
ProfileName = Annotated[str | None, typer.Option(metavar="quick|ci|deep", help="Effort.  [default: ci]")]
RunSeed = Annotated[int | None, typer.Option(metavar="N", help="Chooses the cases.  [default: 0]")]
Instances = Annotated[
    list[str] | None, typer.Option(metavar="FILE", help="Run the claims on this file's instance.")
]
