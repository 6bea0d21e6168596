"""What runs in the other interpreter of `--python`, and the packing of values, which both ends use.

Method: data is copied, as a pickle that every version of Python and numpy reads. Any other object stays where
it is, and the other side gets a proxy that forwards its calls.

    values.py    which values are data, and how each is rebuilt
    proxies.py   the stand-ins for all other objects
    packing.py   one end's pickling, and the objects that it has lent
    errors.py    exceptions, which cross by their name, text and frames
    frames.py    the messages
    server.py    the guest's main loop
    start.py     its script

Limits: these files, and the two of lemmacheck's that they import, may use only the standard library of
Python 3.8, and numpy once an array arrives. Imports are relative, since start.py renames the package.
Reference: "Custom Reduction for Types, Functions, and Other Objects" in the documentation of `pickle`.
"""
