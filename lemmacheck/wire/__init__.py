"""Code that runs in another process, as a Python callable: a program in any language, or another Python.

Read in this order:

    programs.py            the callables, which start their process when they need one
    commands.py            the command that starts it
    connection.py          calls in both directions, whatever the format of the messages
    failures.py            what a crash or a broken message means for the verdict
    json_rpc/              the format for `--program`, which docs/other-languages.md specifies
    python_connection.py   the format for `--python`, which is private
    guest/                 the other end of that, and the packing of values that both ends use
"""
