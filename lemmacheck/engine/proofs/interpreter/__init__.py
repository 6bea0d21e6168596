"""Runs Python functions from their syntax trees, on values that may be symbolic.

Method. `syntax/` compiles each node of a function's tree to a closure, once, and the closures run in a
`Frame`. They do all their work on values through `operations`, which the models use too. A call goes to the
first of these that fits: a model; the interpreter, for a Python function whose source is found; or `native/`,
which runs compiled code on plain values.

Where to read, from the top down.

    syntax/                  statements and expressions
    comprehensions, rounds   loops whose paths are merged after each item
    tables                   dicts and sets with symbolic keys
    operations               items, iteration and identity, and one name for all of the next line
    attributes, operators    `x.name` and `a + b`, by Python's rules
    calls                    where a call goes, and how a class makes an object
    functions, generators    one call of a Python function, and one that is suspended
    errors                   which errors the code under proof may see
    frames, scopes, source   a call's variables; which names are local; a function's tree
    native/                  the border with compiled code

Each imports only those below it, but for the two steps back up that make an interpreter: to call a function
is to run its `syntax`, and to call `operator.add` is to apply one of the `operators`.

Limits. It must do just what CPython 3.11 to 3.15 do, or refuse. It is known to differ in the wording of some
errors and in some `__context__` chains. A function that a proof defines has no annotations, and a class that
one branch defines stays in `__subclasses__()` for the others. `list(x)` does not ask `x.__len__` for a hint,
and `[*x, (yield)]` reads `x` after the `yield`.

Reference. Feeley and Lapalme, "Using Closures for Code Generation", Computer Languages, 1987.
"""
