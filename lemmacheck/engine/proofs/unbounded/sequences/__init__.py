"""Sequences and iterables whose length is symbolic. In the order in which to read it:

items         the contents of a sequence, as arrays
itemwise      `==`, `<` and searching, as quantifiers
any_length    the symbolic list, tuple, str and bytes; encoding and decoding any value
iterables     ranges and iterators, and what a loop needs to know of any iterable
"""
