"""Runs claims: from the options of a command, through worker processes, to a report.

The process of `check` never imports the user's code. It makes a task of each claim, and a pool hands the
tasks to workers. So a crash or a hang of that code gets a verdict too. Read in this order:

    plan.py          what a run and each of its tasks consist of
    options/         from the command line and pyproject.toml to a plan and a selection of claims
    session.py       a whole run of `check`
    verdicts.py      the attempts that one task takes
    attempts.py      one attempt, and what it means if its worker is lost
    requests.py      all that a parent and a worker say to each other
    pools/           the parent's side of that
    worker/          the worker's side
    saved/           what a run keeps for later runs

The other files serve one command or option each: replay.py, debugging.py (`--pdb`), long_search.py (`--for`)
and known_wrong.py (`mutants`).
"""
