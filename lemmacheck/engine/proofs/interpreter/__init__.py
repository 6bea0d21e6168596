"""Runs Python functions from their syntax trees, on values that may be symbolic.

Each node is turned into a closure once (`statements`, `expressions`, `generators`), and the closures run
in a `Frame`. They do all their work on values through `operations`, which models use too.

A call goes to the first of these that fits: a model; the interpreter, for a Python function with a `source`;
or `native`, which runs compiled code by the rules in `libraries`. When compiled code calls a Python function,
`callbacks` brings the call back into the interpreter.
"""
