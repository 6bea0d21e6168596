"""The process in which the user's code runs. Read in this order:

    main.py            its main loop
    loading.py         importing what a plan names
    runner.py          running a claim, which a debugger also does in the caller's own process
    reporters.py       telling the parent how the claim stands
    shared_files.py    what the parent reads after a crash or a hang
    pieces.py          sharing a slow case with other workers

Three files record what the code has used: digests.py for reports, dependencies.py for `--changed`, and
line_coverage.py for `pytest --cov`.
"""
