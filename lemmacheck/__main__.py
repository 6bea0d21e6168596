"""Where the `lemmacheck` command starts."""

import gc
import os
import sys


def main() -> None:
    # Imports make many objects and no garbage, so collecting less often speeds start-up.
    gc.set_threshold(100_000)
    if sys.argv[1:2] == ["check"] and hasattr(os, "fork") and not {"-h", "--help"}.intersection(sys.argv):
        from lemmacheck.running.pools.fork_server import start_early

        start_early(sys.argv)  # it imports while this process reads its options
    from lemmacheck.cli import run

    run()


if __name__ == "__main__":
    main()
