"""Symbolic `str`, `bytes` and `bytearray` of a bounded length. Those of any length are in `unbounded/`.

Method. z3's theory of strings is not used. A string is a row of slots, each with a character's code and a
*guard*, the condition under which the slot is part of the string. So most methods need no fork:

    s = "a b"[:n]               [n > 0: "a"]  [n > 1: " "]  [n > 2: "b"]
    s.replace(" ", "")          [n > 0: "a"]                [n > 2: "b"]

What Python says of each code point, such as whether it is a letter, is found by asking the running Python.

Where to read, from the bottom up. To add the model of a method, start with `methods`.

    formulas         `and`, `or`, `not` and forks, on the path that is running
    unicode_tables   the code points that have a property, as ranges
    codes            one symbolic character
    rows             a row of slots: its length, indices, slices and order
    strings          the symbolic values, with their operators and merging
    methods          how the model of a method is registered, and how to write one
    models/          the methods, formatting, encodings and `re`

Limits. What has no model is concretised, and so is refused unless the string has few values.
"""
