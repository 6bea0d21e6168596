"""The one supervisor of child processes: workers, programs under test and other interpreters.

Every child runs under a keeper, a small process that reports how the child ended, and kills it and all its
descendants when we ask or when we die. So nothing is left running, however lemmacheck ends.

Read in this order:

    keeper.py     the keeper
    child.py      our handle on a child: its pipes and its exit status
    messages.py   pickled messages, for children that run our own code
    starting.py   starting a keeper and its child, as a program or as a fork
    forks.py      many short forks inside a child, as for mutants

Limits: POSIX only. Outside Linux, a descendant that leaves the child's process group is out of reach.
"""

import os

from lemmacheck.errors import InputError

if not hasattr(os, "fork"):  # said here, since the modules of this package could not even be imported
    raise InputError("claims do not run on Windows; use WSL, Linux or macOS")
