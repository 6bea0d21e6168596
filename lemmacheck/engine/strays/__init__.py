"""Stray failures: those that do not reach the check, and would otherwise give a false pass.

The code under test may catch a failed `expect`, or an error may end a thread, a task or a child process that
nobody looks at. `monitor` gathers such failures for each case, and is reached as `active.strays`.
`background` tells it what work the case has started.
"""
