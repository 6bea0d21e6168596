"""Makes mutants, and runs a process on one. No file is ever changed.

`operators` has the mutation operators, and `generation` applies them to a file. `scope` chooses the files and
lines. `swapping` puts a mutant in the place of the code.
"""
