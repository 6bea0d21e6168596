"""The state of a symbolic execution, on which the interpreter and the models build.

path        the path condition, forks, and the trace by which a path is run again
values      what every symbolic value can do
registry    where the models of built-ins, and the ways to merge two values, are registered
heap        undoing changes to objects
merging     running each path through an `if`, a loop or a call, so that they can be merged
exits       how the states at the ends of two such paths become one
locations   the line to name in a message
"""
