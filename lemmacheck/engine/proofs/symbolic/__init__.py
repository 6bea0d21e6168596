"""The state of a symbolic execution, on which the interpreter and the models build.

Read them in this order.

    path          the path condition, forks, and the trace by which a path is run again
    proof_state   what all paths of a proof share
    values        what every symbolic value can do
    registry      where the models of built-ins, and the ways to merge two values, are registered
    heap          undoing changes to objects
    merging       running each path through an `if`, a loop or a call, so that they can be merged
    exits         how the states at the ends of two such paths become one
    keys          how a dict or a set holds symbolic keys
    classes       questions about a class that run none of its code
    locations     the line to name in a message
"""
