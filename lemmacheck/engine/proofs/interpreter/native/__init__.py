"""The border with code that the interpreter does not enter and has no model of, which is mostly compiled.

Such code could tell a symbolic value from a plain one, change an object unseen, or call Python code outside
the interpreter. So before it runs, its arguments are concretised, whatever it could change is saved, and
whatever it could call is hooked.

    policy        what is known of each function and module: whether it is entered, pure, or never run
    trampolines   code objects that hand a call's arguments to someone else
    callbacks     hooking: a trampoline brings a call from compiled code back into the interpreter
    effects       saving what compiled code could change
    reach         the walk over all that compiled code could reach from its arguments
    invoke        the call itself

Limits. The lists in `policy` are trusted. Compiled code that is on none of them runs only before the first
unknown is made.
"""
